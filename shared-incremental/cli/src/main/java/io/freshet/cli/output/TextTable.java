package io.freshet.cli.output;

import io.freshet.engine.type.Schema;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jline.utils.WCWidth;
import org.jspecify.annotations.Nullable;

/** Rows in aligned columns, numbers to the right. Control characters are escaped, so data cannot steer a terminal. */
public final class TextTable {
    /** A longer value overflows its column, rather than widening every row. */
    private static final int MAX_WIDTH = 200;

    private TextTable() {}

    /** The header, a rule, and one line for each row. */
    public static Stream<String> lines(Schema schema, Iterable<List<@Nullable String>> rows) {
        int[] widths =
                schema.names().stream().mapToInt(name -> width(visible(name))).toArray();
        for (List<@Nullable String> row : rows) {
            for (int column = 0; column < widths.length; column++) {
                widths[column] = Math.max(widths[column], Math.min(MAX_WIDTH, width(visible(row.get(column)))));
            }
        }
        String rule =
                Arrays.stream(widths).mapToObj(width -> "-".repeat(width + 2)).collect(Collectors.joining("+"));
        return Stream.concat(
                Stream.of(line(schema, schema.names(), widths), rule),
                StreamSupport.stream(rows.spliterator(), false).map(row -> line(schema, row, widths)));
    }

    private static String line(Schema schema, List<? extends @Nullable String> values, int[] widths) {
        StringJoiner line = new StringJoiner(" | ", " ", "");
        for (int column = 0; column < widths.length; column++) {
            String text = visible(values.get(column));
            String padding = " ".repeat(Math.max(0, widths[column] - width(text)));
            line.add(schema.field(column).type().isNumeric() ? padding + text : text + padding);
        }
        return line.toString().stripTrailing();
    }

    private static String visible(@Nullable String value) {
        if (value == null) {
            return "NULL";
        }
        StringBuilder text = new StringBuilder(value.length());
        for (int i = 0; i < value.length(); i++) {
            char next = value.charAt(i);
            switch (next) {
                case '\n' -> text.append("\\n");
                case '\r' -> text.append("\\r");
                case '\t' -> text.append("\\t");
                default -> {
                    if (Character.isISOControl(next)) {
                        text.append("\\x").append(HexFormat.of().toHexDigits((byte) next));
                    } else {
                        text.append(next);
                    }
                }
            }
        }
        return text.toString();
    }

    private static int width(String text) {
        return text.codePoints().map(WCWidth::wcwidth).sum();
    }
}
