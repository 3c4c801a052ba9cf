package io.freshet.benchmarks;

import com.google.common.math.Quantiles;
import io.freshet.cli.kafka.LocalBroker;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * The time from a Kafka event to the end of the first SELECT that counts it, in a view that commits once a minute.
 *
 * <p>One client asks again as soon as it has an answer. Events are timed from when they were due, so a stall of the
 * sender counts too. The topic has one partition, so a count of n means the first n events.
 */
final class TrinoLatency {
    private static final int EVENTS_PER_SECOND = 1000;
    private static final int WARM_UP_SECONDS = 60;
    private static final int TIMED_SECONDS = 125;
    private static final int PATIENCE_SECONDS = 60;
    private static final int ACCOUNTS = 10_000;
    private static final long GAP_NANOS = TimeUnit.SECONDS.toNanos(1) / EVENTS_PER_SECOND;
    private static final String TOPIC = "payments";

    private TrinoLatency() {}

    static String run(TrinoCluster trino, BenchmarkOptions options) throws IOException, SQLException {
        int untimed = options.warmUps * WARM_UP_SECONDS * EVENTS_PER_SECOND;
        int total = untimed + (int) Math.ceil(Math.min(1, options.scale) * TIMED_SECONDS * EVENTS_PER_SECOND);
        try (LocalBroker broker = LocalBroker.start(trino.home().resolve("broker"), 0);
                KafkaProducer<String, String> producer = new KafkaProducer<>(
                        Map.of("bootstrap.servers", broker.address()),
                        new StringSerializer(),
                        new StringSerializer())) {
            producer.partitionsFor(TOPIC);
            trino.run(
                    "CREATE TABLE payments (account bigint, amount bigint) WITH (connector = 'kafka', topic = '%s', bootstrap_servers = '%s')"
                            .formatted(TOPIC, broker.address()),
                    """
                    CREATE MATERIALIZED VIEW balances WITH (commit_checkpoint_interval = 60) AS
                    SELECT account, count(*) AS events, sum(amount) AS balance FROM payments GROUP BY account""");
            System.err.printf(Locale.ROOT, "Sending %,d events, %,d a second%n", total, EVENTS_PER_SECOND);
            long start = System.nanoTime();
            CompletableFuture<Long> sent = CompletableFuture.supplyAsync(() -> send(producer, start, total));
            List<Double> latencies = new ArrayList<>();
            List<Double> queries = new ArrayList<>();
            for (long seen = 0; seen < total; ) {
                long asked = System.nanoTime();
                if (asked - start > total * GAP_NANOS + TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS)) {
                    throw new IOException("the view shows only " + seen + " of " + total + " events");
                }
                long count = trino.number("SELECT coalesce(sum(events), 0) FROM balances");
                long answered = System.nanoTime();
                for (long event = Math.max(seen, untimed); event < count; event++) {
                    latencies.add((answered - start - event * GAP_NANOS) / 1e6);
                }
                if (count > untimed) {
                    queries.add((answered - asked) / 1e6);
                }
                seen = count;
            }
            TrinoBenchmark.requireEqual(
                    "the view",
                    trino.rows("SELECT sum(events), sum(balance) FROM balances"),
                    List.of(total + " " + sent.join()));
            trino.run("DROP MATERIALIZED VIEW balances", "DROP TABLE payments");
            return String.format(
                    Locale.ROOT,
                    "Kafka event to visible, %,d events: p50 %,.0f ms, p99 %,.0f ms, max %,.0f ms; the SELECT alone: p50 %,.0f ms%n",
                    latencies.size(),
                    Quantiles.median().compute(latencies),
                    Quantiles.percentiles().index(99).compute(latencies),
                    Collections.max(latencies),
                    Quantiles.median().compute(queries));
        }
    }

    /** Gives the sum of the amounts. */
    private static long send(KafkaProducer<String, String> producer, long start, int total) {
        SplittableRandom random = new SplittableRandom(1);
        long sum = 0;
        for (int event = 0; event < total; event++) {
            long due = start + event * GAP_NANOS;
            while (System.nanoTime() < due) {
                LockSupport.parkNanos(due - System.nanoTime());
            }
            int amount = random.nextInt(1000);
            sum += amount;
            String message = "{\"account\":" + random.nextInt(ACCOUNTS) + ",\"amount\":" + amount + "}";
            Future<?> unused = producer.send(new ProducerRecord<>(TOPIC, 0, null, message));
        }
        return sum;
    }
}
