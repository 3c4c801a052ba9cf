package io.freshet.cdc;

import io.freshet.testing.PostgresService;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;

/**
 * A database of a test's own.
 *
 * @param options the WITH clause of a source that follows it, without the parentheses
 * @param schema what qualifies the names of its tables
 */
record Upstream(Callable<Connection> connections, String options, String schema) {
    static Upstream postgres() throws SQLException {
        return postgres(PostgresService.shared());
    }

    static Upstream postgres(PostgresService server) throws SQLException {
        String database = server.createDatabase();
        return new Upstream(
                () -> server.connect(database),
                "connector = 'postgres-cdc', hostname = '%s', port = '%d', username = '%s', password = '%s', database.name = '%s'"
                        .formatted(
                                server.host(), server.port(), PostgresService.USER, PostgresService.PASSWORD, database),
                "public");
    }

    /** Runs statements one after another on a new connection, and gives the last one's rows. */
    List<List<String>> run(String... statements) throws Exception {
        List<List<String>> rows = new ArrayList<>();
        try (Connection connection = connections.call();
                java.sql.Statement statement = connection.createStatement()) {
            for (String sql : statements) {
                rows.clear();
                if (statement.execute(sql)) {
                    ResultSet result = statement.getResultSet();
                    while (result.next()) {
                        List<String> row = new ArrayList<>();
                        for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                            row.add(result.getString(column));
                        }
                        rows.add(row);
                    }
                }
            }
        }
        return rows;
    }

    String value(String query) throws Exception {
        return run(query).get(0).get(0);
    }
}
