package io.freshet.connectors;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.cdc.Follower;
import io.freshet.testing.KafkaService;
import io.freshet.testing.Services;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(value = 5, unit = TimeUnit.MINUTES)
class KafkaAlterIT {
    @TempDir
    Path home;

    private final KafkaService kafka = Services.kafka();

    private String options(String topic) {
        return "connector = 'kafka', topic = '%s', properties.bootstrap.server = '%s'"
                .formatted(topic, kafka.address());
    }

    private void send(String topic, int... numbers) {
        kafka.send(
                topic, IntStream.of(numbers).mapToObj(n -> "{\"n\": " + n + "}").toList());
    }

    @Test
    void expiredMessagesAreSkippedOnlyWhenAskedAndOnlyOnce() throws Exception {
        String topic = kafka.createTopic(1);
        send(topic, 1);
        try (Follower freshet = new Follower(home)) {
            freshet.run(
                    "CREATE SOURCE s (n INT) WITH (" + options(topic)
                            + ", scan.startup.mode = 'earliest') FORMAT PLAIN ENCODE JSON",
                    "CREATE MATERIALIZED VIEW v AS SELECT sum(n) AS total FROM s");
            freshet.restart(() -> {
                send(topic, 10, 100, 1000);
                return kafka.admin()
                        .deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(3)))
                        .all()
                        .get();
            });
            assertThatThrownBy(() -> freshet.run("FLUSH"))
                    .hasMessageContainingAll("offsets 1 to 2", "ALTER SOURCE s RESUME SKIP LOST");
            assertThat(freshet.run("ALTER SOURCE s RESUME SKIP LOST", "SELECT * FROM v"))
                    .containsExactly(List.of("1001"));

            freshet.restart(() -> null);
            send(topic, 10_000);
            assertThat(freshet.run("ALTER SOURCE s RESUME SKIP LOST", "SELECT * FROM v"))
                    .containsExactly(List.of("11001"));
        }
    }

    @Test
    void aSourceAndASinkGoOnUnderTheBrokersNewAddress() throws Exception {
        String in = kafka.createTopic(2);
        String out = kafka.createTopic(1);
        send(in, 1, 2);
        try (Follower freshet = new Follower(home)) {
            freshet.run(
                    "CREATE SOURCE s (n INT) WITH (" + options(in)
                            + ", scan.startup.mode = 'earliest') FORMAT PLAIN ENCODE JSON",
                    "CREATE SINK copy FROM s WITH (" + options(out) + ") FORMAT PLAIN ENCODE JSON");
            String moved = kafka.address() + "," + kafka.address();
            assertThatThrownBy(() -> freshet.run("ALTER SINK copy SET (topic = 'other')"))
                    .hasMessageContaining("fixed at CREATE");
            assertThatThrownBy(() -> freshet.run("ALTER SOURCE s SET (properties.sasl.jaas.config = 'x')"))
                    .hasMessageContaining("sasl.jaas.config");
            freshet.run(
                    "ALTER SOURCE s SET (properties.bootstrap.server = '" + moved + "')",
                    "ALTER SINK copy PAUSE",
                    "ALTER SINK copy CONNECTOR WITH (properties.bootstrap.server = '" + moved + "')");
            send(in, 3, 4);
            freshet.run("FLUSH");
            assertThat(Topics.committed(kafka.address(), out)).hasSize(2);

            freshet.run("ALTER SINK copy RESUME", "FLUSH");
            assertThat(Topics.committed(kafka.address(), out))
                    .map(ConsumerRecord::value)
                    .containsExactlyInAnyOrder("{\"n\":1}", "{\"n\":2}", "{\"n\":3}", "{\"n\":4}");
            assertThat(freshet.run("SHOW CREATE SINK copy").toString()).contains(moved);
        }
    }
}
