package io.freshet.cdc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.freshet.engine.FreshetException;
import io.freshet.testing.PostgresService;
import io.freshet.testing.Services;
import io.freshet.testing.TcpProxy;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(value = 5, unit = TimeUnit.MINUTES)
class PostgresCdcIT {
    private static final String LARGE = "(SELECT string_agg(md5(n::text), '') FROM generate_series(1, 3200) n)";
    private static final String SLOTS = " FROM pg_replication_slots WHERE database = current_database()";

    @TempDir
    Path home;

    private Upstream upstream;
    private Follower freshet;

    @BeforeEach
    void start() throws Exception {
        upstream = Upstream.postgres();
        freshet = new Follower(home);
    }

    @AfterEach
    void stop() {
        freshet.close();
    }

    private void follow(String... tables) {
        freshet.run("CREATE SOURCE pg WITH (" + upstream.options() + ")");
        for (String table : tables) {
            freshet.run("CREATE TABLE %s (*) FROM pg TABLE 'public.%s'".formatted(table, table));
        }
    }

    private void refused(String statement, String... fragments) {
        assertThatThrownBy(() -> freshet.run(statement))
                .isInstanceOf(FreshetException.class)
                .hasMessageContainingAll(fragments)
                .hasMessageNotContaining(PostgresService.PASSWORD);
    }

    @Test
    void commonTypesArriveExactlyFromTheCopyAndFromTheLog() throws Exception {
        String values = """
                true, -32768, 2147483647, -9223372036854775808, 1.1, 0.1e-300, 12345678901234567890.123456, -0.05,
                1e45, E'tab\\t line\\n back\\\\N é😀', 'ab', '\\x00ff5c', '0001-01-01', '23:59:59.999999',
                '9999-12-31 23:59:59.000001', '1900-01-01 00:00:00+05:30', '1 year -2 days 03:04:05.678',
                '{"b": [1, 0.12345678901234567890123], "a": null}', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '{1,NULL,3}',
                '{"a b","","NULL",NULL}', 'glad', 12.5, '10.0.0.1/8'""";
        upstream.run(
                "CREATE TYPE mood AS ENUM ('glad')",
                "CREATE DOMAIN price AS numeric(5, 2)",
                """
                CREATE TABLE "All Types" (id int PRIMARY KEY, a bool, b int2, c int4, d int8, e real, f float8,
                  g numeric(26, 6), h numeric(4, 2), i numeric(50), j text, k char(3), l bytea, m date, n time, o timestamp,
                  p timestamptz, q interval, r jsonb, s uuid, t int[], u text[], v mood, w price, x inet)""",
                "INSERT INTO \"All Types\" VALUES (1, " + values + ")",
                "INSERT INTO \"All Types\" VALUES (2)");
        freshet.run("CREATE SOURCE \"All Types\" WITH (" + upstream.options() + ", table.name = 'All Types')");
        upstream.run("INSERT INTO \"All Types\" VALUES (3, " + values + ")", "INSERT INTO \"All Types\" VALUES (4)");
        String query = "SELECT * FROM \"All Types\" ORDER BY id";
        assertThat(Iterables.concat(freshet.run("FLUSH", query)))
                .containsExactlyElementsOf(Iterables.concat(upstream.run("SET timezone = 'UTC'", query)));
        assertThat(Lists.transform(freshet.run("DESCRIBE \"All Types\""), column -> column.get(1)))
                .containsSubsequence(
                        "BOOLEAN",
                        "REAL",
                        "DECIMAL(26,6)",
                        "VARCHAR",
                        "BYTEA",
                        "TIMESTAMPTZ",
                        "INTERVAL",
                        "JSONB",
                        "INTEGER[]",
                        "DECIMAL(5,2)");
        assertThat(freshet.run("SELECT * FROM system.errors")).isEmpty();
        freshet.run("DROP SOURCE \"All Types\"");
        assertThat(upstream.run("SELECT slot_name" + SLOTS + " UNION SELECT pubname FROM pg_publication"))
                .isEmpty();
    }

