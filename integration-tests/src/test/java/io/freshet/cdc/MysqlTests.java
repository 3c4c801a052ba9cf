package io.freshet.cdc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.freshet.engine.FreshetException;
import io.freshet.testing.MysqlService;
import io.freshet.testing.Services;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** What holds for MySQL and MariaDB alike. The tests of a class take turns on a server of its own. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class MysqlTests extends KillTests {
    MysqlService server;
    Upstream upstream;
    Follower freshet;

    @Test
    @Override
    @Tag(Services.LONG)
    void viewsEndEqualToTheDatabasesOwnAnswers() throws Exception {
        super.viewsEndEqualToTheDatabasesOwnAnswers();
    }

    abstract MysqlService startServer();

    @BeforeAll
    void serve() {
        server = startServer();
    }

    @BeforeEach
    void start(@TempDir Path ownHome) throws SQLException {
        upstream = upstream();
        freshet = new Follower(ownHome, Map.of("parallelism", "2"));
    }

    @AfterEach
    void stop() {
        freshet.close();
    }

    @Override
    Upstream upstream() throws SQLException {
        String database = server.createDatabase();
        return new Upstream(
                () -> server.connect(database),
                "connector = 'mysql-cdc', hostname = '%s', port = '%d', username = '%s', password = '%s', database.name = '%s'"
                        .formatted(server.host(), server.port(), MysqlService.USER, MysqlService.PASSWORD, database),
                database);
    }

    void follow(String... tables) {
        freshet.run("CREATE SOURCE my WITH (" + upstream.options() + ")");
        for (String table : tables) {
            freshet.run("CREATE TABLE %s (*) FROM my TABLE '%s.%1$s'".formatted(table, upstream.schema()));
        }
    }

    void refused(String statement, String... fragments) {
        assertThatThrownBy(() -> freshet.run(statement))
                .isInstanceOf(FreshetException.class)
                .hasMessageContainingAll(fragments)
                .hasMessageNotContaining(MysqlService.PASSWORD);
    }

    void agrees(String table) throws Exception {
        freshet.agrees(upstream, "SELECT * FROM " + table + " ORDER BY id");
    }

    @Test
    void commonTypesArriveExactlyFromTheCopyAndFromTheLog() throws Exception {
        List<List<String>> cases = List.of(
                List.of("TINYINT", "-128", "-128"),
                List.of("TINYINT UNSIGNED", "255", "255"),
                List.of("SMALLINT UNSIGNED", "65535", "65535"),
                List.of("MEDIUMINT", "-8388608", "-8388608"),
                List.of("MEDIUMINT UNSIGNED", "16777215", "16777215"),
                List.of("INT(6) ZEROFILL", "42", "42"),
                List.of("INT UNSIGNED", "4294967295", "4294967295"),
                List.of("BIGINT", "-9223372036854775808", "-9223372036854775808"),
                List.of("BIGINT UNSIGNED", "18446744073709551615", "18446744073709551615"),
                List.of("DECIMAL(26, 6)", "-12345678901234567890.123450", "-12345678901234567890.123450"),
                List.of("DECIMAL(4, 2)", "-0.05", "-0.05"),
                List.of("DECIMAL(50)", "1" + "0".repeat(45), "1" + "0".repeat(45)),
                List.of("FLOAT", "1.2345678", "1.2345678"),
                List.of("FLOAT(7, 2)", "1.1", "1.1"),
                List.of("DOUBLE", "0.1e-300", "1e-301"),
                List.of("BIT", "1", "t"),
                List.of("BIT(12)", "b'101000000001'", "\\x0a01"),
                List.of("BIT(64)", "0xff00000000000001", "\\xff00000000000001"),
                List.of("YEAR", "2155", "2155"),
                List.of("DATE", "'1000-01-01'", "1000-01-01"),
                List.of("TIME(6)", "'23:59:59.999999'", "23:59:59.999999"),
                List.of("TIME(1)", "'01:02:03.4'", "01:02:03.4"),
                List.of("DATETIME(6)", "'9999-12-31 23:59:59.000001'", "9999-12-31 23:59:59.000001"),
                List.of("DATETIME", "'1500-02-28 01:02:03'", "1500-02-28 01:02:03"),
                List.of("TIMESTAMP(3) NULL", "'2024-06-01 05:30:00.125'", "2024-06-01 00:00:00.125+00"),
                List.of("CHAR(100)", "'ab  '", "ab"),
                List.of("VARCHAR(300)", "'tab\\t é😀 '", "tab\t é😀 "),
                List.of("VARCHAR(10) CHARACTER SET latin1", "'é€'", "é€"),
                List.of("TEXT CHARACTER SET utf16", "'é😀'", "é😀"),
                List.of("MEDIUMTEXT", "REPEAT('x', 100000)", "x".repeat(100_000)),
                List.of("BINARY(4)", "0x00ff", "\\x00ff0000"),
                List.of("BLOB", "0x00ff5c", "\\x00ff5c"),
                List.of("ENUM('sad', 'it''s, fine')", "2", "it's, fine"),
                List.of("SET('a', 'b', 'c')", "'c,a'", "a,c"),
                List.of("JSON", "'{\"a\": null, \"é\": [1, 2.5, true]}'", "{\"a\": null, \"é\": [1, 2.5, true]}"));
        String columns = IntStream.range(0, cases.size())
                .mapToObj(at -> ", C" + at + " " + cases.get(at).get(0))
                .collect(Collectors.joining());
        String values = cases.stream().map(each -> ", " + each.get(1)).collect(Collectors.joining());
        String zone = "SET time_zone = '+05:30'";
        upstream.run(
                zone,
                "CREATE TABLE `All Types` (id INT PRIMARY KEY" + columns + ")",
                "INSERT INTO `All Types` VALUES (1" + values + ")",
                "INSERT INTO `All Types` (id) VALUES (2)");
        freshet.run("CREATE SOURCE t WITH (" + upstream.options() + ", table.name = 'All Types')");
        upstream.run(
                zone, "INSERT INTO `All Types` VALUES (3" + values + ")", "INSERT INTO `All Types` (id) VALUES (4)");

        List<String> expected = Lists.transform(cases, each -> each.get(2));
        List<String> nulls = Collections.nCopies(cases.size(), null);
        assertThat(Lists.transform(
                        freshet.run("FLUSH", "SELECT * FROM t ORDER BY id"), row -> row.subList(1, row.size())))
                .containsExactly(expected, nulls, expected, nulls);
        assertThat(freshet.run("SELECT * FROM system.errors")).isEmpty();

        upstream.run(
                "SET sql_mode = ''", "UPDATE `All Types` SET c19 = '0000-00-00', c20 = '-838:59:58.5' WHERE id = 1");
        assertThat(freshet.run("FLUSH", "SELECT c19, c20 FROM t WHERE id = 1"))
                .containsExactly(Arrays.asList(null, null));
        assertThat(freshet.run("SELECT payload FROM system.errors"))
                .containsExactlyInAnyOrder(List.of("0000-00-00"), List.of("-838:59:58.500000"));
    }

    @Test
    void chunksFollowTheServersOwnOrderOfKeys() throws Exception {
        upstream.run(
                "CREATE TABLE t (name VARCHAR(9) CHARACTER SET latin1, mood ENUM('z', 'a'), id INT UNSIGNED, PRIMARY KEY (name, mood, id))",
                "INSERT INTO t VALUES ('a', 'z', 1), ('a', 'a', 2), ('B', 'z', 3), ('b', 'z', 4), ('é', 'a', 5), ('f''\\\\', 'a', 4294967295), ('', 'a', 7)");
        freshet.run(
                "CREATE TABLE t (*) WITH (" + upstream.options() + ", table.name = 't', snapshot.batch_size = '1')");
        agrees("t");
        upstream.run("UPDATE t SET name = UPPER(name)");
        agrees("t");
    }

    @Test
    void keyChangesTruncationsAndRotationsLeaveOnlyWhatIsUpstream() throws Exception {
        upstream.run(
                "CREATE TABLE t (id INT PRIMARY KEY, n INT)",
                "CREATE TABLE other (shape GEOMETRY)",
                "INSERT INTO t VALUES (0, 0)");
        follow("t");
        for (int rows = 1; rows < 10_000; rows *= 2) {
            upstream.run("INSERT INTO t SELECT id + " + rows + ", id FROM t");
        }
        upstream.run(
                "UPDATE t SET id = id + 1 ORDER BY id DESC",
                "FLUSH BINARY LOGS",
                "INSERT INTO other VALUES (POINT(1, 2))");
        agrees("t");
        freshet.restart(() -> upstream.run(
                "FLUSH BINARY LOGS",
                "/* all */ TRUNCATE t",
                "BEGIN",
                "INSERT INTO t VALUES (1, 1), (2, 2)",
                "SAVEPOINT s",
                "DELETE FROM t",
                "ROLLBACK TO s",
                "REPLACE INTO t VALUES (2, 3)",
                "COMMIT"));
        agrees("t");
    }

    @Test
    void rowsAreReadWithTheColumnsThatTheyWereWrittenWith() throws Exception {
        upstream.run("CREATE TABLE t (id INT PRIMARY KEY, n INT)", "INSERT INTO t VALUES (1, 1)");
        follow("t");
        freshet.run(
                "CREATE SINK s FROM t WITH (connector = 'iceberg', type = 'upsert', database.name = 'out', table.name = 's')");
        freshet.restart(() -> upstream.run(
                "INSERT INTO t VALUES (2, 2)",
                "ALTER TABLE t ADD COLUMN a VARCHAR(5) FIRST, ADD INDEX (n)",
                "INSERT INTO t VALUES ('x', 3, 3)",
                "ALTER TABLE t MODIFY n INT AFTER a, ADD b ENUM('p', 'q') AFTER n",
                "INSERT INTO t VALUES ('y', 40, 'q', 4)"));
        String query = "SELECT id, n, a, b FROM t ORDER BY id";
        freshet.agrees(upstream, query);
        assertThat(freshet.run("SELECT * FROM out.s ORDER BY id")).isEqualTo(upstream.run(query));

        upstream.run("ALTER TABLE t ADD c INT NOT NULL DEFAULT 7");
        List<List<String>> filled = upstream.run("SELECT id, n, a, b, c FROM t ORDER BY id");
        Follower.await(
                "the default",
                () -> freshet.run("FLUSH", "SELECT * FROM out.s ORDER BY id").equals(filled));
    }

    @Test
    void aDroppedOrRetypedColumnStopsOnlyItsTable() throws Exception {
        upstream.run(
                "CREATE TABLE t (id INT PRIMARY KEY, a INT, b INT)",
                "CREATE TABLE u LIKE t",
                "INSERT INTO t VALUES (1, 1, 1)");
        follow("t", "u");
        upstream.run("ALTER TABLE t DROP a", "INSERT INTO t VALUES (2, 2)", "INSERT INTO u VALUES (3, 3, 3)");
        refused("FLUSH", "column \"a\" has been dropped", "ALTER TABLE t DROP COLUMN a");
        Follower.await("the other table", () -> freshet.run("SELECT id FROM u").size() == 1);
        assertThat(freshet.run("SELECT * FROM t")).containsExactly(List.of("1", "1", "1"));
        freshet.run("ALTER TABLE t DROP COLUMN a");
        agrees("t");

        upstream.run("ALTER TABLE t MODIFY b BIGINT", "INSERT INTO t VALUES (3, 3)");
        refused("FLUSH", "column \"b\" has changed from int", "RESUME RESNAPSHOT");
        freshet.run("ALTER TABLE t RESUME RESNAPSHOT");
        agrees("t");
    }

    @Test
    void whatTheLogDoesNotTellStopsTheTableUntilItIsCopiedAgain() throws Exception {
        upstream.run("CREATE TABLE t (id INT PRIMARY KEY, n INT)", "INSERT INTO t VALUES (1, 1)");
        follow("t");
        Map<String, List<String>> cases = ImmutableMap.of(
                "binlog_format = ROW", List.of("SET binlog_format = STATEMENT", "UPDATE t SET n = n + 1"),
                "binlog_row_image = FULL", List.of("SET binlog_row_image = MINIMAL", "UPDATE t SET n = n + 1"),
                "XA", List.of("XA START 'x'", "UPDATE t SET n = -1", "XA END 'x'", "XA PREPARE 'x'", "XA ROLLBACK 'x'"),
                "renamed",
                        List.of(
                                "CREATE TABLE fresh LIKE t",
                                "INSERT INTO fresh VALUES (5, 5)",
                                "RENAME TABLE t TO old, fresh TO t"));
        for (Map.Entry<String, List<String>> each : cases.entrySet()) {
            List<List<String>> before = freshet.run("SELECT * FROM t");
            upstream.run(each.getValue().toArray(String[]::new));
            refused("FLUSH", each.getKey(), "ALTER TABLE t RESUME RESNAPSHOT");
            assertThat(freshet.run("SELECT * FROM t")).isEqualTo(before);
            freshet.run("ALTER TABLE t RESUME RESNAPSHOT");
            agrees("t");
        }
    }

    @Test
    void anAlterationAfterWhichTheLogMisleadsStopsTheTable() throws Exception {
        upstream.run(
                "CREATE TABLE t (id INT PRIMARY KEY, g INT AS (id + 1) VIRTUAL)",
                "CREATE TABLE u (id INT PRIMARY KEY)",
                "INSERT INTO t (id) VALUES (1)");
        follow("t", "u");
        upstream.run("ALTER TABLE t MODIFY g INT AS (id + 2) VIRTUAL");
        refused("FLUSH", "generated column \"g\"");
        freshet.run("ALTER TABLE t RESUME RESNAPSHOT");
        agrees("t");
        upstream.run("ALTER TABLE t DROP INDEX `PRIMARY`");
        refused("FLUSH", "primary key has been dropped");
        freshet.run("DROP TABLE t");
        upstream.run("DROP INDEX `PRIMARY` ON u");
        refused("FLUSH", "primary key has been dropped");
    }

    @Test
    void aLostLogIsMendedByACopyThatPassesOnOnlyTheDifference() throws Exception {
        upstream.run("CREATE TABLE t (id INT PRIMARY KEY, n INT)", "INSERT INTO t VALUES (1, 1), (2, 2), (3, 3)");
        follow("t");
        freshet.run(
                "CREATE SINK h FROM t WITH (connector = 'iceberg', type = 'append-only', database.name = 'out', table.name = 'h')");
        freshet.restart(() -> {
            upstream.run("DELETE FROM t WHERE id = 2", "INSERT INTO t VALUES (4, 4)", "FLUSH BINARY LOGS");
            String newest = Iterables.getLast(upstream.run("SHOW BINARY LOGS")).get(0);
            Follower.await(
                    "the purge",
                    () -> upstream.run("FLUSH BINARY LOGS", "PURGE BINARY LOGS TO '" + newest + "'", "SHOW BINARY LOGS")
                            .get(0)
                            .get(0)
                            .equals(newest));
            return null;
        });
        refused("FLUSH", "no longer has its binary log", "ALTER SOURCE my RESUME RESNAPSHOT");
        refused("ALTER SOURCE my RESUME SKIP LOST", "use RESUME RESNAPSHOT");
        freshet.run("ALTER SOURCE my RESUME RESNAPSHOT");
        agrees("t");
        assertThat(freshet.run("SELECT id, _op FROM out.h"))
                .map(row -> String.join(" ", row))
                .containsExactlyInAnyOrder("1 Insert", "2 Insert", "3 Insert", "2 Delete", "4 Insert");
    }

    @Test
    void aPasswordIsRotatedAndASourcePausedWithoutANewCopy() throws Exception {
        String user = upstream.schema();
        upstream.run(
                "CREATE TABLE t (id INT PRIMARY KEY, n INT, late INT)",
                "INSERT INTO t VALUES (1, 1, 1)",
                "CREATE USER " + user + " IDENTIFIED BY '" + MysqlService.PASSWORD + "'",
                "GRANT SELECT ON " + user + ".* TO " + user);
        String create = "CREATE TABLE t (id INT PRIMARY KEY, n INT) WITH ("
                + upstream.options().replace("'" + MysqlService.USER + "'", "'" + user + "'") + ", table.name = 't')";
        refused(create, "GRANT REPLICATION SLAVE, REPLICATION CLIENT");
        upstream.run("GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO " + user);
        freshet.run(create);

        freshet.restart(() ->
                upstream.run("ALTER USER " + user + " IDENTIFIED BY 'rotated'", "INSERT INTO t VALUES (2, 2, 2)"));
        refused("FLUSH", "Access denied");
        refused("ALTER TABLE t SET (password = 'mistyped')", "Access denied");
        freshet.run("ALTER TABLE t SET (password = 'rotated')");
        freshet.agrees(upstream, "SELECT id, n FROM t ORDER BY id");
        assertThat(freshet.run("SHOW CREATE TABLE t").toString())
                .contains("password = '[hidden]'")
                .doesNotContain("rotated");

        freshet.run("ALTER TABLE t PAUSE");
        upstream.run("DELETE FROM t WHERE id = 1");
        assertThat(freshet.run("FLUSH", "SELECT id FROM t")).hasSize(2);
        freshet.run("ALTER TABLE t RESUME");
        freshet.agrees(upstream, "SELECT id, n FROM t ORDER BY id");

        refused("ALTER TABLE t ADD COLUMN lat INT", "did you mean \"late\"");
        freshet.run("ALTER TABLE t ADD COLUMN late BIGINT");
        agrees("t");
    }

    @Test
    void whatCannotBeFollowedIsRefusedWithItsRemedy() throws Exception {
        upstream.run(
                "CREATE TABLE keyless (n INT)",
                "CREATE TABLE t (id INT PRIMARY KEY)",
                "CREATE VIEW v AS SELECT * FROM t");
        follow();
        refused("CREATE TABLE x (*) FROM my TABLE 'keyless'", "no primary key");
        refused("CREATE TABLE x (*) FROM my TABLE 'v'", "not a table");
        refused("CREATE TABLE x (*) FROM my TABLE 'absent'", "absent does not exist");
        refused("CREATE SOURCE x WITH (" + upstream.options() + ", server_id = '1')", "did you mean \"server.id\"");
        upstream.run("SET GLOBAL binlog_row_image = MINIMAL");
        try {
            refused("CREATE SOURCE x WITH (" + upstream.options() + ")", "set binlog_row_image = FULL (it is MINIMAL)");
        } finally {
            upstream.run("SET GLOBAL binlog_row_image = FULL");
        }
    }

    @Test
    void aCascadeIsFollowedOrRefused() throws Exception {
        upstream.run(
                "CREATE TABLE parent (id INT PRIMARY KEY)",
                "INSERT INTO parent VALUES (1), (2)",
                "CREATE TABLE t (id INT PRIMARY KEY, FOREIGN KEY (id) REFERENCES parent (id) ON DELETE CASCADE)",
                "INSERT INTO t VALUES (1), (2)");
        if (upstream.run("SHOW VARIABLES LIKE 'innodb_native_foreign_keys'").isEmpty()) {
            follow("parent");
            refused("CREATE TABLE t (*) FROM my TABLE 't'", "CASCADE", "ignore.cascades");
            upstream.run(
                    "ALTER TABLE parent ADD up INT, ADD FOREIGN KEY (up) REFERENCES parent (id) ON DELETE SET NULL");
            refused("FLUSH", "SET NULL", "ignore.cascades");
            freshet.run("DROP TABLE parent");
            freshet.run("ALTER SOURCE my SET (ignore.cascades = 'true')", "CREATE TABLE t (*) FROM my TABLE 't'");
        } else {
            follow("t");
            upstream.run("DELETE FROM parent WHERE id = 1");
        }
        agrees("t");
    }
}
