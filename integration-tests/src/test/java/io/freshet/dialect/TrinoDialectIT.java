package io.freshet.dialect;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.freshet.engine.type.Type;
import io.freshet.sql.Dialect;
import io.freshet.testing.Services;
import io.freshet.testing.TrinoService;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Array;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Trino's dialect against Trino itself, over an Iceberg table. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@ResourceLock(TrinoService.LOCK)
@Order(2)
class TrinoDialectIT {
    private static final int BATCH = 150;

    private final FreshetAnswers freshet = new FreshetAnswers(Dialect.TRINO);
    private Cases cases;
    private Connection connection;

    @BeforeAll
    void createSample() throws IOException, SQLException {
        cases = Cases.read("trino.txt");
        connection = TrinoService.shared().connect(TrinoService.shared().createSchema());
        execute("SET TIME ZONE '" + Sample.ZONE + "'");
        execute("CREATE TABLE sample AS " + Sample.query(Sample.COLUMNS, TrinoDialectIT::literal));
    }

    @AfterAll
    void disconnect() throws SQLException {
        connection.close();
    }

    @Test
    void everyFunctionAndOperatorHasACase() {
        assertThat(cases.uncovered(Dialect.TRINO)).isEmpty();
    }

    @Test
    void scalarsHaveTrinosValuesTypesAndFailures() {
        List<String> differences = new ArrayList<>();
        for (List<Cases.Case> batch : Lists.partition(cases.scalars(), BATCH)) {
            List<Answer> ours =
                    batch.stream().map(each -> freshet.scalar(each.sql())).toList();
            List<String> columns = new ArrayList<>();
            for (int index = 0; index < batch.size(); index++) {
                String sql = batch.get(index).sql();
                columns.addAll(
                        mayFail(batch.get(index), ours.get(index))
                                ? List.of("try(" + sql + ")", "try(ARRAY[" + sql + "]) IS NULL")
                                : List.of(sql));
            }
            Iterator<Answer> trino = ask(columns, "FROM sample ORDER BY id").iterator();
            for (int index = 0; index < batch.size(); index++) {
                Answer host = mayFail(batch.get(index), ours.get(index))
                        ? withFailures(trino.next(), trino.next())
                        : trino.next();
                ours.get(index).difference(batch.get(index), host).ifPresent(differences::add);
            }
        }
        assertThat(String.join("\n", differences))
                .as("among %d cases", cases.scalars().size())
                .isEmpty();
    }

    @Test
    @Tag(Services.LONG)
    void aggregatesWindowsAndJoinsHaveTrinosValuesAndTypes(@TempDir Path home) {
        Iterator<Answer> trino = cases.selectLists().entrySet().stream()
                .flatMap(query -> ask(query.getValue(), query.getKey()).stream())
                .toList()
                .iterator();
        List<String> differences = new ArrayList<>();
        try (FreshetQueries queries = new FreshetQueries(home)) {
            cases.queries()
                    .forEach(each -> queries.answer(Dialect.TRINO, each)
                            .difference(each, trino.next())
                            .ifPresent(differences::add));
        }
        assertThat(String.join("\n", differences))
                .as("among %d cases", cases.queries().size())
                .isEmpty();
    }

    /** Trino writes a view's query anew before the plugin sees it, and the plugin checks the types against Trino's. */
    @ParameterizedTest
    @ValueSource(strings = {"", "FROM sample GROUP BY g ORDER BY g", "FROM sample ORDER BY id"})
    void aRealViewOfOneCaseFromEachLineEqualsItsQuery(String from) throws SQLException {
        Map<Integer, String> byLine = new TreeMap<>();
        for (Cases.Case each : cases.all()) {
            if (each.from().equals(from) && !each.approximate() && !each.hostMayOverflow()) {
                boolean fails = from.isEmpty() && mayFail(each, freshet.scalar(each.sql()));
                byLine.put(each.line(), (fails ? "try(%s) AS c%d" : "%s AS c%d").formatted(each.sql(), each.line()));
            }
        }
        String key = from.contains("GROUP") ? "g" : "id";
        String query = "SELECT %s, %s %s"
                .formatted(key, String.join(", ", byLine.values()), from.isEmpty() ? "FROM sample" : from);
        execute("CREATE MATERIALIZED VIEW everything AS " + query);
        try {
            List<String> columns =
                    byLine.keySet().stream().map(line -> "c" + line).toList();
            List<Answer> expected = ask(columns, "FROM (" + query + ") ORDER BY " + key);
            assertThat(expected)
                    .isNotEmpty()
                    .noneMatch(answer -> answer.values().isEmpty());
            assertThat(ask(columns, "FROM everything ORDER BY " + key)).containsExactlyElementsOf(expected);
        } finally {
            execute("DROP MATERIALIZED VIEW everything");
        }
    }

