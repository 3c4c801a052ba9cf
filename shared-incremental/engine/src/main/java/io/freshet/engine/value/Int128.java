package io.freshet.engine.value;

import io.freshet.engine.data.Column;
import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.data.WideColumn;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.ByteBuffer;

/**
 * A signed 128-bit register, changed in place so that a loop over a column allocates nothing.
 *
 * <p>An operation that returns false has overflowed, and leaves a value that means nothing.
 */
public final class Int128 {
    private static final long HALF_MASK = 0xFFFF_FFFFL;

    private long high;
    private long low;

    public long high() {
        return high;
    }

    public long low() {
        return low;
    }

    public void set(long value) {
        set(value >> 63, value);
    }

    public void set(long highWord, long lowWord) {
        high = highWord;
        low = lowWord;
    }

    /** Takes a row of a column of integers or of decimals of either width. */
    public void set(Column column, int row) {
        if (column instanceof WideColumn wide) {
            set(wide.high()[row], wide.low()[row]);
        } else {
            set(((LongColumn) column).get(row));
        }
    }

    public boolean set(BigInteger value) {
        set(value.shiftRight(Long.SIZE).longValue(), value.longValue());
        return value.bitLength() < 128;
    }

    /** Appends the value to a column of integers or of decimals of either width, which it must fit. */
    public void appendTo(ColumnBuilder builder) {
        if (builder instanceof WideColumn.Builder wide) {
            wide.append(high, low);
        } else {
            ((LongColumn.Builder) builder).append(low);
        }
    }

    public boolean fitsLong() {
        return high == low >> 63;
    }

    public int signum() {
        return high < 0 ? -1 : (high | low) == 0 ? 0 : 1;
    }

    public static int compare(long leftHigh, long leftLow, long rightHigh, long rightLow) {
        return leftHigh == rightHigh ? Long.compareUnsigned(leftLow, rightLow) : Long.compare(leftHigh, rightHigh);
    }

    public void negate() {
        set(negatedHigh(high, low), -low);
    }

    /** Adds. On overflow the sum wraps, so that a later subtraction restores the value. */
    public boolean add(long otherHigh, long otherLow) {
        long before = high;
        long sum = low + otherLow;
        set(high + otherHigh + (Long.compareUnsigned(sum, low) < 0 ? 1 : 0), sum);
        return ((before ^ high) & (otherHigh ^ high)) >= 0;
    }

    public boolean add(long other) {
        return add(other >> 63, other);
    }

    public boolean subtract(long otherHigh, long otherLow) {
        long before = high;
        set(high - otherHigh - (Long.compareUnsigned(low, otherLow) < 0 ? 1 : 0), low - otherLow);
        return ((before ^ otherHigh) & (before ^ high)) >= 0;
    }

    public boolean multiply(long other) {
        return multiply(other >> 63, other);
    }

    public boolean multiply(long otherHigh, long otherLow) {
        if (fitsLong() && otherHigh == otherLow >> 63) {
            set(Math.multiplyHigh(low, otherLow), low * otherLow);
            return true;
        }
        boolean negative = (high ^ otherHigh) < 0;
        if (high < 0) {
            negate();
        }
        long factorHigh = otherHigh < 0 ? negatedHigh(otherHigh, otherLow) : otherHigh;
        long factorLow = otherHigh < 0 ? -otherLow : otherLow;
        if (high != 0 && factorHigh != 0) {
            return false;
        }
        long upper = high | factorHigh;
        long lower = high == 0 ? low : factorLow;
        long cross = upper * lower;
        long carry = unsignedMultiplyHigh(low, factorLow);
        if (unsignedMultiplyHigh(upper, lower) != 0 || (cross | carry | (cross + carry)) < 0) {
            return false;
        }
        set(cross + carry, low * factorLow);
        if (negative) {
            negate();
        }
        return true;
    }

