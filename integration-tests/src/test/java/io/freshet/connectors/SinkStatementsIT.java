package io.freshet.connectors;

import static io.freshet.connectors.Embedded.kafka;
import static io.freshet.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.connectors.JdbcTarget.Server;
import io.freshet.shell.Shell;
import io.freshet.testing.KafkaService;
import io.freshet.testing.PostgresService;
import io.freshet.testing.Services;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The Kafka and JDBC sinks, through SQL. */
@Timeout(600)
class SinkStatementsIT {
    private static final String COLUMNS = """
            id BIGINT PRIMARY KEY, yes BOOLEAN, small SMALLINT, single REAL, wide DOUBLE PRECISION, amount DECIMAL(38, 10),
            words VARCHAR, bytes BYTEA, dated DATE, clock TIME, stamp TIMESTAMP, instant TIMESTAMPTZ, span INTERVAL,
            doc JSONB, list VARCHAR[], pair STRUCT<a INTEGER, b DECIMAL(4, 1)>""";
    private static final String ROW = """
            (1, true, -32768, 0.1, 1e300, -1234567890123456789012345678.0123456789, 'it''s "é🚚" \\', '\\x00ff', '2024-02-29',
            '23:59:59.999999', '9999-12-31 23:59:59.000001', '1969-12-31 23:00:00.5-05', '1 mon -2 days 03:04:05.6',
            '{"a": [1, null]}', ARRAY['a,"b', NULL], ROW(1, 2.5))""";

    private final KafkaService kafka = Services.kafka();

    @TempDir
    Path home;

    @Test
    void everyTypeReachesTheDatabasesAndComesBackFromKafkaUnchanged() throws SQLException {
        try (Embedded db = new Embedded(home);
                JdbcTarget postgres = JdbcTarget.on(Server.POSTGRES);
                JdbcTarget mysql = JdbcTarget.on(Server.MYSQL)) {
            db.run("CREATE TABLE t (%s)", COLUMNS);
            db.run("INSERT INTO t VALUES %s", ROW);
            db.run("INSERT INTO t (id) VALUES (2), (3)");
            db.run("CREATE SINK to_postgres FROM t WITH (%s)", postgres.with("reports.t"));
            db.run("CREATE SINK to_mysql FROM t WITH (%s)", mysql.with("t"));
            for (String format : List.of("UPSERT", "DEBEZIUM")) {
                String topic = kafka(kafka.createTopic(2));
                db.run(
                        "CREATE SINK to_%1$s FROM t WITH (%2$s) FORMAT %1$s ENCODE JSON (schemas.enable = 'true')",
                        format, topic);
                db.run("CREATE TABLE from_%1$s (%2$s) WITH (%3$s) FORMAT %1$s ENCODE JSON", format, COLUMNS, topic);
            }
            db.run("UPDATE t SET id = 4 WHERE id = 3");
            db.run("DELETE FROM t WHERE id = 2");
            db.run("UPDATE t SET small = small + 1");
            List<String> rows = db.fresh("SELECT * FROM t ORDER BY id");

            assertThat(postgres.run("SELECT * FROM reports.t ORDER BY id"))
                    .containsExactly("""
                    1|t|-32767|0.1|1e+300|-1234567890123456789012345678.0123456789|it's "é🚚" \\|\\x00ff|2024-02-29|23:59:59.999999|\
                    9999-12-31 23:59:59.000001|1970-01-01 04:00:00.5+00|1 mon -2 days +03:04:05.6|{"a": [1, null]}|{"a,\\"b",NULL}|\
                    {"a": 1, "b": "2.5"}""", "4" + "|null".repeat(15));
            assertThat(mysql.run("""
                    SELECT id, yes, small, single, wide, amount, words, hex(bytes), dated, clock, stamp, instant, span,
                      json_extract(doc, '$.a'), json_extract(list, '$[0]'), json_extract(pair, '$.b') FROM t ORDER BY id""")).containsExactly("""
                    1|1|-32767|0.1|1e300|-1234567890123456789012345678.0123456789|it's "é🚚" \\|00FF|2024-02-29|23:59:59.999999|\
                    9999-12-31 23:59:59.000001|1970-01-01 04:00:00.500000|1 mon -2 days +03:04:05.6|[1, null]|"a,\\"b"|"2.5\"""", "4" + "|null".repeat(15));
            eventually(() -> assertThat(db.fresh("SELECT * FROM from_upsert ORDER BY id"))
                    .isEqualTo(rows));
            eventually(() -> assertThat(db.fresh("SELECT * FROM from_debezium ORDER BY id"))
                    .isEqualTo(rows));
            assertThat(db.run("SELECT reason FROM system.errors")).isEmpty();
            assertThat(db.run("SHOW CREATE SINK to_postgres").toString()).doesNotContain(PostgresService.PASSWORD);
        }
    }

