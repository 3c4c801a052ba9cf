package io.freshet.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.engine.FreshetException;
import io.freshet.engine.plan.Plan;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.time.Threshold;
import io.freshet.sql.parser.ScriptSplitter;
import io.freshet.sql.parser.ScriptStatement;
import io.freshet.sql.parser.StatementParser;
import io.freshet.sql.statement.Name;
import io.freshet.sql.statement.Statement;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How Trino's and Spark's text is read. What their functions give is compared with the hosts in the integration tests. */
class DialectSyntaxTest {
    private Database database;

    @BeforeEach
    void createTables(@TempDir Path scratch) {
        database = new Database(scratch);
        database.execute("CREATE TABLE t (id INT, \"Name\" VARCHAR, price DECIMAL(12,2), at TIMESTAMP, div INT)");
        database.execute("INSERT INTO t VALUES (1, 'a', 1.50, '2025-01-31 10:00:00.5', 4), (2, 'b', 2.25, NULL, 7)");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '#', quoteCharacter = '~', textBlock = """
            TRINO # SELECT "count"(*) n, "sum"((price * (1 - DECIMAL '0.05'))) s FROM "T" # 2, 3.5625
            TRINO # SELECT "NAME", freshet.public.t.id FROM freshet.public.t WHERE (id = 1) # a, 1
            TRINO # SELECT a.id FROM (((t a INNER JOIN t b ON (a.id = b.id)) LEFT JOIN t c ON (b.id = c.div)) INNER JOIN t d ON (a.price = d.price)) WHERE a.id = 2 # 2
            TRINO # SELECT (DATE '1998-12-01' - INTERVAL  '90' DAY), (DATE '2025-03-31' + INTERVAL -'1' MONTH) # 1998-09-02, 2025-02-28
            TRINO # SELECT 1E0 / 4, TRY_CAST('x' AS integer), trim(BOTH FROM ' a '), X'0a', IF((1 > 2), 1) # 0.25, null, a, \\x0a, null
            TRINO # SELECT CAST(x AS varchar) FROM (SELECT CAST(at AS timestamp(2)) x FROM t WHERE id = 1) # 2025-01-31 10:00:00.50
            TRINO # SELECT default FROM (VALUES ROW (1, 'a')) v (default, b) # 1
            TRINO # SELECT LISTAGG(name, '-' ON OVERFLOW  ERROR) WITHIN GROUP (ORDER BY id DESC) FROM t # b-a
            SPARK # SELECT lag(id, 1, 0.5) OVER (ORDER BY id) FROM t WHERE id = 1 # 0
            SPARK # SELECT `name`, "it\\'s", r'a\\b', 1L, 1.5BD, 2.5F FROM T WHERE id == 1 # a, it's, a\\b, 1, 1.5, 2.5
            SPARK # SELECT 7 div 2, div, t.div div 3, 1 | 2 & 4, NULL <=> NULL, 'ab' NOT RLIKE '^b' FROM t WHERE id = 2 # 3, 7, 2, 1, t, t
            SPARK # SELECT TIMESTAMP_NTZ '2025-01-31 00:00:00' + INTERVAL 1 DAY 2 HOURS, array(1, 2)[0] # 2025-02-01 02:00:00, 1
            SPARK # SELECT trim(LEADING 'x' FROM 'xax'), rtrim('x', 'xax'), 1.9::int8, CAST(array(1) AS ARRAY<BIGINT>) # ax, xa, 1, {1}
            SPARK # SELECT count(*) AS n, n + 1 FROM t HAVING n > 1 # 2, 3
            SPARK # SELECT id FROM t MINUS SELECT 1 # 2
            SPARK # SELECT 2147483647 + 1, 1 / 0, CAST('x' AS INT) # -2147483648, null, null
            """)
    void readsEachHostsOwnForms(Dialect dialect, String query, String row) {
        assertThat(database.in(context(dialect, "freshet")).query(query))
                .singleElement()
                .hasToString("[" + row + "]");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '#', quoteCharacter = '~', textBlock = """
            TRINO # SELECT * FROM tpch.tiny.orders # relation "tpch.tiny.orders" is in catalog "tpch"
            TRINO # SELECT approx_distinct(id) FROM t # function "approx_distinct" is not supported
            TRINO # SELECT date_trunc(name, at) FROM t # date_trunc() with anything but a literal as argument 1
            TRINO # SELECT CAST(at AS timestamp(9)) FROM t # TIMESTAMP(9) is not supported
            TRINO # SELECT hour(CAST(name AS timestamp with time zone)) FROM t # add AT TIME ZONE
            TRINO # SELECT INTERVAL '1-2' YEAR TO MONTH # a range of fields
            TRINO # SELECT regexp_like(name, '\\p{L}') FROM t # \\p in a regular expression
            TRINO # SELECT now() FROM t # now() cannot be maintained
            SPARK # SELECT a.id FROM t ANTI JOIN t a ON t.id = a.id # no relation in FROM is called "a" here
            SPARK # SELECT 'it''s' # with a backslash
            SPARK # SELECT soundex(name) FROM t # function "soundex" is not supported
            """)
    void refusesByName(Dialect dialect, String query, String message) {
        assertThatThrownBy(() -> database.in(context(dialect, "freshet")).view(query))
                .isInstanceOf(FreshetException.class)
                .hasMessageContaining(message);
    }