    /** Divides by a number other than zero, rounding {@code HALF_UP}, {@code DOWN}, {@code FLOOR} or {@code CEILING}. */
    public void divide(long divisorHigh, long divisorLow, RoundingMode mode) {
        boolean negative = (high ^ divisorHigh) < 0;
        if (high < 0) {
            negate();
        }
        long byHigh = divisorHigh < 0 ? negatedHigh(divisorHigh, divisorLow) : divisorHigh;
        long byLow = divisorHigh < 0 ? -divisorLow : divisorLow;
        long dividendHigh = high;
        long dividendLow = low;
        divideMagnitude(byHigh, byLow);
        long productLow = low * byLow;
        long restLow = dividendLow - productLow;
        long restHigh = dividendHigh
                - (unsignedMultiplyHigh(low, byLow) + low * byHigh + high * byLow)
                - (Long.compareUnsigned(dividendLow, productLow) < 0 ? 1 : 0);
        boolean away =
                switch (mode) {
                    case DOWN -> false;
                    case FLOOR -> negative;
                    case CEILING -> !negative;
                    case HALF_UP -> !belowUnsigned(restHigh << 1 | restLow >>> 63, restLow << 1, byHigh, byLow);
                    default -> throw new IllegalArgumentException("Cannot round " + mode);
                };
        if (away && (restHigh | restLow) != 0) {
            add(1);
        }
        if (negative) {
            negate();
        }
    }

    /** Keeps what is left after dividing by a number other than zero. The sign is the dividend's. */
    public void remainder(long divisorHigh, long divisorLow) {
        long dividendHigh = high;
        long dividendLow = low;
        divide(divisorHigh, divisorLow, RoundingMode.DOWN);
        multiply(divisorHigh, divisorLow);
        negate();
        add(dividendHigh, dividendLow);
    }

    public BigInteger toBigInteger() {
        return toBigInteger(high, low);
    }

    public static BigInteger toBigInteger(long high, long low) {
        if (high == low >> 63) {
            return BigInteger.valueOf(low);
        }
        return new BigInteger(ByteBuffer.allocate(16).putLong(high).putLong(low).array());
    }

    @Override
    public String toString() {
        return toBigInteger().toString();
    }

    /** Unsigned division, truncating. */
    private void divideMagnitude(long byHigh, long byLow) {
        if (byHigh == 0) {
            if (high == 0) {
                low = Long.divideUnsigned(low, byLow);
            } else {
                long upper = Long.divideUnsigned(high, byLow);
                set(upper, divideToWord(high - upper * byLow, low, byLow));
            }
            return;
        }
        // The divisor's top 64 bits give a quotient that is, after the decrement, right or one too small.
        int shift = Long.numberOfLeadingZeros(byHigh);
        long top = byHigh << shift | byLow >>> 1 >>> (63 - shift);
        long quotient = divideToWord(high >>> 1, high << 63 | low >>> 1, top) >>> (63 - shift);
        if (quotient != 0) {
            quotient--;
        }
        subtract(unsignedMultiplyHigh(quotient, byLow) + quotient * byHigh, quotient * byLow);
        set(0, belowUnsigned(high, low, byHigh, byLow) ? quotient : quotient + 1);
    }

    /** Unsigned long division in base 2^32, of two words by one that is larger than the upper of them. */
    private static long divideToWord(long upper, long lower, long divisor) {
        int shift = Long.numberOfLeadingZeros(divisor);
        long by = divisor << shift;
        long top = upper << shift | lower >>> 1 >>> (63 - shift);
        long rest = lower << shift;
        long first = quotientDigit(top, rest >>> 32, by);
        long second = quotientDigit((top << 32 | rest >>> 32) - first * by, rest & HALF_MASK, by);
        return first << 32 | second;
    }

    private static long quotientDigit(long top, long nextDigit, long divisor) {
        long leading = divisor >>> 32;
        long digit = Long.divideUnsigned(top, leading);
        long rest = top - digit * leading;
        while (rest <= HALF_MASK
                && (digit > HALF_MASK
                        || Long.compareUnsigned(digit * (divisor & HALF_MASK), rest << 32 | nextDigit) > 0)) {
            digit--;
            rest += leading;
        }
        return digit;
    }

    private static boolean belowUnsigned(long leftHigh, long leftLow, long rightHigh, long rightLow) {
        return compare(leftHigh ^ Long.MIN_VALUE, leftLow, rightHigh ^ Long.MIN_VALUE, rightLow) < 0;
    }

    private static long negatedHigh(long high, long low) {
        return low == 0 ? -high : ~high;
    }

    private static long unsignedMultiplyHigh(long left, long right) {
        return Math.multiplyHigh(left, right) + (left >> 63 & right) + (right >> 63 & left);
    }
}