    @Test
    void aValueThatDoesNotFitIsReported() throws Exception {
        upstream.run(
                "CREATE TABLE t (id int PRIMARY KEY, n numeric, d date)",
                "INSERT INTO t VALUES (1, 'NaN', 'infinity'), (2, 0.12345678901, NULL), (3, 0.12345678910000, NULL)");
        follow("t");
        assertThat(freshet.run("SELECT n FROM t ORDER BY id"))
                .extracting(row -> row.get(0))
                .containsExactly(null, "0.1234567890", "0.1234567891");
        assertThat(freshet.run("SELECT column_name, payload FROM system.errors"))
                .containsExactlyInAnyOrder(
                        List.of("n", "NaN"), List.of("d", "infinity"), List.of("n", "0.12345678901"));
    }

    @Test
    void anUntouchedLargeValueSurvivesRestartsAndKeyChanges() throws Exception {
        upstream.run(
                "CREATE TABLE t (id int PRIMARY KEY, n int, body text)",
                "CREATE TABLE whole (LIKE t INCLUDING ALL)",
                "ALTER TABLE whole REPLICA IDENTITY FULL",
                "INSERT INTO t SELECT id, 0, id || " + LARGE + " FROM generate_series(1, 3) id",
                "INSERT INTO whole TABLE t");
        follow("t", "whole");
        freshet.restart(() -> upstream.run(
                "UPDATE t SET n = 1",
                "UPDATE t SET body = 'new' || body WHERE id = 2; UPDATE t SET n = 2 WHERE id = 2",
                "UPDATE t SET id = 30 WHERE id = 3",
                "UPDATE whole SET n = 1; UPDATE whole SET id = -id WHERE id = 1; DELETE FROM whole WHERE id = 2"));
        freshet.agrees(upstream, "SELECT * FROM t ORDER BY id");
        freshet.agrees(upstream, "SELECT * FROM whole ORDER BY id");
    }

    @Test
    void keyChangesAndTruncationsLeaveOnlyWhatIsUpstream() throws Exception {
        upstream.run(
                "CREATE TABLE t (id int PRIMARY KEY, n int) PARTITION BY RANGE (id)",
                "CREATE TABLE low PARTITION OF t FOR VALUES FROM (MINVALUE) TO (5000)",
                "CREATE TABLE high PARTITION OF t DEFAULT",
                "INSERT INTO t SELECT 2 * n, n FROM generate_series(1, 10000) n");
        follow("t");
        freshet.run("CREATE MATERIALIZED VIEW sums AS SELECT count(*) AS n, sum(id) AS ids FROM t");
        for (String change : List.of(
                "UPDATE t SET id = id + 1001",
                "INSERT INTO t VALUES (-1, 0); TRUNCATE t; INSERT INTO t VALUES (1003, 1), (7, 7); DELETE FROM t WHERE id = 7",
                "TRUNCATE t")) {
            upstream.run(change);
            freshet.agrees(upstream, "SELECT * FROM t ORDER BY id");
            assertThat(freshet.run("SELECT * FROM sums")).isEqualTo(upstream.run("SELECT count(*), sum(id) FROM t"));
        }
    }

    @Test
    void aCopyGoesOnFromItsLastKeyAfterARestart() throws Exception {
        upstream.run(
                "CREATE TABLE t (name text, n int, PRIMARY KEY (n, name))",
                "INSERT INTO t SELECT E'it\\'s\\\\' || n, n / 7 FROM generate_series(1, 1000) n",
                "ANALYZE t");
        freshet.run(
                "SET background_ddl = true",
                "CREATE SOURCE t WITH (" + upstream.options() + ", table.name = 't', snapshot.batch_size = '25')");
        Follower.await("some of the rows", () -> freshet.statistics().sourceRows() >= 200);
        freshet.restart(() -> upstream.run("UPDATE t SET n = 150 - n WHERE n IN (0, 142)"));
        freshet.agrees(upstream, "SELECT * FROM t ORDER BY n, name");
        assertThat(freshet.statistics().sourceRows()).isLessThan(900);
    }

    @Test
    void aTransactionLargerThanMemoryIsSeenWhole() throws Exception {
        freshet.close();
        freshet = new Follower(home, Map.of("memory", "16MB"));
        upstream.run("CREATE TABLE a (id int PRIMARY KEY, n int, pad text)", "CREATE TABLE b (LIKE a INCLUDING ALL)");
        follow("a", "b");
        freshet.run(
                "CREATE MATERIALIZED VIEW total AS SELECT count(*) AS n, sum(n) AS s FROM (SELECT n FROM a UNION ALL SELECT n FROM b) u");
        upstream.run(
                "INSERT INTO a SELECT n, 1, repeat('x', 500) FROM generate_series(1, 50000) n; INSERT INTO b VALUES (1, -50000)");
        Follower.await("the transaction", () -> {
            List<String> total = freshet.run("SELECT * FROM total").get(0);
            assertThat(total).isIn(Arrays.asList("0", null), List.of("50001", "0"));
            return total.get(1) != null;
        });
    }

