package io.freshet.connectors.json;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Looks at bytes eight at a time. In a word, the first byte is the lowest. */
public final class Words {
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long ONES = 0x0101010101010101L;
    private static final long HIGH_BITS = 0x8080808080808080L;

    private Words() {}

    /** The position of the first line feed in a range, or {@code end}. */
    public static int findLineFeed(byte[] bytes, int start, int end) {
        int at = start;
        for (; at <= end - Long.BYTES; at += Long.BYTES) {
            long found = below(read(bytes, at) ^ (ONES * '\n'), 1) & HIGH_BITS;
            if (found != 0) {
                return at + (Long.numberOfTrailingZeros(found) >>> 3);
            }
        }
        while (at < end && bytes[at] != '\n') {
            at++;
        }
        return at;
    }

    /** The position of the first quote, backslash, control character or byte beyond ASCII in a range, or {@code end}. */
    static int findSpecial(byte[] bytes, int start, int end) {
        int at = start;
        for (int last = Math.min(end - 1, bytes.length - Long.BYTES); at <= last; at += Long.BYTES) {
            long word = read(bytes, at);
            long found = (word | below(word, ' ') | below(word ^ (ONES * '"'), 1) | below(word ^ (ONES * '\\'), 1))
                    & HIGH_BITS;
            if (found != 0) {
                return Math.min(end, at + (Long.numberOfTrailingZeros(found) >>> 3));
            }
        }
        while (at < end && bytes[at] >= ' ' && bytes[at] != '"' && bytes[at] != '\\') {
            at++;
        }
        return Math.min(at, end);
    }

    static long read(byte[] bytes, int at) {
        return (long) LONGS.get(bytes, at);
    }

    /** Sets the high bit of the first byte that is less than a bound, and of no earlier byte. */
    private static long below(long word, int bound) {
        return (word - ONES * bound) & ~word;
    }
}
