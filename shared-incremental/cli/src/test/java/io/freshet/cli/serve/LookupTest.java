package io.freshet.cli.serve;

import static io.freshet.cli.serve.Server.rows;
import static io.freshet.cli.serve.Server.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Maps;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A filter that goes through an index gives what a map of the same rows does, in files and in the tail alike. */
@Timeout(180)
class LookupTest {
    private static final int KEYS = 9000;

    @TempDir
    Path home;

    @Test
    void lookupsFollowAViewThroughChangesAndCommits() throws Exception {
        Random random = new Random(Long.getLong("seed", 1));
        NavigableMap<Integer, Integer> expected = new TreeMap<>();
        IntStream.range(0, KEYS).forEach(id -> expected.put(id, id % 100));
        Files.writeString(home.resolve("freshet.properties"), "checkpoint.interval=1h");
        try (Server server = new Server(home);
                Connection writer = server.connect();
                Connection reader = server.connect();
                PreparedStatement byKey = reader.prepareStatement("SELECT id, label FROM v WHERE id = ?")) {
            run(writer, """
                    CREATE TABLE t (id INT PRIMARY KEY, n INT);
                    INSERT INTO t SELECT id, id %% 100 FROM generate_series(0, %d) id;
                    CREATE MATERIALIZED VIEW v AS SELECT id, 'n' || n AS label FROM t""".formatted(KEYS - 1));
            for (int round = 0; round < Integer.getInteger("rounds", 6); round++) {
                int low = random.nextInt(KEYS);
                int value = random.nextInt(100);
                run(
                        writer,
                        "INSERT INTO t SELECT id, %d FROM generate_series(%d, %d) id".formatted(value, low, low + 20));
                IntStream.rangeClosed(low, low + 20).forEach(id -> expected.put(id, value));
                run(writer, "DELETE FROM t WHERE id BETWEEN %d AND %d".formatted(low - 5, low + 5));
                expected.subMap(low - 5, true, low + 5, true).clear();
                if (round % 3 == 1) {
                    run(writer, "FLUSH");
                }
                for (int id = low - 10; id < low + 25; id++) {
                    byKey.setLong(1, id);
                    assertThat(rows(byKey.executeQuery())).isEqualTo(text(expected.subMap(id, id + 1)));
                }
                assertThat(run(
                                reader,
                                "SELECT * FROM v WHERE id >= %d AND id < %d ORDER BY id".formatted(low - 30, low + 30)))
                        .isEqualTo(text(expected.subMap(low - 30, low + 30)));
                assertThat(run(reader, "SELECT * FROM v WHERE label = 'n" + value + "' ORDER BY id"))
                        .isEqualTo(text(Maps.filterValues(expected, n -> n == value)));
                assertThat(run(
                                reader,
                                "SELECT count(*) FROM v WHERE id IN (%d, %d, %2$d, NULL)".formatted(low, low + 9)))
                        .containsExactly("1");
                assertThat(run(reader, "SELECT * FROM v WHERE id = " + (low + 9) + ".5"))
                        .isEmpty();
            }
        }
    }