    @Test
    void theSlotFollowsWhatIsDurableAndGoesWithTheSource() throws Exception {
        freshet.close();
        freshet = new Follower(home, Map.of("checkpoint.interval", "24h"));
        upstream.run("CREATE TABLE t (id int PRIMARY KEY)", "CREATE TABLE other (id int)");
        follow("t");
        String before = upstream.value("SELECT pg_current_wal_insert_lsn()");
        upstream.run("INSERT INTO t VALUES (1)");
        Follower.await("the row", () -> freshet.run("SELECT * FROM t").size() == 1);
        assertThat(upstream.value("SELECT confirmed_flush_lsn <= '" + before + "'" + SLOTS))
                .isEqualTo("t");

        freshet.close();
        freshet = new Follower(home, Map.of("checkpoint.interval", "100ms"));
        awaitSlotPastOtherWrites();
        Follower.await("an empty spool", () -> {
            try (Stream<Path> files = Files.walk(home)) {
                return files.noneMatch(file -> file.toString().contains("/logs/") && Files.isRegularFile(file));
            } catch (UncheckedIOException deletedMeanwhile) {
                return false;
            }
        });
        refused("DROP SOURCE pg", "table \"t\"");
        freshet.run("DROP TABLE t");
        assertThat(upstream.run("SELECT * FROM pg_publication_tables")).isEmpty();
        awaitSlotPastOtherWrites();
        freshet.run("DROP SOURCE pg");
        assertThat(upstream.run("SELECT slot_name" + SLOTS + " UNION SELECT pubname FROM pg_publication"))
                .isEmpty();
    }

    private void awaitSlotPastOtherWrites() throws Exception {
        String written = upstream.run("INSERT INTO other VALUES (1)", "SELECT pg_current_wal_flush_lsn()")
                .get(0)
                .get(0);
        Follower.await(
                "the slot",
                () -> upstream.value("SELECT confirmed_flush_lsn >= '" + written + "'" + SLOTS)
                        .equals("t"));
    }

    @Test
    void anAddedColumnReachesTheTableAndItsSink() throws Exception {
        upstream.run(
                "CREATE TABLE t (id int PRIMARY KEY, n int, secret text)",
                "INSERT INTO t VALUES (1, 1, 's'), (2, 2, 's')");
        follow();
        freshet.run(
                "CREATE TABLE t (id INT PRIMARY KEY, n BIGINT) FROM pg TABLE 't'",
                "CREATE MATERIALIZED VIEW total AS SELECT sum(n) AS s FROM t",
                "CREATE SINK copy AS SELECT * FROM t WITH (connector = 'iceberg', type = 'upsert', database.name = 'out', table.name = 't')");
        upstream.run(
                "UPDATE t SET n = 5 WHERE id = 1",
                "ALTER TABLE t ADD note text",
                "UPDATE t SET note = 'hi' WHERE id = 1");
        assertThat(freshet.run("FLUSH", "SELECT * FROM out.t ORDER BY id"))
                .isEqualTo(upstream.run("SELECT id, n, note FROM t ORDER BY id"));

        upstream.run("ALTER TABLE t ADD unwritten date");
        assertThat(freshet.run("FLUSH", "SELECT count(*), count(unwritten) FROM out.t"))
                .containsExactly(List.of("2", "0"));

        freshet.restart(() -> upstream.run(
                "ALTER TABLE t ADD rank int DEFAULT 7", "INSERT INTO t VALUES (3, 3, 's', 'new', NULL, 1)"));
        List<List<String>> expected = upstream.run("SELECT id, n, note, unwritten, rank FROM t ORDER BY id");
        assertThat(freshet.run("FLUSH", "SELECT * FROM out.t ORDER BY id")).isEqualTo(expected);
        assertThat(freshet.run("SELECT * FROM t ORDER BY id")).isEqualTo(expected);
        assertThat(freshet.run("SELECT * FROM total")).containsExactly(List.of("10"));
    }

