package io.freshet.connectors.jdbc;

import io.freshet.engine.data.Column;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Gathers rows to put and keys to delete, and sends each kind as one statement whenever there are enough. */
final class RowWriter {
    private static final int MOST_ROWS = 1000;
    private static final int MOST_KEYS = 100;
    private static final int MOST_PARAMETERS = 20_000;
    private static final int MOST_BYTES = 1 << 20;

    private final TargetTable table;
    private final List<TargetColumn> columns;
    private final List<Integer> key;
    private final Guard guard;
    private final String insert;
    private final String tuple;
    private final String onConflict;
    private final boolean countsEveryRow;
    private final List<@Nullable Object> values = new ArrayList<>();
    private final List<@Nullable Object> keyValues = new ArrayList<>();
    private final List<String> conditions = new ArrayList<>();
    private long bytes;

    /** Runs before anything is sent. */
    @FunctionalInterface
    interface Guard {
        void check() throws SQLException;
    }

    /** With no key, rows are only inserted. */
    RowWriter(TargetTable table, List<TargetColumn> columns, List<Integer> key, Guard guard) {
        this.table = table;
        this.columns = columns;
        this.key = key;
        this.guard = guard;
        List<String> names = columns.stream().map(TargetColumn::name).toList();
        List<String> keyNames = key.stream().map(names::get).toList();
        List<String> others =
                names.stream().filter(name -> !keyNames.contains(name)).toList();
        insert = "INSERT INTO " + table.sql() + " (" + table.dialect().list(names) + ") VALUES ";
        tuple = "(" + String.join(", ", Collections.nCopies(names.size(), "?")) + ")";
        onConflict = key.isEmpty() ? "" : table.dialect().onConflict(keyNames, others);
        countsEveryRow = table.dialect() == Dialect.CRATE && !others.isEmpty();
    }

    void put(List<Column> source, int row) throws SQLException {
        // A unique index lets in any number of rows with a NULL in their key.
        if (key.stream().anyMatch(column -> source.get(column).isNull(row))) {
            if (table.dialect() == Dialect.CRATE) {
                throw new SQLException("a row has NULL in its key, which CrateDB cannot hold", "23502");
            }
            addCondition(source, row);
        }
        for (int column = 0; column < columns.size(); column++) {
            values.add(parameter(source, column, row));
        }
        flushIfFull();
    }

    void delete(List<Column> source, int row) throws SQLException {
        addCondition(source, row);
        flushIfFull();
    }

    void flush() throws SQLException {
        guard.check();
        if (!conditions.isEmpty()) {
            run("DELETE FROM " + table.sql() + " WHERE " + String.join(" OR ", conditions), keyValues);
            conditions.clear();
        }
        int rows = values.size() / columns.size();
        int written =
                rows == 0 ? 0 : run(insert + String.join(", ", Collections.nCopies(rows, tuple)) + onConflict, values);
        // CrateDB passes over the bad rows of a statement that has several.
        if (countsEveryRow && written < rows) {
            throw new SQLException("it took only " + written + " of " + rows + " rows; its log says why", "22000");
        }
        bytes = 0;
    }

    private void addCondition(List<Column> source, int row) {
        StringJoiner condition = new StringJoiner(" AND ", "(", ")");
        for (int column : key) {
            Object value = parameter(source, column, row);
            condition.add(table.dialect().quote(columns.get(column).name()) + (value == null ? " IS NULL" : " = ?"));
            if (value != null) {
                keyValues.add(value);
            }
        }
        conditions.add(condition.toString());
    }

    private @Nullable Object parameter(List<Column> source, int column, int row) {
        Object value = columns.get(column).parameter(source.get(column), row);
        bytes += value instanceof String text
                ? text.length()
                : value instanceof byte[] binary ? binary.length : Long.BYTES;
        return value;
    }

    private void flushIfFull() throws SQLException {
        if (conditions.size() >= MOST_KEYS
                || values.size() >= Math.min(MOST_PARAMETERS, MOST_ROWS * columns.size())
                || bytes >= MOST_BYTES) {
            flush();
        }
    }

    private int run(String sql, List<@Nullable Object> parameters) throws SQLException {
        try (PreparedStatement statement = table.connection().prepareStatement(sql)) {
            for (int index = 0; index < parameters.size(); index++) {
                TargetColumn.bind(table.dialect(), statement, index + 1, parameters.get(index));
            }
            parameters.clear();
            return statement.executeUpdate();
        }
    }
}
