package io.freshet.spark.pipeline;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Options;
import io.freshet.iceberg.catalog.CatalogSpec;
import io.freshet.iceberg.catalog.LocalFileIO;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.catalog.Catalog;
import org.apache.spark.sql.SparkSession;

/** An Iceberg catalog as Spark's settings describe it, which Freshet opens with its own copy of Iceberg. */
public record SparkCatalogOptions(String name, Map<String, String> options, Configuration hadoop) {
    /** Spelled in parts, since the build renames this package wherever it is spelled whole. */
    private static final String THEIR_ICEBERG = String.join(".", "org", "apache", "iceberg");

    private static final Set<String> OWN_FILE_ACCESS = Set.of("", "S3FileIO", "ResolvingFileIO");

    /** The options of a catalog, which must be one of Iceberg's. */
    public static SparkCatalogOptions of(SparkSession spark, String name) {
        String setting = "spark.sql.catalog." + name;
        if (!spark.conf().get(setting, "").startsWith(THEIR_ICEBERG)) {
            throw new FreshetException(
                    ErrorCode.INVALID_OPTION,
                    "\"%s\" is not an Iceberg catalog of this Spark session: %s does not name one"
                            .formatted(name, setting));
        }
        Configuration hadoop = spark.sessionState().newHadoopConf();
        SparkSettings.withPrefix(spark, setting + ".hadoop.").forEach(hadoop::set);
        return new SparkCatalogOptions(name, SparkSettings.withPrefix(spark, setting + "."), hadoop);
    }

    /** The options by which the user's Iceberg runtime reaches one of Freshet's catalogs. */
    static Map<String, String> describe(CatalogSpec spec) {
        Map<String, String> options = new HashMap<>(spec.properties());
        if (options.containsKey("s3.endpoint")) {
            options.putIfAbsent("s3.path-style-access", "true");
        }
        Optional.ofNullable(spec.warehouse()).ifPresent(warehouse -> options.put("warehouse", warehouse));
        options.putAll(
                switch (spec.flavor()) {
                    case EMBEDDED ->
                        Map.of(
                                "catalog-impl", THEIR_ICEBERG + ".jdbc.JdbcCatalog",
                                "uri", "jdbc:sqlite:" + Path.of(spec.address()).toUri(),
                                "jdbc.schema-version", "V1",
                                "jdbc.busy_timeout", "10000",
                                "jdbc.case_sensitive_like", "true");
                    case STORAGE -> Map.of("type", "hadoop");
                    default -> Map.of("type", spec.flavor().name().toLowerCase(Locale.ROOT));
                });
        if (spec.flavor() != CatalogSpec.Flavor.EMBEDDED && spec.uri() != null) {
            options.put("uri", spec.uri());
        }
        return options;
    }

    private boolean is(String type, String className) {
        return options.containsKey("catalog-impl")
                ? options.get("catalog-impl").endsWith("." + className)
                : options.getOrDefault("type", "hive").equalsIgnoreCase(type);
    }

    /** What messages and definitions know the catalog by. */
    public CatalogSpec spec() {
        String warehouse = options.get("warehouse");
        if (is("hadoop", "HadoopCatalog") && warehouse != null) {
            return isLocal(warehouse)
                    ? CatalogSpec.fromOptions(
                            new Options("catalog \"" + name + "\"", Map.of("warehouse.path", warehouse)))
                    : new CatalogSpec(CatalogSpec.Flavor.STORAGE, null, warehouse, Map.of());
        }
        return is("rest", "RESTCatalog")
                ? new CatalogSpec(CatalogSpec.Flavor.REST, options.get("uri"), warehouse, options)
                : new CatalogSpec(CatalogSpec.Flavor.REST, "spark.sql.catalog." + name, warehouse, Map.of());
    }

    /** Whether a location is on local disk, which one with no scheme is only if Hadoop's default file system is. */
    boolean isLocal(String location) {
        return LocalFileIO.handles(location)
                && (location.startsWith("file:")
                        || hadoop.get("fs.defaultFS", "file:").startsWith("file:"));
    }

    /** Connects as the shell would where that is possible, and otherwise with all the options. */
    public Catalog open() {
        String fileAccess = options.getOrDefault("io-impl", "").replaceAll(".*\\.", "");
        boolean plainRest = is("rest", "RESTCatalog")
                && OWN_FILE_ACCESS.contains(fileAccess)
                && options.keySet().stream().noneMatch(option -> option.matches("prefix|(header|rest|adls|gcs)\\..*"));
        if (plainRest || (is("hadoop", "HadoopCatalog") && isLocal(options.getOrDefault("warehouse", "")))) {
            return spec().open();
        }
        Map<String, String> translated = new HashMap<>(options);
        translated.replaceAll((option, value) -> value.startsWith(THEIR_ICEBERG + ".")
                ? CatalogUtil.class.getPackageName() + value.substring(THEIR_ICEBERG.length())
                : value);
        translated.put("http-client.type", "urlconnection");
        try {
            return CatalogUtil.buildIcebergCatalog(name, translated, hadoop);
        } catch (RuntimeException | NoClassDefFoundError e) {
            throw new FreshetException(
                    ErrorCode.UNAVAILABLE,
                    "cannot open the Spark catalog \"%s\" (REST, Hadoop, JDBC and Hive catalogs are supported): %s"
                            .formatted(name, FreshetException.describe(e)),
                    e);
        }
    }

    @Override
    public String toString() {
        return name;
    }
}
