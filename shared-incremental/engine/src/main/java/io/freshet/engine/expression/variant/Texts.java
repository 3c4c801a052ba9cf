package io.freshet.engine.expression.variant;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Splitter;
import com.google.common.primitives.Ints;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.expression.Batch;
import io.freshet.engine.expression.Kernels;
import io.freshet.engine.expression.Overload;
import io.freshet.engine.expression.Utf8;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The text functions in which Trino or Spark differs from PostgreSQL. Positions count code points. */
final class Texts {
    private static final int LONGEST_RESULT = 16 << 20;

    private Texts() {}

    static List<Overload> functions() {
        return List.of(
                Overload.variant(
                        "trino.substr", site -> Kernels.bytes((in, row, out) -> substring(in, row, out, false))),
                Overload.variant(
                        "spark.substr", site -> Kernels.bytes((in, row, out) -> substring(in, row, out, true))),
                Row.function("trino.trim", row -> row.text(0).strip()),
                Row.function("trino.ltrim", row -> row.text(0).stripLeading()),
                Row.function("trino.rtrim", row -> row.text(0).stripTrailing()),
                Row.function("trino.replace", Texts::replace),
                Row.function("trino.split", Texts::split),
                Row.function("trino.split_part", Texts::splitPart),
                Row.function("trino.strpos", Texts::occurrence),
                Row.function("trino.check_padding", row -> {
                    checkArgument(
                            row.whole(1) >= 0 && !row.text(2).isEmpty(),
                            "the width must not be negative, nor the padding empty");
                    return row.text(0);
                }),
                Row.function("trino.codepoint", row -> {
                    checkArgument(row.text(0).codePoints().count() == 1, "codepoint takes one character");
                    return row.text(0).codePointAt(0);
                }),
                Row.function("trino.chr", row -> {
                    checkArgument(
                            row.whole(0) < Character.MIN_SURROGATE || row.whole(0) > Character.MAX_SURROGATE,
                            "a surrogate is no character");
                    return Character.toString(Ints.saturatedCast(row.whole(0)));
                }),
                Overload.variant(
                                "trino.format",
                                site -> Row.kernel(
                                        site,
                                        row -> String.format(
                                                Locale.US,
                                                row.text(0),
                                                IntStream.range(1, row.count())
                                                        .mapToObj(row::value)
                                                        .toArray())))
                        .seeingNulls(),
                Row.function("unicode.upper", row -> row.text(0).toUpperCase(Locale.ROOT)),
                Row.function("unicode.lower", row -> row.text(0).toLowerCase(Locale.ROOT)),
                Row.function("unicode.ends_with", row -> row.text(0).endsWith(row.text(1))),
                Row.function(
                        "unicode.levenshtein",
                        row -> distance(
                                row.text(0).codePoints().toArray(),
                                row.text(1).codePoints().toArray())));
    }

    static void checkGrowth(long length) {
        if (length > LONGEST_RESULT) {
            throw new FreshetException(ErrorCode.OUT_OF_RANGE, "the result would be longer than the limit of 16 MiB");
        }
    }

    /** A negative start counts from the end. One that is 0 or lies before the text gives nothing in Trino. */
    private static void substring(Batch in, int row, BytesColumn.Builder out, boolean spark) {
        BytesColumn text = in.bytes(0);
        long start = Ints.saturatedCast(in.longs(1)[row]);
        long count = in.arity() == 3 ? Ints.saturatedCast(in.longs(2)[row]) : Integer.MAX_VALUE;
        long skipped = start < 0 ? Utf8.count(text.bytes(), text.start(row), text.end(row)) + start : start - 1;
        if (skipped < 0) {
            count = !spark ? 0 : start == 0 ? count : count + skipped;
        }
        int from = Utf8.advance(text.bytes(), text.start(row), text.end(row), skipped);
        out.append(text.bytes(), from, Utf8.advance(text.bytes(), from, text.end(row), count) - from);
    }

    /** An empty pattern occurs before and after every character. */
    private static String replace(Row row) {
        String old = row.text(1);
        String replacement = row.text(2);
        StringBuilder result = new StringBuilder();
        if (old.isEmpty()) {
            result.append(replacement);
            row.text(0)
                    .codePoints()
                    .forEach(next -> checkGrowth(
                            result.appendCodePoint(next).append(replacement).length()));
            return result.toString();
        }
        Splitter.on(old)
                .split(row.text(0))
                .forEach(part ->
                        checkGrowth(result.append(part).append(replacement).length()));
        return result.substring(0, result.length() - replacement.length());
    }

    private static List<String> split(Row row) {
        checkArgument(!row.text(1).isEmpty(), "the delimiter must not be empty");
        return Splitter.on(row.text(1))
                .limit(row.count() == 3 ? Math.toIntExact(row.whole(2)) : Integer.MAX_VALUE)
                .splitToList(row.text(0));
    }

    private static @Nullable String splitPart(Row row) {
        checkArgument(row.whole(2) > 0, "the index must be positive");
        Stream<String> parts = row.text(1).isEmpty()
                ? row.text(0).codePoints().mapToObj(Character::toString)
                : Splitter.on(row.text(1)).splitToStream(row.text(0));
        return parts.skip(row.whole(2) - 1).findFirst().orElse(null);
    }

    /** Where a part occurs for the nth time, counting from the end if n is negative. Occurrences may overlap. */
    private static long occurrence(Row row) {
        String text = row.text(0);
        String part = row.text(1);
        long wanted = row.whole(2);
        checkArgument(wanted != 0, "the instance must not be 0");
        if (part.isEmpty()) {
            return 1;
        }
        int at = wanted > 0 ? -1 : text.length();
        do {
            at = wanted > 0 ? text.indexOf(part, at + 1) : text.lastIndexOf(part, at - 1);
            wanted -= Long.signum(wanted);
        } while (at >= 0 && wanted != 0);
        return at < 0 ? 0 : text.codePointCount(0, at) + 1L;
    }

    private static int distance(int[] left, int[] right) {
        checkArgument(
                (long) Math.max(left.length, right.length) * (Math.min(left.length, right.length) - 1) <= 1_000_000,
                "the texts are too long to compare");
        int[] costs = IntStream.rangeClosed(0, right.length).toArray();
        for (int character : left) {
            int diagonal = costs[0]++;
            for (int at = 1; at <= right.length; at++) {
                int replaced = diagonal + (character == right[at - 1] ? 0 : 1);
                diagonal = costs[at];
                costs[at] = Math.min(replaced, 1 + Math.min(costs[at], costs[at - 1]));
            }
        }
        return costs[right.length];
    }
}
