package io.freshet.connectors;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.cdc.Follower;
import io.freshet.engine.FreshetException;
import io.freshet.testing.Article;
import io.freshet.testing.Services;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The sensors article: its Python writes to MinIO, and its SQL follows that. */
@Timeout(value = 5, unit = TimeUnit.MINUTES)
class IcebergSourceIT {
    /** The article's one Python session is replayed in pieces, each of which finds the table through the last hint. */
    private static final String RESUME = """
            table = catalog.register_table("db.sensors_readings", "%s/db.db/sensors_readings/metadata/v%d.metadata.json")
            """;

    @TempDir
    Path home;

    @Test
    void theAverageFollowsWhatPyIcebergWrites() throws Exception {
        String bucket = Services.s3().createBucket();
        Map<String, String> s3 = Services.s3().options();
        Article article = Article.read("sensors.txt")
                .with("s3://warehouse", bucket)
                .with(
                        "\"http://localhost:9000\"",
                        "\"%s\", \"s3.region\": \"%s\"".formatted(Services.s3().endpoint(), s3.get("s3.region")))
                .with("http://host.containers.internal:9000", Services.s3().endpoint())
                .with("key-id\": \"minioadmin", "key-id\": \"" + s3.get("s3.access.key"))
                .with("access.key = 'minioadmin", "access.key = '" + s3.get("s3.access.key"))
                .with("minioadmin", s3.get("s3.secret.key"))
                // PyIceberg added ".db" to a namespace's folder until version 0.10.
                .with("create_namespace(\"db\")", "create_namespace(\"db\", {\"location\": \"" + bucket + "/db.db\"})");
        String setup =
                article.find("^from datetime.*?metadata\\(table, \"1\"\\)$").get(0);
        List<String> appends = article.find("^data = .*?metadata\\(table, \"\\d\"\\)$");
        String session = setup.replaceFirst("(?ms)^table = .*?^\\)$", "").replaceFirst("\n.*\"1\"\\)$", "\n");
        Services.python().run(setup);

        try (Follower freshet = new Follower(home)) {
            freshet.run(article.statements());
            String query = "SELECT * FROM average_sensor_readings";
            assertThat(freshet.run(query)).isEmpty();

            Services.python().run(session + RESUME.formatted(bucket, 1) + appends.get(0));
            Follower.await("the first rows", () -> !freshet.run(query).isEmpty());
            assertThat(freshet.run(query)).containsExactly(List.of("1", "2.3"));

            freshet.restart(() -> Services.python().run(session + RESUME.formatted(bucket, 2) + appends.get(1)));
            assertThat(freshet.run("FLUSH", query)).containsExactly(List.of("1", "4.5"));
            assertThat(freshet.run("SELECT min(ts) FROM sensors_readings"))
                    .containsExactly(List.of("2025-05-14 14:00:00"));

            assertThatThrownBy(() -> freshet.run("ALTER SOURCE sensors_readings SET (s3.secret.key = 'mistyped')"))
                    .isInstanceOf(FreshetException.class)
                    .hasMessageNotContaining("mistyped");
            freshet.run("ALTER SOURCE sensors_readings SET (s3.region = '" + s3.get("s3.region") + "')");
            assertThat(freshet.run("FLUSH", query)).containsExactly(List.of("1", "4.5"));
        }
    }
}
