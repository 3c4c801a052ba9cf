package io.freshet.engine.expression;

import static io.freshet.engine.type.Type.BIGINT;
import static io.freshet.engine.type.Type.BOOLEAN;
import static io.freshet.engine.type.Type.INTEGER;
import static io.freshet.engine.type.Type.VARBINARY;
import static io.freshet.engine.type.Type.VARCHAR;

import io.freshet.engine.data.ArrayColumn;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.type.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The functions that measure a text, search it or take a part of it. Positions count characters, from 1. */
final class Substrings {
    private Substrings() {}

    static List<Overload> functions() {
        Overload length = Overload.fixed("length", Kernels.longs(Substrings::length), INTEGER, VARCHAR);
        Kernel octets = Kernels.longs((in, row) -> in.bytes(0).length(row));
        Kernel substring = Kernels.bytes(Substrings::substring);
        List<Overload> all = new ArrayList<>(List.of(
                length,
                length.named("char_length"),
                length.named("character_length"),
                Overload.fixed("length", octets, INTEGER, VARBINARY),
                Overload.fixed("octet_length", octets, INTEGER, VARCHAR),
                Overload.fixed("octet_length", octets, INTEGER, VARBINARY),
                Overload.fixed("left", Kernels.bytes(Substrings::left), VARCHAR, VARCHAR, BIGINT),
                Overload.fixed("right", Kernels.bytes(Substrings::right), VARCHAR, VARCHAR, BIGINT),
                Overload.fixed("strpos", position(0), INTEGER, VARCHAR, VARCHAR),
                Overload.fixed("position", position(1), INTEGER, VARCHAR, VARCHAR),
                Overload.fixed("starts_with", Kernels.booleans(Substrings::startsWith), BOOLEAN, VARCHAR, VARCHAR),
                Overload.fixed("split_part", Kernels.bytes(Substrings::splitPart), VARCHAR, VARCHAR, VARCHAR, BIGINT),
                Overload.of(
                                "string_to_array",
                                Overload.takes(Type.array(VARCHAR), VARCHAR, VARCHAR),
                                site -> Kernels.values(Substrings::split))
                        .seeingNulls()));
        for (String name : List.of("substr", "substring")) {
            all.add(Overload.fixed(name, substring, VARCHAR, VARCHAR, BIGINT));
            all.add(Overload.fixed(name, substring, VARCHAR, VARCHAR, BIGINT, BIGINT));
        }
        for (String name : List.of("trim", "btrim", "ltrim", "rtrim")) {
            Kernel trim = trim(!name.equals("rtrim"), !name.equals("ltrim"));
            all.add(Overload.fixed(name, trim, VARCHAR, VARCHAR));
            all.add(Overload.fixed(name, trim, VARCHAR, VARCHAR, VARCHAR));
        }
        return all;
    }

    /** Where another column's value next occurs in a row's text, from a byte position on; -1 if nowhere. */
    static int find(BytesColumn text, int from, BytesColumn wanted, int row) {
        return Utf8.find(text.bytes(), from, text.end(row), wanted.bytes(), wanted.start(row), wanted.end(row));
    }

    static int length(Batch in, int row) {
        BytesColumn text = in.bytes(0);
        return Utf8.count(text.bytes(), text.start(row), text.end(row));
    }

    private static void substring(Batch in, int row, BytesColumn.Builder out) {
        long first = in.longs(1)[row];
        long count = Long.MAX_VALUE;
        if (in.arity() == 3) {
            count = in.longs(2)[row];
            if (count < 0) {
                throw Failures.invalid("negative substring length not allowed");
            }
            // The positions before the text's start use up part of the length.
            count = first < 1 ? Math.max(1, count + first) - 1 : count;
        }
        appendCharacters(in.bytes(0), row, Math.max(1, first) - 1, count, out);
    }

    private static void left(Batch in, int row, BytesColumn.Builder out) {
        long count = in.longs(1)[row];
        appendCharacters(in.bytes(0), row, 0, count < 0 ? length(in, row) + count : count, out);
    }

    private static void right(Batch in, int row, BytesColumn.Builder out) {
        long count = Math.max(-Long.MAX_VALUE, in.longs(1)[row]);
        appendCharacters(in.bytes(0), row, count < 0 ? -count : length(in, row) - count, Long.MAX_VALUE, out);
    }

