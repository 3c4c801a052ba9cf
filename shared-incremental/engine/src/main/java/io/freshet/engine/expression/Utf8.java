package io.freshet.engine.expression;

import io.freshet.engine.data.BytesColumn;
import java.util.Arrays;

/** Characters, which are code points, within ranges of valid UTF-8. */
final class Utf8 {
    private Utf8() {}

    static int count(byte[] bytes, int start, int end) {
        int count = 0;
        for (int at = start; at < end; at++) {
            count += continues(bytes[at]) ? 0 : 1;
        }
        return count;
    }

    /** The position after this many characters, or the end if there are fewer. */
    static int advance(byte[] bytes, int start, int end, long characters) {
        int at = start;
        for (long passed = 0; passed < characters && at < end; passed++) {
            at = next(bytes, at, end);
        }
        return at;
    }

    static int next(byte[] bytes, int at, int end) {
        int next = at + 1;
        while (next < end && continues(bytes[next])) {
            next++;
        }
        return next;
    }

    static int previous(byte[] bytes, int start, int at) {
        int previous = at - 1;
        while (previous > start && continues(bytes[previous])) {
            previous--;
        }
        return previous;
    }

    /** The first position at which a range of other bytes occurs, or -1. */
    static int find(byte[] bytes, int start, int end, byte[] wanted, int wantedStart, int wantedEnd) {
        int length = wantedEnd - wantedStart;
        if (length == 0) {
            return start;
        }
        byte first = wanted[wantedStart];
        for (int at = start; at <= end - length; at++) {
            if (bytes[at] == first && Arrays.equals(bytes, at, at + length, wanted, wantedStart, wantedEnd)) {
                return at;
            }
        }
        return -1;
    }

    /** Adds bytes to the value being written, which so far ends at {@code filled}, and returns its new end. */
    static int write(BytesColumn.Builder out, int filled, byte[] bytes, int start, int end) {
        int length = (int) Math.min(Integer.MAX_VALUE, (long) filled - out.position() + end - start);
        System.arraycopy(bytes, start, out.reserve(length), filled, end - start);
        return filled + end - start;
    }

    /** Appends a text in upper or lower case, mapping one character to one, whatever the machine's locale. */
    static void appendInCase(BytesColumn text, int row, boolean upper, BytesColumn.Builder out) {
        byte[] source = text.bytes();
        byte[] target = out.reserve(text.length(row));
        int filled = out.position();
        int first = upper ? 'a' : 'A';
        for (int at = text.start(row); at < text.end(row); at++) {
            int next = source[at];
            if (next < 0) {
                out.append(inCase(text.string(row), upper));
                return;
            }
            target[filled++] = (byte) (next >= first && next < first + 26 ? next ^ 0x20 : next);
        }
        out.closeValue(filled);
    }

    static String inCase(String text, boolean upper) {
        StringBuilder mapped = new StringBuilder(text.length());
        text.codePoints()
                .forEach(next ->
                        mapped.appendCodePoint(upper ? Character.toUpperCase(next) : Character.toLowerCase(next)));
        return mapped.toString();
    }

    private static boolean continues(byte next) {
        return (next & 0xC0) == 0x80;
    }
}