    @Test
    void anIncompatibleChangeStopsOnlyItsTableUntilItIsMended() throws Exception {
        upstream.run(
                "CREATE TABLE t (id int PRIMARY KEY, n bigint, name varchar(5), gone int)",
                "CREATE TABLE other (id int PRIMARY KEY)",
                "INSERT INTO t VALUES (1, 1, 'a', 1)");
        follow("t", "other");
        upstream.run("ALTER TABLE t ALTER name TYPE text", "UPDATE t SET name = 'longer'");
        freshet.agrees(upstream, "SELECT * FROM t");

        upstream.run("ALTER TABLE t DROP gone", "INSERT INTO t VALUES (2, 2, 'b')", "INSERT INTO other VALUES (1)");
        refused("FLUSH", "public.t", "\"gone\" has been dropped", "ALTER TABLE t DROP COLUMN gone");
        assertThat(freshet.run("SELECT * FROM t")).containsExactly(List.of("1", "1", "longer", "1"));
        Follower.await(
                "the other table", () -> freshet.run("SELECT * FROM other").size() == 1);
        freshet.run("ALTER TABLE t DROP COLUMN gone");
        freshet.agrees(upstream, "SELECT * FROM t ORDER BY id");

        upstream.run("ALTER TABLE t ALTER n TYPE int USING n * 10", "INSERT INTO t VALUES (3, 3, 'c')");
        refused("FLUSH", "\"n\" has changed from bigint to integer");
        freshet.run("ALTER TABLE t RESUME RESNAPSHOT");
        freshet.agrees(upstream, "SELECT * FROM t ORDER BY id");

        freshet.restart(() -> upstream.run(
                "DROP TABLE other", "CREATE TABLE other (id int PRIMARY KEY)", "INSERT INTO other VALUES (2)"));
        refused("FLUSH", "public.other", "has been dropped");
        freshet.run("ALTER TABLE other RESUME RESNAPSHOT");
        freshet.agrees(upstream, "SELECT * FROM other");
    }

    @Test
    void aRenamedOrReplacedColumnIsNoticedThoughNoRowChanges() throws Exception {
        upstream.run("CREATE TABLE t (id int PRIMARY KEY, a int, n int)", "INSERT INTO t VALUES (1, 1, 1), (2, 2, 2)");
        follow("t");
        upstream.run("ALTER TABLE t RENAME n TO m");
        refused("FLUSH", "\"n\" has been dropped or renamed");
        assertThat(freshet.run("SELECT * FROM t WHERE id = 1")).containsExactly(Arrays.asList("1", "1", "1", null));
        freshet.run("ALTER TABLE t DROP COLUMN n");
        freshet.agrees(upstream, "SELECT * FROM t ORDER BY id");

        freshet.restart(() -> upstream.run("ALTER TABLE t DROP a, ADD a int"));
        refused("FLUSH", "\"a\" has been replaced", "ALTER TABLE t RESUME RESNAPSHOT");
        freshet.run("ALTER TABLE t RESUME RESNAPSHOT");
        freshet.agrees(upstream, "SELECT id, a, m FROM t ORDER BY id");
    }

