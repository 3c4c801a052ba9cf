package io.freshet.connectors.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.Jsonb;
import io.freshet.engine.value.TextForms;
import org.jspecify.annotations.Nullable;

/** Appends checked JSON values to a column of one type. It belongs to one thread. */
interface ValueReader {
    /**
     * Appends exactly one row: the value, with NULL in place of whatever in it is bad.
     *
     * @param start where the value's text begins, its quote or bracket included
     * @return why the value, or its first bad part, was refused; null if all is well
     */
    @Nullable
    String read(byte token, byte[] bytes, int start, int end, ColumnBuilder builder);

    /** Any value is kept whole, but that {@code null} is NULL. */
    static @Nullable String readJson(byte token, byte[] bytes, int start, int end, ColumnBuilder builder) {
        if (token == Token.NULL) {
            builder.appendNull();
            return null;
        }
        return Jsonb.parse(bytes, start, end, (BytesColumn.Builder) builder)
                ? null
                : refuse(Type.JSONB, token, bytes, start, end, false, builder);
    }

    /** Appends NULL for a bad value, and says why. */
    static String refuse(
            Type type, byte token, byte[] bytes, int start, int end, boolean outOfRange, ColumnBuilder builder) {
        builder.appendNull();
        int quotes = Token.isString(token) ? 1 : 0;
        String text = new String(bytes, start + quotes, end - start - 2 * quotes, UTF_8);
        boolean dated = type.kind() == Kind.DATE || type.kind() == Kind.TIMESTAMP || type.kind() == Kind.TIMESTAMPTZ;
        return TextForms.refusal(type, text, outOfRange)
                + (dated && quotes > 0 && !outOfRange
                        ? "; use ISO 8601, as in 2024-02-29 or 2024-02-29T10:30:00Z"
                        : "");
    }
}