    private static void appendCharacters(BytesColumn text, int row, long skipped, long count, BytesColumn.Builder out) {
        int start = Utf8.advance(text.bytes(), text.start(row), text.end(row), skipped);
        int end = count >= text.length(row) ? text.end(row) : Utf8.advance(text.bytes(), start, text.end(row), count);
        out.append(text.bytes(), start, end - start);
    }

    private static Kernel position(int searched) {
        return Kernels.longs((in, row) -> {
            BytesColumn text = in.bytes(searched);
            int found = find(text, text.start(row), in.bytes(1 - searched), row);
            return found < 0 ? 0 : Utf8.count(text.bytes(), text.start(row), found) + 1L;
        });
    }

    private static boolean startsWith(Batch in, int row) {
        BytesColumn text = in.bytes(0);
        BytesColumn prefix = in.bytes(1);
        int end = text.start(row) + Math.min(text.length(row), prefix.length(row));
        return Arrays.equals(text.bytes(), text.start(row), end, prefix.bytes(), prefix.start(row), prefix.end(row));
    }

    private static void splitPart(Batch in, int row, BytesColumn.Builder out) {
        BytesColumn text = in.bytes(0);
        BytesColumn delimiter = in.bytes(1);
        long wanted = in.longs(2)[row];
        if (wanted == 0) {
            throw Failures.invalid("field position must not be zero");
        }
        if (wanted < 0) {
            int start = text.start(row);
            while (start >= 0) {
                wanted++;
                start = nextField(text, start, delimiter, row);
            }
            wanted++;
        }
        int start = wanted < 1 ? -1 : text.start(row);
        for (long field = 1; field < wanted && start >= 0; field++) {
            start = nextField(text, start, delimiter, row);
        }
        out.append(text.bytes(), Math.max(0, start), start < 0 ? 0 : fieldEnd(text, start, delimiter, row) - start);
    }

    /** Without a delimiter, every character is an element. */
    private static void split(Batch in, int row, ColumnBuilder out) {
        BytesColumn text = in.bytes(0);
        BytesColumn delimiter = in.bytes(1);
        if (text.isNull(row)) {
            out.appendNull();
            return;
        }
        ArrayColumn.Builder array = (ArrayColumn.Builder) out;
        int start = text.length(row) == 0 ? -1 : text.start(row);
        while (start >= 0) {
            int end = delimiter.isNull(row)
                    ? Utf8.next(text.bytes(), start, text.end(row))
                    : fieldEnd(text, start, delimiter, row);
            ((BytesColumn.Builder) array.elements()).append(text.bytes(), start, end - start);
            start = end == text.end(row) ? -1 : delimiter.isNull(row) ? end : end + delimiter.length(row);
        }
        array.closeArray();
    }

    private static int fieldEnd(BytesColumn text, int start, BytesColumn delimiter, int row) {
        int found = delimiter.length(row) == 0 ? -1 : find(text, start, delimiter, row);
        return found < 0 ? text.end(row) : found;
    }

    private static int nextField(BytesColumn text, int start, BytesColumn delimiter, int row) {
        int end = fieldEnd(text, start, delimiter, row);
        return end == text.end(row) ? -1 : end + delimiter.length(row);
    }

    private static Kernel trim(boolean leading, boolean trailing) {
        return Kernels.bytes((in, row, out) -> {
            byte[] bytes = in.bytes(0).bytes();
            int start = in.bytes(0).start(row);
            int end = in.bytes(0).end(row);
            while (leading && start < end && isTrimmed(in, row, start, Utf8.next(bytes, start, end))) {
                start = Utf8.next(bytes, start, end);
            }
            while (trailing && start < end && isTrimmed(in, row, Utf8.previous(bytes, start, end), end)) {
                end = Utf8.previous(bytes, start, end);
            }
            out.append(bytes, start, end - start);
        });
    }

    private static boolean isTrimmed(Batch in, int row, int start, int end) {
        byte[] bytes = in.bytes(0).bytes();
        if (in.arity() == 1) {
            return bytes[start] == ' ';
        }
        BytesColumn set = in.bytes(1);
        return Utf8.find(set.bytes(), set.start(row), set.end(row), bytes, start, end) >= 0;
    }
}
