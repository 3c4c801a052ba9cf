package io.freshet.engine.aggregate;

import java.util.Arrays;

/** Scales and divides a wide sum without allocating. It holds the last result, as 128 bits. */
final class Quotient {
    private static final long DIGIT = 0xFFFF_FFFFL;
    private static final long[] POWERS_OF_TEN = {1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000
    };

    /** A magnitude in base 2^32, least digit first, with room for 192 bits times 10^38. */
    private final long[] digits = new long[10];

    private long high;
    private long low;

    long high() {
        return high;
    }

    long low() {
        return low;
    }

    boolean fitsLong() {
        return high == low >> 63;
    }

    /** Computes sum × 10^places ÷ divisor, rounding halves away from zero; false if that needs over 128 bits. */
    boolean compute(WideSums sums, int slot, int places, long divisor) {
        high = sums.high(slot);
        low = sums.low(slot);
        if (places == 0 && divisor == 1) {
            return sums.top(slot) == high >> 63;
        }
        long sign = sums.top(slot) >> 63;
        Arrays.fill(digits, 0);
        setWord(0, low ^ sign);
        setWord(1, high ^ sign);
        setWord(2, sums.top(slot) ^ sign);
        multiplyAdd(1, -sign);
        for (int left = places; left > 0; left -= POWERS_OF_TEN.length - 1) {
            multiplyAdd(POWERS_OF_TEN[Math.min(left, POWERS_OF_TEN.length - 1)], 0);
        }
        long remainder = divide(divisor);
        if (remainder >= divisor - remainder) {
            multiplyAdd(1, 1);
        }
        low = word(0);
        high = word(1);
        if (high < 0 || (word(2) | word(3) | word(4)) != 0) {
            return false;
        }
        if (sign < 0) {
            high = low == 0 ? -high : ~high;
            low = -low;
        }
        return true;
    }

    private void setWord(int index, long word) {
        digits[2 * index] = word & DIGIT;
        digits[2 * index + 1] = word >>> 32;
    }

    private long word(int index) {
        return digits[2 * index] | (digits[2 * index + 1] << 32);
    }

    private void multiplyAdd(long factor, long addend) {
        long carry = addend;
        for (int at = 0; at < digits.length; at++) {
            carry += digits[at] * factor;
            digits[at] = carry & DIGIT;
            carry >>>= 32;
        }
    }

    private long divide(long divisor) {
        long remainder = 0;
        for (int at = digits.length - 1; at >= 0; at--) {
            long digit = digits[at];
            if (remainder == 0 && digit == 0) {
                continue;
            }
            if (divisor <= Integer.MAX_VALUE) {
                long dividend = (remainder << 32) | digit;
                digits[at] = dividend / divisor;
                remainder = dividend - digits[at] * divisor;
                continue;
            }
            digits[at] = 0;
            for (int bit = 31; bit >= 0; bit--) {
                remainder = (remainder << 1) | ((digit >>> bit) & 1);
                if (Long.compareUnsigned(remainder, divisor) >= 0) {
                    remainder -= divisor;
                    digits[at] |= 1L << bit;
                }
            }
        }
        return remainder;
    }
}
