package io.freshet.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class AlterTest extends OneProcess {
    private Path table(String name, String columns) throws IOException {
        Path file = Files.createFile(home.resolve(name + ".jsonl"));
        run("CREATE TABLE %s (%s) WITH (connector = 'file', path = '%s') FORMAT PLAIN ENCODE JSON"
                .formatted(name, columns, file));
        return file;
    }

    private List<String> flushed(String relation) {
        run("FLUSH");
        return rows(relation);
    }

    private String shown(String object) {
        return node.query("SHOW CREATE " + object).toString();
    }

    private String status(String name) {
        world.run(2000);
        return node.query("SELECT status FROM system.relations WHERE name = '" + name + "'")
                .get(0);
    }

    @Test
    void aSourceGainsAndLosesColumnsWithoutBeingReadAgain() throws IOException {
        Path file = source("s", "unused INT, k INT", "");
        append(file, "{\"k\": 1, \"note\": \"old\"}");
        run(
                "CREATE MATERIALIZED VIEW v AS SELECT k, count(*) AS n FROM s GROUP BY k",
                sink("copy", "SELECT * FROM s", "type = 'append-only'"));

        run("ALTER SOURCE s ADD COLUMN note VARCHAR");
        append(file, "{\"k\": 1, \"note\": \"new\"}");
        assertThat(committed("out.copy")).containsExactlyInAnyOrder("NULL 1 NULL", "NULL 1 new");

        assertRefused("ALTER SOURCE s DROP COLUMN unused", "is read by sink \"copy\"");
        run("DROP SINK copy", "ALTER SOURCE s DROP COLUMN unused");
        crash();
        append(file, "{\"k\": 1, \"unused\": 9}");
        assertThat(flushed("v")).containsExactly("1 3");
        assertThat(shown("SOURCE s")).contains("(k INT, note VARCHAR)");
    }

    @Test
    void aTableGainsAndLosesColumnsUnderItsViewsAndSinks() {
        run(
                "CREATE TABLE t (a INT, id INT PRIMARY KEY, n INT)",
                "INSERT INTO t VALUES (7, 1, 10), (7, 2, 20)",
                "CREATE MATERIALIZED VIEW v AS SELECT sum(n) AS total FROM t",
                "CREATE SUBSCRIPTION changes FROM v WITH (retention = '1h')",
                "ALTER TABLE t DROP COLUMN a",
                sink("mirror", "SELECT * FROM t WHERE n > 0", "type = 'upsert'"),
                sink("history", "SELECT * FROM t", "type = 'append-only'"),
                sink("named", "SELECT id, n FROM t", "type = 'upsert'"),
                "ALTER TABLE t ADD COLUMN a VARCHAR",
                "INSERT INTO t VALUES (1, 11, 'x')");
        crash();
        run("INSERT INTO t VALUES (3, 30, 'y')", "DELETE FROM t WHERE id = 2");

        assertThat(rows("t")).containsExactly("1 11 x", "3 30 y");
        assertThat(rows("v")).containsExactly("41");
        assertThat(committed("out.mirror")).containsExactlyInAnyOrder("1 11 x", "3 30 y");
        assertThat(committed("out.named")).containsExactlyInAnyOrder("1 11", "3 30");
        assertThat(Rows.sorted(node.query("SELECT id, n, a, _op FROM out.history WHERE _op LIKE '%Insert'")))
                .containsExactly("1 10 NULL Insert", "1 11 x UpdateInsert", "2 20 NULL Insert", "3 30 y Insert");
    }

    @Test
    void aTableWithAConnectorKeepsItsRowsThroughBothChanges() throws IOException {
        for (String key : List.of("", " PRIMARY KEY")) {
            String name = key.isEmpty() ? "appended" : "keyed";
            Path file = table(name, "a INT, id INT" + key + ", n INT");
            append(file, "{\"a\": 7, \"id\": 1, \"n\": 10}", "{\"a\": 7, \"id\": 2, \"n\": 20}");
            run(
                    "FLUSH",
                    "CREATE MATERIALIZED VIEW %s_sum AS SELECT sum(n) AS total FROM %1$s".formatted(name),
                    "ALTER TABLE " + name + " DROP COLUMN a",
                    sink(
                            name + "_copy",
                            "SELECT * FROM " + name,
                            key.isEmpty() ? "type = 'append-only'" : "type = 'upsert'"),
                    "ALTER TABLE " + name + " ADD COLUMN a VARCHAR");
            crash();
            append(file, "{\"a\": \"x\", \"id\": 1, \"n\": 11}");

            List<String> expected =
                    key.isEmpty() ? List.of("1 10 NULL", "1 11 x", "2 20 NULL") : List.of("1 11 x", "2 20 NULL");
            assertThat(flushed(name)).isEqualTo(expected);
            assertThat(committed("public." + name)).containsExactlyInAnyOrderElementsOf(expected);
            assertThat(committed("out." + name + "_copy")).containsExactlyInAnyOrderElementsOf(expected);
            assertThat(rows(name + "_sum")).containsExactly(key.isEmpty() ? "41" : "31");
        }
    }

    @Test
    void aTableOfChangeEventsKeepsItsRowsThroughBothChanges() throws IOException {
        Path file = Files.createFile(home.resolve("events.jsonl"));
        String event = "{\"op\": \"u\", \"after\": {\"a\": %d, \"id\": %d, \"n\": %d}}";
        append(file, event.formatted(7, 1, 10), event.formatted(7, 2, 20), event.formatted(7, 3, 30));
        run(
                "CREATE TABLE t (a INT, id INT PRIMARY KEY) WITH (connector = 'file', path = '" + file
                        + "') FORMAT DEBEZIUM ENCODE JSON",
                "ALTER TABLE t ADD COLUMN n INT",
                "ALTER TABLE t DROP COLUMN a",
                "VACUUM FULL t");
        append(file, event.formatted(8, 1, 11), "{\"op\": \"d\", \"before\": {\"id\": 2}}");
        restart();
        assertThat(committed("public.t")).containsExactlyInAnyOrder("1 11", "3 NULL");
    }

    @Test
    void aColumnThatIsInUseStays() {
        run(
                "CREATE TABLE t (id INT PRIMARY KEY, a INT, b INT, c INT, d INT) WITH (partitioning = 'd')",
                "INSERT INTO t VALUES (1, 2, 3, 4, 5)",
                "CREATE MATERIALIZED VIEW v AS SELECT id FROM t WHERE a > 0",
                "CREATE VIEW plain AS SELECT b FROM t",
                "CREATE FUNCTION f() RETURNS INT LANGUAGE SQL AS 'SELECT max(c) FROM t'");
        assertRefused("ALTER TABLE t DROP COLUMN id", "primary key");
        assertRefused("ALTER TABLE t DROP COLUMN a", "materialized view \"v\"");
        assertRefused("ALTER TABLE t DROP COLUMN b", "view \"plain\"");
        assertRefused("ALTER TABLE t DROP COLUMN c", "function \"f\"");
        assertRefused("ALTER TABLE t DROP COLUMN d", "partitions");
        assertRefused("ALTER TABLE t DROP COLUMN idd", "did you mean \"id\"");
        assertRefused("ALTER TABLE t ADD COLUMN \"A\" INT", "already exists");
        run("ALTER TABLE t ADD COLUMN IF NOT EXISTS a INT", "ALTER TABLE t DROP COLUMN IF EXISTS z");
        assertThat(rows("t")).containsExactly("1 2 3 4 5");
    }

    @Test
    void aPlainViewOfAllColumnsKeepsThoseThatItHad() {
        run(
                "CREATE TABLE t (a INT, b INT)",
                "INSERT INTO t VALUES (1, 2)",
                "CREATE VIEW plain AS SELECT * FROM t, (SELECT 9 AS z) AS other",
                "ALTER TABLE t ADD COLUMN c INT");
        assertThat(node.query("SELECT a, b, z FROM plain")).containsExactly("1 2 9");
        assertRefused("ALTER TABLE t DROP COLUMN b", "view \"plain\"");
        run("ALTER TABLE t DROP COLUMN c");
        assertThat(rows("plain")).containsExactly("1 2 9");
    }

    @Test
    void lostInputIsSkippedOnlyWhenAsked() throws IOException {
        Path file = table("t", "n INT");
        append(file, "{\"n\": 1}", "{\"n\": 2}");
        run("FLUSH");
        Files.writeString(file, "{\"n\": 3}\n");
        assertRefused("FLUSH", "shrank", "ALTER SOURCE t RESUME SKIP LOST");
        run("ALTER SOURCE t RESUME");
        assertRefused("FLUSH", "shrank");

        // This process is not the one that maintains.
        world.start().run("ALTER SOURCE t RESUME SKIP LOST");
        crash();
        assertThat(flushed("t")).containsExactly("1", "2", "3");
    }

    @Test
    void aPausedSourceOrSinkStaysPausedThroughARestartAndLosesNothing() throws IOException {
        Path file = source("s", "n INT", "");
        append(file, "{\"n\": 1}");
        run(
                "CREATE MATERIALIZED VIEW v AS SELECT sum(n) AS total FROM s",
                sink("copy", "SELECT * FROM s", "type = 'append-only'"),
                "ALTER SOURCE s PAUSE");
        append(file, "{\"n\": 2}");
        crash();
        assertThat(flushed("v")).containsExactly("1");
        assertThat(status("s")).isEqualTo("paused");

        run("ALTER SINK copy PAUSE", "ALTER SOURCE s RESUME");
        assertThat(flushed("v")).containsExactly("3");
        crash();
        assertThat(committed("out.copy")).containsExactly("1");
        assertThat(status("copy")).isEqualTo("paused");

        run("ALTER SINK copy RESUME");
        assertThat(committed("out.copy")).containsExactlyInAnyOrder("1", "2");
    }

    @Test
    void aPausedSourceIsNeitherIdleNorFresh() throws IOException {
        Path file = source("s", "ts TIMESTAMP, WATERMARK FOR ts AS ts", ", watermark.idle_timeout = '1min'");
        append(file, "{\"ts\": \"2025-01-01 10:01:00\"}");
        run(
                "CREATE MATERIALIZED VIEW v AS SELECT count(*) AS n FROM TUMBLE(s, ts, INTERVAL '1' HOUR) GROUP BY window_start EMIT ON WINDOW CLOSE",
                "CREATE MATERIALIZED VIEW fresh WITH (max_staleness = '1min') AS SELECT count(*) AS n FROM s",
                "ALTER SOURCE s PAUSE");
        append(file, "{\"ts\": \"2025-01-01 10:02:00\"}");
        for (int leap = 0; leap < 5; leap++) {
            world.skip(20_000);
            world.run(400);
        }
        assertThat(rows("v")).isEmpty();
        assertRefused("SELECT * FROM fresh", "max_staleness");

        append(file, "{\"ts\": \"2025-01-01 11:00:01\"}");
        run("ALTER SOURCE s RESUME");
        assertThat(flushed("v")).containsExactly("2");
        assertThat(rows("fresh")).containsExactly("3");
    }

    @Test
    void anOptionIsCheckedAndThenTakesEffectWhereTheSourceStands() throws IOException {
        Path file = source("s", "n INT", ", on_error = 'fail'");
        append(file, "{\"n\": 1}");
        run("CREATE MATERIALIZED VIEW v AS SELECT sum(n) AS total FROM s");
        append(file, "broken", "{\"n\": 2}");
        assertRefused("FLUSH", "source \"s\"");

        assertRefused("ALTER SOURCE s SET (on_eror = 'skip')", "did you mean \"on_error\"");
        assertRefused("ALTER SOURCE s SET (on_error = 'maybe')", "on_error");
        assertRefused("ALTER SOURCE s SET (path = 'other')", "fixed at CREATE");
        assertRefused("ALTER SOURCE s RESUME RESNAPSHOT", "follows no database");
        run("ALTER SOURCE s RESET (on_error)");
        assertThat(flushed("v")).containsExactly("3");
        assertThat(shown("SOURCE s")).doesNotContain("on_error");
    }

    @Test
    void aSinkTakesAnotherCommitInterval() {
        run(
                "CREATE TABLE t (id INT PRIMARY KEY)",
                sink("copy", "SELECT * FROM t", "type = 'upsert', commit_checkpoint_interval = 86400"));
        assertRefused("ALTER SINK copy SET (commit_checkpoint_interval = 0)", "commit_checkpoint_interval");
        assertRefused("ALTER SINK copy SET (s3.region = 'x')", "its catalog is that of the deployment");
        assertRefused("ALTER TABLE t PAUSE", "no connector");
        run("ALTER SINK copy SET commit_checkpoint_interval TO 1", "INSERT INTO t VALUES (1)");
        world.run(4000);
        assertThat(Rows.of(node.table("out.copy"))).containsExactly("1");
    }

    @Test
    void anIcebergSourceFollowsItsTableInAnotherCatalog() {
        String place = "database.name = 'db', table.name = 'copy'";
        run(
                "CREATE CONNECTION lake WITH (type = 'iceberg', warehouse.path = '" + home.resolve("lake") + "')",
                "CREATE TABLE t (id INT PRIMARY KEY, n INT)",
                "INSERT INTO t VALUES (1, 10), (2, 20)",
                "CREATE SINK copy FROM t WITH (connector = 'iceberg', type = 'upsert', connection = lake, " + place
                        + ")",
                "CREATE SOURCE s WITH (connector = 'iceberg', connection = lake, " + place + ")",
                "CREATE MATERIALIZED VIEW v AS SELECT sum(n) AS total FROM s",
                "ALTER SOURCE s PAUSE",
                "ALTER TABLE t ADD COLUMN note VARCHAR",
                "INSERT INTO t VALUES (1, 11, 'x')",
                "DELETE FROM t WHERE id = 2",
                "FLUSH");
        crash();
        assertThat(flushed("v")).containsExactly("30");
        run("ALTER SOURCE s RESUME");
        assertThat(flushed("v")).containsExactly("11");
        assertThat(rows("s")).containsExactly("1 11");
        run("ALTER SOURCE s ADD COLUMN note VARCHAR");
        assertThat(rows("s")).containsExactly("1 11 x");

        assertRefused("ALTER SOURCE s ADD COLUMN absent INT", "absent");
        assertRefused("INSERT INTO s VALUES (1, 1, '')", "is a source");
        assertRefused(
                "CREATE SOURCE x (n DATE) WITH (connector = 'iceberg', connection = lake, " + place + ")", "\"n\"");
        assertRefused(
                "CREATE SOURCE x WITH (connector = 'iceberg', connection = lake, database.name = 'db', table.name = 'nope')",
                "db.nope does not exist");
        assertRefused(
                "CREATE SOURCE x WITH (connector = 'iceberg', connection = lake, database.name = '..', table.name = 'copy')",
                "..");
        assertRefused("DROP CONNECTION lake", "source \"s\"");
        assertRefused("ALTER CONNECTION lake SET (warehouse.path = '" + home + "')", "db.copy");

        run("DROP SOURCE s CASCADE", "CREATE SOURCE s WITH (connector = 'iceberg', connection = lake, " + place + ")");
        assertThat(rows("s")).containsExactly("1 11 x");
    }
}
