package io.freshet.spark.pipeline;

import io.freshet.engine.Options;
import io.freshet.engine.row.KeyGroups;
import io.freshet.runtime.Settings;
import io.freshet.spark.bridge.Scala;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;

/**
 * Freshet's settings in a Spark session: those of the home's {@code freshet.properties}, overridden by {@code spark.freshet.*}.
 *
 * @param catalog the Spark catalog that holds the deployment, if one is named
 * @param executorMemory the budget of each executor, if one is set
 */
record SparkSettings(
        Settings shared,
        @Nullable SparkCatalogOptions catalog,
        @Nullable Long executorMemory,
        long stepRows) {
    static final String PREFIX = "spark.freshet.";
    private static final long STEP_ROWS_PER_PARTITION = 1 << 19;

    static Path home(SparkSession spark) {
        return Path.of(spark.conf().get(PREFIX + "home", ".freshet"))
                .toAbsolutePath()
                .normalize();
    }

    /** Tells the deployments of one application apart, without reading a file. */
    static String identity(SparkSession spark) {
        return Stream.of("catalog", "deployment")
                .map(name -> spark.conf().get(PREFIX + name, ""))
                .collect(Collectors.joining(" ", home(spark) + " ", ""));
    }

    /** Whether there may be a deployment, so that opening it would not just leave an empty home behind. */
    static boolean mayExist(SparkSession spark) {
        return Files.exists(home(spark))
                || Stream.of("catalog", "catalog.uri", "warehouse.path")
                        .anyMatch(name -> spark.conf().contains(PREFIX + name));
    }

    static SparkSettings of(SparkSession spark) {
        Path home = home(spark);
        Map<String, String> values = new HashMap<>(Settings.read(home));
        values.putAll(withPrefix(spark, PREFIX));
        values.remove("home");
        values.remove("trigger");
        String catalogName = values.remove("catalog");
        Optional<Long> stepRows =
                new Options("Spark's settings", Map.copyOf(values)).number("step.rows", 1, Long.MAX_VALUE);
        values.remove("step.rows");
        values.putIfAbsent("parallelism", Integer.toString(Math.min(KeyGroups.COUNT, cores(spark))));
        Settings settings = Settings.of(home, values);
        SparkCatalogOptions catalog = catalogName == null ? null : SparkCatalogOptions.of(spark, catalogName);
        return new SparkSettings(
                new Settings(
                        settings.home(),
                        catalog == null ? settings.catalog() : catalog.spec(),
                        settings.parallelism(),
                        Math.min(settings.memoryBytes(), Runtime.getRuntime().maxMemory() / 2),
                        settings.checkpointInterval(),
                        settings.deployment(),
                        settings.maintain() && (catalog == null || values.containsKey("maintain")),
                        settings.secrets()),
                catalog,
                values.containsKey("memory") ? settings.memoryBytes() : null,
                stepRows.orElse(STEP_ROWS_PER_PARTITION * settings.parallelism()));
    }

    /** The session's settings that start with a prefix, without it. */
    static Map<String, String> withPrefix(SparkSession spark, String prefix) {
        Map<String, String> values = new HashMap<>();
        for (Tuple2<?, ?> entry : Scala.list(spark.conf().getAll(), Tuple2.class)) {
            String name = (String) entry._1();
            if (name.startsWith(prefix)) {
                values.put(name.substring(prefix.length()), (String) entry._2());
            }
        }
        return values;
    }

    /** The cores that the application has asked for, since its executors may still be starting. */
    private static int cores(SparkSession spark) {
        SparkConf conf = spark.sparkContext().getConf();
        int asked = Math.max(
                conf.getInt("spark.cores.max", 1),
                conf.getInt("spark.executor.instances", 1) * conf.getInt("spark.executor.cores", 1));
        return Math.max(
                spark.sparkContext().isLocal() ? 1 : asked, spark.sparkContext().defaultParallelism());
    }
}
