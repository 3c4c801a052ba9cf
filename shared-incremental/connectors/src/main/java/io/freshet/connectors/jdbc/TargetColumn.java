package io.freshet.connectors.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.connectors.encode.JsonBuffer;
import io.freshet.connectors.encode.JsonStyle;
import io.freshet.connectors.encode.JsonValueWriter;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.TextForms;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Types;
import java.time.ZoneOffset;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A column of the target, and how the sink's values become its parameters. PostgreSQL gets untyped text, which it reads as
 * the column's own type, so a VARCHAR can fill a uuid or an enum.
 */
final class TargetColumn {
    private static final Set<Integer> NUMERIC_TYPES = Set.of(
            Types.BIT,
            Types.BOOLEAN,
            Types.TINYINT,
            Types.SMALLINT,
            Types.INTEGER,
            Types.BIGINT,
            Types.DECIMAL,
            Types.NUMERIC);

    private final String name;
    private final Type type;
    private final boolean mysql;
    private final boolean numeric;
    private final @Nullable JsonValueWriter json;
    private final JsonBuffer buffer = new JsonBuffer();

    TargetColumn(String name, Type type, Dialect dialect, int jdbcType) {
        this.name = name;
        this.type = type;
        mysql = dialect == Dialect.MYSQL;
        numeric = NUMERIC_TYPES.contains(jdbcType);
        boolean plainArray = type.kind() == Kind.ARRAY && jdbcType == Types.ARRAY;
        json = type.fields().isEmpty() || plainArray ? null : JsonValueWriter.of(type, JsonStyle.DOCUMENT);
    }

    String name() {
        return name;
    }

    /** A string, or for MySQL also bytes or a number, which it would otherwise compare with a key as a double. */
    @Nullable
    Object parameter(Column column, int row) {
        if (column.isNull(row)) {
            return null;
        }
        JsonValueWriter nested = json;
        if (nested != null) {
            return new String(buffer.capture(out -> nested.write(column, row, out)), UTF_8);
        }
        if (mysql && (type.kind() == Kind.VARBINARY || type.kind() == Kind.BOOLEAN || (numeric && type.isNumeric()))) {
            Object value = JavaValues.get(type, column, row);
            if (!(value instanceof Double number) || Double.isFinite(number)) {
                return value;
            }
        }
        if (type.kind() == Kind.BOOLEAN) {
            return String.valueOf(((LongColumn) column).get(row) != 0);
        }
        return TextForms.formatValue(
                mysql && type.kind() == Kind.TIMESTAMPTZ ? Type.TIMESTAMP : type, column, row, ZoneOffset.UTC);
    }

    static void bind(Dialect dialect, PreparedStatement statement, int index, @Nullable Object parameter)
            throws SQLException {
        if (dialect == Dialect.MYSQL) {
            statement.setObject(index, parameter);
        } else {
            statement.setObject(index, parameter, Types.OTHER);
        }
    }
}
