package io.freshet.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.engine.type.Schema;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class QueryResultsTest {

    private static final Pattern ORDERED = Pattern.compile("ORDER BY(?!.*WHERE)");

    private Database database;
    private Oracle oracle;

    @BeforeEach
    void load(@TempDir Path scratch) throws Exception {
        database = new Database(scratch);
        oracle = new Oracle();
        for (String statement : Database.script("tables.sql")) {
            database.execute(statement);
            oracle.tell(statement);
        }
    }

    @AfterEach
    void close() throws SQLException {
        oracle.close();
    }

    @TestFactory
    Stream<DynamicTest> queriesGiveDuckDbsRows() throws IOException {
        return Database.script("queries.sql").stream()
                .map(query -> DynamicTest.dynamicTest(query, () -> assertSameRows(query)));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "INSERT INTO c (z, k) VALUES ('t', '7'), (DEFAULT, 2.6), (upper('u'), 4 * 2)",
                "INSERT INTO c SELECT '8', NULL, 12",
                "INSERT INTO c (SELECT k, sum(y), 'sum' FROM b GROUP BY k)",
                "INSERT INTO c (z) SELECT y FROM b ORDER BY y DESC LIMIT 2",
                "INSERT INTO c (k) SELECT k FROM b ORDER BY y LIMIT 2 OFFSET 2",
                "INSERT INTO c WITH t AS (SELECT * FROM c) SELECT * FROM t UNION ALL SELECT * FROM t",
                "UPDATE c SET k = x, x = k",
                "UPDATE c AS t SET z = t.z || k, x = DEFAULT WHERE k > 1",
                "UPDATE c SET x = 100 / (k - 1) WHERE k <> 1",
                "DELETE FROM c",
                "DELETE FROM c WHERE NOT (c.x > 30)",
                "DELETE FROM c t WHERE t.z IS NULL OR k IN (1, 4)"
            })
    void changesLeaveDuckDbsRows(String change) throws SQLException {
        database.execute(change);
        oracle.tell(change);
        assertSameRows("SELECT * FROM c");
    }

    /** DuckDB lacks these, or differs from PostgreSQL. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            SELECT 2 BETWEEN SYMMETRIC 3 AND 1, 2 NOT BETWEEN SYMMETRIC 3 AND 1       | [[t, f]]
            SELECT (1, NULL) IS NULL, (1, NULL) IS NOT NULL, (NULL, NULL) IS NULL     | [[f, f, t]]
            SELECT TIMESTAMP '2025-07-01 12:00' AT TIME ZONE 'Europe/Zurich'          | [[2025-07-01 10:00:00+00]]
            SELECT INTERVAL '1.5' SECOND, INTERVAL '-2' DAYS, date('2025-01-02')      | [[00:00:01.5, -2 days, 2025-01-02]]
            SELECT * FROM b JOIN (SELECT 7 AS v, 4 AS k) t USING (k)                  | [[4, 1, 7]]
            SELECT * FROM (SELECT 1 AS v) t NATURAL JOIN (SELECT 2 AS w) u            | [[1, 2]]
            SELECT public.shop.id, public.shop.* FROM public.shop WHERE id = 3        | [[3, 3, Zürich, 30, null, null]]
            SELECT t.s.f1, s.f2, (s).f1 FROM (SELECT ROW(1, 'x') AS s) t              | [[1, x, 1]]
            SELECT 1e-300 > 0, 9223372036854775807 + 1.0, pg_catalog.abs(-1)          | [[t, 9223372036854775808.0, 1]]
            """)
    void followsPostgresWhereDuckDbDoesNot(String query, String rows) {
        assertThat(database.query(query)).hasToString(rows);
    }

    @Test
    void insertFillsTheLeadingColumnsAndKeepsTheOrderOfItsRows() {
        database.execute("INSERT INTO nothing VALUES (3), (floor(random())), (2), (floor(random()) + 1)");
        assertThat(database.query("TABLE nothing")).hasToString("[[3, null], [0, null], [2, null], [1, null]]");
    }

    @Test
    void columnsAreNamedAndTypedAsInPostgres() {
        Schema schema = database.select("""
                SELECT s.town, size::BIGINT, count(*) FILTER (WHERE staffed), 1 + 1, 2147483648 AS "Big", 0.050, NULL,
                  CASE WHEN true THEN 1 END, DATE '2025-01-01'
                FROM shop s GROUP BY 1, 2""").plan().schema();
        assertThat(schema.fields().stream().map(field -> field.name() + " " + field.type()))
                .containsExactly(
                        "town VARCHAR",
                        "size BIGINT",
                        "count BIGINT",
                        "?column? INTEGER",
                        "Big BIGINT",
                        "?column? DECIMAL(3,3)",
                        "?column? VARCHAR",
                        "case INTEGER",
                        "date DATE");
    }

    private void assertSameRows(String query) throws SQLException {
        List<List<String>> actual = Oracle.normalize(database.query(query));
        if (ORDERED.matcher(query).find()) {
            assertThat(actual).as(query).isEqualTo(oracle.ask(query));
        } else {
            assertThat(actual).as(query).containsExactlyInAnyOrderElementsOf(oracle.ask(query));
        }
    }
}