    /** Each row is twice in a file and twice in the tail. Cast to a number, the same filter goes through no index. */
    @Test
    void anIndexFindsWhatAScanDoesForEveryType() throws Exception {
        Map<String, List<String>> samples = Map.of(
                "i", List.of("0", "-1", "2147483648", "1.5", "'1'"),
                "d", List.of("1", "1.25", "1.249", "'1.249'", "1.25e0"),
                "r", List.of("0", "1.1", "'1.1'", "'NaN'"),
                "s", List.of("''", "'é'", "'z'"),
                "day", List.of("'2020-01-01'", "TIMESTAMP '2020-01-01 10:00'"),
                "at", List.of("'2020-01-01 01:00+01'", "DATE '2020-01-01'"));
        String insert = """
                INSERT INTO t SELECT i, d, r::real, s, day::date, day::timestamptz FROM generate_series(1, 2), (VALUES
                  (0, 1.25, '-0', '', '2020-01-01'), (1, 1, '1.1', 'é', '2020-01-02'), (-1, -1, 'NaN', 'z', '1969-12-31'),
                  (NULL, NULL, NULL, NULL, NULL)) x (i, d, r, s, day)""";
        Files.writeString(home.resolve("freshet.properties"), "checkpoint.interval=1h");
        try (Server server = new Server(home);
                Connection sql = server.connect()) {
            run(sql, """
                    SET TIME ZONE 'UTC';
                    CREATE TABLE t (i INT, d DECIMAL(5,2), r REAL, s VARCHAR, day DATE, at TIMESTAMPTZ);
                    CREATE MATERIALIZED VIEW v AS SELECT * FROM t;
                    %s; FLUSH; %1$s""".formatted(insert));
            assertThat(run(sql, "SELECT i FROM v WHERE r = 0")).containsExactly("0", "0", "0", "0");
            assertThat(run(sql, "SELECT i FROM v WHERE i = 0 OR d = 1")).hasSize(8);
            for (String exact : List.of("d = ANY('{1.249,1}')", "i >= 0 AND (ARRAY[d] = '{1.249}' OR d = 1)")) {
                assertThat(run(sql, "SELECT i FROM v WHERE " + exact)).as(exact).containsExactly("1", "1", "1", "1");
            }
            for (Map.Entry<String, List<String>> column : samples.entrySet()) {
                for (String value : column.getValue()) {
                    for (String operator : List.of(" = ", " <= ")) {
                        String filter = column.getKey() + operator + value;
                        assertThat(run(sql, "SELECT i FROM v WHERE " + filter))
                                .as(filter)
                                .containsExactlyInAnyOrderElementsOf(
                                        run(sql, "SELECT i FROM v WHERE (" + filter + ")::int + 1 = 2 LIMIT 100"));
                    }
                }
            }
        }
    }

    @Test
    void aRepeatedLookupReadsNoDataFile() throws Exception {
        try (Server server = new Server(home);
                Connection sql = server.connect()) {
            run(sql, """
                    CREATE TABLE t (id INT);
                    INSERT INTO t SELECT * FROM generate_series(1, 1000);
                    CREATE MATERIALIZED VIEW v AS SELECT id, -id AS opposite FROM t;
                    FLUSH""");
            assertThat(run(sql, "SELECT count(*) FROM v WHERE id IN (SELECT id FROM t)"))
                    .containsExactly("1000");
            for (int id = 1; id <= 200; id++) {
                run(sql, "SELECT opposite FROM v WHERE id = " + id);
            }
            List<Path> files;
            try (Stream<Path> all = Files.walk(home.resolve("warehouse"))) {
                files = all.filter(file -> file.toString().matches(".*/v[^/]*/data/.*parquet"))
                        .toList();
            }
            assertThat(files).isNotEmpty();
            for (Path file : files) {
                Files.delete(file);
            }

            assertThat(run(sql, "SELECT opposite FROM v WHERE id = 777")).containsExactly("-777");
            for (String two : List.of("id = ANY('{5,NULL,7,5}')", "id = ANY(ARRAY[5, 7])", "id = 5 OR id = 7")) {
                assertThat(run(sql, "SELECT opposite FROM v WHERE " + two)).containsExactlyInAnyOrder("-5", "-7");
            }
            try (PreparedStatement any = sql.prepareStatement("SELECT opposite FROM v WHERE id = ANY(?)")) {
                any.setObject(1, new short[] {5, 7});
                assertThat(rows(any.executeQuery())).containsExactlyInAnyOrder("-5", "-7");
                any.setNull(1, java.sql.Types.ARRAY);
                assertThat(rows(any.executeQuery())).isEmpty();
            }
            assertThatThrownBy(() -> run(sql, "SELECT sum(opposite) FROM v")).hasMessageContaining("is gone");
        }
    }

    private static List<String> text(Map<Integer, Integer> rows) {
        return rows.entrySet().stream()
                .map(row -> row.getKey() + " n" + row.getValue())
                .toList();
    }
}