    @Test
    void whatTheLogDoesNotTellStopsTheTableUntilItIsCopiedAgain() throws Exception {
        upstream.run(
                "CREATE TYPE mood AS ENUM ('glad')",
                "CREATE TABLE t (id int PRIMARY KEY, m mood DEFAULT 'glad') PARTITION BY LIST (id)",
                "CREATE TABLE one PARTITION OF t FOR VALUES IN (1)",
                "INSERT INTO t VALUES (1)");
        follow("t");
        String query = "SELECT * FROM t ORDER BY id";
        String publication = "ALTER PUBLICATION " + upstream.value("SELECT pubname FROM pg_publication");
        freshet.restart(() -> upstream.run(
                "ALTER TYPE mood ADD VALUE 'sad'",
                "CREATE TABLE two PARTITION OF t FOR VALUES IN (2, 3)",
                "INSERT INTO t VALUES (2, 'sad')",
                "VACUUM FULL t"));
        freshet.agrees(upstream, query);

        freshet.restart(() -> upstream.run("ALTER TABLE t DETACH PARTITION one"));
        refused("FLUSH", "partitions has been dropped or detached", "ALTER TABLE t RESUME RESNAPSHOT");
        for (Map.Entry<String, String> each : List.of(
                Map.entry("attached", "ALTER TABLE t ATTACH PARTITION one FOR VALUES IN (1)"),
                Map.entry("'glad' of an enum", "ALTER TYPE mood RENAME VALUE 'glad' TO 'happy'"),
                Map.entry(
                        "out of publication",
                        publication + " DROP TABLE t; INSERT INTO t VALUES (3); " + publication + " ADD TABLE t"),
                Map.entry("no longer has all its changes", publication + " SET (publish = 'insert')"))) {
            freshet.run("ALTER TABLE t RESUME RESNAPSHOT");
            freshet.agrees(upstream, query);
            upstream.run(each.getValue());
            refused("FLUSH", each.getKey());
        }
        refused("ALTER TABLE t RESUME RESNAPSHOT", "SET (publish = 'insert, update, delete, truncate')");
    }

    @Test
    void aRenamedTableIsFollowedUntilAnotherTakesItsName() throws Exception {
        upstream.run("CREATE TABLE t (id int PRIMARY KEY)");
        follow("t");
        upstream.run("ALTER TABLE t RENAME TO u", "INSERT INTO u VALUES (1)");
        assertThat(freshet.run("FLUSH", "SELECT * FROM t")).containsExactly(List.of("1"));
        freshet.run("ALTER SOURCE pg SET (ssl.mode = 'disabled')", "ALTER SOURCE pg RESUME RESNAPSHOT");

        upstream.run("ALTER TABLE u RENAME TO old; CREATE TABLE u (id int PRIMARY KEY); INSERT INTO u VALUES (2)");
        refused("FLUSH", "another table has taken its name");
        assertThat(freshet.run("ALTER TABLE t RESUME RESNAPSHOT", "SELECT * FROM t"))
                .containsExactly(List.of("2"));
    }

    @Test
    void aNetworkThatStallsWithinAMessageCostsNoConnection() throws Exception {
        PostgresService server = PostgresService.shared();
        try (TcpProxy proxy = new TcpProxy("tcp://" + server.host() + ":" + server.port())) {
            upstream.run("CREATE TABLE t (id int PRIMARY KEY, body text)");
            String options = upstream.options()
                    .replace("'" + server.host() + "'", "'127.0.0.1'")
                    .replace(
                            "'" + server.port() + "'",
                            "'" + URI.create(proxy.uri()).getPort() + "'");
            freshet.run("CREATE SOURCE t WITH (" + options + ", table.name = 't')");
            String reader = upstream.value("SELECT active_pid" + SLOTS);
            proxy.stallOnce(500_000, Duration.ofSeconds(6));
            upstream.run("INSERT INTO t VALUES (1, repeat('x', 1000000))");
            freshet.agrees(upstream, "SELECT id, length(body) FROM t");
            assertThat(upstream.value("SELECT active_pid" + SLOTS)).isEqualTo(reader);
        }
    }

    /** From version 18 on, publishing such a table makes its updates fail. */
    @Test
    void aFullReplicaIdentityWithAGeneratedColumnLeavesTheApplicationWorking() throws Exception {
        upstream.run(
                "CREATE TABLE t (id int PRIMARY KEY, twice int GENERATED ALWAYS AS (2 * id) STORED)",
                "ALTER TABLE t REPLICA IDENTITY FULL",
                "INSERT INTO t VALUES (1)");
        follow();
        String create = "CREATE TABLE t (*) FROM pg TABLE 't'";
        if (Integer.parseInt(upstream.value("SHOW server_version_num")) >= 180_000) {
            refused(create, "generated column", "REPLICA IDENTITY DEFAULT");
            upstream.run("ALTER TABLE t REPLICA IDENTITY DEFAULT");
        }
        freshet.run(create);
        upstream.run("UPDATE t SET id = 2");
        freshet.agrees(upstream, "SELECT id FROM t");
    }

