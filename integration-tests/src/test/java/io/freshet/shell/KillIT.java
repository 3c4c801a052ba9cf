package io.freshet.shell;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.testing.Services;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The shell is killed at random moments while it reads Kafka, checkpoints and commits. */
@Timeout(value = 5, unit = TimeUnit.MINUTES)
@Tag(Services.LONG)
class KillIT {
    private static final int KILLS = 6;
    private static final int BURST = 200;
    private static final int KEYS = 37;

    @TempDir
    Path home;

    private int sent;

    @Test
    void nothingIsLostOrRepeated() throws Exception {
        String topic = Services.kafka().createTopic(3);
        Shell.configure(home, Map.of("checkpoint.interval", "100ms"));
        try (Shell shell = new Shell(home)) {
            shell.run("""
                    CREATE SOURCE events (n INT, k INT) WITH (connector = 'kafka', topic = '%s',
                      properties.bootstrap.server = '%s', scan.startup.mode = 'earliest') FORMAT PLAIN ENCODE JSON""".formatted(topic, Services.kafka().address()));
            shell.run(
                    "CREATE MATERIALIZED VIEW totals AS SELECT k, count(*) AS n, max(n) AS newest FROM events GROUP BY k");
            shell.run(
                    "CREATE MATERIALIZED VIEW latest AS SELECT e.n, t.n AS seen FROM totals t JOIN events e ON e.n = t.newest");
            shell.run("""
                    CREATE SINK log AS SELECT n FROM events
                    WITH (connector = 'iceberg', type = 'append-only', database.name = 'out', table.name = 'log')""");
        }
        Random random = new Random(7);
        for (int kill = 0; kill < KILLS; kill++) {
            try (Shell shell = new Shell(home)) {
                // Every other kill lands in recovery, and the rest among commits.
                shell.run(kill % 2 == 0 ? "FLUSH" : "SHOW SINKS");
                for (int burst = 1 + random.nextInt(30); burst > 0; burst--) {
                    send(topic);
                    Thread.sleep(random.nextInt(80));
                }
                shell.kill();
            }
        }
        Map<Integer, List<Integer>> byKey =
                IntStream.range(0, sent).boxed().collect(Collectors.groupingBy(n -> n % KEYS));
        try (Shell shell = new Shell(home)) {
            shell.run("FLUSH");
            assertThat(committed(shell, "log"))
                    .isEqualTo(IntStream.range(0, sent)
                            .mapToObj(Integer::toString)
                            .sorted()
                            .toList());
            assertThat(committed(shell, "totals"))
                    .isEqualTo(byKey.entrySet().stream()
                            .map(key ->
                                    key.getKey() + " " + key.getValue().size() + " " + Collections.max(key.getValue()))
                            .sorted()
                            .toList());
            assertThat(committed(shell, "latest"))
                    .isEqualTo(byKey.values().stream()
                            .map(all -> Collections.max(all) + " " + all.size())
                            .sorted()
                            .toList());
        }
    }

    private void send(String topic) {
        Services.kafka()
                .send(
                        topic,
                        IntStream.range(sent, sent + BURST)
                                .mapToObj(n -> "{\"n\":%d,\"k\":%d}".formatted(n, n % KEYS))
                                .toList());
        sent += BURST;
    }

    private static List<String> committed(Shell shell, String relation) throws IOException {
        return Services.python().scan(shell.metadataLocation(relation), Map.of()).stream()
                .map(row -> String.join(" ", row))
                .sorted()
                .toList();
    }
}
