package io.freshet.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Time operators under random changes that are never late, compared with what DuckDB makes of all the rows. */
class RandomTimeTest {
    private static final String WINDOWS =
            "(SELECT t.*, TIMESTAMP '2025-01-01' + to_minutes(CAST(w AS INT)) AS window_start FROM t, range(-%d, 999, %d) r(w))";
    private static final String BAND =
            "a.k = b.k AND b.ts BETWEEN a.ts - INTERVAL '2 minutes' AND a.ts + INTERVAL '3 minutes' AND a.v <> b.v";

    /** Freshet's query, and DuckDB's where it differs. */
    private static final List<List<String>> OVER_TABLES = List.of(
            List.of(
                    "SELECT k, minute(window_start), count(*), max(v) FROM TUMBLE(t, ts, INTERVAL '7 minutes', TIMESTAMP '2025-01-01' - TIMESTAMP '1970-01-01') WHERE ts IS NOT NULL GROUP BY k, window_start",
                    "SELECT k, minute(window_start), count(*), max(v) FROM " + WINDOWS.formatted(7, 7)
                            + " WHERE ts >= window_start AND ts < window_start + INTERVAL 7 minutes GROUP BY k, window_start"),
            List.of(
                    "SELECT minute(window_start), sum(v) FROM HOP(t, ts, INTERVAL '3 minutes', INTERVAL '8 minutes') WHERE ts IS NOT NULL GROUP BY window_start",
                    "SELECT minute(window_start), sum(v) FROM " + WINDOWS.formatted(9, 3)
                            + " WHERE ts >= window_start AND ts < window_start + INTERVAL 8 minutes GROUP BY window_start"),
            List.of(
                    "SELECT k, minute(window_start) AS s, minute(window_end) AS e, count(*) FROM SESSION(t, ts, INTERVAL '3 minutes', k) WHERE ts IS NOT NULL GROUP BY k, window_start, window_end",
                    """
                    SELECT k, minute(min(ts)), minute(max(ts) + INTERVAL 3 minutes), count(*) FROM (
                      SELECT *, sum(fresh) OVER (PARTITION BY k ORDER BY ts) AS session FROM (
                        SELECT *, coalesce(ts >= lag(ts) OVER (PARTITION BY k ORDER BY ts) + INTERVAL 3 minutes, true)::INT AS fresh FROM t WHERE ts IS NOT NULL))
                    GROUP BY k, session"""),
            List.of("SELECT a.v, b.v AS w FROM t a JOIN u b ON " + BAND),
            List.of("SELECT a.v, b.v AS w FROM t a FULL JOIN u b ON " + BAND),
            List.of("SELECT a.k, b.v FROM t a LEFT JOIN u b ON a.v < b.v - 2"),
            List.of("SELECT a.v, minute(b.ts) FROM t a ASOF LEFT JOIN u b ON a.k = b.k AND a.ts >= b.ts"),
            List.of("SELECT a.v, minute(b.ts) FROM t a ASOF JOIN u b ON a.k = b.k AND a.ts > b.ts"),
            List.of("SELECT a.k, b.v FROM t a ASOF LEFT JOIN u b ON a.k = b.k AND a.v < b.v"),
            List.of(
                    "SELECT a.v, minute(b.ts) FROM t a LEFT JOIN u FOR SYSTEM_TIME AS OF a.ts b ON a.k = b.k",
                    "SELECT a.v, minute(b.ts) FROM t a ASOF LEFT JOIN u b ON a.k = b.k AND a.ts >= b.ts"));

    /** The first three again, over an append-only table, where rows are combined before they are grouped. */
    private static final List<List<String>> QUERIES = Stream.concat(
                    OVER_TABLES.stream(),
                    OVER_TABLES.stream()
                            .limit(3)
                            .map(query -> Lists.transform(query, text -> text.replaceAll("\\bt\\b", "e"))))
            .toList();

    @TempDir
    Path home;

    static LongStream seeds() {
        return Seeds.orFirst(2);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void viewsEqualTheirQueriesWhileStateIsFreed(long seed) throws Exception {
        World world = new World(home, seed);
        Random random = world.random;
        World.Node node = start(world, seed);
        try (DuckDb oracle = new DuckDb()) {
            for (String table : List.of("t", "u", "e")) {
                oracle.run("CREATE TABLE " + table + " (k INT, v INT, ts TIMESTAMP)");
                node.execute("CREATE TABLE " + table
                        + " (k INT, v INT, ts TIMESTAMP, WATERMARK FOR ts AS ts - INTERVAL '12 minutes')"
                        + (table.equals("e") ? " APPEND ONLY" : ""));
            }
            for (int view = 0; view < QUERIES.size(); view++) {
                node.execute("CREATE MATERIALIZED VIEW v" + view + " AS "
                        + QUERIES.get(view)
                                .get(0)
                                .replaceAll("minute\\(([\\w.]+)\\)", "CAST(extract(minute FROM $1) AS INT)"));
            }
            for (int minute = 0; minute < 45; minute += 3) {
                String change = change(random, minute);
                oracle.run(change);
                node.execute(change);
                if (change.startsWith("INSERT")) {
                    String addition = change.replaceFirst("INTO .", "INTO e");
                    oracle.run(addition);
                    node.execute(addition);
                }
                if (random.nextInt(8) == 0) {
                    node.close();
                    node = start(world, seed + minute);
                }
                for (int view = 0; view < QUERIES.size(); view++) {
                    assertThat(Rows.sorted(node.query("SELECT * FROM v" + view)))
                            .as("%s after %s", QUERIES.get(view).get(0), change)
                            .isEqualTo(oracle.query(Iterables.getLast(QUERIES.get(view))));
                }
            }
            assertThat(node.query("SELECT * FROM system.errors")).isEmpty();
        } finally {
            node.kill();
        }
    }

    private static String change(Random random, int minute) {
        String table = random.nextBoolean() ? "t" : "u";
        String recent =
                " WHERE ts >= TIMESTAMP '2025-01-01 00:%02d:00' AND v %% 3 = %d".formatted(minute, random.nextInt(3));
        return switch (random.nextInt(6)) {
            case 0 -> "DELETE FROM " + table + recent;
            case 1 -> "UPDATE " + table + " SET k = 1 - k, v = v + 1" + recent;
            default ->
                Stream.generate(() -> "(%s, %d, %s)"
                                .formatted(
                                        random.nextInt(9) == 0 ? "NULL" : random.nextInt(2),
                                        random.nextInt(8),
                                        random.nextInt(9) == 0
                                                ? "NULL"
                                                : "TIMESTAMP '2025-01-01 00:%02d:00'"
                                                        .formatted(minute + random.nextInt(12))))
                        .limit(2 + random.nextInt(8))
                        .collect(Collectors.joining(", ", "INSERT INTO " + table + " VALUES ", ""));
        };
    }

    private static World.Node start(World world, long seed) {
        World.Node node = world.new Node();
        node.clustered = seed % 4 == 2;
        return node.open("parallelism", seed % 2 == 0 ? "1" : "3");
    }
}
