package io.freshet.runtime;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Options;
import io.freshet.engine.row.KeyGroups;
import io.freshet.iceberg.catalog.CatalogSpec;
import io.freshet.runtime.secret.SecretSettings;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.Set;

/**
 * The settings that every host shares.
 *
 * @param memoryBytes what state and buffered rows may hold before they spill to disk
 * @param maintain whether this process takes the lease when it is free
 */
public record Settings(
        Path home,
        CatalogSpec catalog,
        int parallelism,
        long memoryBytes,
        Duration checkpointInterval,
        String deployment,
        boolean maintain,
        SecretSettings secrets) {
    private static final String FILE = "freshet.properties";
    private static final String CATALOG_TYPE = "catalog.type";
    private static final Set<String> NAMES =
            Set.of("parallelism", "memory", "checkpoint.interval", "deployment", "maintain");

    /** The settings in the home's {@code freshet.properties}, or the defaults if there is no such file. */
    public static Settings load(Path home) {
        return of(home, read(home));
    }

    /** The names and values in that file, for a host that adds its own. */
    public static Map<String, String> read(Path home) {
        Path file = home.resolve(FILE);
        Properties properties = new Properties();
        if (Files.exists(file)) {
            try {
                String text = Files.readString(file);
                properties.load(new StringReader(text.startsWith("\uFEFF") ? text.substring(1) : text));
            } catch (IOException | IllegalArgumentException e) {
                throw new FreshetException(
                        ErrorCode.INVALID_OPTION,
                        "Cannot read " + file + " as UTF-8 properties: " + FreshetException.describe(e),
                        e);
            }
        }
        return Maps.transformValues(Maps.fromProperties(properties), String::strip);
    }

    /** Settings by the names that {@code freshet.properties} uses. */
    public static Settings of(Path home, Map<String, String> values) {
        Options options = new Options(FILE, values);
        options.allowOnly(Sets.union(Sets.union(NAMES, SecretSettings.NAMES), CatalogSpec.OPTION_NAMES));
        Path folder = home.toAbsolutePath().normalize();
        boolean embedded = "embedded".equals(values.get(CATALOG_TYPE))
                || Collections.disjoint(values.keySet(), CatalogSpec.OPTION_NAMES);
        String deployment = options.get("deployment").orElse("default");
        if (!deployment.matches("[a-z][a-z0-9_]{0,62}")) {
            throw options.invalid("deployment", "a name of lower-case letters, digits and underscores");
        }
        Runtime runtime = Runtime.getRuntime();
        return new Settings(
                folder,
                embedded ? embeddedCatalog(folder, values) : CatalogSpec.fromOptions(options),
                options.number("parallelism", 1, KeyGroups.COUNT)
                        .orElse((long) Math.min(KeyGroups.COUNT, runtime.availableProcessors()))
                        .intValue(),
                Quantities.bytes(options, "memory").orElse(runtime.maxMemory() / 2),
                Duration.ofMillis(
                        Quantities.millis(options, "checkpoint.interval").orElse(10_000L)),
                deployment,
                options.flag("maintain").orElse(embedded),
                SecretSettings.of(folder, options));
    }

    /** The home's own catalog, whose files are elsewhere if a warehouse is named. */
    private static CatalogSpec embeddedCatalog(Path home, Map<String, String> values) {
        CatalogSpec local = CatalogSpec.embedded(home);
        Map<String, String> storage = new HashMap<>(values);
        storage.put(CATALOG_TYPE, "storage");
        storage.putIfAbsent("warehouse.path", requireNonNull(local.warehouse()));
        CatalogSpec files = CatalogSpec.fromOptions(new Options(FILE, storage));
        return new CatalogSpec(local.flavor(), local.uri(), files.warehouse(), files.properties());
    }

    /** The same settings on a catalog that a host knows by other means. */
    public Settings withCatalog(CatalogSpec other) {
        return new Settings(home, other, parallelism, memoryBytes, checkpointInterval, deployment, maintain, secrets);
    }

    public boolean embedded() {
        return catalog.flavor() == CatalogSpec.Flavor.EMBEDDED;
    }
}