    @Test
    @Timeout(60)
    void trinosNestedParenthesesAroundManyJoinsAreRead() {
        String from = "t t0";
        for (int index = 1; index < 40; index++) {
            from = "(%s INNER JOIN t t%d ON (t0.id = t%<d.id))".formatted(from, index);
        }
        assertThat(database.in(context(Dialect.TRINO, "freshet"))
                        .view("SELECT t0.id FROM " + from)
                        .scans())
                .hasSize(40);
    }

    @Test
    void aRelationOfTheCurrentCatalogIsRefusedIfThatIsAnother() {
        database.in(context(Dialect.TRINO, "memory"));
        assertThat(database.query("SELECT id FROM iceberg.public.t")).hasSize(2);
        assertThat(database.query("WITH w AS (SELECT 1 x) SELECT x FROM w")).hasSize(1);
        assertThatThrownBy(() -> database.view("SELECT id FROM public.t"))
                .hasMessageContaining("relation \"public.t\" is in catalog \"memory\"");
    }

    @Test
    void resultColumnsHaveTheHostsNames() {
        String query = "SELECT ID, price AS Cost, count(*), sum(id + 1) FROM t GROUP BY 1, 2";
        assertThat(database.in(context(Dialect.TRINO, "freshet"))
                        .view(query)
                        .schema()
                        .names())
                .containsExactly("id", "cost", "_col2", "_col3");
        assertThat(database.in(context(Dialect.SPARK, "freshet"))
                        .view(query)
                        .schema()
                        .names())
                .containsExactly("ID", "Cost", "count(1)", "sum((id + 1))");
    }

    @Test
    void sparkDefinesWithItsOwnTypesAndPostgresNames() {
        Statement.CreateSource source = (Statement.CreateSource) StatementParser.parse(
                ScriptStatement.of(
                        "CREATE SOURCE freshet.s.`Events` (a TIMESTAMP, b timestamptz, c ARRAY<STRUCT<x: LONG>>, d DOUBLE PRECISION) WITH (topic = \"t\")"),
                Dialect.SPARK,
                Set.of("freshet"));
        assertThat(source.name()).isEqualTo(new Name("s", "events"));
        assertThat(source.columns().types())
                .hasToString("[TIMESTAMPTZ, TIMESTAMPTZ, STRUCT<x BIGINT>[], DOUBLE PRECISION]");
    }

    @Test
    void sparkScriptsSplitOutsideItsQuotes() {
        assertThat(new ScriptSplitter(Dialect.SPARK)
                        .feed("SELECT 'a\\';', \"b\\\";\", `c;`; SELECT r'\\';").stream()
                                .map(ScriptStatement::text))
                .containsExactly("SELECT 'a\\';', \"b\\\";\", `c;`", "SELECT r'\\'");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '#', quoteCharacter = '`', textBlock = """
            POSTGRES # date_trunc('day', now() AT TIME ZONE 'Asia/Tokyo') - INTERVAL '1 hour'
            POSTGRES # current_date - 7
            POSTGRES # localtimestamp + INTERVAL '1 day'
            TRINO # date_add('day', -1, date_trunc('hour', now() - INTERVAL '1' MONTH))
            TRINO # CAST(now() AS date) - INTERVAL '1' DAY
            TRINO # CAST(now() AS timestamp(0))
            SPARK # add_months(current_date(), -1)
            SPARK # date_sub(current_timestamp() - INTERVAL 1 DAY, 7)
            """)
    void aViewMayCompareRowsWithWhatRisesWithTheClock(Dialect dialect, String bound) {
        Plan plan = database.in(context(dialect, "freshet")).view("SELECT id FROM t WHERE t.at > " + bound);
        assertThat(Plan.nodes(plan.root()))
                .anyMatch(
                        node -> node instanceof PlanNode.Operation operation && operation.spec() instanceof Threshold);
    }

    private static QueryContext context(Dialect dialect, String catalog) {
        return new QueryContext(dialect, catalog, "public", ZoneOffset.UTC, Set.of("freshet", "iceberg"), null);
    }
}
