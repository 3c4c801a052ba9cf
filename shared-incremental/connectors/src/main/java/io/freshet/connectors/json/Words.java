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
            // Flipping one bit puts the quote just after the control characters. A byte beyond ASCII
            // keeps its high bit in at least one of the two differences.
            long found = (((word ^ (ONES * 2)) - ONES * '!') | ((word ^ (ONES * '\\')) - ONES)) & HIGH_BITS;
            if (found != 0) {
                return Math.min(end, at + (Long.numberOfTrailingZeros(found) >>> 3));
            }
        }
        while (at < end && bytes[at] >= ' ' && bytes[at] != '"' && bytes[at] != '\\') {
            at++;
        }
        return Math.min(at, end);
    }

    /** The position of the first byte in a range that is no digit, or {@code end}. */
    static int findNonDigit(byte[] bytes, int start, int end) {
        int at = start;
        while (at < end && at <= bytes.length - Long.BYTES) {
            long values = read(bytes, at) ^ (ONES * '0');
            long found = (values | (values + ONES * (0x80 - 10))) & HIGH_BITS;
            if (found != 0) {
                return Math.min(end, at + (Long.numberOfTrailingZeros(found) >>> 3));
            }
            at += Long.BYTES;
        }
        while (at < end && bytes[at] >= '0' && bytes[at] <= '9') {
            at++;
        }
        return Math.min(at, end);
    }

    /** The number that 1 to 18 digits spell. */
    static long number(byte[] digits, int start, int end) {
        if (start > digits.length - Long.BYTES) {
            long value = 0;
            for (int at = start; at < end; at++) {
                value = value * 10 + (digits[at] - '0');
            }
            return value;
        }
        int leading = ((end - start - 1) & 7) + 1;
        long value = eightDigits(read(digits, start) << (Long.SIZE - leading * Byte.SIZE));
        for (int at = start + leading; at < end; at += Long.BYTES) {
            value = value * 100_000_000 + eightDigits(read(digits, at));
        }
        return value;
    }

    /** Each multiplication joins neighbours. A zero byte counts as the digit 0. */
    private static long eightDigits(long word) {
        long pairs = ((word & (ONES * 0x0F)) * ((10 << 8) + 1)) >>> 8;
        long fours = ((pairs & 0x00FF00FF00FF00FFL) * ((100 << 16) + 1)) >>> 16;
        return ((fours & 0x0000FFFF0000FFFFL) * ((10_000L << 32) + 1)) >>> 32;
    }

    static long read(byte[] bytes, int at) {
        return (long) LONGS.get(bytes, at);
    }

    /** Sets the high bit of the first byte that is less than a bound, and of no earlier byte. */
    private static long below(long word, int bound) {
        return (word - ONES * bound) & ~word;
    }
}
