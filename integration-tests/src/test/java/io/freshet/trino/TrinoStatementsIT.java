package io.freshet.trino;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.testing.Services;
import io.freshet.testing.TrinoService;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Order(2)
class TrinoStatementsIT extends InSchema {
    private static final String TABLE =
            "CREATE TABLE t AS SELECT * FROM (VALUES (1, 'a'), (2, 'b'), (3, 'b')) v(id, name)";

    @Test
    void aViewIsDescribedAsTrinoDescribesItsOwn() {
        String query = "SELECT CAST(name AS varchar(5)) AS short_name, count(*) AS n FROM t GROUP BY 1";
        sql.run(
                TABLE,
                "CREATE MATERIALIZED VIEW v COMMENT 'by name' WITH (partitioning = ARRAY['bucket(n, 2)', 'short_name'], sorted_by = ARRAY['n'], max_staleness = '5m') AS "
                        + query,
                "CREATE MATERIALIZED VIEW IF NOT EXISTS v AS SELECT id FROM t",
                "COMMENT ON COLUMN v.n IS 'how many'");
        assertThat(sql.rows("DESCRIBE v")).containsExactly("short_name varchar(5)  ", "n bigint  how many");
        assertThat(sql.rows("SHOW TABLES")).containsExactly("t", "v");
        assertThat(sql.value(
                        "SELECT name, freshness, comment FROM system.metadata.materialized_views WHERE catalog_name = 'freshet' AND schema_name = '"
                                + sql.schema() + "'"))
                .isEqualTo("v FRESH by name");
        assertThat(sql.rows("SELECT table_name, data_type FROM information_schema.columns WHERE table_schema = '"
                        + sql.schema() + "'"))
                .containsExactlyInAnyOrder("t integer", "t varchar", "v varchar(5)", "v bigint");

        String creation = sql.value("SHOW CREATE MATERIALIZED VIEW v");
        assertThat(creation).contains("COMMENT 'by name'", "'bucket(n, 2)'", "max_staleness = '5m'");
        sql.run("DROP MATERIALIZED VIEW v", creation);
        assertThat(sql.value("SHOW CREATE MATERIALIZED VIEW v")).isEqualTo(creation);
        sql.assertHolds("v", query);
    }

    @Test
    void aViewCanBeReplacedRenamedAndDropped() {
        sql.run(
                TABLE,
                "CREATE MATERIALIZED VIEW v AS SELECT id FROM t",
                "CREATE OR REPLACE MATERIALIZED VIEW v AS SELECT id FROM t WHERE id > 1");
        assertThat(sql.rows("SELECT * FROM v ORDER BY 1")).containsExactly("2", "3");
        sql.run(
                "CREATE OR REPLACE MATERIALIZED VIEW v AS SELECT name, sum(id) AS total FROM t GROUP BY name",
                "ALTER MATERIALIZED VIEW v RENAME TO w",
                "CREATE MATERIALIZED VIEW above AS SELECT max(total) AS most FROM w",
                "INSERT INTO t VALUES (10, 'a')",
                "REFRESH MATERIALIZED VIEW above");
        assertThat(sql.value("SELECT * FROM above")).isEqualTo("11");
        sql.refusal("DROP MATERIALIZED VIEW w").hasMessageContaining("above");
        sql.refusal("ALTER MATERIALIZED VIEW w RENAME TO \"none$files\"").hasMessageContaining("cannot hold a $");
        sql.run("DROP MATERIALIZED VIEW above", "DROP MATERIALIZED VIEW w");
        assertThat(sql.rows("SHOW TABLES")).containsExactly("t");
    }

