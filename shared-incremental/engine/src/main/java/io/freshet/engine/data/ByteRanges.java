package io.freshet.engine.data;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** Compares keys a word at a time. Most are so short that this ends before the library's vectors would be set up. */
public final class ByteRanges {
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
    private static final int SHORT_BYTES = 3 * Long.BYTES;

    private ByteRanges() {}

    public static boolean equal(byte[] left, int leftStart, byte[] right, int rightStart, int length) {
        if (length > SHORT_BYTES || left.length - leftStart < Long.BYTES || right.length - rightStart < Long.BYTES) {
            return Arrays.equals(left, leftStart, leftStart + length, right, rightStart, rightStart + length);
        }
        long difference = word(left, leftStart) ^ word(right, rightStart);
        int last = length - Long.BYTES;
        if (last <= 0) {
            return Long.numberOfLeadingZeros(difference) >= length * Byte.SIZE;
        }
        int middle = Math.min(last, Long.BYTES);
        difference |= word(left, leftStart + middle) ^ word(right, rightStart + middle);
        return (difference | (word(left, leftStart + last) ^ word(right, rightStart + last))) == 0;
    }

    /** The order of two ranges as unsigned bytes. */
    public static int compare(
            byte[] left, int leftStart, int leftLength, byte[] right, int rightStart, int rightLength) {
        if (leftLength >= Long.BYTES && rightLength >= Long.BYTES) {
            long leftWord = word(left, leftStart);
            long rightWord = word(right, rightStart);
            return leftWord != rightWord
                    ? Long.compareUnsigned(leftWord, rightWord)
                    : Arrays.compareUnsigned(
                            left, leftStart, leftStart + leftLength, right, rightStart, rightStart + rightLength);
        }
        for (int at = 0; at < Math.min(leftLength, rightLength); at++) {
            if (left[leftStart + at] != right[rightStart + at]) {
                return Byte.compareUnsigned(left[leftStart + at], right[rightStart + at]);
            }
        }
        return leftLength - rightLength;
    }

    private static long word(byte[] bytes, int at) {
        return (long) WORDS.get(bytes, at);
    }
}
