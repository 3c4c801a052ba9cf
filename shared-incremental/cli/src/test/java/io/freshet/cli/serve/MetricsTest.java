package io.freshet.cli.serve;

import static io.freshet.cli.serve.Server.run;
import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.runtime.Freshet;
import io.freshet.runtime.Settings;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.time.Instant;
import java.util.stream.Stream;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(180)
class MetricsTest {
    @TempDir
    Path home;

    @Test
    void theMetricsFollowWhatEachRelationDoesUntilItIsDropped() throws Exception {
        Path events = Files.writeString(home.resolve("events.jsonl"), "");
        try (Server server = new Server(home);
                Connection sql = server.connect()) {
            run(sql, """
                    CREATE SOURCE events (n INT, t TIMESTAMPTZ, WATERMARK FOR t AS t - INTERVAL '5 seconds')
                      WITH (connector = 'file', path = '%s') FORMAT PLAIN ENCODE JSON;
                    CREATE MATERIALIZED VIEW hourly AS
                      SELECT window_start, sum(n) AS total FROM TUMBLE(events, t, INTERVAL '1 hour') GROUP BY window_start""".formatted(events));
            Files.writeString(events, """
                    {"n": 1, "t": "2020-01-01T00:00:00Z"}
                    {"n": "many", "t": "2020-01-01T00:00:10Z"}
                    {"n": 3, "t": "2020-01-01T01:00:20Z"}
                    """, StandardOpenOption.APPEND);
            run(sql, "FLUSH");
            String source = "{kind=\"source\",name=\"events\",schema=\"public\"}";
            String view = "{kind=\"materialized view\",name=\"hourly\",schema=\"public\"}";
            Server.await(() -> server.metric("freshet_relation_commits_total" + view) > 0);

            assertThat(server.metric("freshet_relation_rows_total" + source)).isEqualTo(3);
            assertThat(server.metric("freshet_relation_errors_total" + source)).isEqualTo(1);
            assertThat(server.metric("freshet_relation_backlog_rows" + source)).isZero();
            assertThat(server.metric("freshet_relation_watermark_timestamp_seconds" + source))
                    .isEqualTo((double) Instant.parse("2020-01-01T01:00:15Z").getEpochSecond());
            assertThat(server.metric("freshet_relation_rows_total" + view)).isEqualTo(2);
            assertThat(server.metric("freshet_relation_state_bytes" + view)).isPositive();
            assertThat(server.metric("freshet_relation_commit_seconds_total" + view))
                    .isPositive();
            assertThat(server.metric("freshet_checkpoint_seconds_total")).isPositive();
            assertThat(server.get("/health").body()).contains("\"ok\"");

            run(sql, "DROP MATERIALIZED VIEW hourly");
            assertThat(server.get("/metrics").body()).doesNotContain("hourly");
        }
    }

    @Test
    void aHostShowsTheSameThroughJmxUntilItCloses() throws Exception {
        MBeanServer beans = ManagementFactory.getPlatformMBeanServer();
        ObjectName view = new ObjectName("io.freshet:catalog=lake,type=Relation,schema=public,name=\"a,b\"");
        try (Freshet freshet = Freshet.open(Settings.load(home))) {
            Stream.of(
                            "CREATE TABLE t (n INT)",
                            "INSERT INTO t VALUES (1), (2)",
                            "CREATE MATERIALIZED VIEW \"a,b\" AS SELECT * FROM t")
                    .forEach(freshet.newSession()::execute);
            freshet.registerMetrics("lake");
            Server.await(() -> beans.isRegistered(view) && "running".equals(beans.getAttribute(view, "Status")));

            assertThat(beans.getAttribute(view, "Rows")).isEqualTo(2.0);
        }
        assertThat(beans.queryNames(new ObjectName("io.freshet:*"), null)).isEmpty();
    }
}
