package io.freshet.benchmarks.flink;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.hadoop.HadoopTables;
import org.slf4j.LoggerFactory;

/** Flink's end of the exchange that {@code io.freshet.benchmarks.Worker} describes. */
public final class FlinkWorker {
    private static final long POLL_MILLIS = 100;

    private FlinkWorker() {}

    public static void main(String[] arguments) throws Exception {
        // The engine's threads would keep the JVM alive after a failure.
        Thread.currentThread().setUncaughtExceptionHandler((thread, failure) -> {
            LoggerFactory.getLogger(FlinkWorker.class).error("The run failed", failure);
            System.exit(1);
        });
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String folder = requests.readLine(); folder != null; folder = requests.readLine()) {
            String answer = run(Path.of(folder));
            System.gc();
            System.out.println(answer);
        }
        System.exit(0);
    }

    private static String run(Path folder) throws Exception {
        Properties settings = new Properties();
        try (Reader reader = Files.newBufferedReader(folder.resolve("settings.properties"))) {
            settings.load(reader);
        }
        Configuration configuration = new Configuration();
        settings.stringPropertyNames().forEach(name -> configuration.setString(name, settings.getProperty(name)));
        StreamExecutionEnvironment streams = StreamExecutionEnvironment.getExecutionEnvironment(configuration);
        StreamTableEnvironment flink = StreamTableEnvironment.create(
                streams,
                EnvironmentSettings.newInstance()
                        .inStreamingMode()
                        .withConfiguration(configuration)
                        .build());
        List<String> statements = Files.readAllLines(folder.resolve("statements.sql"));
        String last = statements.get(statements.size() - 1);
        statements.subList(0, statements.size() - 1).forEach(flink::executeSql);
        FirstRecord.reset();
        return switch (Objects.requireNonNull(settings.getProperty("bench.output"))) {
            case "ICEBERG" -> commit(flink.executeSql(last), folder);
            case "BLACKHOLE" ->
                drain(
                        flink.executeSql(last).getJobClient().orElseThrow(),
                        Long.parseLong(settings.getProperty("bench.limit")));
            default -> {
                Path changes = Files.createDirectory(folder.resolve("changes"));
                flink.toChangelogStream(flink.sqlQuery(last)).sinkTo(new ChangeLog(changes));
                streams.execute();
                yield answer(System.currentTimeMillis(), changes.toString());
            }
        };
    }

    private static String commit(TableResult job, Path folder) throws InterruptedException, ExecutionException {
        job.await();
        Table table = new HadoopTables()
                .load(folder.resolve("warehouse/bench/outcome").toString());
        // A snapshot is stamped just before it is committed, and long before the cluster has shut down.
        return answer(
                table.currentSnapshot().timestampMillis(),
                ((HasTableOperations) table).operations().current().metadataFileLocation());
    }

    /** Waits for the job's end, or cancels it once a positive limit has passed. */
    private static String drain(JobClient job, long limitSeconds) throws InterruptedException, ExecutionException {
        CompletableFuture<Long> end = job.getJobExecutionResult().thenApply(result -> System.currentTimeMillis());
        while (!end.isDone()) {
            Thread.sleep(POLL_MILLIS);
            long now = System.currentTimeMillis();
            if (limitSeconds > 0
                    && FirstRecord.millis() > 0
                    && now - FirstRecord.millis() > 1000 * limitSeconds
                    && !end.isDone()) {
                String answer = answer(now, "-");
                // The job may end by itself meanwhile, so neither outcome matters.
                job.cancel().exceptionally(failure -> null).get();
                end.exceptionally(failure -> now).get();
                return answer;
            }
        }
        return answer(end.get(), "-");
    }

    private static String answer(long endMillis, String result) {
        return "done %s %s %s 0 %s".formatted(FirstRecord.millis(), endMillis, FirstRecord.count(), result);
    }
}
