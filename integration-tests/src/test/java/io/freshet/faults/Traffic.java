package io.freshet.faults;

import com.google.common.util.concurrent.Futures;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/** A steady flow of numbered events into Kafka, and of transfers between two tables of a database. */
final class Traffic implements AutoCloseable {
    static final int KEYS = 101;
    static final int ACCOUNTS = 200;
    /** The sum of all balances, which no transfer changes. */
    static final long MONEY = 2 * 100L * ACCOUNTS;

    private static final int EVENTS_PER_BEAT = 100;
    private static final long BEAT_MILLIS = 500;

    private final KafkaProducer<String, String> producer;
    private final Connection connection;
    private final Random random = new Random(1);
    private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();
    private final Future<?> beats;
    private boolean flowing;
    private long events;

    /** Makes the topics and the tables, and takes over the connection. */
    Traffic(String broker, Connection connection) throws Exception {
        this.connection = connection;
        Map<String, Object> settings = Map.of("bootstrap.servers", broker);
        try (Admin admin = Admin.create(settings)) {
            admin.createTopics(List.of(new NewTopic("events", 2, (short) 1), new NewTopic("samples", 1, (short) 1)))
                    .all()
                    .get();
        }
        producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
        for (String table : List.of("checking", "savings")) {
            execute(
                    "CREATE TABLE %1$s (id INT PRIMARY KEY, balance BIGINT); INSERT INTO %1$s SELECT generate_series(0, %2$d), 100"
                            .formatted(table, ACCOUNTS - 1));
        }
        beats = thread.scheduleAtFixedRate(this::beat, 0, BEAT_MILLIS, TimeUnit.MILLISECONDS);
    }

    /** Starts with a beat, so that there is something new when this returns. */
    synchronized void resume() {
        flowing = true;
        beat();
    }

    /** Once this returns, all that was sent has arrived. */
    synchronized void pause() {
        flowing = false;
        if (beats.isDone()) {
            Futures.getUnchecked(beats);
        }
    }

    synchronized long events() {
        return events;
    }

    private synchronized void beat() {
        if (!flowing) {
            return;
        }
        LongStream.range(events, events + EVENTS_PER_BEAT)
                .mapToObj(n -> producer.send(new ProducerRecord<>(
                        "events", (int) (n % 2), null, "{\"n\":%d,\"k\":%d}".formatted(n, n % KEYS))))
                .toList()
                .forEach(Futures::getUnchecked);
        events += EVENTS_PER_BEAT;
        execute(
                "BEGIN; UPDATE checking SET balance = balance - %1$d WHERE id = %2$d; UPDATE savings SET balance = balance + %1$d WHERE id = %3$d; COMMIT"
                        .formatted(1 + random.nextInt(9), random.nextInt(ACCOUNTS), random.nextInt(ACCOUNTS)));
    }

    private void execute(String sql) {
        try (java.sql.Statement statement = connection.createStatement()) {
            statement.execute(sql);
        } catch (SQLException e) {
            throw new IllegalStateException(sql, e);
        }
    }

    @Override
    public synchronized void close() throws SQLException {
        flowing = false;
        thread.shutdown();
        producer.close();
        connection.close();
    }
}
