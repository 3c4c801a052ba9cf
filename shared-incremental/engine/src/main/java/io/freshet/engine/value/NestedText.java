package io.freshet.engine.value;

import io.freshet.engine.data.ArrayColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.data.StructColumn;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Layout;
import io.freshet.engine.type.Type;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Arrays as <code>{1,NULL,"a b"}</code>, structs as {@code (1,,"a b")} and maps as <code>{key:value}</code>.
 *
 * <p>A member that could be misread is put in double quotes, within which a backslash escapes the next character.
 */
final class NestedText {
    private static final String NULL = "NULL";

    private final String text;
    private final ZoneId zone;
    private int at;

    private NestedText(String text, ZoneId zone) {
        this.text = text;
        this.zone = zone;
    }

    static String format(Type type, Column column, int row, ZoneId zone) {
        List<String> members = new ArrayList<>();
        if (column instanceof StructColumn struct) {
            for (int i = 0; i < struct.fields().size(); i++) {
                members.add(field(TextForms.format(
                        type.fields().get(i).type(), struct.fields().get(i), row, zone)));
            }
            return "(" + String.join(",", members) + ")";
        }
        ArrayColumn array = (ArrayColumn) column;
        for (int i = array.start(row); i < array.end(row); i++) {
            if (type.kind() == Kind.MAP) {
                List<Type> types = type.element().fieldTypes();
                List<Column> entry = ((StructColumn) array.elements()).fields();
                members.add(element(types.get(0), entry.get(0), i, zone, "{},:") + ":"
                        + element(types.get(1), entry.get(1), i, zone, "{},:"));
            } else {
                members.add(element(type.element(), array.elements(), i, zone, "{},"));
            }
        }
        return "{" + String.join(",", members) + "}";
    }

    /** Appends the value if the text is one; otherwise appends nothing. */
    static boolean parse(Type type, String text, ZoneId zone, ColumnBuilder builder) {
        int size = builder.size();
        NestedText reader = new NestedText(text.strip(), zone);
        if (reader.read(type, builder) && reader.at == reader.text.length()) {
            return true;
        }
        builder.truncate(size);
        return false;
    }

    private static String field(@Nullable String value) {
        if (value == null) {
            return "";
        }
        return needsQuotes(value, "(),") ? '"' + value.replace("\\", "\\\\").replace("\"", "\"\"") + '"' : value;
    }

    private static String element(Type type, Column column, int row, ZoneId zone, String delimiters) {
        String value = TextForms.format(type, column, row, zone);
        if (value == null) {
            return NULL;
        }
        if (type.layout() != Layout.ARRAY && (needsQuotes(value, delimiters) || value.equalsIgnoreCase(NULL))) {
            return '"' + value.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
        }
        return value;
    }

    private static boolean needsQuotes(String value, String delimiters) {
        return value.isEmpty()
                || value.chars()
                        .anyMatch(c -> c == '"' || c == '\\' || Cursor.isSpace(c) || delimiters.indexOf(c) >= 0);
    }

    private boolean read(Type type, ColumnBuilder builder) {
        return builder instanceof StructColumn.Builder struct
                ? readStruct(type, struct)
                : readArray(type, (ArrayColumn.Builder) builder);
    }

    private boolean readStruct(Type type, StructColumn.Builder struct) {
        if (!take('(')) {
            return false;
        }
        for (int i = 0; i < struct.fields().size(); i++) {
            if (i > 0 && !take(',')) {
                return false;
            }
            int start = at;
            String value = readMember(",)", true);
            if (at == start) {
                struct.fields().get(i).appendNull();
            } else if (!TextForms.tryParse(
                    type.fields().get(i).type(), value, zone, struct.fields().get(i))) {
                return false;
            }
        }
        struct.closeStruct();
        return take(')');
    }

    private boolean readArray(Type type, ArrayColumn.Builder array) {
        if (!take('{')) {
            return false;
        }
        skipSpaces();
        if (!take('}')) {
            do {
                boolean valid = type.kind() == Kind.MAP
                        ? readEntry(type.element().fieldTypes(), (StructColumn.Builder) array.elements())
                        : readElement(type.element(), array.elements(), "{},", true);
                if (!valid) {
                    return false;
                }
            } while (take(','));
            if (!take('}')) {
                return false;
            }
        }
        array.closeArray();
        return true;
    }

    private boolean readEntry(List<Type> types, StructColumn.Builder entry) {
        if (readElement(types.get(0), entry.fields().get(0), "{},:", false)
                && take(':')
                && readElement(types.get(1), entry.fields().get(1), "{},", true)) {
            entry.closeStruct();
            return true;
        }
        return false;
    }

    private boolean readElement(Type type, ColumnBuilder builder, String delimiters, boolean nullable) {
        skipSpaces();
        if (type.layout() == Layout.ARRAY && text.startsWith("{", at)) {
            boolean valid = read(type, builder);
            skipSpaces();
            return valid;
        }
        int start = at;
        String value = readMember(delimiters, false);
        if (text.substring(start, at).strip().equalsIgnoreCase(NULL)) {
            builder.appendNull();
            return nullable;
        }
        return at > start && TextForms.tryParse(type, value, zone, builder);
    }

    /** Reads up to a delimiter that is not quoted. A struct's field keeps its white space, and may double a quote. */
    private String readMember(String delimiters, boolean inStruct) {
        StringBuilder value = new StringBuilder();
        int significant = 0;
        boolean quoted = false;
        while (at < text.length() && (quoted || delimiters.indexOf(text.charAt(at)) < 0)) {
            char next = text.charAt(at++);
            if (next == '\\' && at < text.length()) {
                value.append(text.charAt(at++));
            } else if (next == '"' && !(inStruct && quoted && take('"'))) {
                quoted = !quoted;
            } else {
                value.append(next);
            }
            if (inStruct || quoted || !Cursor.isSpace(next)) {
                significant = value.length();
            }
        }
        return value.substring(0, significant);
    }

    private boolean take(char character) {
        if (at < text.length() && text.charAt(at) == character) {
            at++;
            return true;
        }
        return false;
    }

    private void skipSpaces() {
        while (at < text.length() && Cursor.isSpace(text.charAt(at))) {
            at++;
        }
    }
}