    private static boolean mayFail(Cases.Case each, Answer ours) {
        return each.hostMayOverflow() || ours.values().contains(Answer.FAILURE);
    }

    private static Answer withFailures(Answer answer, Answer failed) {
        return failed.values().isEmpty()
                ? failed
                : new Answer(
                        answer.type(),
                        IntStream.range(0, answer.values().size())
                                .mapToObj(row -> failed.values().get(row).equals("true")
                                        ? Answer.FAILURE
                                        : answer.values().get(row))
                                .toList());
    }

    /** If Trino refuses the query, it is halved until the column is found. */
    private List<Answer> ask(List<String> columns, String rest) {
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery("SELECT " + String.join(", ", columns) + " " + rest)) {
            List<Answer> answers = new ArrayList<>();
            for (int column = 1; column <= columns.size(); column++) {
                answers.add(new Answer(shellType(rows.getMetaData().getColumnTypeName(column)), new ArrayList<>()));
            }
            while (rows.next()) {
                for (int column = 1; column <= columns.size(); column++) {
                    answers.get(column - 1)
                            .values()
                            .add(Answer.text(
                                    value(rows, column, answers.get(column - 1).type())));
                }
            }
            return answers;
        } catch (SQLException e) {
            return columns.size() == 1
                    ? List.of(Answer.refusal(e))
                    : Lists.partition(columns, (columns.size() + 1) / 2).stream()
                            .flatMap(half -> ask(half, rest).stream())
                            .toList();
        }
    }

    private static @Nullable Object value(ResultSet rows, int column, String type) throws SQLException {
        if (!type.startsWith("TIME") && !type.equals("DATE")) {
            return rows.getObject(column) instanceof Array array
                    ? Arrays.asList((Object[]) array.getArray())
                    : rows.getObject(column);
        }
        String text = rows.getString(column);
        if (text == null || type.equals("DATE")) {
            return text;
        }
        return switch (type) {
            case "TIME" -> LocalTime.parse(text);
            case "TIMESTAMP" -> LocalDateTime.parse(text.replace(' ', 'T'));
            default -> rows.getTimestamp(column).toInstant();
        };
    }

    /** A table has neither the lengths of texts nor the digits of times. The cases see the latter through casts to text. */
    private static String shellType(String trino) {
        String type =
                trino.replaceAll("(varchar|time|timestamp)\\(\\d+\\)", "$1").replaceAll("array\\((.*)\\)", "$1[]");
        return type.replace(" with time zone", "tz")
                .replace("double", "double precision")
                .replace("varbinary", "bytea")
                .toUpperCase(Locale.ROOT);
    }

    private static String literal(Type type, @Nullable String text) {
        if (text == null) {
            return "NULL";
        }
        return switch (type.kind()) {
            case VARBINARY -> "X'" + text.substring(2) + "'";
            case ARRAY -> "ARRAY" + text.replace('{', '[').replace('}', ']');
            case MAP ->
                "map(ARRAY%s, ARRAY%s)"
                        .formatted(
                                Sample.entries(text).keySet().stream()
                                        .map(key -> "VARCHAR '" + key + "'")
                                        .toList(),
                                Sample.entries(text).values());
            case TIME, TIMESTAMP -> "CAST('%s' AS %s(6))".formatted(text, type);
            case TIMESTAMPTZ -> "CAST('" + text + " UTC' AS timestamp(6) with time zone)";
            default -> "CAST('%s' AS %s)".formatted(text, type);
        };
    }

    private void execute(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }
}
