package io.freshet.engine.expression;

import io.freshet.engine.data.BytesColumn;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** Characters, which are code points, within ranges of valid UTF-8. */
public final class Utf8 {
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());
    private static final long HIGH_BITS = 0x8080808080808080L;

    private Utf8() {}

    public static int count(byte[] bytes, int start, int end) {
        int count = end - start;
        int at = start;
        for (; at <= end - Long.BYTES; at += Long.BYTES) {
            long word = (long) WORDS.get(bytes, at);
            count -= Long.bitCount(word & ~(word << 1) & HIGH_BITS);
        }
        for (; at < end; at++) {
            count -= continues(bytes[at]) ? 1 : 0;
        }
        return count;
    }

    /** The position after this many characters, or the end if there are fewer. */
    public static int advance(byte[] bytes, int start, int end, long characters) {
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
            if (bytes[at] == first
                    && (length == 1 || Arrays.equals(bytes, at, at + length, wanted, wantedStart, wantedEnd))) {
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

    /** As the other form, for one character. */
    static int write(BytesColumn.Builder out, int filled, int character) {
        byte[] target = out.reserve(filled - out.position() + 4);
        int further = character < 0x80 ? 0 : character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
        target[filled] = (byte) (further == 0 ? character : (0xFF80 >> further) | (character >> (6 * further)));
        for (int index = 1; index <= further; index++) {
            target[filled + index] = (byte) (0x80 | ((character >> (6 * (further - index))) & 0x3F));
        }
        return filled + further + 1;
    }

    /** The character that starts at a position. */
    static int decode(byte[] bytes, int at, int end) {
        if (bytes[at] >= 0) {
            return bytes[at];
        }
        int next = next(bytes, at, end);
        int character = bytes[at] & (0x7F >> (next - at));
        for (int index = at + 1; index < next; index++) {
            character = (character << 6) | (bytes[index] & 0x3F);
        }
        return character;
    }

    /** Appends a text in upper or lower case, mapping one character to one, whatever the machine's locale. */
    static void appendInCase(BytesColumn text, int row, boolean upper, BytesColumn.Builder out) {
        byte[] source = text.bytes();
        byte[] target = out.reserve(text.length(row));
        int filled = out.position();
        int first = upper ? 'a' : 'A';
        int end = text.end(row);
        int at = text.start(row);
        for (; at < end && source[at] >= 0; at++) {
            target[filled++] = (byte) (source[at] >= first && source[at] < first + 26 ? source[at] ^ 0x20 : source[at]);
        }
        for (; at < end; at = next(source, at, end)) {
            int character = decode(source, at, end);
            filled = write(out, filled, upper ? Character.toUpperCase(character) : Character.toLowerCase(character));
        }
        out.closeValue(filled);
    }

    private static boolean continues(byte next) {
        return (next & 0xC0) == 0x80;
    }
}
