package io.freshet.connectors.mysql;

import com.github.shyiko.mysql.binlog.event.deserialization.ColumnType;
import com.google.common.collect.ImmutableSet;

/** How a column's values are kept, with the types by which the log may announce that. */
enum Storage {
    INTEGER(ColumnType.TINY, ColumnType.SHORT, ColumnType.INT24, ColumnType.LONG, ColumnType.LONGLONG),
    DECIMAL(ColumnType.NEWDECIMAL),
    FLOAT(ColumnType.FLOAT),
    DOUBLE(ColumnType.DOUBLE),
    BIT(ColumnType.BIT),
    YEAR(ColumnType.YEAR),
    DATE(ColumnType.DATE),
    TIME(ColumnType.TIME_V2),
    DATETIME(ColumnType.DATETIME_V2),
    TIMESTAMP(ColumnType.TIMESTAMP_V2),
    /** Text, or bytes if its character set is binary. */
    STRING(ColumnType.VARCHAR, ColumnType.BLOB, ColumnType.GEOMETRY, ColumnType.VECTOR),
    /** The same, logged without the padding at its end. */
    PADDED(ColumnType.STRING),
    ENUM(ColumnType.STRING),
    SET(ColumnType.STRING),
    JSON(ColumnType.JSON),
    UUID(ColumnType.STRING);

    private final ImmutableSet<ColumnType> logged;

    Storage(ColumnType... logged) {
        this.logged = ImmutableSet.copyOf(logged);
    }

    boolean isLoggedAs(int code) {
        return logged.stream().anyMatch(type -> type.getCode() == code);
    }
}
