package io.freshet.dialect;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.math.BigDecimal;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What one expression gives for each row or group.
 *
 * @param type in the shell's spelling; or why the expression was refused
 */
record Answer(String type, List<String> values) {
    static final String NULL = "<null>";
    static final String FAILURE = "<failure>";

    private static final double TOLERANCE = 1e-13;

    static Answer refusal(Exception cause) {
        return new Answer("refused: " + cause.getMessage(), List.of());
    }

    /** A Java value as text that is the same on all sides. */
    static String text(@Nullable Object value) {
        if (value instanceof List<?> elements) {
            return Lists.transform(elements, Answer::text).toString();
        }
        if (value instanceof Float real) {
            return Double.toString(real);
        }
        if (value instanceof BigDecimal decimal) {
            return decimal.toPlainString();
        }
        return value == null
                ? NULL
                : value instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : value.toString();
    }

    /** How this, which is Freshet's, differs from the host's answer. */
    Optional<String> difference(Cases.Case of, Answer host) {
        String start = "line " + of.line() + ": " + of.sql();
        if (!type.equals(host.type) || values.size() != host.values.size() || values.isEmpty()) {
            return Optional.of("%s is %s, and on the host %s".formatted(start, type, host.type));
        }
        List<String> rows = IntStream.range(0, values.size())
                .filter(row -> !(of.hostMayOverflow() && host.values.get(row).equals(FAILURE)))
                .filter(row -> !values.get(row).equals(host.values.get(row))
                        && !(of.approximate() && near(values.get(row), host.values.get(row))))
                .mapToObj(row -> "(%s) %s, not %s"
                        .formatted(
                                values.size() == Sample.ROWS ? Sample.mentioned(of.sql(), row) : "group " + row,
                                values.get(row),
                                host.values.get(row)))
                .distinct()
                .toList();
        return rows.isEmpty()
                ? Optional.empty()
                : Optional.of(start + " gives "
                        + String.join("; ", Iterables.limit(rows, 3)).replace("\n", "\\n"));
    }

    private static boolean near(String left, String right) {
        if (left.startsWith("<") || right.startsWith("<")) {
            return false;
        }
        return Math.abs(Double.parseDouble(left) / Double.parseDouble(right) - 1) < TOLERANCE;
    }
}
