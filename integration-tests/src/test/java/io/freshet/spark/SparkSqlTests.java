package io.freshet.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.testing.Services;
import io.freshet.testing.SparkInstallation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** Freshet in one version's {@code spark-sql}, with two executor JVMs, added by nothing but the jars and the extension. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class SparkSqlTests {
    SparkSql spark;
    Path folder;

    abstract SparkInstallation installation();

    @BeforeAll
    void start(@TempDir Path temporary) throws IOException {
        folder = temporary;
        SparkInstallation installation = installation();
        spark = new SparkSql(
                installation.command(installation.program("spark-sql"), folder, 2, installation.withFreshet()));
    }

    @AfterAll
    void stop() {
        if (spark != null) {
            spark.close();
        }
    }

    @Test
    void queriesThatStockSparkRefusesFollowInsertsUpdatesAndDeletes() {
        spark.run("CREATE TABLE freshet.public.customers (id INT, region STRING) USING iceberg");
        spark.run("CREATE TABLE orders (id INT PRIMARY KEY, customer INT, product INT, amount BIGINT)");
        spark.run("INSERT INTO customers SELECT id, concat('r', id % 4) FROM range(30)");
        spark.run("INSERT INTO orders SELECT id, id * 7 % 40, id % 9, id * 3 FROM range(200)");
        Map<String, String> views = Map.of(
                "outer_join",
                "SELECT c.id, c.region, o.amount FROM customers c FULL JOIN orders o ON o.customer = c.id",
                "join_after_aggregate",
                """
                SELECT c.region, s.total FROM customers c
                JOIN (SELECT customer, sum(amount) AS total FROM orders GROUP BY customer) s ON s.customer = c.id""",
                "updating_join",
                "SELECT o.id, o.amount, c.region FROM orders o JOIN customers c ON o.customer = c.id",
                "distinct_count",
                "SELECT customer % 5 AS band, count(DISTINCT product) AS products FROM orders GROUP BY customer % 5");
        views.forEach((view, query) -> spark.run("CREATE MATERIALIZED VIEW " + view + " AS " + query));
        String totals = "SELECT product, sum(amount) AS total FROM orders GROUP BY product";
        spark.run("""
                CREATE SINK totals_sink AS %s WITH (connector = 'iceberg', type = 'upsert', primary_key = 'product',
                  catalog.type = 'storage', warehouse.path = '%s', database.name = 'lake', table.name = 'totals')""".formatted(totals, folder.resolve("lake")));
        spark.run("SET spark.sql.catalog.stock = org.apache.iceberg.spark.SparkCatalog");
        spark.run("SET spark.sql.catalog.stock.type = hadoop");
        spark.run("SET `spark.sql.catalog.stock.cache-enabled` = false");
        spark.run("SET spark.sql.catalog.stock.warehouse = " + folder.resolve("lake"));
        List<List<String>> rounds = List.of(
                List.of("INSERT INTO orders SELECT id, id % 33, id % 11, 1000 FROM range(150, 260)"),
                List.of(
                        "UPDATE orders SET amount = amount + 1, customer = customer + 1 WHERE id % 3 = 0",
                        """
                        MERGE INTO customers c USING (SELECT id FROM range(25, 36)) n ON c.id = n.id
                        WHEN MATCHED THEN UPDATE SET region = 'moved' WHEN NOT MATCHED THEN INSERT (id, region) VALUES (n.id, 'new')""",
                        "DELETE FROM orders WHERE product IN (2, 10)",
                        "DELETE FROM freshet.public.customers WHERE id < 6"));
        for (List<String> round : rounds) {
            round.forEach(spark::run);
            views.forEach(
                    (view, query) -> assertThat(spark.assertSame(view, query)).isNotEmpty());
            spark.run("FLUSH");
            spark.assertSame("stock.lake.totals", totals);
        }
        assertThat(spark.run("SELECT count(*) = count(DISTINCT id) FROM orders"))
                .containsExactly("true");
        assertThat(spark.run("SELECT DISTINCT content FROM stock.lake.totals.files"))
                .containsExactlyInAnyOrder("0", "1");
        assertThat(spark.run("SELECT count(*) FROM system.executors WHERE executor_id <> 'driver' AND state_bytes > 0"))
                .containsExactly("2");
        assertThat(spark.error("DROP TABLE freshet.public.customers"))
                .contains("cannot drop table \"public.customers\"");
        views.keySet().forEach(view -> spark.run("DROP MATERIALIZED VIEW " + view));
        spark.run("DROP TABLE orders CASCADE");
    }

    @Test
    @Tag(Services.LONG)
    void theLogisticsCaseRunsAsWrittenAndOtherEnginesReadItsTable() throws IOException, SQLException {
        try (LogisticsCase logistics = new LogisticsCase(spark)) {
            logistics.play();
            logistics.readInStockSpark(installation(), Files.createDirectory(folder.resolve("stock")));
            logistics.readInTrino();
        }
    }

    @Test
    void sparkEvaluatesWhatTheLibraryLacksAndAFailingRowIsReported() {
        spark.run("CREATE TABLE words (id INT PRIMARY KEY, word VARCHAR, n INT)");
        spark.run("INSERT INTO words VALUES (1, 'Robert', 7), (2, 'Rupert', -7), (3, NULL, 0), (4, 'Ashcraft', NULL)");
        String query = """
        SELECT soundex(word) AS sound, count(*) AS n, max(levenshtein(word, 'Robin') + factorial(id)) AS far,
               min(format_string('%s/%03d', word, n)) AS label, sum(n / 2) AS halves, max(crc32(word)) AS crc
        FROM words WHERE coalesce(xxhash64(word), 1) <> 0 GROUP BY soundex(word)""";
        assertThat(String.join(" ", spark.run("CREATE MATERIALIZED VIEW sounds AS " + query)))
                .contains("Spark");
        spark.run("CREATE MATERIALIZED VIEW decoded AS SELECT id, url_decode(word) AS text FROM words");
        spark.run("INSERT INTO words VALUES (2, 'a%20b', 3), (5, 'broken%', 1), (6, 'Rubert', 9)");
        spark.assertSame("sounds", query);
        assertThat(spark.typesOf("SELECT * FROM sounds")).isEqualTo(spark.typesOf(query));
        assertThat(spark.run("SELECT * FROM decoded WHERE id IN (2, 5, 6)"))
                .containsExactlyInAnyOrder("2\ta b", "5\tNULL", "6\tRubert");
        assertThat(spark.run("SELECT relation_name FROM system.errors")).containsExactly("decoded");
        assertThat(spark.error("CREATE MATERIALIZED VIEW wrong AS SELECT uuid() AS u FROM words"))
                .contains("uuid");
        assertThat(spark.error("CREATE MATERIALIZED VIEW wrong AS SELECT no_such(word) AS u FROM words"))
                .contains("no_such");
        spark.run("SET freshet.dialect = postgres");
        spark.run("CREATE MATERIALIZED VIEW halves AS SELECT n / 2 AS half FROM words WHERE id = 1");
        spark.run("SET freshet.dialect = DEFAULT");
        assertThat(spark.run("SELECT * FROM halves")).containsExactly("3");
        spark.run("DROP TABLE words CASCADE");
    }

    @Test
    void aSubscriptionIsReadByACursorAndAsATable() {
        spark.run("CREATE TABLE stock (item INT PRIMARY KEY, amount INT)");
        spark.run("ALTER TABLE stock ADD COLUMN note STRING");
        spark.run("CREATE SUBSCRIPTION moves FROM stock WITH (retention = '1h')");
        spark.run("INSERT INTO stock VALUES (1, 10, 'a')");
        spark.run("DECLARE reader SUBSCRIPTION CURSOR FOR moves FULL");
        spark.run("INSERT INTO stock VALUES (1, 11, 'b')");

        assertThat(spark.run("FETCH NEXT FROM reader")).containsExactly("1\t10\ta\tInsert\tNULL");
        assertThat(spark.run("FETCH 5 FROM reader"))
                .map(row -> row.substring(0, row.lastIndexOf('\t')))
                .containsExactly("1\t10\ta\tUpdateDelete", "1\t11\tb\tUpdateInsert");
        spark.run("CLOSE reader");
        assertThat(spark.error("FETCH NEXT FROM reader")).contains("does not exist");
        assertThat(spark.run("SELECT op, amount FROM moves ORDER BY rw_epoch, op"))
                .containsExactly("Insert\t10", "UpdateDelete\t10", "UpdateInsert\t11");
        spark.run("DROP TABLE stock CASCADE");
    }

    @Test
    void aTableInANamedJdbcCatalogIsSparksToWrite() {
        spark.run("""
                CREATE CONNECTION depot WITH (type = 'iceberg', catalog.name = 'depot', catalog.uri = 'jdbc:sqlite:%s',
                  warehouse.path = '%s')""".formatted(folder.resolve("depot.db"), folder.resolve("depot")));
        spark.run("SET iceberg_engine_connection = 'public.depot'");
        spark.run("CREATE TABLE crates (id INT) ENGINE = iceberg");
        spark.run("SET iceberg_engine_connection = DEFAULT");
        spark.run("INSERT INTO crates VALUES (1)");
        assertThat(spark.run("SELECT id FROM crates")).containsExactly("1");
        spark.run("DROP TABLE crates");
        spark.run("DROP CONNECTION depot");
    }

    @Test
    void statementsGiveTypedRowsAndShortErrors() {
        spark.run("CREATE TABLE notes (id INT PRIMARY KEY, body VARCHAR, at TIMESTAMPTZ)");
        spark.run("SET which = notes");
        assertThat(spark.run("SHOW COLUMNS FROM ${which}"))
                .containsExactly("id\tINTEGER\ttrue", "body\tVARCHAR\tfalse", "at\tTIMESTAMPTZ\tfalse");
        assertThat(spark.run("SHOW CREATE TABLE notes").get(0)).contains("id INT PRIMARY KEY");
        assertThat(spark.run("SHOW TABLES IN freshet.public")).anyMatch(row -> row.contains("notes"));
        assertThat(spark.run("SELECT kind FROM system.relations WHERE name = 'notes'"))
                .containsExactly("table");
        assertThat(spark.typesOf("SELECT epoch, name FROM freshet.system.relations"))
                .containsExactly("bigint", "string");
        assertThat(spark.run("CREATE TABLE IF NOT EXISTS notes (id INT PRIMARY KEY)")
                        .get(0))
                .contains("already exists");
        spark.run("SET background_ddl = true");
        assertThat(spark.run("SHOW background_ddl")).containsExactly("true");
        spark.run("SET background_ddl = DEFAULT");

        assertThat(spark.error("CREATE MATERIALIZED VIEW wrong AS SELECT bdy FROM notes"))
                .startsWith("line 1, column 42")
                .contains("did you mean \"body\"")
                .hasLineCount(1);
        assertThat(spark.error("SET background_ddl = perhaps")).contains("true or false");
        assertThat(spark.error("SET freshet.dialect = oracle")).contains("postgres");
        assertThat(spark.error("SELECT * FROM nowhere")).contains("TABLE_OR_VIEW_NOT_FOUND");
        assertThat(spark.error("ALTER TABLE notes ALTER COLUMN id TYPE BIGINT")).contains("which Freshet defines");

        spark.run("INSERT INTO notes VALUES (1, NULL, NULL), (2, NULL, NULL)");
        spark.run("UPDATE notes SET id = id + 1");
        assertThat(spark.error("UPDATE notes SET id = 3")).contains("key");
        assertThat(spark.run("SELECT id FROM notes")).containsExactlyInAnyOrder("2", "3");

        spark.run("CREATE TEMPORARY VIEW notes AS SELECT 'from Spark'");
        assertThat(spark.run("SELECT * FROM notes")).containsExactly("from Spark");
        spark.run("DROP VIEW notes");
        spark.run("CREATE TABLE sparks_own (id INT) USING parquet");
        assertThat(spark.run("SHOW TABLES")).singleElement().asString().contains("sparks_own");
    }

    @Test
    void aViewOfEveryTypeIsNeverReadFromAStaleCache() {
        spark.run("""
                CREATE TABLE things (id INT PRIMARY KEY, flag BOOLEAN, real_ REAL, short DECIMAL(9, 2), wide DECIMAL(30, 4),
                  bytes BYTEA, day DATE, at TIMESTAMPTZ, list INT[], pair STRUCT<a INT, b VARCHAR>, names MAP(VARCHAR, BIGINT))""");
        spark.run("CREATE MATERIALIZED VIEW all_things AS SELECT * FROM things");
        spark.run("""
                INSERT INTO things VALUES (1, true, 1.5, -12.34, -12345678901234567890.1234, X'6162', DATE '2024-02-29',
                  TIMESTAMP '2024-03-01 10:11:12.123456', array(1, NULL), struct(7, 'x'), map('k', 5L)),
                  (2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)""");
        spark.run("CACHE TABLE all_things");
        assertThat(spark.assertSame("all_things", "SELECT * FROM things")).hasSize(2);
        spark.run("DELETE FROM things WHERE id = 2");
        assertThat(spark.run("SELECT (SELECT count(*) FROM all_things), pair.b, wide FROM all_things"))
                .containsExactly("1\tx\t-12345678901234567890.1234");
        assertThat(spark.error("DELETE FROM all_things")).contains("cannot write to materialized view \"all_things\"");
        assertThat(spark.error("DELETE FROM freshet.public.all_things.branch_main"))
                .contains("cannot write to");
        assertThat(spark.error("ALTER TABLE freshet.public.all_things SET TBLPROPERTIES ('current-snapshot-id' = '1')"))
                .contains("cannot write to");
        spark.run("TRUNCATE TABLE things");
        assertThat(spark.run("SELECT * FROM all_things")).isEmpty();
        spark.run("DROP TABLE things CASCADE");
    }
}