    @Test
    void aLostSlotIsMendedByACopyThatEmitsOnlyTheDifference() throws Exception {
        upstream.run(
                "CREATE TABLE t (id int PRIMARY KEY, n int)",
                "INSERT INTO t SELECT n, 0 FROM generate_series(1, 100) n");
        follow("t");
        freshet.run(
                "CREATE SINK history AS SELECT * FROM t WITH (connector = 'iceberg', type = 'append-only', database.name = 'out', table.name = 'history')");
        loseChanges(
                "UPDATE t SET n = 1 WHERE id = 1; DELETE FROM t WHERE id = 2", "pg_drop_replication_slot(slot_name)");
        refused("FLUSH", "no longer exists", "ALTER SOURCE pg RESUME RESNAPSHOT");
        assertThat(freshet.run("SELECT count(*) FROM t")).containsExactly(List.of("100"));
        freshet.run("ALTER SOURCE pg RESUME RESNAPSHOT");

        loseChanges("INSERT INTO t VALUES (101, 1)", "pg_replication_slot_advance(slot_name, pg_current_wal_lsn())");
        refused("FLUSH", "has moved on");
        freshet.run("ALTER SOURCE pg RESUME RESNAPSHOT");

        freshet.restart(() -> upstream.run(
                "DROP PUBLICATION " + upstream.value("SELECT pubname FROM pg_publication"), "UPDATE t SET n = n"));
        refused("FLUSH", "publication", "RESUME RESNAPSHOT");
        freshet.run("ALTER SOURCE pg RESUME RESNAPSHOT");
        freshet.agrees(upstream, "SELECT * FROM t ORDER BY id");
        assertThat(
                        freshet.run(
                                "SELECT id, n, _op FROM out.history WHERE NOT (_op = 'Insert' AND id BETWEEN 1 AND 100) ORDER BY id, n"))
                .containsExactly(
                        List.of("1", "0", "UpdateDelete"),
                        List.of("1", "1", "UpdateInsert"),
                        List.of("2", "0", "Delete"),
                        List.of("101", "1", "Insert"));
        assertThat(freshet.run("SELECT count(*) FROM out.history")).containsExactly(List.of("104"));
    }

    private void loseChanges(String changes, String slotCall) throws Exception {
        freshet.restart(() -> {
            Follower.await(
                    "a free slot", () -> upstream.value("SELECT active" + SLOTS).equals("f"));
            return upstream.run(changes, "SELECT " + slotCall + SLOTS);
        });
    }

