package io.freshet.engine.aggregate;

import java.util.Arrays;

/**
 * Exact sums of finite doubles. Every double is a whole multiple of 2^-1074, so a sum is an integer of that unit, here
 * in signed digits of base 2^32. A slot holds only the window of digits that it has used: three or four for values of
 * like size, and about 70 at worst. An addition costs O(1), amortized.
 */
final class BinarySums {
    private static final int UNIT_EXPONENT = -1074;
    private static final int FRACTION_BITS = 52;
    private static final int MOST_DIGITS = 72;
    private static final long DIGIT = 0xFFFF_FFFFL;

    /** A digit times a weight of this many bits leaves room in a long for the carry. */
    private static final int WEIGHT_BITS = 30;

    /** The bits that rounding looks at; the last also says whether any below it is set. */
    private static final int KEPT_BITS = 62;

    private final long[] magnitude = new long[MOST_DIGITS];
    private int[] arena = new int[64];
    private int used;
    private int[] starts = {};
    private int[] firstPlaces = {};
    private int[] lengths = {};

    void grow(int capacity) {
        starts = Arrays.copyOf(starts, capacity);
        firstPlaces = Arrays.copyOf(firstPlaces, capacity);
        lengths = Arrays.copyOf(lengths, capacity);
    }

    void add(int slot, double value, long weight) {
        long bits = Double.doubleToRawLongBits(value);
        int exponent = (int) (bits >>> FRACTION_BITS) & 0x7FF;
        long mantissa = (bits & ((1L << FRACTION_BITS) - 1)) | (exponent == 0 ? 0 : 1L << FRACTION_BITS);
        if (mantissa == 0) {
            return;
        }
        int shift = Math.max(0, exponent - 1);
        long rest = bits < 0 ? -weight : weight;
        while (rest >= 1L << WEIGHT_BITS || rest <= -(1L << WEIGHT_BITS)) {
            addShifted(slot, mantissa, shift, rest & ((1L << WEIGHT_BITS) - 1));
            rest >>= WEIGHT_BITS;
            shift += WEIGHT_BITS;
        }
        addShifted(slot, mantissa, shift, rest);
    }

    /** The nearest double, or with {@code real} the nearest float; an infinity if the sum is beyond them. */
    double round(int slot, boolean real) {
        int length = significantLength(slot);
        if (length == 0) {
            return 0;
        }
        long sign = Integer.signum(arena[starts[slot] + length - 1]);
        long carry = 0;
        int top = 0;
        for (int at = 0; at < length; at++) {
            carry += sign * arena[starts[slot] + at];
            magnitude[at] = carry & DIGIT;
            top = magnitude[at] == 0 ? top : at;
            carry >>= 32;
        }
        int dropped = Math.max(0, 32 * top + Long.SIZE - Long.numberOfLeadingZeros(magnitude[top]) - KEPT_BITS);
        long kept = 0;
        for (int at = 0; at <= top; at++) {
            int shift = 32 * at - dropped;
            if (shift >= 0) {
                kept |= magnitude[at] << shift;
            } else {
                int lost = Math.min(32, -shift);
                kept |= (magnitude[at] >>> lost) | Long.signum(magnitude[at] & ((1L << lost) - 1));
            }
        }
        int exponent = 32 * firstPlaces[slot] + dropped + UNIT_EXPONENT;
        return real ? Math.scalb((float) (sign * kept), exponent) : Math.scalb((double) (sign * kept), exponent);
    }

    void save(int slot, RecordWriter record) {
        int end = significantLength(slot);
        int first = 0;
        while (first < end && arena[starts[slot] + first] == 0) {
            first++;
        }
        record.writeLong(end - first);
        if (end > 0) {
            record.writeLong(firstPlaces[slot] + first);
            for (int at = first; at < end; at++) {
                record.writeLong(arena[starts[slot] + at]);
            }
        }
    }

    void load(int slot, RecordReader record) {
        int length = record.readInt();
        if (length > 0) {
            int start = cover(slot, record.readInt(), length);
            for (int at = 0; at < length; at++) {
                arena[start + at] = record.readInt();
            }
        }
    }

    private int significantLength(int slot) {
        int length = lengths[slot];
        while (length > 0 && arena[starts[slot] + length - 1] == 0) {
            length--;
        }
        return length;
    }

    private void addShifted(int slot, long mantissa, int shift, long weight) {
        int place = shift >>> 5;
        long upper = mantissa >>> (32 - (shift & 31));
        int at = cover(slot, place, 3);
        long carry = addDigit(at, ((mantissa << (shift & 31)) & DIGIT) * weight);
        carry = addDigit(at + 1, carry + (upper & DIGIT) * weight);
        carry = addDigit(at + 2, carry + (upper >>> 32) * weight);
        for (int next = place + 3; carry != 0; next++) {
            carry = addDigit(cover(slot, next, 1), carry);
        }
    }

    private long addDigit(int at, long amount) {
        long sum = arena[at] + amount;
        arena[at] = (int) sum;
        return (sum - arena[at]) >> 32;
    }

    /** Widens a slot's window to hold {@code count} digits from this place on, and gives the index of the first. */
    private int cover(int slot, int place, int count) {
        int length = lengths[slot];
        int first = length == 0 ? place : firstPlaces[slot];
        if (place < first || place + count > first + length) {
            int newFirst = Math.min(first, place);
            int newLength = Math.max(first + length, place + count) - newFirst;
            if (used + newLength > arena.length) {
                arena = Arrays.copyOf(arena, 2 * (used + newLength));
            }
            System.arraycopy(arena, starts[slot], arena, used + first - newFirst, length);
            starts[slot] = used;
            firstPlaces[slot] = newFirst;
            lengths[slot] = newLength;
            used += newLength;
        }
        return starts[slot] + place - firstPlaces[slot];
    }
}
