package io.freshet.spark;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import io.freshet.shell.Shell;
import io.freshet.testing.KafkaService;
import io.freshet.testing.Services;
import io.freshet.testing.SparkInstallation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * One pipeline goes from the shell through Spark and back, with kills and new partition counts on the way. Kafka forgets
 * what has been flushed, so nothing could be rebuilt.
 */
@Order(3)
@Tag(Services.LONG)
class SparkRecoveryIT {
    private static final int SHOPS = 50;
    private static final String VIEW = """
            CREATE MATERIALIZED VIEW takings AS
            SELECT t.shop, t.total, v.buyers
            FROM (SELECT shop, sum(price) AS total FROM sales GROUP BY shop) t
            JOIN (SELECT shop, count(DISTINCT buyer) AS buyers FROM sales GROUP BY shop) v ON v.shop = t.shop""";

    @TempDir
    Path home;

    private final KafkaService kafka = Services.kafka();
    private final String topic = kafka.createTopic(2);
    private final Random random = new Random(11);
    private final Map<Integer, Long> totals = new HashMap<>();
    private final Map<Integer, Set<Integer>> buyers = new HashMap<>();

    @Test
    void theTableStaysExactOnSpark35() throws Exception {
        survive(Services.spark35(), true);
    }

    @Test
    void theTableStaysExactOnSpark41() throws Exception {
        survive(Services.spark41(), false);
    }

    private void survive(SparkInstallation installation, boolean byLauncher) throws Exception {
        Shell.configure(home, Map.of("parallelism", "3", "checkpoint.interval", "500ms"));
        sell(2000);
        try (Shell shell = new Shell(home)) {
            shell.run("""
                    CREATE SOURCE sales (shop INT, buyer INT, price INT) WITH (connector = 'kafka', topic = '%s',
                      properties.bootstrap.server = '%s', scan.startup.mode = 'earliest') FORMAT PLAIN ENCODE JSON""".formatted(topic, kafka.address()));
            shell.run(VIEW);
            shell.run("FLUSH");
        }
        forget();

        List<String> arguments = settings("spark.freshet.parallelism=2", "spark.freshet.step.rows=1000");
        arguments.addAll(installation.withFreshet());
        try (SparkSql spark =
                new SparkSql(installation.command(installation.program("spark-sql"), home, 2, arguments))) {
            sell(500);
            spark.run("FLUSH");
            sell(8000);
            awaitSomeButNotAll(spark);
            killInMidBatch(spark.process().executors().get(0));
            spark.run("FLUSH");
            assertThat(Files.readString(home.resolve("spark.log"))).contains("ExecutorLostFailure");
            assertThat(spark.run("SELECT * FROM takings")).containsExactlyInAnyOrderElementsOf(expected());
            forget();
            sell(30_000);
            awaitSomeButNotAll(spark);
            spark.process().kill();
        }

        arguments = settings(
                "spark.freshet.parallelism=5",
                "spark.freshet.step.rows=10000",
                "spark.freshet.trigger=available-now",
                "spark.locality.wait=0");
        arguments.addAll(List.of("--class", "io.freshet.spark.FreshetJob", SparkInstallation.FRESHET_JAR.toString()));
        try (SparkProcess job =
                new SparkProcess(installation.command(installation.program("spark-submit"), home, 2, arguments))) {
            job.finish();
        }
        forget();

        try (Shell shell = new Shell(home)) {
            assertCommitted(shell);
            sell(1000);
            shell.run("FLUSH");
            assertCommitted(shell);
        }
        if (byLauncher) {
            readByLauncher(installation);
        }
    }

    private void readByLauncher(SparkInstallation installation) throws IOException {
        List<String> launcher = List.of(
                SparkInstallation.PROJECT.resolve("freshet").toString(), "spark-sql", "--home", home.toString());
        String script = "CREATE TABLE freshet.public.copy USING iceberg AS SELECT * FROM takings; SELECT * FROM copy";
        try (SparkProcess spark = new SparkProcess(installation.command(launcher, home, 0, List.of("-e", script)))) {
            assertThat(spark.finish()).containsAll(expected());
        }
    }

    private List<String> settings(String... settings) {
        List<String> arguments = new ArrayList<>(List.of("--conf", "spark.freshet.home=" + home));
        Stream.of(settings).forEach(setting -> arguments.addAll(List.of("--conf", setting)));
        return arguments;
    }

    /** A frozen executor is sure to hold a task when it dies, since every step gives it one. */
    private void killInMidBatch(ProcessHandle executor) throws IOException, InterruptedException {
        assertThat(new ProcessBuilder("sh", "-c", "kill -STOP " + executor.pid())
                        .start()
                        .waitFor())
                .isZero();
        // The backlog may have been drained meanwhile, and only new rows make sure of a step.
        sell(2000);
        Thread.sleep(3000);
        executor.destroyForcibly();
    }

    private void awaitSomeButNotAll(SparkSql spark) {
        String sum = "SELECT sum(total) FROM takings";
        long before = Long.parseLong(spark.run(sum).get(0));
        long now = before;
        for (int look = 0; look < 200 && now == before; look++) {
            now = Long.parseLong(spark.run(sum).get(0));
        }
        assertThat(now)
                .isStrictlyBetween(
                        before,
                        totals.values().stream().mapToLong(Long::longValue).sum());
    }

    private void assertCommitted(Shell shell) throws IOException {
        assertThat(Services.python().scan(shell.metadataLocation("takings"), Map.of()))
                .map(row -> String.join("\t", row))
                .containsExactlyInAnyOrderElementsOf(expected());
    }

    private void sell(int count) {
        List<String> sales = new ArrayList<>();
        for (int sale = 0; sale < count; sale++) {
            int shop = random.nextInt(SHOPS);
            int buyer = random.nextInt(2000);
            int price = 1 + random.nextInt(100);
            totals.merge(shop, (long) price, Long::sum);
            buyers.computeIfAbsent(shop, unused -> new HashSet<>()).add(buyer);
            sales.add("{\"shop\": %d, \"buyer\": %d, \"price\": %d}".formatted(shop, buyer, price));
        }
        kafka.send(topic, sales);
    }

    private List<String> expected() {
        return totals.keySet().stream()
                .map(shop ->
                        shop + "\t" + totals.get(shop) + "\t" + buyers.get(shop).size())
                .toList();
    }

    private void forget() throws ExecutionException, InterruptedException {
        Map<TopicPartition, OffsetSpec> ends = Map.of(
                new TopicPartition(topic, 0), OffsetSpec.latest(), new TopicPartition(topic, 1), OffsetSpec.latest());
        kafka.admin()
                .deleteRecords(Maps.transformValues(
                        kafka.admin().listOffsets(ends).all().get(), end -> RecordsToDelete.beforeOffset(end.offset())))
                .all()
                .get();
    }
}
