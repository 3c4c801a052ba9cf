package io.freshet.iceberg.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.CharMatcher;
import com.google.common.base.Throwables;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Options;
import io.freshet.iceberg.metastore.MetastoreCatalog;
import java.io.Serializable;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.util.PropertyUtil;
import org.jspecify.annotations.Nullable;

/**
 * Where a catalog is and how to reach it. Its JSON form holds its secrets; its text form and its errors never do.
 *
 * @param uri the address of a REST catalog, a database, a metastore or Glue; or the embedded catalog's database file
 * @param warehouse the folder of the tables, or what a REST catalog knows its warehouse by
 * @param properties the S3, OAuth, JDBC and Glue settings, under Iceberg's names
 */
public record CatalogSpec(
        Flavor flavor, @Nullable String uri, @Nullable String warehouse, Map<String, String> properties)
        implements Serializable {
    private static final Map<String, String> S3_OPTIONS = Map.of(
            "s3.endpoint", "s3.endpoint",
            "s3.region", "client.region",
            "s3.access.key", "s3.access-key-id",
            "s3.secret.key", "s3.secret-access-key",
            "s3.path.style.access", "s3.path-style-access");
    private static final String TOKEN_ENDPOINT = "catalog.oauth2_server_uri";
    private static final Map<String, String> REST_OPTIONS = Map.of(
            "catalog.credential",
            "credential",
            "catalog.token",
            "token",
            TOKEN_ENDPOINT,
            "oauth2-server-uri",
            "catalog.scope",
            "scope");

    private static final Map<String, String> JDBC_OPTIONS =
            Map.of("catalog.jdbc.user", "jdbc.user", "catalog.jdbc.password", "jdbc.password");
    private static final Map<String, String> GLUE_OPTIONS = Map.of(
            "glue.id",
            "glue.id",
            "glue.region",
            "glue.region",
            "glue.endpoint",
            "glue.endpoint",
            "glue.access.key",
            "glue.access-key-id",
            "glue.secret.key",
            "glue.secret-access-key");
    private static final Map<String, String> ICEBERG_NAMES = ImmutableMap.<String, String>builder()
            .putAll(S3_OPTIONS)
            .putAll(REST_OPTIONS)
            .putAll(JDBC_OPTIONS)
            .putAll(GLUE_OPTIONS)
            .buildOrThrow();

    /** The property with a JDBC catalog's name, by which the catalogs of one database are told apart. */
    private static final String NAME = "name";

    /** Every option that {@link #fromOptions} takes. */
    public static final Set<String> OPTION_NAMES = ImmutableSet.<String>builder()
            .add("catalog.type", "catalog.uri", "catalog.name", "warehouse.path")
            .addAll(ICEBERG_NAMES.keySet())
            .build();

    /** The options whose values must never be shown. */
    public static final Set<String> SECRET_OPTION_NAMES = Set.of(
            "s3.access.key",
            "s3.secret.key",
            "catalog.credential",
            "catalog.token",
            "catalog.jdbc.password",
            "glue.access.key",
            "glue.secret.key");

    /** The kinds of catalog. */
    public enum Flavor {
        EMBEDDED,
        STORAGE,
        REST,
        JDBC,
        HIVE,
        GLUE
    }

    public CatalogSpec {
        properties = Map.copyOf(properties);
        for (Map.Entry<String, String> option : ICEBERG_NAMES.entrySet()) {
            // All but a database's login go into HTTP requests.
            if (!JDBC_OPTIONS.containsKey(option.getKey())
                    && CharMatcher.anyOf("\r\n").matchesAnyOf(properties.getOrDefault(option.getValue(), ""))) {
                throw new FreshetException(
                        ErrorCode.INVALID_OPTION, "option \"" + option.getKey() + "\" cannot hold a line break");
            }
        }
    }

    /** The catalog in {@code home/catalog.db}, with its files under {@code home/warehouse}. */
    public static CatalogSpec embedded(Path home) {
        Path folder = home.toAbsolutePath().normalize();
        return new CatalogSpec(
                Flavor.EMBEDDED,
                folder.resolve("catalog.db").toString(),
                LocalFileIO.locationOf(folder.resolve("warehouse")),
                Map.of());
    }

    /** Checks the catalog's options, and ignores any others. It contacts nothing. */
    public static CatalogSpec fromOptions(Options options) {
        Flavor flavor = options.choice("catalog.type", "storage", "rest", "jdbc", "hive", "glue")
                .map(type -> Flavor.valueOf(type.toUpperCase(Locale.ROOT)))
                .orElseGet(() -> impliedFlavor(options));
        refuseUnless(flavor == Flavor.REST, "'rest'", options, REST_OPTIONS.keySet());
        refuseUnless(flavor == Flavor.JDBC, "'jdbc'", options, JDBC_OPTIONS.keySet());
        refuseUnless(flavor == Flavor.GLUE, "'glue'", options, GLUE_OPTIONS.keySet());
        refuseUnless(
                flavor != Flavor.STORAGE && flavor != Flavor.GLUE,
                "'rest', 'jdbc' or 'hive'",
                options,
                Set.of("catalog.uri"));
        Map<String, String> properties = new HashMap<>();
        ICEBERG_NAMES.forEach((option, name) -> options.get(option).ifPresent(value -> properties.put(name, value)));
        options.flag("s3.path.style.access").ifPresent(flag -> properties.put("s3.path-style-access", flag.toString()));
        for (String service : List.of("s3", "glue")) {
            properties.computeIfPresent(
                    service + ".endpoint", (option, value) -> CatalogAddresses.http(options, option));
            if (options.get(service + ".access.key").isPresent()
                    || options.get(service + ".secret.key").isPresent()) {
                options.require(service + ".access.key");
                options.require(service + ".secret.key");
            }
        }
        options.get(TOKEN_ENDPOINT).ifPresent(address -> CatalogAddresses.refuseLogin(TOKEN_ENDPOINT, address));
        if (flavor == Flavor.JDBC) {
            properties.put(NAME, options.get("catalog.name").orElse("freshet"));
        }
        Optional<String> warehouse = options.get("warehouse.path");
        return switch (flavor) {
            case EMBEDDED, STORAGE -> new CatalogSpec(flavor, null, CatalogAddresses.folder(options), properties);
            case REST ->
                new CatalogSpec(
                        flavor, CatalogAddresses.http(options, "catalog.uri"), warehouse.orElse(null), properties);
            case JDBC ->
                new CatalogSpec(flavor, CatalogAddresses.jdbc(options), CatalogAddresses.folder(options), properties);
            case HIVE, GLUE ->
                new CatalogSpec(
                        flavor,
                        flavor == Flavor.HIVE ? CatalogAddresses.thrift(options) : null,
                        warehouse.isPresent() ? CatalogAddresses.folder(options) : null,
                        properties);
        };
    }

    private static Flavor impliedFlavor(Options options) {
        return options.get("catalog.uri")
                .map(uri ->
                        uri.startsWith("jdbc:") ? Flavor.JDBC : uri.startsWith("thrift:") ? Flavor.HIVE : Flavor.REST)
                .orElse(Flavor.STORAGE);
    }

    private static void refuseUnless(boolean apply, String types, Options options, Set<String> names) {
        for (String option : names) {
            if (!apply && options.get(option).isPresent()) {
                throw new FreshetException(
                        ErrorCode.INVALID_OPTION, "option \"" + option + "\" needs catalog.type = " + types);
            }
        }
    }

    /** Connects. The caller closes the catalog, which is {@link java.io.Closeable}. */
    public Catalog open() {
        try {
            return switch (flavor) {
                case EMBEDDED -> EmbeddedCatalog.open(Path.of(address()), requireNonNull(warehouse), files());
                case STORAGE -> new StorageCatalog(address(), files());
                case REST -> RestCatalogs.open(restSettings(), s3Settings());
                case JDBC ->
                    JdbcCatalogs.open(
                            properties.getOrDefault(NAME, "freshet"),
                            address(),
                            requireNonNull(warehouse),
                            PropertyUtil.propertiesWithPrefix(properties, "jdbc."),
                            files());
                case HIVE -> MetastoreCatalog.hive(address(), warehouse, files());
                case GLUE -> MetastoreCatalog.glue(properties, warehouse, files());
            };
        } catch (RuntimeException e) {
            throw failure("connect to", e);
        }
    }

    /** Where the catalog is, for messages. */
    public String address() {
        if (flavor == Flavor.GLUE) {
            return Stream.of("glue.endpoint", "glue.region", "client.region")
                    .map(properties::get)
                    .filter(Objects::nonNull)
                    .limit(1)
                    .map(place -> " in " + place)
                    .collect(Collectors.joining(
                            "",
                            "Glue"
                                    + Optional.ofNullable(properties.get("glue.id"))
                                            .map(id -> " " + id)
                                            .orElse(""),
                            ""));
        }
        return requireNonNull(uri != null ? uri : warehouse);
    }

    @Override
    public String toString() {
        String endpoint = properties.get("s3.endpoint");
        return "the Iceberg catalog at " + address()
                + (flavor == Flavor.STORAGE && endpoint != null ? " on " + endpoint : "");
    }

    /** The error for a call that failed; the action is such as "connect to". A server may echo a secret: it is hidden. */
    FreshetException failure(String action, RuntimeException cause) {
        if (cause instanceof FreshetException ours) {
            return ours;
        }
        String trace = Throwables.getStackTraceAsString(cause);
        return new FreshetException(
                ErrorCode.UNAVAILABLE,
                "cannot " + action + " " + this + ": " + hideSecrets(FreshetException.describe(cause)),
                hideSecrets(trace).equals(trace) ? cause : null);
    }

    WarehouseFileIO files() {
        return new WarehouseFileIO(Map.of(), s3Settings());
    }

    private String hideSecrets(String text) {
        String hidden = text;
        for (String option : SECRET_OPTION_NAMES) {
            String secret = properties.getOrDefault(ICEBERG_NAMES.get(option), "");
            // An OAuth credential is "client:secret", and its second half travels alone, encoded as a form.
            for (String part : List.of(secret, secret.substring(secret.indexOf(':') + 1))) {
                hidden = part.isEmpty()
                        ? hidden
                        : hidden.replace(part, "***").replace(URLEncoder.encode(part, UTF_8), "***");
            }
        }
        return hidden;
    }

    private Map<String, String> s3Settings() {
        return Maps.filterKeys(properties, S3_OPTIONS::containsValue);
    }

    private Map<String, String> restSettings() {
        Map<String, String> settings = new HashMap<>(Maps.filterKeys(properties, REST_OPTIONS::containsValue));
        settings.put("uri", address());
        if (warehouse != null) {
            settings.put("warehouse", warehouse);
        }
        return settings;
    }
}