    @Test
    void whatCannotBeMaintainedIsRefusedByNameAndLeavesNothing() throws SQLException {
        sql.run(TABLE, "CREATE VIEW plain AS SELECT id FROM t");
        sql.refusal("CREATE MATERIALIZED VIEW v AS SELECT random() AS r FROM t").hasMessageContaining("random");
        sql.refusal("CREATE MATERIALIZED VIEW v AS SELECT * FROM tpch.tiny.nation")
                .hasMessageContaining("tpch");
        sql.refusal("CREATE MATERIALIZED VIEW v AS SELECT * FROM plain").hasMessageContaining("plain");
        sql.refusal("CREATE MATERIALIZED VIEW v WITH (max_staleness = 'soon') AS SELECT id FROM t")
                .hasMessageContaining("max_staleness");
        sql.refusal("CREATE MATERIALIZED VIEW v WITH (partitioning = ARRAY['nothing']) AS SELECT id FROM t")
                .hasMessageContaining("nothing");
        sql.refusal("CREATE MATERIALIZED VIEW v GRACE PERIOD INTERVAL '1' HOUR AS SELECT id FROM t")
                .hasMessageContaining("GRACE PERIOD");
        sql.refusal("CREATE MATERIALIZED VIEW t AS SELECT 1 AS one FROM t").hasMessageContaining("already exists");
        try (Sql elsewhere = Sql.as("admin", "tpch", "tiny")) {
            elsewhere
                    .refusal("CREATE MATERIALIZED VIEW freshet." + sql.schema() + ".v AS SELECT * FROM nation")
                    .hasMessageContaining("tpch");
        }
        assertThat(sql.rows("SHOW TABLES")).containsExactly("plain", "t");
    }

    @Test
    void aKafkaSourceIsATableThatCanBePreviewed() {
        String topic = Services.kafka().createTopic(1);
        Services.kafka().send(topic, List.of("{\"id\": 1, \"tags\": [\"x\"]}", "{\"id\": \"two\"}", "{\"id\": 3}"));
        sql.run(
                "CREATE TABLE events (id bigint, tags array(varchar))" + kafka(topic),
                "CREATE MATERIALIZED VIEW total AS SELECT sum(id) AS n FROM events");
        assertThat(sql.rows("SELECT * FROM events")).containsExactlyInAnyOrder("1 [x]", "null null", "3 null");
        assertThat(sql.rows("SELECT id FROM events LIMIT 2")).hasSize(2);
        assertThat(sql.rows("SELECT id FROM events WHERE id > 2 LIMIT 1")).containsExactly("3");
        assertThat(sql.value("SELECT count(*) FROM events")).isEqualTo("3");
        assertThat(sql.value("SHOW CREATE TABLE events")).contains("connector = 'kafka'", topic);

        Services.kafka().send(topic, List.of("{\"id\": 10}"));
        sql.run("CALL system.flush()");
        assertThat(sql.value("SELECT * FROM total")).isEqualTo("14");
        assertThat(sql.value("SELECT column_name, payload FROM system.errors WHERE relation_name = 'events'"))
                .isEqualTo("id {\"id\": \"two\"}");
        assertThat(sql.rows("SELECT name, kind FROM system.relations WHERE schema_name = '" + sql.schema() + "'"))
                .containsExactlyInAnyOrder("events source", "total materialized view");
        sql.refusal("INSERT INTO events (id) VALUES (1)").hasMessageContaining("source");
        sql.refusal("DROP TABLE events").hasMessageContaining("total");
        sql.refusal(
                        "CREATE TABLE bad (id bigint) WITH (connector = 'kafka', source_options = MAP(ARRAY['topik'], ARRAY['t']))")
                .hasMessageContainingAll("topik", "topic");
        sql.refusal("CREATE TABLE bad (id bigint) WITH (connector = 'kafka', format = 'ORC')")
                .hasMessageContaining("format");
    }

