package io.freshet.sql.parser;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.sql.statement.Name;
import io.freshet.sql.statement.ObjectKind;
import io.freshet.sql.statement.RowFormat;
import io.freshet.sql.statement.Statement;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StatementParserTest {
    @Test
    void readsASourceWithItsOptionsInOrder() {
        Statement.CreateSource source = (Statement.CreateSource) parse("""
                create SOURCE if not exists Shop."Orders" (Id int, "Total" decimal, primary key (id))
                WITH (connector = 'kafka', Table.Name = 'it''s', user = Root, "Wait" = -1.5, on = TRUE,)
                FORMAT PLAIN ENCODE Json (mode = 'milli');""");

        assertThat(source.name()).isEqualTo(new Name("shop", "Orders"));
        assertThat(source.ifNotExists()).isTrue();
        assertThat(source.columns())
                .isEqualTo(Schema.of(new Field("id", Type.INTEGER), new Field("Total", Type.decimal(38, 10))));
        assertThat(source.primaryKey()).containsExactly(0);
        assertThat(source.options().toString())
                .isEqualTo("{connector=kafka, table.name=it's, user=root, Wait=-1.5, on=true}");
        assertThat(source.format()).isEqualTo(new RowFormat("plain", "json", Map.of("mode", "milli")));
    }

    @Test
    void readsATableWithItsKeyAndEngine() {
        Statement.CreateTable table = (Statement.CreateTable)
                parse("CREATE TABLE values (a INT NULL, b TEXT NOT NULL PRIMARY KEY) WITH (n = 1) ENGINE = Iceberg");

        assertThat(table.name()).isEqualTo(new Name(null, "values"));
        assertThat(table.primaryKey()).containsExactly(1);
        assertThat(table.options()).isEqualTo(Map.of("n", "1"));
        assertThat(table.icebergEngine()).isTrue();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            int8                              | BIGINT
            double precision                  | DOUBLE PRECISION
            float                             | DOUBLE PRECISION
            float(24)                         | REAL
            numeric(7)                        | DECIMAL(7,0)
            character varying                 | VARCHAR
            timestamp(6) with time zone       | TIMESTAMPTZ
            timestamp without time zone       | TIMESTAMP
            bool[][]                          | BOOLEAN[][]
            map(text, date[])                 | MAP(VARCHAR, DATE[])
            struct<a int, b struct<c bytea>>  | STRUCT<a INTEGER, b STRUCT<c BYTEA>>
            """)
    void knowsPostgresTypeNames(String written, String type) {
        Statement.CreateTable table = (Statement.CreateTable) parse("CREATE TABLE t (c " + written + ")");

        assertThat(table.columns().field(0).type()).hasToString(type);
    }

    @Test
    void optionsFollowTheQueryOfASink() {
        for (String body : List.of(
                "FROM v", "AS SELECT * FROM v", "AS SELECT a::timestamp FROM v WHERE a = TRUE", "AS SELECT 1::time")) {
            Statement.CreateSink sink = (Statement.CreateSink)
                    parse("CREATE SINK k " + body + " WITH (type = 'upsert') FORMAT PLAIN ENCODE JSON");

            assertThat(sink.options()).isEqualTo(Map.of("type", "upsert"));
            assertThat(sink.format()).isEqualTo(new RowFormat("plain", "json", Map.of()));
        }
    }

    @Test
    void readsTheShortStatements() {
        Name name = new Name(null, "x");
        assertThat(parse("DROP MATERIALIZED VIEW IF EXISTS x CASCADE"))
                .isEqualTo(new Statement.Drop(ObjectKind.MATERIALIZED_VIEW, name, true, true));
        assertThat(parse("drop connection x")).isEqualTo(new Statement.Drop(ObjectKind.CONNECTION, name, false, false));
        assertThat(parse("CREATE CONNECTION x WITH (a.b = 'c')"))
                .isEqualTo(new Statement.CreateConnection(name, false, Map.of("a.b", "c")));
        assertThat(parse("SET RW_Implicit_Flush TO ON")).isEqualTo(new Statement.SetSetting("rw_implicit_flush", "on"));
        assertThat(parse("SET x = DEFAULT")).isEqualTo(new Statement.SetSetting("x", null));
        assertThat(parse("SET TIME ZONE 'Asia/Tokyo'")).isEqualTo(new Statement.SetSetting("timezone", "Asia/Tokyo"));
        assertThat(parse("FLUSH")).isEqualTo(new Statement.Flush());
        assertThat(parse("SHOW MATERIALIZED VIEWS")).isEqualTo(new Statement.ShowObjects(ObjectKind.MATERIALIZED_VIEW));
        assertThat(parse("SHOW COLUMNS FROM x")).isEqualTo(new Statement.ShowColumns(name));
        assertThat(parse("SHOW CREATE SINK x")).isEqualTo(new Statement.ShowCreate(ObjectKind.SINK, name));
        assertThat(parse("SHOW TIME ZONE")).isEqualTo(new Statement.ShowSetting("timezone"));
        assertThat(parse("DESCRIBE x")).isEqualTo(new Statement.Describe(name));
        assertThat(((Statement.Explain) parse("EXPLAIN CREATE MATERIALIZED VIEW v (a) AS SELECT 1")).statement())
                .isInstanceOf(Statement.CreateView.class);
    }

    @Test
    void readsEveryFormOfString() {
        assertThat(setting("'a\\b''c 🚚'")).isEqualTo("a\\b'c 🚚");
        assertThat(setting("E'a\\tb\\'c''\\u00e9\\xC3\\xA9\\101\\uD83D\\uDE9A'"))
                .isEqualTo("a\tb'c'ééA🚚");
        assertThat(setting("$q$a$$'b$q$")).isEqualTo("a$$'b");
        assertThat(setting("/* a /* nested */ one */ '--' -- rest")).isEqualTo("--");
    }

    @Test
    void reservesNoMoreWordsThanPostgres() {
        for (String word : List.of(
                "value",
                "values",
                "year",
                "day",
                "date",
                "time",
                "timestamp",
                "count",
                "rank",
                "row",
                "rows",
                "range",
                "filter",
                "over",
                "partition",
                "position",
                "result",
                "start",
                "system",
                "user",
                "first",
                "by",
                "at",
                "interval",
                "cube",
                "exists")) {
            assertThat(parse("CREATE TABLE %1$s (%1$s INT)".formatted(word))).isInstanceOf(Statement.CreateTable.class);
            assertThat(parse("SELECT %1$s, %1$s.%1$s + 1 AS %1$s FROM %1$s WHERE %1$s BETWEEN 1 AND 2 ORDER BY %1$s"
                            .formatted(word)))
                    .isInstanceOf(Statement.Select.class);
        }
        assertThat(parse("SELECT t.order AS end, 1 AS from, 2 AS select FROM t"))
                .isInstanceOf(Statement.Select.class);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            SELEC 1                                           | 1: syntax error at or near "selec"; did you mean "SELECT"?
            SELECT a FROM t WHERE GROUP BY a                  | 23: syntax error at or near "group"
            SELECT a + FROM t                                 | 12: syntax error at or near "from"
            SELECT (1                                         | 10: syntax error at the end of the statement
            SELECT 1; SELECT 2                                | 11: syntax error at or near "select"
            SELECT 'abc                                       | 8: unterminated string
            SELECT 12abc                                      | 8: a number runs into a word
            SELECT E'\\xff'                                   | 8: the string's escapes do not spell valid text
            CREATE SINK k FROM v WITH (password 'hunter2')    | 37: syntax error at or near a string; expected "="
            CREATE SINK k FROM v WITH (a = 1, A = 2)          | 35: option "a" is given more than once
            CREATE TABLE t (order INT)                        | 17: syntax error at or near "order"; expected a name, and this word needs double quotes
            CREATE TABLE t (a INT, a INT)                     | 24: column "a" is given more than once
            CREATE TABLE t (a varchr)                         | 19: type "varchr" does not exist; did you mean "varchar"?
            CREATE TABLE t (a VARCHAR(5))                     | 19: type VARCHAR(5) is not supported; write VARCHAR
            CREATE TABLE t (a DECIMAL(39,2))                  | 19: DECIMAL(39,2) is not a type
            CREATE TABLE t (ab INT, PRIMARY KEY (ba))         | 38: column "ba" of the primary key does not exist; did you mean "ab"?
            CREATE TABLE t (a INT NOT NULL)                   | 23: NOT NULL on a column outside the primary key is not supported
            CREATE SOURCE s (a DATE, WATERMARK FOR a AS b)    | 45: a watermark must be its column
            CREATE INDEX v ON t (a)                           | 8: CREATE INDEX is not supported
            ALTER SINK k OWNER TO me                          | 14: OWNER TO is not supported
            SELECT a FROM t FETCH FIRST ROW WITH TIES         | 33: WITH TIES needs an ORDER BY
            SELECT * FROM t EMIT ON WINDOW CLOSE              | 17: EMIT ON WINDOW CLOSE outside a view or sink is not supported
            """)
    void saysWhereAndWhatAMistakeIs(String sql, String message) {
        assertThatThrownBy(() -> parse(sql))
                .isInstanceOf(FreshetException.class)
                .hasMessageStartingWith("line 1, column " + message);
    }

    @Test
    void countsPositionsFromWhereTheStatementStands() {
        assertThatThrownBy(() -> StatementParser.parse(new ScriptStatement("SELECT )", 7, 5)))
                .hasMessageStartingWith("line 7, column 12:");
        assertThatThrownBy(() -> StatementParser.parse(new ScriptStatement("SELECT 'a\nb',\r\n\t)", 7, 5)))
                .hasMessageStartingWith("line 9, column 2:");
    }

    @Test
    void refusesWhatIsPastALimitByName() {
        assertThat(parse("SELECT " + "(".repeat(200) + "1" + ")".repeat(200))).isInstanceOf(Statement.Select.class);
        assertThat(parse(tableOf(4096))).isInstanceOf(Statement.CreateTable.class);
        Map.of(
                        "SELECT " + "(".repeat(201) + "1" + ")".repeat(201),
                        "200 levels",
                        "SELECT " + "CASE WHEN ".repeat(100_000),
                        "200 levels",
                        "CREATE TABLE t (a " + "STRUCT<a ".repeat(100_000),
                        "200 levels",
                        "CREATE TABLE t (a INT" + "[]".repeat(201) + ")",
                        "200 levels",
                        "SELECT 1" + " + 1".repeat(100_000),
                        "10,000 operators",
                        "SELECT " + "9".repeat(100_000),
                        "1,000 digits",
                        tableOf(4097),
                        "4,096 columns",
                        "SELECT '" + "é".repeat(8 << 20) + "'",
                        "16 MiB")
                .forEach((sql, limit) -> assertThatThrownBy(() -> parse(sql))
                        .hasMessageContaining(limit)
                        .isInstanceOfSatisfying(
                                FreshetException.class,
                                e -> assertThat(e.code()).isEqualTo(ErrorCode.LIMIT_EXCEEDED)));
    }

    private static String tableOf(int columns) {
        return IntStream.range(0, columns)
                .mapToObj(i -> "c" + i + " INT")
                .collect(Collectors.joining(", ", "CREATE TABLE t (", ")"));
    }

    private static String setting(String value) {
        return ((Statement.SetSetting) parse("SET x = " + value)).value();
    }

    private static Statement parse(String sql) {
        return StatementParser.parse(ScriptStatement.of(sql));
    }
}
