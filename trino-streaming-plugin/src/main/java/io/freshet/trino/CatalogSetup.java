package io.freshet.trino;

import static io.trino.spi.StandardErrorCode.CONFIGURATION_INVALID;
import static java.util.Objects.requireNonNull;

import io.freshet.iceberg.catalog.CatalogSpec;
import io.freshet.runtime.Settings;
import io.trino.spi.TrinoException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * One catalog file, read as the settings of both Freshet and the Iceberg connector, so that the two meet in one catalog.
 *
 * @param borrowsCatalog whether the file itself names the catalog, so that Freshet reaches it through Trino's client
 */
record CatalogSetup(
        String catalogName, Settings settings, Map<String, String> icebergProperties, boolean borrowsCatalog) {
    private static final String CATALOG_TYPE = "iceberg.catalog.type";

    /** Less than the 30% of the heap that Trino keeps from queries. */
    private static final double HEAP_SHARE = 0.2;

    private static final Map<String, String> TRINO_NAMES = Map.of(
            "s3.endpoint", "s3.endpoint",
            "client.region", "s3.region",
            "s3.access-key-id", "s3.aws-access-key",
            "s3.secret-access-key", "s3.aws-secret-key",
            "s3.path-style-access", "s3.path-style-access",
            "credential", "iceberg.rest-catalog.oauth2.credential",
            "token", "iceberg.rest-catalog.oauth2.token",
            "oauth2-server-uri", "iceberg.rest-catalog.oauth2.server-uri",
            "scope", "iceberg.rest-catalog.oauth2.scope");

    static CatalogSetup of(String catalogName, FreshetConfig config, Map<String, String> given) {
        boolean borrows = given.containsKey(CATALOG_TYPE) || given.containsKey("hive.metastore.uri");
        if (!borrows && config.getHome() == null) {
            throw invalid("Set freshet.home for the embedded catalog, or " + CATALOG_TYPE + " for another");
        }
        if ("snowflake".equalsIgnoreCase(given.get(CATALOG_TYPE))
                || "true".equalsIgnoreCase(given.get("fs.cache.enabled"))) {
            throw invalid("The Freshet plugin has neither the Snowflake catalog nor fs.cache.enabled");
        }
        Path home = config.getHome() != null
                ? Path.of(config.getHome())
                : Path.of(System.getProperty("java.io.tmpdir"), "freshet-" + catalogName);
        Settings shared = Settings.of(home, sharedSettings(home, config));
        if (borrows && !shared.embedded()) {
            throw invalid("Both " + CATALOG_TYPE + " and " + home.resolve("freshet.properties")
                    + " name a catalog; remove one");
        }
        Map<String, String> properties = new HashMap<>(borrows ? Map.of() : describe(shared.catalog()));
        // The function that collects them belongs to Trino's own Iceberg plugin, which may not be installed.
        properties.put("iceberg.extended-statistics.collect-on-write", "false");
        properties.putAll(given);
        Settings settings = borrows ? shared.withCatalog(borrowed(catalogName, given)) : shared;
        return new CatalogSetup(catalogName, settings, Map.copyOf(properties), borrows);
    }

    /** The properties hold secrets. */
    @Override
    public String toString() {
        return catalogName;
    }

    private static Map<String, String> sharedSettings(Path home, FreshetConfig config) {
        Map<String, String> values = new HashMap<>();
        values.put("maintain", "true");
        values.put("memory", kilobytes((long) (Runtime.getRuntime().maxMemory() * HEAP_SHARE)));
        values.putAll(Settings.read(home));
        Optional.ofNullable(config.getMemory()).ifPresent(size -> values.put("memory", kilobytes(size.toBytes())));
        Optional.ofNullable(config.getParallelism()).ifPresent(count -> values.put("parallelism", count.toString()));
        Optional.ofNullable(config.getCheckpointInterval())
                .ifPresent(time -> values.put("checkpoint.interval", time.toMillis() + "ms"));
        Optional.ofNullable(config.getDeployment()).ifPresent(name -> values.put("deployment", name));
        Optional.ofNullable(config.getMaintain()).ifPresent(flag -> values.put("maintain", flag.toString()));
        return values;
    }

    private static String kilobytes(long bytes) {
        return (bytes >> 10) + "kB";
    }

    /** The address serves messages, and tells when a sink's own options name this same catalog. */
    private static CatalogSpec borrowed(String catalogName, Map<String, String> given) {
        return new CatalogSpec(
                CatalogSpec.Flavor.REST,
                given.getOrDefault("iceberg.rest-catalog.uri", "Trino catalog " + catalogName)
                        .replaceAll("/+$", ""),
                given.get("iceberg.rest-catalog.warehouse"),
                Map.of());
    }

    private static Map<String, String> describe(CatalogSpec catalog) {
        return switch (catalog.flavor()) {
            case EMBEDDED ->
                Map.of(
                        CATALOG_TYPE,
                        "jdbc",
                        "iceberg.jdbc-catalog.catalog-name",
                        "freshet",
                        "iceberg.jdbc-catalog.driver-class",
                        "org.sqlite.JDBC",
                        "iceberg.jdbc-catalog.connection-url",
                        "jdbc:sqlite:" + Path.of(catalog.address()).toUri()
                                + "?busy_timeout=10000&case_sensitive_like=true",
                        "iceberg.jdbc-catalog.default-warehouse-dir",
                        requireNonNull(catalog.warehouse()),
                        "fs.local.enabled",
                        "true",
                        "local.location",
                        "/");
            case REST -> describeRest(catalog);
            case STORAGE ->
                throw invalid("Trino cannot use a storage catalog; name a REST catalog in freshet.properties, or none");
            default ->
                throw invalid("Name " + catalog + " in the catalog file, with " + CATALOG_TYPE
                        + ", and not in freshet.properties");
        };
    }

    private static Map<String, String> describeRest(CatalogSpec catalog) {
        Map<String, String> properties = new HashMap<>(
                Map.of(CATALOG_TYPE, "rest", "iceberg.rest-catalog.uri", catalog.address(), "fs.s3.enabled", "true"));
        if (catalog.warehouse() != null) {
            properties.put("iceberg.rest-catalog.warehouse", catalog.warehouse());
        }
        Map<String, String> options = catalog.properties();
        if (options.containsKey("s3.endpoint")) {
            properties.put("s3.path-style-access", "true");
        }
        if (options.containsKey("credential") || options.containsKey("token")) {
            properties.put("iceberg.rest-catalog.security", "OAUTH2");
        }
        TRINO_NAMES.forEach((name, trinoName) ->
                Optional.ofNullable(options.get(name)).ifPresent(value -> properties.put(trinoName, value)));
        return properties;
    }

    private static TrinoException invalid(String message) {
        return new TrinoException(CONFIGURATION_INVALID, message);
    }
}