    @ParameterizedTest
    @ValueSource(strings = {"format_version = 2", "format_version = 3, partitioning = ARRAY['name']"})
    void aTableWithAPrimaryKeyUpserts(String layout) {
        sql.run(
                "CREATE TABLE k (id integer, name varchar) WITH (primary_key = ARRAY['id'], " + layout + ")",
                "CREATE MATERIALIZED VIEW v AS SELECT * FROM k",
                "INSERT INTO k VALUES (1, 'a'), (2, 'b'), (3, 'c'), (4, 'd'), (4, 'd')",
                "INSERT INTO k VALUES (2, 'B')",
                "UPDATE k SET id = 3 WHERE id = 1",
                "MERGE INTO k USING (VALUES 'B', 'new') s(name) ON k.name = s.name WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT VALUES (4, s.name)");
        sql.refusal("INSERT INTO k VALUES (5, 'e'), (NULL, 'f')").hasMessageContaining("id");
        assertThat(sql.rows("SELECT * FROM k ORDER BY id")).containsExactly("3 a", "4 new");
        sql.assertHolds("v", "SELECT * FROM k");
        assertThat(sql.value("SHOW CREATE TABLE k")).contains("primary_key = ARRAY['id']");
        sql.refusal("ALTER TABLE k DROP COLUMN name").hasMessageContaining("Freshet defines");
    }

    @Test
    void viewsSinksAndControlTablesRefuseOutsideWrites() {
        sql.run(
                TABLE,
                sql.script(
                        "CREATE MATERIALIZED VIEW v AS SELECT id FROM t; CREATE TABLE copy (id INT) ENGINE = iceberg; INSERT INTO copy SELECT id FROM v; FLUSH"));
        for (String write : List.of(
                "INSERT INTO %s VALUES 9",
                "DELETE FROM %s",
                "DELETE FROM %s WHERE id = 1",
                "UPDATE %s SET id = 9",
                "TRUNCATE TABLE %s",
                "ALTER TABLE %s ADD COLUMN extra integer",
                "ALTER TABLE %s RENAME TO other",
                "ALTER TABLE %s EXECUTE rollback_to_snapshot(1)",
                "CREATE OR REPLACE TABLE %s AS SELECT 9 AS id",
                "CALL system.unregister_table('" + sql.schema() + "', '%s')")) {
            sql.refusal(write.formatted("copy")).hasMessageContaining("Freshet maintains it for sink");
            sql.refusal(write.formatted("v")).message().containsIgnoringCase("materialized view");
        }
        sql.refusal("DROP TABLE freshet_system.control_default").hasMessageContaining("freshet.allow-storage-access");
        sql.refusal("CREATE TABLE freshet_system.mine (id integer)").hasMessageContaining("freshet_system");
        sql.run("ALTER TABLE copy EXECUTE optimize", "DELETE FROM t WHERE id = 2", "CALL system.flush()");
        assertThat(sql.rows("SELECT * FROM copy ORDER BY id")).containsExactly("1", "3");
    }

    @Test
    void aScriptKeepsItsNoticesAndStopsAtItsFirstError() {
        sql.run(
                sql.script(
                        "CREATE TABLE t (id SMALLINT); DROP TABLE IF EXISTS missing; INSERT INTO t VALUES (7); SELECT id + 1, 'x' FROM t"));
        assertThat(sql.rows("SELECT notice FROM system.notices ORDER BY number DESC LIMIT 2"))
                .containsExactly("8 | x", "table \"missing\" does not exist, so nothing was dropped");
        sql.refusal(
                        sql.script(
                                "CREATE MATERIALIZED VIEW v AS SELECT id FROM t;\nSELECT nme FROM t;\nDROP MATERIALIZED VIEW v"))
                .hasMessageContainingAll("line 2", "nme");
        assertThat(sql.rows("DESCRIBE v")).containsExactly("id smallint  ");
        assertThat(sql.value("SHOW CREATE MATERIALIZED VIEW v"))
                .contains("Defined in another dialect", "SELECT id FROM t");
    }

    @Test
    void jmxCountsTheRowsRead() throws IOException, InterruptedException {
        sql.run(TABLE, "CREATE MATERIALIZED VIEW v AS SELECT id FROM t");
        HttpRequest request = HttpRequest.newBuilder(
                        TrinoService.shared().address().resolve("/metrics"))
                .header("X-Trino-User", "admin")
                .build();
        assertThat(HttpClient.newHttpClient()
                        .send(request, HttpResponse.BodyHandlers.ofString())
                        .body()
                        .lines()
                        .filter(line -> line.startsWith("JMX_freshet")))
                .anyMatch(line -> line.matches("\\w+_SourceRows [1-9].*"));
    }
}
