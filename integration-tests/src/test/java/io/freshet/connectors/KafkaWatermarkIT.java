package io.freshet.connectors;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.runtime.Freshet;
import io.freshet.runtime.Host;
import io.freshet.runtime.Session;
import io.freshet.runtime.Settings;
import io.freshet.testing.Services;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(value = 2, unit = TimeUnit.MINUTES)
class KafkaWatermarkIT {
    private final AtomicLong skippedMillis = new AtomicLong();
    private final String topic = Services.kafka().createTopic(3);

    @TempDir
    Path home;

    @Test
    void theSlowestPartitionHoldsWindowsOpenUntilItIsIdle() {
        Host host = new Host() {
            @Override
            public long nowMillis() {
                return System.currentTimeMillis() + skippedMillis.get();
            }
        };
        try (Freshet freshet = Freshet.open(Settings.load(home), host)) {
            Session session = freshet.newSession();
            session.execute("""
                    CREATE SOURCE s (ts TIMESTAMP, WATERMARK FOR ts AS ts) WITH (connector = 'kafka', topic = '%s',
                      properties.bootstrap.server = '%s') FORMAT PLAIN ENCODE JSON""".formatted(topic, Services.kafka().address()));
            session.execute("""
                    CREATE MATERIALIZED VIEW v AS SELECT CAST(window_start AS TIME) AS hour, count(*) AS n
                    FROM TUMBLE(s, ts, INTERVAL '1 hour') GROUP BY window_start EMIT ON WINDOW CLOSE""");
            send(0, "01:10");
            assertThat(closed(session)).isEmpty();
            send(1, "05:00");
            assertThat(closed(session)).isEmpty();
            send(0, "01:20");
            send(0, "02:10");
            assertThat(closed(session)).containsExactly(List.of("01:00:00", "2"));
            skippedMillis.addAndGet(Duration.ofMinutes(2).toMillis());
            assertThat(closed(session)).containsExactly(List.of("01:00:00", "2"), List.of("02:00:00", "1"));
        }
    }

    private void send(int partition, String time) {
        try (KafkaProducer<String, String> producer = Services.kafka().producer(Map.of())) {
            producer.send(new ProducerRecord<>(topic, partition, null, "{\"ts\":\"2025-01-01 " + time + "\"}"));
        }
    }

    private static List<List<String>> closed(Session session) {
        session.execute("FLUSH");
        return session.execute("SELECT * FROM v ORDER BY 1").text(ZoneOffset.UTC);
    }
}
