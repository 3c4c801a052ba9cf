package io.freshet.cli.output;

import com.google.common.base.CharMatcher;
import io.freshet.engine.type.Schema;
import java.io.PrintWriter;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** CSV as PostgreSQL's COPY writes it, with a header: NULL is an empty field, and empty text is {@code ""}. */
final class Csv {
    private static final CharMatcher NEEDS_QUOTES = CharMatcher.anyOf(",\"\r\n");

    private Csv() {}

    static void print(Schema schema, Iterable<List<@Nullable String>> rows, PrintWriter out) {
        out.println(line(schema.names()));
        rows.forEach(row -> out.println(line(row)));
    }

    private static String line(List<? extends @Nullable String> values) {
        return values.stream().map(Csv::field).collect(Collectors.joining(","));
    }

    private static String field(@Nullable String value) {
        if (value == null) {
            return "";
        }
        return value.isEmpty() || NEEDS_QUOTES.matchesAnyOf(value) ? '"' + value.replace("\"", "\"\"") + '"' : value;
    }
}
