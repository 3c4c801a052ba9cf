package io.freshet.connectors.postgres;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.postgresql.PGConnection;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A connection in autocommit mode, whose queries give text. */
record Session(Connection connection) implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Session.class);

    static String quote(String identifier) {
        return '"' + identifier.replace("\"", "\"\"") + '"';
    }

    PGConnection driver() throws SQLException {
        return connection.unwrap(PGConnection.class);
    }

    void execute(String sql) throws SQLException {
        try (java.sql.Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    /** All rows, with NULL as the empty string and a boolean as {@code t} or {@code f}. The server types the arguments. */
    List<List<String>> rows(String sql, String... arguments) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int index = 0; index < arguments.length; index++) {
                statement.setObject(index + 1, arguments[index], java.sql.Types.OTHER);
            }
            List<List<String>> rows = new ArrayList<>();
            try (ResultSet result = statement.executeQuery()) {
                while (result.next()) {
                    List<String> row = new ArrayList<>();
                    for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                        row.add(Objects.requireNonNullElse(result.getString(column), ""));
                    }
                    rows.add(row);
                }
            }
            return rows;
        }
    }

    Optional<List<String>> row(String sql, String... arguments) throws SQLException {
        return rows(sql, arguments).stream().findFirst();
    }

    /** The first column of every row. */
    List<String> column(String sql, String... arguments) throws SQLException {
        return rows(sql, arguments).stream().map(row -> row.get(0)).toList();
    }

    String value(String sql, String... arguments) throws SQLException {
        return column(sql, arguments).get(0);
    }

    /** Any thread may call this, and it does not wait for the server. */
    void abort() {
        try {
            connection.abort(Runnable::run);
        } catch (SQLException e) {
            LOG.debug("Cannot close a connection", e);
        }
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