    @Test
    void aSinkThatItsDatabaseRefusesHoldsNoOtherBackAndCatchesUp() throws SQLException {
        try (Embedded db = new Embedded(home);
                JdbcTarget postgres = JdbcTarget.on(Server.POSTGRES)) {
            postgres.run("CREATE TABLE latest (id UUID PRIMARY KEY, n INTEGER CONSTRAINT small CHECK (n < 10))");
            String id = new UUID(1, 2).toString();
            db.run("CREATE TABLE t (id VARCHAR PRIMARY KEY, n INTEGER)");
            db.run("INSERT INTO t VALUES ('%s', 1)", id);
            db.run("CREATE SINK latest FROM t WITH (%s)", postgres.with("latest"));
            db.run("CREATE SINK history FROM t WITH (%s, type = 'append-only')", postgres.with("history"));
            db.run("CREATE SINK versions FROM t WITH (%s, force_append_only = 'true')", postgres.with("versions"));

            db.run("UPDATE t SET n = 20");
            assertThatThrownBy(() -> db.run("FLUSH")).hasMessageContainingAll("\"latest\"", "check constraint");
            eventually(() -> assertThat(postgres.run("SELECT _op, n FROM history ORDER BY _epoch, n"))
                    .containsExactly("Insert|1", "UpdateDelete|1", "UpdateInsert|20"));
            assertThat(postgres.run("SELECT n FROM latest")).containsExactly("1");

            postgres.run("ALTER TABLE latest DROP CONSTRAINT small");
            eventually(() -> db.run("FLUSH"));
            assertThat(postgres.run("SELECT * FROM latest")).containsExactly(id + "|20");
            assertThat(postgres.run("SELECT n FROM versions ORDER BY n")).containsExactly("1", "20");
        }
    }

    /** Appends show any repeat, which upserts would hide. {@code -Dkills} sets how often the process dies. */
    @Test
    void killsNeitherLoseNorRepeatAMessageOrARow() throws Exception {
        String input = kafka.createTopic(2);
        String output = kafka.createTopic(2);
        Shell.configure(home, Map.of("checkpoint.interval", "100ms"));
        try (JdbcTarget postgres = JdbcTarget.on(Server.POSTGRES)) {
            try (Embedded db = new Embedded(home)) {
                db.run("CREATE SOURCE s (n BIGINT) WITH (%s) FORMAT PLAIN ENCODE JSON", kafka(input));
                db.run("CREATE SINK alerts FROM s WITH (%s) FORMAT PLAIN ENCODE JSON", kafka(output));
                db.run("CREATE SINK copied FROM s WITH (%s)", postgres.with("copied"));
                db.run(
                        "CREATE SINK totals AS SELECT mod(n, 7) AS k, sum(n) AS total FROM s GROUP BY 1 WITH (%s)",
                        postgres.with("totals"));
            }
            List<String> sent = new ArrayList<>();
            Random random = new Random(1);
            for (int kill = 0; kill < Integer.getInteger("kills", 1); kill++) {
                try (Shell shell = new Shell(home)) {
                    shell.run("FLUSH");
                    int enough = sent.size() + 100 * (2 + random.nextInt(4));
                    while (Integer.parseInt(
                                    postgres.run("SELECT count(*) FROM copied").get(0))
                            < enough) {
                        List<String> more = IntStream.range(sent.size(), sent.size() + 20)
                                .mapToObj(n -> "{\"n\":" + n + "}")
                                .toList();
                        kafka.send(input, more);
                        sent.addAll(more);
                        Thread.sleep(random.nextInt(100));
                    }
                    shell.kill();
                }
            }
            try (Embedded db = new Embedded(home)) {
                db.run("FLUSH");
            }
            List<String> expected = sent.stream().sorted().toList();
            assertThat(Topics.committed(kafka.address(), output).stream()
                            .map(ConsumerRecord::value)
                            .sorted()
                            .toList())
                    .isEqualTo(expected);
            assertThat(postgres.run("SELECT '{\"n\":' || n || '}' FROM copied").stream()
                            .sorted()
                            .toList())
                    .isEqualTo(expected);
            assertThat(postgres.run("SELECT k, CAST(total AS BIGINT) FROM totals ORDER BY k"))
                    .isEqualTo(postgres.run("SELECT mod(n, 7), sum(n) FROM copied GROUP BY 1 ORDER BY 1"));
        }
    }
}
