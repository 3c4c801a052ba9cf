package io.freshet.engine.expression;

import static io.freshet.engine.type.Type.BIGINT;
import static io.freshet.engine.type.Type.INTEGER;
import static io.freshet.engine.type.Type.VARBINARY;
import static io.freshet.engine.type.Type.VARCHAR;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.BytesColumn;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;

/** The functions that make a new text of another. */
final class TextFunctions {
    /** The most bytes to which a function may grow a value. */
    private static final int LONGEST_RESULT = 16 << 20;

    private static final byte[] SPACE = {' '};

    private TextFunctions() {}

    static List<Overload> functions() {
        Kernel lower = Kernels.bytes((in, row, out) -> Utf8.appendInCase(in.bytes(0), row, false, out));
        Kernel upper = Kernels.bytes((in, row, out) -> Utf8.appendInCase(in.bytes(0), row, true, out));
        return List.of(
                Overload.fixed("lower", lower, VARCHAR, VARCHAR),
                Overload.fixed("upper", upper, VARCHAR, VARCHAR),
                Overload.fixed("initcap", Kernels.bytes(TextFunctions::capitalize), VARCHAR, VARCHAR),
                Overload.fixed("reverse", Kernels.bytes(TextFunctions::reverse), VARCHAR, VARCHAR),
                Overload.fixed("repeat", Kernels.bytes(TextFunctions::repeat), VARCHAR, VARCHAR, BIGINT),
                Overload.fixed("replace", Kernels.bytes(TextFunctions::replace), VARCHAR, VARCHAR, VARCHAR, VARCHAR),
                Overload.fixed(
                        "translate", Kernels.bytes(TextFunctions::translate), VARCHAR, VARCHAR, VARCHAR, VARCHAR),
                Overload.fixed("lpad", pad(true), VARCHAR, VARCHAR, BIGINT),
                Overload.fixed("lpad", pad(true), VARCHAR, VARCHAR, BIGINT, VARCHAR),
                Overload.fixed("rpad", pad(false), VARCHAR, VARCHAR, BIGINT),
                Overload.fixed("rpad", pad(false), VARCHAR, VARCHAR, BIGINT, VARCHAR),
                Overload.fixed("ascii", Kernels.longs(TextFunctions::firstCharacter), INTEGER, VARCHAR),
                Overload.fixed("chr", Kernels.bytes(TextFunctions::character), VARCHAR, BIGINT),
                Overload.of("md5", Overload.takes(VARCHAR, VARCHAR), site -> md5()),
                Overload.of("md5", Overload.takes(VARCHAR, VARBINARY), site -> md5()));
    }

    private static void capitalize(Batch in, int row, BytesColumn.Builder out) {
        BytesColumn text = in.bytes(0);
        int filled = out.position();
        boolean inWord = false;
        for (int at = text.start(row); at < text.end(row); at = Utf8.next(text.bytes(), at, text.end(row))) {
            int next = Utf8.decode(text.bytes(), at, text.end(row));
            filled = Utf8.write(out, filled, inWord ? Character.toLowerCase(next) : Character.toUpperCase(next));
            inWord = Character.isLetterOrDigit(next);
        }
        out.closeValue(filled);
    }

    private static void reverse(Batch in, int row, BytesColumn.Builder out) {
        BytesColumn text = in.bytes(0);
        int filled = out.position();
        int end = text.end(row);
        while (end > text.start(row)) {
            int start = Utf8.previous(text.bytes(), text.start(row), end);
            filled = Utf8.write(out, filled, text.bytes(), start, end);
            end = start;
        }
        out.closeValue(filled);
    }

    private static void repeat(Batch in, int row, BytesColumn.Builder out) {
        BytesColumn text = in.bytes(0);
        long times = text.length(row) == 0 ? 0 : Math.max(0, in.longs(1)[row]);
        checkGrowth(Math.multiplyExact(times, text.length(row)), text.length(row));
        int filled = out.position();
        for (long done = 0; done < times; done++) {
            filled = Utf8.write(out, filled, text.bytes(), text.start(row), text.end(row));
        }
        out.closeValue(filled);
    }

