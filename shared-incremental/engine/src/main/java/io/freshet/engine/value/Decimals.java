package io.freshet.engine.value;

import io.freshet.engine.type.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;

/**
 * Exact arithmetic on unscaled decimals, in place in an {@link Int128}. Ties round away from zero.
 *
 * <p>Nothing is allocated unless an intermediate result needs more than 128 bits. A method that returns false has a
 * result beyond 128 bits; whether a result fits a precision is for {@link #fits} to say.
 */
public final class Decimals {
    private static final long[] POWER_HIGH = new long[Type.MAX_PRECISION + 1];
    private static final long[] POWER_LOW = new long[Type.MAX_PRECISION + 1];
    private static final double[] EXACT_POWERS = new double[23];
    private static final long EXACT_IN_DOUBLE = 1L << 53;

    static {
        for (int exponent = 0; exponent <= Type.MAX_PRECISION; exponent++) {
            BigInteger power = BigInteger.TEN.pow(exponent);
            POWER_HIGH[exponent] = power.shiftRight(Long.SIZE).longValue();
            POWER_LOW[exponent] = power.longValue();
            if (exponent < EXACT_POWERS.length) {
                EXACT_POWERS[exponent] = power.doubleValue();
            }
        }
    }

    private Decimals() {}

    /** Ten to a power from 0 to 18. */
    public static long powerOfTen(int exponent) {
        return POWER_LOW[exponent];
    }

    /** Whether the value has at most this many digits. */
    public static boolean fits(Int128 value, int precision) {
        long high = POWER_HIGH[precision];
        long low = POWER_LOW[precision];
        // No power of ten up to the 38th has a low word of zero, so its negation borrows from the high word.
        return value.high() < 0
                ? Int128.compare(value.high(), value.low(), ~high, -low) > 0
                : Int128.compare(value.high(), value.low(), high, low) < 0;
    }

    /** Multiplies by ten to a power, which may be negative. */
    public static boolean shift(Int128 value, int digits) {
        return shift(value, digits, RoundingMode.HALF_UP);
    }

    /** Multiplies by ten to a power, which may be as low as -38, with a rounding that {@link Int128#divide} takes. */
    public static boolean shift(Int128 value, int digits, RoundingMode mode) {
        if (digits > Type.MAX_PRECISION) {
            return value.signum() == 0;
        }
        if (digits < 0) {
            value.divide(POWER_HIGH[-digits], POWER_LOW[-digits], mode);
        }
        return digits <= 0 || value.multiply(POWER_HIGH[digits], POWER_LOW[digits]);
    }

    /** Brings a value of some scale to a decimal type, and says whether it fits. */
    public static boolean rescale(Int128 value, int scale, Type target) {
        return shift(value, target.scale() - scale) && fits(value, target.precision());
    }

    /** Multiplies, and rounds off the product's last {@code dropped} digits. */
    public static boolean multiply(Int128 value, long factorHigh, long factorLow, int dropped) {
        long high = value.high();
        long low = value.low();
        if (dropped <= Type.MAX_PRECISION && value.multiply(factorHigh, factorLow)) {
            return shift(value, -dropped);
        }
        if (dropped == 0) {
            return false;
        }
        BigInteger product = Int128.toBigInteger(high, low).multiply(Int128.toBigInteger(factorHigh, factorLow));
        return value.set(new BigDecimal(product, dropped)
                .setScale(0, RoundingMode.HALF_UP)
                .unscaledValue());
    }

    /**
     * Appends {@code added} zeros and divides by a number other than zero. For a quotient of scale s, {@code added} is
     * s less the dividend's scale plus the divisor's, and is not negative.
     */
    public static boolean divide(Int128 value, long divisorHigh, long divisorLow, int added) {
        long high = value.high();
        long low = value.low();
        if (shift(value, added)) {
            value.divide(divisorHigh, divisorLow, RoundingMode.HALF_UP);
            return true;
        }
        return value.set(new BigDecimal(Int128.toBigInteger(high, low))
                .divide(new BigDecimal(Int128.toBigInteger(divisorHigh, divisorLow)), added, RoundingMode.HALF_UP)
                .unscaledValue());
    }

    /** Compares decimals of any two scales, spoiling both registers. */
    public static int compare(Int128 left, int leftScale, Int128 right, int rightScale) {
        if (leftScale > rightScale) {
            return -compare(right, rightScale, left, leftScale);
        }
        int sign = left.signum();
        return shift(left, rightScale - leftScale)
                ? Int128.compare(left.high(), left.low(), right.high(), right.low())
                : sign;
    }

    /** The nearest double, spoiling the register. */
    public static double toDouble(Int128 value, int scale) {
        int digits = scale;
        // A wide scale is mostly padding, without which the value is small enough for one exact division.
        while (!isExactInDouble(value, digits) && digits > 0) {
            long high = value.high();
            long low = value.low();
            int step = Math.min(digits, 4);
            shift(value, -step, RoundingMode.DOWN);
            if (value.low() * POWER_LOW[step] != low) {
                value.set(high, low);
                break;
            }
            digits -= step;
        }
        return isExactInDouble(value, digits)
                ? (double) value.low() / EXACT_POWERS[digits]
                : toBigDecimal(value, digits).doubleValue();
    }

    public static BigDecimal toBigDecimal(Int128 value, int scale) {
        return value.fitsLong() ? BigDecimal.valueOf(value.low(), scale) : new BigDecimal(value.toBigInteger(), scale);
    }

    private static boolean isExactInDouble(Int128 value, int scale) {
        return value.fitsLong()
                && value.low() > -EXACT_IN_DOUBLE
                && value.low() < EXACT_IN_DOUBLE
                && scale < EXACT_POWERS.length;
    }
}
