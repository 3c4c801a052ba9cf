package io.freshet.engine.value;

import io.freshet.engine.data.BytesColumn;
import java.util.HexFormat;

/** Binary values as text: PostgreSQL's hex format out; that and its escape format in. */
final class BinaryText {
    private BinaryText() {}

    static String format(BytesColumn column, int row) {
        return "\\x" + HexFormat.of().formatHex(column.bytes(), column.start(row), column.end(row));
    }

    /** Appends the value if the text is one. */
    static boolean parse(byte[] text, int start, int end, BytesColumn.Builder builder) {
        byte[] out = builder.reserve(end - start);
        boolean hex = end - start >= 2 && text[start] == '\\' && text[start + 1] == 'x';
        int filled = hex
                ? readHex(text, start + 2, end, out, builder.position())
                : readEscaped(text, start, end, out, builder.position());
        if (filled >= 0) {
            builder.closeValue(filled);
        }
        return filled >= 0;
    }

    private static int readHex(byte[] text, int start, int end, byte[] out, int position) {
        int filled = position;
        int at = start;
        while (at < end) {
            if (Cursor.isSpace(text[at])) {
                at++;
            } else if (at + 1 < end && HexFormat.isHexDigit(text[at]) && HexFormat.isHexDigit(text[at + 1])) {
                out[filled++] = (byte) (HexFormat.fromHexDigit(text[at]) << 4 | HexFormat.fromHexDigit(text[at + 1]));
                at += 2;
            } else {
                return -1;
            }
        }
        return filled;
    }

    private static int readEscaped(byte[] text, int start, int end, byte[] out, int position) {
        int filled = position;
        int at = start;
        while (at < end) {
            if (text[at] != '\\') {
                out[filled++] = text[at++];
            } else if (at + 1 < end && text[at + 1] == '\\') {
                out[filled++] = '\\';
                at += 2;
            } else if (at + 3 < end
                    && isDigit(text[at + 1], 4)
                    && isDigit(text[at + 2], 8)
                    && isDigit(text[at + 3], 8)) {
                out[filled++] = (byte) ((text[at + 1] - '0') << 6 | (text[at + 2] - '0') << 3 | (text[at + 3] - '0'));
                at += 4;
            } else {
                return -1;
            }
        }
        return filled;
    }

    private static boolean isDigit(byte character, int base) {
        return character >= '0' && character < '0' + base;
    }
}