    @Test
    void aDatabaseThatIsDownHoldsNothingElseBackAndIsRetried() throws Exception {
        upstream.run("CREATE TABLE t (id int PRIMARY KEY)");
        follow("t");
        freshet.run("CREATE TABLE own (n INT)", "CREATE MATERIALIZED VIEW counted AS SELECT count(*) AS n FROM own");
        String database = upstream.value("SELECT current_database()");
        try (Connection admin = PostgresService.shared().connect("postgres");
                java.sql.Statement statement = admin.createStatement()) {
            statement.execute("ALTER DATABASE " + database + " ALLOW_CONNECTIONS false");
            statement.execute(
                    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '" + database + "'");
            Follower.await(
                    "the error",
                    () -> !freshet.run(
                                    "SELECT name FROM system.relations WHERE name = 'pg' AND error LIKE '%not currently accepting%'")
                            .isEmpty());
            assertThat(freshet.run("INSERT INTO own VALUES (1)", "SELECT * FROM counted"))
                    .containsExactly(List.of("1"));
            statement.execute("ALTER DATABASE " + database + " ALLOW_CONNECTIONS true");
        }
        upstream.run("INSERT INTO t VALUES (1)");
        Follower.await("the row", () -> freshet.run("SELECT * FROM t").size() == 1);

        upstream.run("SELECT pg_terminate_backend(active_pid)" + SLOTS);
        freshet.agrees(upstream, "SELECT * FROM t");

        freshet.run("ALTER SOURCE pg PAUSE");
        upstream.run("INSERT INTO t VALUES (2)");
        assertThat(freshet.run("FLUSH", "SELECT * FROM t")).hasSize(1);
        freshet.run("ALTER SOURCE pg RESUME");
        freshet.agrees(upstream, "SELECT * FROM t ORDER BY id");
    }

    @Test
    void whatCannotBeFollowedIsRefusedWithItsRemedy() throws Exception {
        String user = Services.uniqueName();
        upstream.run(
                "CREATE TABLE t (id int PRIMARY KEY, name text)",
                "CREATE TABLE keyless (id int)",
                "CREATE TABLE nameless (id int PRIMARY KEY); ALTER TABLE nameless REPLICA IDENTITY NOTHING",
                "CREATE UNLOGGED TABLE quick (id int PRIMARY KEY)",
                "CREATE ROLE " + user + " LOGIN PASSWORD '" + PostgresService.PASSWORD + "'");
        String source = "CREATE SOURCE s WITH (" + upstream.options().replace("'postgres'", "'" + user + "'")
                + ", table.name = 't')";
        refused(
                "CREATE SOURCE s WITH ("
                        + Upstream.postgres(PostgresService.stock()).options() + ")",
                "ALTER SYSTEM SET wal_level = logical");
        refused(source.replace("hostname", "hostnme"), "did you mean \"hostname\"");
        refused(
                source.replace(PostgresService.PASSWORD, PostgresService.PASSWORD + "2"),
                "password authentication failed");
        refused(source, "ALTER ROLE " + user + " REPLICATION");
        upstream.run("ALTER ROLE " + user + " REPLICATION");
        refused(source, "GRANT SELECT ON public.t TO " + user);
        upstream.run("GRANT SELECT ON t TO " + user);
        refused(source.replace(")", ", publication.create.enable = 'false')"), "it has no publication");
        refused(source, "GRANT CREATE ON DATABASE");
        upstream.run("GRANT CREATE ON DATABASE " + upstream.value("SELECT current_database()") + " TO " + user);
        refused(source, "have their owner run ALTER PUBLICATION");
        assertThat(upstream.run("SELECT slot_name" + SLOTS + " UNION SELECT pubname FROM pg_publication"))
                .isEmpty();

        upstream.run(
                "CREATE PUBLICATION theirs FOR TABLE t",
                "SELECT pg_create_logical_replication_slot('" + user + "', 'pgoutput')",
                "INSERT INTO t VALUES (1, 'a')");
        String theirs = ", publication.name = 'theirs', slot.name = '" + user + "')";
        freshet.run(source.replace(")", theirs));
        assertThat(freshet.run("SELECT * FROM s")).containsExactly(List.of("1", "a"));
        refused(
                "CREATE SOURCE twin WITH (" + upstream.options() + theirs,
                "source \"s\" already uses replication slot");
        freshet.run("DROP SOURCE s");
        assertThat(upstream.run("SELECT slot_name" + SLOTS + " UNION SELECT pubname FROM pg_publication"))
                .hasSize(2);

        follow("t");
        refused("CREATE TABLE x (*) FROM pg TABLE 'public.keyles'", "did you mean \"public.keyless\"");
        refused("CREATE TABLE x (*) FROM pg TABLE 'keyless'", "has no primary key");
        refused("CREATE TABLE x (*) FROM pg TABLE 'nameless'", "REPLICA IDENTITY DEFAULT");
        refused("CREATE TABLE x (*) FROM pg TABLE 'quick'", "SET LOGGED");
        refused(
                "CREATE TABLE x (id INT, name VARCHAR PRIMARY KEY) FROM pg TABLE 't'",
                "PRIMARY KEY of upstream table public.t, which is (id)");
        refused("CREATE TABLE x (id INT PRIMARY KEY, nme VARCHAR) FROM pg TABLE 't'", "did you mean \"name\"");
        refused(
                "CREATE TABLE x (id INT PRIMARY KEY, name INT) FROM pg TABLE 't'",
                "is text, which INTEGER cannot hold");
        refused("CREATE TABLE x (id REAL PRIMARY KEY) FROM pg TABLE 't'", "is integer, which REAL cannot hold");
        upstream.run(
                "CREATE TABLE parts (id int PRIMARY KEY) PARTITION BY HASH (id)",
                "ALTER PUBLICATION " + upstream.value("SELECT pubname FROM pg_publication WHERE pubviaroot")
                        + " SET (publish_via_partition_root = false)");
        refused("CREATE TABLE x (*) FROM pg TABLE 'parts'", "SET (publish_via_partition_root = true)");
        refused("SELECT * FROM pg", "has no rows of its own");
        refused("DELETE FROM t", "filled by its connector");
        assertThat(freshet.run("SHOW CREATE SOURCE pg").toString()).doesNotContain(PostgresService.PASSWORD);
    }
}
