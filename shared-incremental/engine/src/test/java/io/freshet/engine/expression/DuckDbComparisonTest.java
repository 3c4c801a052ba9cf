package io.freshet.engine.expression;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import io.freshet.engine.data.Column;
import io.freshet.engine.operator.SimpleStep;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.TextForms;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.ZoneOffset;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random rows through the calls in which DuckDB follows PostgreSQL. Its {@code try} makes a failure NULL, as a view does. */
class DuckDbComparisonTest {
    private static final int ROWS = 120;
    private static Connection duckDb;

    @BeforeAll
    static void open() throws SQLException {
        duckDb = DriverManager.getConnection("jdbc:duckdb:");
        try (Statement statement = duckDb.createStatement()) {
            statement.execute("SET threads = 1; SET integer_division = true; SET autoinstall_known_extensions = false");
        }
    }

    @AfterAll
    static void close() throws SQLException {
        duckDb.close();
    }

    static Stream<String> calls() {
        return Stream.of(
                        each("(# ?SMALLINT ?SMALLINT)", "+ - * /"),
                        each("(# ?INTEGER ?BIGINT)", "+ - * / < ="),
                        each("(# ?BIGINT ?BIGINT)", "+ - * /"),
                        each("(# ?DECIMAL_12_2 ?DECIMAL_5_4)", "+ - * % <= <>"),
                        each("(# ?DOUBLE ?DOUBLE)", "= < >= is_distinct_from"),
                        each("(# ?DOUBLE/plain ?INTEGER)", "+ - *"),
                        each("(# ?VARCHAR/short ?VARCHAR/short)", "= < || concat greatest least nullif coalesce"),
                        each("(# ?BOOLEAN (not ?BOOLEAN) ?BOOLEAN)", "and or"),
                        each("(# ?BOOLEAN)", "is_true is_false is_null is_not_null VARCHAR INTEGER"),
                        each("(# ?DECIMAL_12_4)", "round floor ceil trunc abs negate sign DECIMAL_9_1 SMALLINT DOUBLE"),
                        each("(# ?DOUBLE/plain)", "floor ceil sqrt cbrt ln log10 sin atan BIGINT"),
                        each("(# ?VARCHAR)", "length lower upper reverse md5 ascii ltrim rtrim"),
                        each("(# ?VARCHAR ?VARCHAR/short)", "strpos starts_with ltrim rtrim"),
                        each("(# ?VARCHAR ?INTEGER/small)", "left right repeat"),
                        each("(# ?VARCHAR ?VARCHAR/short ?VARCHAR/short)", "replace translate concat_ws"),
                        each("(# ?VARCHAR ?INTEGER/positive 'é-')", "lpad rpad"),
                        each("(# ?VARCHAR ?VARCHAR/pattern '\\')", "like ilike"),
                        each("(# ?TIMESTAMP ?INTERVAL)", "+ -"),
                        each("(date_trunc '#' ?TIMESTAMP)", "second hour day week month quarter year decade"),
                        each(
                                "(extract '#' ?TIMESTAMP)",
                                "minute hour day dow isodow doy week isoyear month quarter year century"),
                        Stream.of(
                                "(substr ?VARCHAR ?INTEGER/positive ?INTEGER/positive)",
                                "(split_part ?VARCHAR 'a' ?INTEGER/positive)",
                                "(in ?INTEGER/small 5 -1 3 ?INTEGER/small)",
                                "(in ?VARCHAR/short 'a' null 'é')",
                                "(case ?BOOLEAN ?INTEGER (< ?INTEGER/small 2) ?BIGINT ?SMALLINT)",
                                "(element (array ?INTEGER ?INTEGER 3) ?INTEGER/positive)",
                                "(round ?DECIMAL_12_4 2)",
                                "(- ?DATE ?DATE)",
                                "(+ ?DATE ?INTEGER/small)",
                                "(- ?TIMESTAMP ?TIMESTAMP)",
                                "(+ ?TIME ?INTERVAL)",
                                "(< ?DATE ?TIMESTAMP)"))
                .flatMap(calls -> calls);
    }

    @ParameterizedTest
    @MethodSource("calls")
    void givesWhatDuckDbGives(String call) throws SQLException {
        Term term = Term.parse(call);
        List<List<String>> rows = new Samples(call.hashCode()).rows(term.inputs(), ROWS);
        List<String> actual =
                term.evaluate(term.delta(rows, ZoneOffset.UTC), ZoneOffset.UTC, new SimpleStep(1, true, false));
        Type type = term.expression().type();
        try (Statement statement = duckDb.createStatement();
                ResultSet expected = statement.executeQuery(query(term, rows))) {
            for (int row = 0; row < ROWS; row++) {
                assertThat(expected.next()).isTrue();
                String text = expected.getString(1);
                if (type.isFloating() && text != null && actual.get(row) != null) {
                    double value = Double.parseDouble(text);
                    assertThat(Double.parseDouble(actual.get(row)))
                            .as("%s", rows.get(row))
                            .isBetween(value - 2 * Math.ulp(value), value + 2 * Math.ulp(value));
                } else {
                    Column parsed = TextForms.column(type, List.of(new Expression.Literal(text, type)), ZoneOffset.UTC);
                    assertThat(actual.get(row))
                            .as("%s", rows.get(row))
                            .isEqualTo(TextForms.format(type, parsed, 0, ZoneOffset.UTC));
                }
            }
        }
    }

    private static Stream<String> each(String template, String words) {
        return Splitter.on(' ').splitToStream(words).map(word -> template.replace("#", word));
    }

    private static String query(Term term, List<List<String>> rows) {
        StringJoiner columns = new StringJoiner(", ");
        for (int index = 0; index < term.inputs().size(); index++) {
            int column = index;
            String values = rows.stream()
                    .map(row -> row.get(column) == null ? "NULL" : "'" + row.get(column) + "'")
                    .collect(Collectors.joining(","));
            columns.add("CAST(unnest([%s]) AS %s) AS c%d"
                    .formatted(values, term.inputs().get(index).type(), index));
        }
        return "SELECT CAST(try(%s) AS VARCHAR) FROM (SELECT %s)".formatted(term.sql(), columns);
    }
}
