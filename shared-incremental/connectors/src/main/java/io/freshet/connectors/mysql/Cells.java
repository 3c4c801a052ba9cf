package io.freshet.connectors.mysql;

import io.freshet.connectors.cdc.TextRow;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A column's values. The log and the copy both give them in one form, so that each value has one text: bytes for strings,
 * a Long for BIT, ENUM and SET, a Float or a Double, and the server's own text for all else.
 */
final class Cells {
    private static final HexFormat HEX = HexFormat.of();

    private Cells() {}

    /** What to select in order to {@link #read} a column. The server would print a FLOAT with only six digits. */
    static String expression(MysqlColumn column) {
        String form =
                switch (column.storage()) {
                    case INTEGER, DECIMAL, YEAR -> "%s + 0";
                    case FLOAT, DOUBLE -> "%s + 0e0";
                    case BIT, ENUM, SET -> "CAST(%s AS UNSIGNED)";
                    case STRING, PADDED, UUID -> "CAST(%s AS BINARY)";
                    case DATE, TIME, DATETIME, TIMESTAMP, JSON -> "CAST(%s AS CHAR)";
                };
        return form.replace("%s", Words.quote(column.name()));
    }

    static @Nullable Object read(MysqlColumn column, ResultSet rows, int index) throws SQLException {
        if (column.storage() == Storage.STRING
                || column.storage() == Storage.PADDED
                || column.storage() == Storage.UUID) {
            return rows.getBytes(index);
        }
        String text = rows.getString(index);
        if (text == null) {
            return null;
        }
        return switch (column.storage()) {
            case FLOAT -> (Object) (float) Double.parseDouble(text);
            case DOUBLE -> (Object) Double.parseDouble(text);
            case BIT, ENUM, SET -> (Object) Long.parseUnsignedLong(text);
            default -> text;
        };
    }

    static void put(MysqlColumn column, @Nullable Object value, TextRow row, int index) {
        if (value == null) {
            row.setNull(index);
        } else if (value instanceof byte[] bytes && Charsets.isText(column.charset())) {
            byte[] text = Charsets.toUtf8(column.charset(), bytes);
            row.set(index, text, 0, text.length);
        } else {
            row.set(index, text(column, value));
        }
    }

    private static String text(MysqlColumn column, Object value) {
        List<String> labels = column.labels();
        return switch (column.storage()) {
            case STRING, PADDED -> "\\x" + HEX.formatHex(padded(column, value));
            case UUID -> HEX.formatHex(padded(column, value)).replaceFirst("(.{8})(.{4})(.{4})(.{4})", "$1-$2-$3-$4-");
            case BIT ->
                column.size() == 1
                        ? ((long) value == 0 ? "f" : "t")
                        : "\\x" + HEX.toHexDigits((long) value, (column.size() + 7) / 8 * 2);
            case ENUM -> (long) value == 0 ? "" : labels.get((int) (long) value - 1);
            case SET ->
                IntStream.range(0, labels.size())
                        .filter(bit -> ((long) value >>> bit & 1) == 1)
                        .mapToObj(labels::get)
                        .collect(Collectors.joining(","));
            default -> value.toString();
        };
    }

    /** The value in SQL, in a form that compares with its column as ORDER BY sorts that. */
    static String literal(MysqlColumn column, Object value) {
        return switch (column.storage()) {
            case STRING, PADDED, UUID ->
                (column.charset().equals(Charsets.BINARY) ? "" : "_" + column.charset()) + " X'"
                        + HEX.formatHex(padded(column, value)) + "'";
            case BIT, ENUM, SET -> Long.toUnsignedString((long) value);
            case FLOAT, DOUBLE -> String.format(Locale.ROOT, "%.17e", ((Number) value).doubleValue());
            case INTEGER, DECIMAL, YEAR -> value.toString();
            case DATE, TIME, DATETIME, TIMESTAMP, JSON -> "'" + value + "'";
        };
    }

    private static byte[] padded(MysqlColumn column, Object value) {
        byte[] bytes = (byte[]) value;
        return column.charset().equals(Charsets.BINARY) && bytes.length < column.size()
                ? Arrays.copyOf(bytes, column.size())
                : bytes;
    }
}