    private static void replace(Batch in, int row, BytesColumn.Builder out) {
        BytesColumn text = in.bytes(0);
        BytesColumn old = in.bytes(1);
        BytesColumn replacement = in.bytes(2);
        int filled = out.position();
        int at = text.start(row);
        int found = old.length(row) == 0 ? -1 : Substrings.find(text, at, old, row);
        while (found >= 0) {
            filled = Utf8.write(out, filled, text.bytes(), at, found);
            filled = Utf8.write(out, filled, replacement.bytes(), replacement.start(row), replacement.end(row));
            checkGrowth(filled - out.position(), text.length(row));
            at = found + old.length(row);
            found = Substrings.find(text, at, old, row);
        }
        out.closeValue(Utf8.write(out, filled, text.bytes(), at, text.end(row)));
    }

    private static void translate(Batch in, int row, BytesColumn.Builder out) {
        BytesColumn text = in.bytes(0);
        BytesColumn from = in.bytes(1);
        BytesColumn to = in.bytes(2);
        int filled = out.position();
        int at = text.start(row);
        while (at < text.end(row)) {
            int next = Utf8.next(text.bytes(), at, text.end(row));
            int found = Utf8.find(from.bytes(), from.start(row), from.end(row), text.bytes(), at, next);
            if (found < 0) {
                filled = Utf8.write(out, filled, text.bytes(), at, next);
            } else {
                int start = Utf8.advance(
                        to.bytes(), to.start(row), to.end(row), Utf8.count(from.bytes(), from.start(row), found));
                filled = Utf8.write(out, filled, to.bytes(), start, Utf8.advance(to.bytes(), start, to.end(row), 1));
            }
            at = next;
        }
        out.closeValue(filled);
    }

    private static Kernel pad(boolean before) {
        return Kernels.bytes((in, row, out) -> {
            BytesColumn text = in.bytes(0);
            long width = Math.max(0, in.longs(1)[row]);
            checkGrowth(width, text.length(row));
            int end = Utf8.advance(text.bytes(), text.start(row), text.end(row), width);
            long missing = width - Substrings.length(in, row);
            int filled = before ? fill(in, row, missing, out, out.position()) : out.position();
            filled = Utf8.write(out, filled, text.bytes(), text.start(row), end);
            out.closeValue(before ? filled : fill(in, row, missing, out, filled));
        });
    }

    private static int fill(Batch in, int row, long characters, BytesColumn.Builder out, int from) {
        boolean given = in.arity() == 3;
        byte[] filler = given ? in.bytes(2).bytes() : SPACE;
        int start = given ? in.bytes(2).start(row) : 0;
        int end = given ? in.bytes(2).end(row) : SPACE.length;
        int each = Utf8.count(filler, start, end);
        int filled = from;
        for (long left = characters; left > 0 && each > 0; left -= each) {
            filled = Utf8.write(out, filled, filler, start, Utf8.advance(filler, start, end, left));
        }
        return filled;
    }

    private static void checkGrowth(long length, int original) {
        if (length > LONGEST_RESULT && length > original) {
            throw new FreshetException(ErrorCode.OUT_OF_RANGE, "the result would be longer than the limit of 16 MiB");
        }
    }

    private static long firstCharacter(Batch in, int row) {
        BytesColumn text = in.bytes(0);
        return text.length(row) == 0 ? 0 : Utf8.decode(text.bytes(), text.start(row), text.end(row));
    }

    private static void character(Batch in, int row, BytesColumn.Builder out) {
        long code = in.longs(0)[row];
        if (code < 1
                || code > Character.MAX_CODE_POINT
                || (code >= Character.MIN_SURROGATE && code <= Character.MAX_SURROGATE)) {
            throw Failures.invalid("no character has the code " + code);
        }
        out.closeValue(Utf8.write(out, out.position(), (int) code));
    }

    private static Kernel md5() {
        MessageDigest digest;
        try {
            digest = MessageDigest.getInstance("MD5");
        } catch (NoSuchAlgorithmException e) {
            throw new FreshetException(ErrorCode.NOT_SUPPORTED, "function md5 needs a Java runtime that offers MD5", e);
        }
        HexFormat hex = HexFormat.of();
        return Kernels.bytes((in, row, out) -> {
            digest.update(
                    in.bytes(0).bytes(), in.bytes(0).start(row), in.bytes(0).length(row));
            byte[] target = out.reserve(2 * digest.getDigestLength());
            int filled = out.position();
            for (byte next : digest.digest()) {
                target[filled++] = (byte) hex.toHighHexDigit(next);
                target[filled++] = (byte) hex.toLowHexDigit(next);
            }
            out.closeValue(filled);
        });
    }
}
