package io.freshet.benchmarks;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.freshet.cli.kafka.LocalBroker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Freshet in Spark beside stock Spark: the seven-way join, upserts into a large table, and one executor against two. */
final class SparkBenchmark {
    private static final int BATCHES_PER_RUN = 3;

    private final BenchmarkOptions options;
    private final SparkApplication spark = new SparkApplication();
    private final Path scratch = Files.createTempDirectory("freshet-bench");
    private final StringBuilder report = new StringBuilder();

    private SparkBenchmark(BenchmarkOptions options) throws IOException {
        this.options = options;
    }

    static String run(BenchmarkOptions options) throws IOException, InterruptedException, ExecutionException {
        List<String> parts = options.chosen(List.of("join", "executors", "upsert"), part -> part);
        SparkBenchmark benchmark = new SparkBenchmark(options);
        try {
            return benchmark.run(parts);
        } finally {
            MoreFiles.deleteRecursively(benchmark.scratch, RecursiveDeleteOption.ALLOW_INSECURE);
        }
    }

    private String run(List<String> parts) throws IOException, InterruptedException, ExecutionException {
        report.append(String.format(
                Locale.ROOT,
                "Spark %s, median of %d, %d cores%n",
                spark.version(),
                options.runs,
                Runtime.getRuntime().availableProcessors()));
        if (parts.contains("join") || parts.contains("executors")) {
            try (LocalBroker broker = LocalBroker.start(scratch.resolve("broker"), 0)) {
                joins(parts, broker.address());
            }
        }
        if (parts.contains("upsert")) {
            upserts();
        }
        return report.toString();
    }

    private void joins(List<String> parts, String broker) throws IOException, InterruptedException, ExecutionException {
        Workload workload = new Logistics(options.scale);
        Backlog.publish(workload, broker);
        Fingerprint expected = workload.expected();
        SparkApplication.Check check = (side, table) -> {
            if (!Fingerprint.ofTable(table).equals(expected)) {
                throw new IOException(side + " committed a wrong result");
            }
        };
        // Stock Spark refuses the outer join, which the inner joins after it make an inner one anyway.
        Map<String, Object> work = Map.of(
                "broker", broker,
                "query", workload.query().replace("LEFT JOIN", "JOIN"),
                "topics", workload.topics().stream().collect(Collectors.toMap(Topic::name, SparkBenchmark::columnsOf)));
        if (parts.contains("join")) {
            List<String> more =
                    List.of("--master", "local[2]", "--driver-memory", "6g", "--jars", spark.kafkaJars(scratch));
            table(
                    String.format(Locale.ROOT, "Seven-way join into Iceberg, %,d events", workload.events()),
                    workload.events(),
                    run("join", more, work, check));
        }
        for (int executors = 1; parts.contains("executors") && executors <= 2; executors++) {
            List<String> more = List.of(
                    "--master",
                    "local-cluster[" + executors + ",1,3072]",
                    "--executor-memory",
                    "3g",
                    "--conf",
                    "spark.freshet.parallelism=2");
            Map<String, List<JsonNode>> runs = run("executors", more, work, check);
            table(
                    "The same join on " + executors + (executors == 1 ? " executor" : " executors") + " of one core",
                    workload.events(),
                    runs);
            runs.values().forEach(side -> shares(side.get(side.size() - 1).path("shares")));
        }
    }

    private static String columnsOf(Topic topic) {
        return topic.schema().fields().stream()
                .map(column -> column.name() + " "
                        + column.type().toString().replace("VARCHAR", "STRING").replace("TIMESTAMPTZ", "TIMESTAMP"))
                .collect(Collectors.joining(", "));
    }

    private void upserts() throws IOException, InterruptedException {
        long tableRows = Math.max(1000, (long) (10_000_000 * options.scale));
        long batchRows = tableRows / 100;
        table(
                String.format(Locale.ROOT, "Upserts into %,d rows, in batches of %,d", tableRows, batchRows),
                batchRows * BATCHES_PER_RUN,
                run(
                        "upsert",
                        List.of("--master", "local[2]", "--driver-memory", "6g"),
                        Map.of("tableRows", tableRows, "batchRows", batchRows, "batches", BATCHES_PER_RUN),
                        (side, table) -> {}));
    }

    private Map<String, List<JsonNode>> run(
            String part, List<String> more, Map<String, Object> work, SparkApplication.Check check)
            throws IOException, InterruptedException {
        String jvm = String.join(" ", Iterables.concat(List.of("-XX:+UseParallelGC"), options.jvmOptions));
        List<String> arguments = new ArrayList<>(more);
        arguments.addAll(List.of("--driver-java-options", jvm));
        Stream.concat(
                        Stream.of(
                                "spark.executor.extraJavaOptions=" + jvm,
                                "spark.sql.shuffle.partitions=2",
                                "spark.sql.session.timeZone=UTC",
                                "spark.log.level=WARN",
                                "spark.ui.enabled=false"),
                        options.freshetSettings.entrySet().stream().map(setting -> "spark.freshet." + setting))
                .forEach(setting -> arguments.addAll(List.of("--conf", setting)));
        Map<String, Object> all = new HashMap<>(work);
        all.putAll(Map.of("part", part, "warmUps", options.warmUps, "runs", options.runs));
        return spark.run(Files.createTempDirectory(scratch, part), arguments, all, check);
    }

    private void table(String title, long events, Map<String, List<JsonNode>> runs) {
        report.append(String.format(
                Locale.ROOT, "%n%s%n%-26s %10s %21s %18s%n", title, "", "events/s", "range", "Freshet is faster"));
        double freshet = 0;
        for (Map.Entry<String, List<JsonNode>> side : runs.entrySet()) {
            double[] speeds = side.getValue().stream()
                    .mapToDouble(run -> events / run.path("seconds").asDouble())
                    .sorted()
                    .toArray();
            double median = (speeds[speeds.length / 2] + speeds[(speeds.length - 1) / 2]) / 2;
            String ratio = freshet == 0 ? "" : String.format(Locale.ROOT, "%.1f times", freshet / median);
            freshet = freshet == 0 ? median : freshet;
            report.append(String.format(
                    Locale.ROOT,
                    "%-26s %,10.0f %,9.0f - %,9.0f %18s%n",
                    side.getKey(),
                    median,
                    speeds[0],
                    speeds[speeds.length - 1],
                    ratio));
        }
    }

    private void shares(JsonNode shares) {
        double rows = shares.valueStream()
                .mapToDouble(share -> share.path(2).asDouble())
                .sum();
        for (JsonNode share : shares) {
            report.append(String.format(
                    Locale.ROOT,
                    "  executor %s: %.1f%% of the rows, %,d MB of state%n",
                    share.path(0).asText(),
                    100 * share.path(2).asDouble() / rows,
                    share.path(3).asLong() >> 20));
        }
    }
}
