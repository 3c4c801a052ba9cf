package io.freshet.benchmarks.flink;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import java.util.concurrent.ExecutionException;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.hadoop.HadoopTables;
import org.slf4j.LoggerFactory;

/** Flink's end of the exchange that {@code io.freshet.benchmarks.Worker} describes. */
public final class FlinkWorker {
    private FlinkWorker() {}

    public static void main(String[] arguments) throws IOException, InterruptedException, ExecutionException {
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

    private static String run(Path folder) throws IOException, InterruptedException, ExecutionException {
        Properties settings = new Properties();
        try (Reader reader = Files.newBufferedReader(folder.resolve("settings.properties"))) {
            settings.load(reader);
        }
        Configuration configuration = new Configuration();
        settings.stringPropertyNames().forEach(name -> configuration.setString(name, settings.getProperty(name)));
        TableEnvironment flink = TableEnvironment.create(EnvironmentSettings.newInstance()
                .inStreamingMode()
                .withConfiguration(configuration)
                .build());
        for (String statement : Files.readAllLines(folder.resolve("statements.sql"))) {
            flink.executeSql(statement).await();
        }
        Table table = new HadoopTables()
                .load(folder.resolve("warehouse/bench/outcome").toString());
        // A snapshot is stamped just before it is committed, and long before the cluster has shut down.
        return "done %s %s %s"
                .formatted(
                        FirstRecord.take(),
                        table.currentSnapshot().timestampMillis(),
                        ((HasTableOperations) table).operations().current().metadataFileLocation());
    }
}
