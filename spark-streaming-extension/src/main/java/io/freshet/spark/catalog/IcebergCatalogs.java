package io.freshet.spark.catalog;

import com.google.common.collect.MapMaker;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.iceberg.catalog.CatalogSpec;
import io.freshet.spark.pipeline.Attachment;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.apache.spark.util.Utils;
import org.jspecify.annotations.Nullable;

/** The user's own Iceberg runtime, opened on Freshet's catalogs. It serves plain tables, and keeps no cache of them. */
final class IcebergCatalogs {
    private static final String CATALOG_CLASS = "org.apache.iceberg.spark.SparkCatalog";
    private static final Map<Attachment, Map<Object, TableCatalog>> OPEN =
            new MapMaker().weakKeys().makeMap();

    private IcebergCatalogs() {}

    /** A catalog; the deployment's own if none is given. */
    static TableCatalog of(SparkSession spark, @Nullable CatalogSpec spec) {
        Attachment attachment = Attachment.of(spark);
        Map.Entry<String, Map<String, String>> named = attachment.icebergOptions(spec);
        return OPEN.computeIfAbsent(attachment, unused -> new ConcurrentHashMap<>())
                .computeIfAbsent(named, unused -> open(spark, named.getKey(), named.getValue()));
    }

    private static TableCatalog open(SparkSession spark, String name, Map<String, String> options) {
        Map<String, String> uncached = new HashMap<>(options);
        uncached.put("cache-enabled", "false");
        try {
            TableCatalog catalog = Class.forName(CATALOG_CLASS, true, Utils.getContextOrSparkClassLoader())
                    .asSubclass(TableCatalog.class)
                    .getConstructor()
                    .newInstance();
            catalog.initialize(name, new CaseInsensitiveStringMap(uncached));
            return catalog;
        } catch (ReflectiveOperationException e) {
            throw new FreshetException(
                    ErrorCode.UNAVAILABLE,
                    "tables need Iceberg's runtime for Spark %s; add its iceberg-spark-runtime jar to --jars"
                            .formatted(spark.version()),
                    e);
        }
    }
}
