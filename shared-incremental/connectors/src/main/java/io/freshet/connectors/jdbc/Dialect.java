package io.freshet.connectors.jdbc;

import io.freshet.engine.type.Type;
import java.util.List;
import java.util.stream.Collectors;

/** Where the databases' SQL differs. */
enum Dialect {
    POSTGRES,
    MYSQL,
    CRATE;

    /** The longest key that InnoDB indexes is 3,072 bytes, and a character may take four. */
    private static final int MYSQL_KEY_CHARACTERS = 720;

    boolean hasTransactions() {
        return this != CRATE;
    }

    String quote(String name) {
        String mark = this == MYSQL ? "`" : "\"";
        return mark + name.replace(mark, mark + mark) + mark;
    }

    String qualify(String schema, String table) {
        return quote(schema) + "." + quote(table);
    }

    String list(List<String> names) {
        return names.stream().map(this::quote).collect(Collectors.joining(", "));
    }

    /** What makes an INSERT replace these columns of the row with the same key. */
    String onConflict(List<String> key, List<String> replaced) {
        if (this == MYSQL) {
            return " ON DUPLICATE KEY UPDATE "
                    + assignments(replaced.isEmpty() ? key : replaced, "%1$s = VALUES(%1$s)");
        }
        return " ON CONFLICT (" + list(key) + ") DO "
                + (replaced.isEmpty() ? "NOTHING" : "UPDATE SET " + assignments(replaced, "%1$s = excluded.%1$s"));
    }

    /**
     * The type of a new table's column.
     *
     * @param keyColumns how many columns the key has if this is one of them, else 0
     */
    String columnType(Type type, int keyColumns) {
        return switch (type.kind()) {
            case BOOLEAN -> "BOOLEAN";
            case TINYINT, SMALLINT -> "SMALLINT";
            case INTEGER -> "INTEGER";
            case BIGINT -> "BIGINT";
            case REAL -> this == MYSQL ? "DOUBLE" : "REAL";
            case DOUBLE -> "DOUBLE PRECISION";
            case DECIMAL -> "NUMERIC(" + type.precision() + ", " + type.scale() + ")";
            case TIMESTAMP -> this == MYSQL ? "DATETIME(6)" : "TIMESTAMP WITHOUT TIME ZONE";
            case TIMESTAMPTZ -> this == MYSQL ? "DATETIME(6)" : "TIMESTAMP WITH TIME ZONE";
            default ->
                switch (this) {
                    case POSTGRES -> postgresType(type);
                    case MYSQL -> mysqlType(type, keyColumns);
                    case CRATE -> "TEXT";
                };
        };
    }

    private String postgresType(Type type) {
        return switch (type.kind()) {
            case VARCHAR -> "TEXT";
            case VARBINARY -> "BYTEA";
            case DATE, TIME, INTERVAL -> type.kind().name();
            case ARRAY -> type.element().fields().isEmpty() ? columnType(type.element(), 0) + "[]" : "JSONB";
            default -> "JSONB";
        };
    }

    private static String mysqlType(Type type, int keyColumns) {
        int length = MYSQL_KEY_CHARACTERS / Math.max(1, keyColumns);
        return switch (type.kind()) {
            case DATE -> "DATE";
            case TIME -> "TIME(6)";
            case VARBINARY -> keyColumns > 0 ? "VARBINARY(" + length + ")" : "LONGBLOB";
            case VARCHAR, INTERVAL -> keyColumns > 0 ? "VARCHAR(" + length + ")" : "LONGTEXT";
            default -> "JSON";
        };
    }

    private String assignments(List<String> columns, String template) {
        return columns.stream().map(column -> template.formatted(quote(column))).collect(Collectors.joining(", "));
    }
}
