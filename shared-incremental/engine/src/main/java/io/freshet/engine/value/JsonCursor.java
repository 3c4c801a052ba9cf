package io.freshet.engine.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.engine.data.BytesColumn;
import java.util.Arrays;

/** Points at a value within canonical JSON text, and moves to its members without building a tree. */
public final class JsonCursor {
    /** The width of a colon or comma and its space. */
    private static final int SEPARATOR = 2;

    private final byte[] bytes;
    private final int limit;
    private int at;

    public JsonCursor(BytesColumn column, int row) {
        bytes = column.bytes();
        at = column.start(row);
        limit = column.end(row);
    }

    public boolean isArray() {
        return bytes[at] == '[';
    }

    /** Moves to an object's member, and says whether there is one. If not, the cursor is spent. */
    public boolean enter(byte[] key, int start, int end) {
        if (bytes[at] != '{' || bytes[at + 1] == '}') {
            return false;
        }
        for (int name = at + 1; ; ) {
            int nameEnd = endOfString(name);
            at = nameEnd + SEPARATOR;
            if (isEscaped(name, nameEnd)
                    ? unescape(name, nameEnd).equals(new String(key, start, end - start, UTF_8))
                    : Arrays.equals(bytes, name + 1, nameEnd - 1, key, start, end)) {
                return true;
            }
            int valueEnd = endOf(at);
            if (bytes[valueEnd] != ',') {
                return false;
            }
            name = valueEnd + SEPARATOR;
        }
    }

    /** As the other form, for an array's element, counted from 0 or, if negative, from the end. */
    public boolean enter(long index) {
        if (!isArray() || bytes[at + 1] == ']') {
            return false;
        }
        at++;
        long ahead = index;
        if (index < 0) {
            ahead++;
            for (int end = endOf(at); bytes[end] == ','; end = endOf(end + SEPARATOR)) {
                ahead++;
            }
        }
        for (; ahead > 0; ahead--) {
            int end = endOf(at);
            if (bytes[end] != ',') {
                return false;
            }
            at = end + SEPARATOR;
        }
        return ahead == 0;
    }

    public void appendJson(BytesColumn.Builder out) {
        out.append(bytes, at, endOf(at) - at);
    }

    /** Appends a string's content, NULL for JSON's null, or the text of any other value. */
    public void appendText(BytesColumn.Builder out) {
        if (bytes[at] == 'n') {
            out.appendNull();
        } else if (bytes[at] == '"') {
            int end = endOfString(at);
            if (isEscaped(at, end)) {
                out.append(unescape(at, end));
            } else {
                out.append(bytes, at + 1, end - at - 2);
            }
        } else {
            appendJson(out);
        }
    }

    private int endOf(int start) {
        int depth = 0;
        int end = start;
        while (end < limit) {
            byte next = bytes[end];
            if (depth == 0 && (next == ',' || next == ']' || next == '}')) {
                break;
            }
            depth += next == '[' || next == '{' ? 1 : next == ']' || next == '}' ? -1 : 0;
            end = next == '"' ? endOfString(end) : end + 1;
        }
        return end;
    }

    private int endOfString(int start) {
        int end = start + 1;
        while (bytes[end] != '"') {
            end += bytes[end] == '\\' ? 2 : 1;
        }
        return end + 1;
    }

    private boolean isEscaped(int start, int end) {
        for (int unit = start; unit < end; unit++) {
            if (bytes[unit] == '\\') {
                return true;
            }
        }
        return false;
    }

    private String unescape(int start, int end) {
        return Jsonb.read(new String(bytes, start, end - start, UTF_8)).textValue();
    }
}
