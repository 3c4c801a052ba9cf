package io.freshet.connectors;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.cdc.Follower;
import io.freshet.engine.FreshetException;
import io.freshet.testing.Services;
import io.freshet.usecases.SensorsArticle;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The sensors article: its Python writes to MinIO, and its SQL follows that. */
@Timeout(value = 5, unit = TimeUnit.MINUTES)
class IcebergSourceIT {
    @TempDir
    Path home;

    @Test
    void theAverageFollowsWhatPyIcebergWrites() throws Exception {
        Map<String, String> s3 = Services.s3().options();
        SensorsArticle article = new SensorsArticle();

        try (Follower freshet = new Follower(home)) {
            freshet.run(article.statements());
            String query = "SELECT * FROM average_sensor_readings";
            assertThat(freshet.run(query)).isEmpty();

            article.append(1);
            Follower.await("the first rows", () -> !freshet.run(query).isEmpty());
            assertThat(freshet.run(query)).containsExactly(List.of("1", "2.3"));

            freshet.restart(Executors.callable(() -> article.append(2)));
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
