package io.freshet.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.freshet.engine.memory.MemoryBudget;
import io.freshet.engine.memory.Scratch;
import io.freshet.engine.row.KeyGroups;
import io.freshet.engine.state.PartitionState;
import io.freshet.runtime.control.Control;
import io.freshet.runtime.control.EpochRecord;
import io.freshet.sql.Dialect;
import java.io.IOException;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class TimeTest extends OneProcess {
    private static final String EVENTS = "(k INT, ts TIMESTAMP, WATERMARK FOR ts AS ts - INTERVAL '1 minute')";
    private static final String COUNTS =
            "SELECT window_start, count(*) AS n FROM TUMBLE(t, ts, INTERVAL '10 minutes') GROUP BY window_start";

    private void insert(String table, int key, String... times) {
        run(Stream.of(times)
                .map(time -> "(%d, '2025-01-01 %s')".formatted(key, time))
                .collect(Collectors.joining(", ", "INSERT INTO " + table + " VALUES ", "")));
    }

    private List<String> times(String relation) {
        return rows(relation).stream()
                .map(row -> row.replace("2025-01-01 ", ""))
                .toList();
    }

    @Test
    void aWindowIsEmittedOnceItClosesAndALateRowIsReported() {
        run(
                "CREATE TABLE t " + EVENTS,
                "CREATE MATERIALIZED VIEW v AS " + COUNTS + " EMIT ON WINDOW CLOSE",
                "CREATE MATERIALIZED VIEW copy AS SELECT * FROM t");
        insert("t", 1, "10:01:00", "10:10:59");
        assertThat(times("v")).isEmpty();
        insert("t", 1, "10:09:59", "10:11:00");
        assertThat(times("v")).containsExactly("10:00:00 2");
        restart();
        insert("t", 1, "10:05:00");
        assertThat(times("v")).containsExactly("10:00:00 2");
        assertThat(node.query("SELECT relation_name, origin FROM system.errors"))
                .containsExactly("v late row");
        assertThat(rows("copy")).hasSize(5);
    }

    @Test
    void aWatermarkPassesThroughAView() {
        run(
                "CREATE TABLE t " + EVENTS,
                "CREATE MATERIALIZED VIEW small AS " + COUNTS,
                "CREATE MATERIALIZED VIEW large AS SELECT date_trunc('hour', window_start) AS h, sum(n) FROM small GROUP BY 1 EMIT ON WINDOW CLOSE");
        insert("t", 1, "10:01:00", "10:51:00", "11:00:30");
        assertThat(times("large")).isEmpty();
        insert("t", 1, "11:01:00");
        assertThat(times("large")).containsExactly("10:00:00 2");
    }

    @Test
    void aBackfillDropsNothingWhateverTheOrderOfItsRows() {
        run("CREATE TABLE t " + EVENTS);
        insert("t", 1, "12:00:00");
        insert("t", 1, "10:00:00");
        node.close();
        node = world.new Node();
        node.stepRows = 1;
        node.open().run("CREATE MATERIALIZED VIEW v AS " + COUNTS + " EMIT ON WINDOW CLOSE");
        assertThat(times("v")).containsExactly("10:00:00 1");
    }

    @Test
    void anEventFromTomorrowMakesNoOtherLate() {
        run(
                "CREATE TABLE t (ts TIMESTAMPTZ, WATERMARK FOR ts AS ts)",
                "CREATE MATERIALIZED VIEW v AS " + COUNTS,
                "INSERT INTO t VALUES (now() + INTERVAL '1 day')",
                "INSERT INTO t VALUES (now())");
        assertThat(node.query("SELECT sum(n) FROM v")).containsExactly("2");
    }

    @Test
    void anIdleSourcesWindowsCloseOnlyAfterItsTimeoutAndWithNoBacklog() throws IOException {
        Path file = source("t", "ts TIMESTAMP, WATERMARK FOR ts AS ts", ", watermark.idle_timeout = '1min'");
        run("CREATE MATERIALIZED VIEW v AS " + COUNTS + " EMIT ON WINDOW CLOSE");
        append(file, "{\"ts\":\"2025-01-01 10:01:00\"}");
        assertThat(committed("public.v")).isEmpty();
        append(file, "{\"ts\":\"2025-01-01 10:02:00\"}");
        node.frozen(() -> world.skip(20_000));
        world.run(400);
        world.skip(20_000);
        world.run(400);
        world.skip(20_000);
        world.run(400);
        assertThat(times("v")).isEmpty();
        world.skip(21_000);
        world.run(400);
        assertThat(times("v")).containsExactly("10:00:00 2");
    }

    @Test
    void rowsComeAndGoWithTheClock() {
        run(
                "CREATE TABLE t (id INT, ts TIMESTAMPTZ)",
                "CREATE MATERIALIZED VIEW v AS SELECT id FROM t WHERE id = 0 OR ts BETWEEN now() - INTERVAL '10 seconds' AND now()",
                "INSERT INTO t VALUES (0, NULL), (1, now() - INTERVAL '1 day'), (2, now() - INTERVAL '5 seconds'), (3, now() + INTERVAL '5 seconds'), (4, NULL)");
        assertThat(rows("v")).containsExactly("0", "2");
        restart();
        world.skip(7000);
        assertThat(rows("v")).containsExactly("0", "3");
        world.skip(10_000);
        world.run(1000);
        world.skip(10_000);
        world.run(1000);
        assertThat(Rows.of(node.table("public.v"))).containsExactly("0");
        assertRefused("CREATE MATERIALIZED VIEW w AS SELECT id FROM t WHERE extract(second FROM now()) > id", "now()");
    }

    @Test
    void eachUpdateOfAKeyedRelationIsAVersion() {
        run(
                "CREATE TABLE prices (k INT PRIMARY KEY, ts TIMESTAMP)",
                "CREATE TABLE t (k INT, ts TIMESTAMP)",
                "CREATE MATERIALIZED VIEW v AS SELECT t.ts, p.ts AS version FROM t LEFT JOIN prices FOR SYSTEM_TIME AS OF t.ts p ON p.k = t.k");
        insert("prices", 1, "10:00:00");
        insert("prices", 1, "11:00:00");
        insert("t", 1, "09:00:00", "10:30:00", "11:00:00");
        assertThat(times("v")).containsExactly("09:00:00 NULL", "10:30:00 10:00:00", "11:00:00 11:00:00");
        run("CREATE TABLE two (k INT, a TIMESTAMP, b TIMESTAMP)");
        assertRefused("SELECT * FROM t JOIN two FOR SYSTEM_TIME AS OF t.ts ON two.k = t.k", "WATERMARK");
    }

    @Test
    void aLookupIsMadeOnceAndUndoneWithItsRow() {
        run(
                "CREATE TABLE names (k INT PRIMARY KEY, name VARCHAR)",
                "CREATE TABLE t (id INT, k INT)",
                "INSERT INTO names VALUES (1, 'old')",
                "INSERT INTO t VALUES (1, 1), (2, 2)",
                "CREATE MATERIALIZED VIEW v AS SELECT id, name FROM t LEFT JOIN names FOR SYSTEM_TIME AS OF PROCTIME() ON names.k = t.k AND id < 4",
                "INSERT INTO names VALUES (1, 'new'), (2, 'two')",
                "INSERT INTO t VALUES (1, 1), (3, 2), (4, 1)",
                "DELETE FROM names");
        assertThat(rows("v")).containsExactly("1 new", "1 old", "2 NULL", "3 two", "4 NULL");
        restart();
        run("DELETE FROM t WHERE id < 3");
        assertThat(rows("v")).containsExactly("3 two", "4 NULL");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT k, window_end, count(DISTINCT ts), min(ts) FROM HOP(t, ts, INTERVAL '5 minutes', INTERVAL '10 minutes') GROUP BY k, window_end",
                "SELECT a.k, b.ts FROM TUMBLE(t, ts, INTERVAL '5 minutes') a JOIN TUMBLE(t, ts, INTERVAL '5 minutes') b ON a.k = b.k AND a.window_start = b.window_start",
                "SELECT a.k, b.ts FROM t a LEFT JOIN t b ON a.k = b.k AND b.ts BETWEEN a.ts AND a.ts + INTERVAL '5 minutes'",
                "SELECT k, window_end, count(*) FROM SESSION(t, ts, INTERVAL '5 minutes', k) GROUP BY k, window_end",
                "SELECT a.k, b.ts FROM t a JOIN t FOR SYSTEM_TIME AS OF a.ts b ON a.k % 2 = b.k % 2"
            })
    void stateThatAWatermarkBoundsLevelsOff(String query) {
        run(
                "CREATE TABLE t " + EVENTS + " APPEND ONLY",
                "CREATE MATERIALIZED VIEW v AS " + query + " EMIT ON WINDOW CLOSE");
        List<Long> sizes = new ArrayList<>();
        List<Long> remains = new ArrayList<>();
        for (int day = 10; day < 16; day++) {
            int base = day;
            run(IntStream.range(0, 600)
                    .mapToObj(n -> "(%d, '2025-01-%d 10:%02d:%02d')".formatted(base * 1000 + n, base, n / 10, n % 10))
                    .collect(Collectors.joining(", ", "INSERT INTO t VALUES ", "")));
            run("FLUSH");
            sizes.add(recordedStateBytes());
            run("INSERT INTO t VALUES (0, '2025-01-%d 20:00:00')".formatted(day), "FLUSH");
            remains.add(recordedStateBytes());
        }
        // Keys share a timer by their hash, so only the size with one live row is exact.
        assertThat(sizes.get(5)).isCloseTo(sizes.get(1), withinPercentage(2));
        assertThat(remains.get(5)).isPositive().isEqualTo(remains.get(1));
        assertThat(node.query("SELECT * FROM system.errors")).isEmpty();
    }

    private long recordedStateBytes() {
        Control control = new Control(node.freshet().lake(), "default");
        Scratch scratch = new Scratch(new MemoryBudget(1 << 30), home);
        return control.withRecord(EpochRecord::jobs).values().stream()
                .flatMap(job -> job.stages().values().stream())
                .mapToLong(partitions -> {
                    try (PartitionState state = PartitionState.open(
                            new KeyGroups(0, KeyGroups.COUNT),
                            partitions.stream().flatMap(List::stream).toList(),
                            control.documents().files(),
                            scratch)) {
                        return state.liveBytes();
                    }
                })
                .sum();
    }

    @Test
    void whatCannotWorkIsRefusedByName() {
        run("CREATE TABLE t (k INT, ts TIMESTAMP) APPEND ONLY");
        assertRefused("CREATE MATERIALIZED VIEW v AS " + COUNTS + " EMIT ON WINDOW CLOSE", "WATERMARK");
        assertRefused("SELECT * FROM TUMBLE(t, ts, INTERVAL '1 month')", "months");
        assertRefused("SELECT * FROM TUMBLE(t, k, INTERVAL '1 hour')", "timestamp");
        assertRefused("SELECT * FROM t a ASOF JOIN t b ON a.k = b.k", "one inequality");
        assertRefused("CREATE TABLE u (ts TIMESTAMP, WATERMARK FOR ts AS ts + INTERVAL '1 hour')", "less a constant");
        assertRefused("CREATE TABLE u (ts TIMESTAMP, WATERMARK FOR ts AS ts - 5)", "interval");
        assertRefused("DELETE FROM t", "APPEND ONLY");
    }

    @ParameterizedTest
    @EnumSource(names = {"TRINO", "SPARK"})
    void theOtherDialectsHaveWindowsAndClockFiltersToo(Dialect dialect) {
        run("CREATE TABLE t (k INT, ts TIMESTAMPTZ, WATERMARK FOR ts AS ts - INTERVAL '1 minute')");
        Session session = node.freshet()
                .newSession(new SessionContext(
                        dialect, "freshet", "public", ZoneOffset.UTC, Set.of("freshet"), Access.ALL));
        session.execute(
                "CREATE MATERIALIZED VIEW v AS SELECT count(*) AS n FROM TUMBLE(t, ts, INTERVAL '10' MINUTE) GROUP BY window_start EMIT ON WINDOW CLOSE");
        session.execute(
                "CREATE MATERIALIZED VIEW recent AS SELECT k FROM t WHERE ts > current_timestamp - INTERVAL '1' HOUR");
        session.execute(
                "CREATE MATERIALIZED VIEW pairs AS SELECT a.k FROM t a JOIN t b ON a.k = b.k AND b.ts BETWEEN a.ts AND a.ts + INTERVAL '1' MINUTE EMIT ON WINDOW CLOSE");
        run("INSERT INTO t VALUES (1, '2025-01-01'), (2, '2025-01-01'), (3, now())");
        assertThat(rows("v")).containsExactly("2");
        assertThat(rows("recent")).containsExactly("3");
        assertThat(rows("pairs")).containsExactly("1", "2");
    }
}
