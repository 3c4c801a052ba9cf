package io.freshet.trino;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import io.freshet.testing.Services;
import io.freshet.testing.TrinoService;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.assertj.core.api.AbstractThrowableAssert;

/** One user's connection to the shared cluster. */
final class Sql implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(90);

    private final Connection connection;
    private final String schema;

    private Sql(Connection connection, String schema) {
        this.connection = connection;
        this.schema = schema;
    }

    /** The administrator, in a new schema of catalog {@code freshet}. */
    static Sql inNewSchema() {
        return inNewSchema("freshet");
    }

    static Sql inNewSchema(String catalog) {
        Sql sql = as("admin", catalog, Services.uniqueName());
        sql.run("CREATE SCHEMA " + sql.schema);
        return sql;
    }

    static Sql as(String user, String catalog, String schema) {
        try {
            return new Sql(TrinoService.shared().connect(user, catalog, schema), schema);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    String schema() {
        return schema;
    }

    Statement statement() throws SQLException {
        return connection.createStatement();
    }

    void run(String... statements) {
        for (String text : statements) {
            try (Statement statement = statement()) {
                statement.execute(text);
            } catch (SQLException e) {
                throw new AssertionError(text + "\n" + e.getMessage(), e);
            }
        }
    }

    /** The call that runs a script of the shell's statements in this schema. */
    String script(String statements) {
        return "CALL system.execute('%s', '%s')".formatted(statements.replace("'", "''"), schema);
    }

    /** Each row as its values' text, with spaces between. */
    List<String> rows(String query) {
        return answer(query).rows();
    }

    String value(String query) {
        return Iterables.getOnlyElement(rows(query));
    }

    AbstractThrowableAssert<?, ? extends Throwable> refusal(String text) {
        return assertThatThrownBy(
                        () -> {
                            try (Statement statement = statement()) {
                                if (statement.execute(text)) {
                                    statement.getResultSet().next();
                                }
                            }
                        },
                        "%s",
                        text)
                .isInstanceOf(SQLException.class);
    }

    /** Checks that a view has the column names, types and rows of Trino's own answer to a query, and gives their number. */
    int assertHolds(String view, String query) {
        return assertSame("SELECT * FROM " + view, query);
    }

    int assertSame(String query, String oracle) {
        Answer actual = answer(query);
        Answer expected = answer(oracle);
        assertThat(actual.columns()).as(query).isEqualTo(expected.columns());
        assertThat(actual.rows().stream().sorted().toList())
                .as(query)
                .isEqualTo(expected.rows().stream().sorted().toList());
        return actual.rows().size();
    }

    void await(String query, String... rows) {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (!rows(query).equals(List.of(rows)) && System.nanoTime() < deadline) {
            com.google.common.util.concurrent.Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(100));
        }
        assertThat(rows(query)).containsExactly(rows);
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }

    private record Answer(List<String> columns, List<String> rows) {}

    private Answer answer(String query) {
        try (Statement statement = statement();
                ResultSet result = statement.executeQuery(query)) {
            ResultSetMetaData shape = result.getMetaData();
            Answer answer = new Answer(new ArrayList<>(), new ArrayList<>());
            for (int column = 1; column <= shape.getColumnCount(); column++) {
                answer.columns().add(shape.getColumnLabel(column) + " " + shape.getColumnTypeName(column));
            }
            while (result.next()) {
                StringJoiner row = new StringJoiner(" ");
                for (int column = 1; column <= shape.getColumnCount(); column++) {
                    row.add(String.valueOf(result.getString(column)));
                }
                answer.rows().add(row.toString());
            }
            return answer;
        } catch (SQLException e) {
            throw new AssertionError(query + "\n" + e.getMessage(), e);
        }
    }
}
