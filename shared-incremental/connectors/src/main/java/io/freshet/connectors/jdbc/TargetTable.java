package io.freshet.connectors.jdbc;

import com.google.common.base.Strings;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Spelling;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A table of the database, which it makes or checks against the sink's columns and key. */
record TargetTable(Database database, Connection connection, Dialect dialect, String schema, String name) {
    String sql() {
        return dialect.qualify(schema, name);
    }

    boolean exists() throws SQLException {
        return !Queries.column(
                        connection,
                        "SELECT table_name FROM information_schema.tables WHERE table_schema = ? AND table_name = ?",
                        schema,
                        name)
                .isEmpty();
    }

    /** Makes the table, and its schema if that is missing. A key that may hold NULL is UNIQUE, where the database has that. */
    void create(Schema columns, List<Integer> key, boolean nullableKey) throws SQLException {
        if (dialect != Dialect.CRATE
                && Queries.column(
                                connection,
                                "SELECT schema_name FROM information_schema.schemata WHERE schema_name = ?",
                                schema)
                        .isEmpty()) {
            Queries.update(connection, "CREATE SCHEMA IF NOT EXISTS " + dialect.quote(schema));
        }
        List<String> parts = new ArrayList<>();
        for (int column = 0; column < columns.size(); column++) {
            Field field = columns.field(column);
            parts.add(dialect.quote(field.name()) + " "
                    + dialect.columnType(field.type(), key.contains(column) ? key.size() : 0));
        }
        if (!key.isEmpty()) {
            parts.add((nullableKey && dialect != Dialect.CRATE ? "UNIQUE (" : "PRIMARY KEY (")
                    + dialect.list(columns.select(key).names()) + ")");
        }
        Queries.update(
                connection,
                "CREATE TABLE IF NOT EXISTS " + sql() + " (" + String.join(", ", parts) + ")" + tableOptions());
    }

    /** The table's column for each of the sink's: the one of the same name, or else the one that differs only in case. */
    List<TargetColumn> match(Schema columns) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement("SELECT * FROM " + sql() + " WHERE 1 = 0");
                ResultSet none = statement.executeQuery()) {
            ResultSetMetaData found = none.getMetaData();
            List<String> names = new ArrayList<>();
            for (int index = 1; index <= found.getColumnCount(); index++) {
                names.add(found.getColumnName(index));
            }
            List<TargetColumn> matched = new ArrayList<>();
            for (Field field : columns.fields()) {
                String own = names.contains(field.name())
                        ? field.name()
                        : names.stream()
                                .filter(field.name()::equalsIgnoreCase)
                                .findFirst()
                                .orElseThrow(() -> unfit(
                                        "has no column \"" + field.name() + "\"" + Spelling.hint(field.name(), names)));
                matched.add(new TargetColumn(own, field.type(), dialect, found.getColumnType(names.indexOf(own) + 1)));
            }
            return matched;
        }
    }

    /** Refuses a table on which an upsert would not replace exactly the row with the same key. */
    void checkKey(List<String> key, List<String> written) throws SQLException {
        Collection<Set<String>> uniques = uniqueKeys();
        if (!uniques.contains(Set.copyOf(key))) {
            throw unfit("needs a primary key or unique index on exactly (" + String.join(", ", key) + ")");
        }
        for (Set<String> other : uniques) {
            if (dialect == Dialect.MYSQL && written.containsAll(other) && !other.containsAll(key)) {
                throw unfit("has another unique index, on (" + String.join(", ", other)
                        + "), by which an upsert could replace the wrong row");
            }
        }
    }

    private Collection<Set<String>> uniqueKeys() throws SQLException {
        if (dialect == Dialect.CRATE) {
            return List.of(Set.copyOf(Queries.column(
                    connection,
                    "SELECT column_name FROM information_schema.key_column_usage WHERE table_schema = ? AND table_name = ?",
                    schema,
                    name)));
        }
        Map<String, Set<String>> indexes = new HashMap<>();
        try (ResultSet parts = connection
                .getMetaData()
                .getIndexInfo(dialect == Dialect.MYSQL ? schema : null, schema, name, true, true)) {
            while (parts.next()) {
                if (Strings.isNullOrEmpty(parts.getString("FILTER_CONDITION"))) {
                    indexes.computeIfAbsent(parts.getString("INDEX_NAME"), index -> new LinkedHashSet<>())
                            .add(parts.getString("COLUMN_NAME"));
                }
            }
        }
        return indexes.values();
    }

    /** MySQL's usual collations would take keys that differ in case, accents or trailing spaces for the same. */
    private String tableOptions() throws SQLException {
        if (dialect != Dialect.MYSQL) {
            return "";
        }
        boolean maria = connection.getMetaData().getDatabaseProductName().equals("MariaDB");
        return " ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE " + (maria ? "utf8mb4_nopad_bin" : "utf8mb4_0900_bin");
    }

    private FreshetException unfit(String fault) {
        return database.failure(ErrorCode.INVALID_STATEMENT, "table " + schema + "." + name + " " + fault, null);
    }
}
