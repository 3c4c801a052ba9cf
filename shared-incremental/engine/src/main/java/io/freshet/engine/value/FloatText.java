package io.freshet.engine.value;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;

/** PostgreSQL's text for floating-point numbers: the fewest digits that read back as the same number. */
final class FloatText {
    private static final int PLAIN_DOUBLE_DIGITS = 15;
    private static final int PLAIN_REAL_DIGITS = 6;
    private static final int SMALLEST_PLAIN_EXPONENT = -4;
    private static final MathContext ONE_DIGIT = new MathContext(1, RoundingMode.HALF_EVEN);

    private FloatText() {}

    static String format(double value, boolean single) {
        if (!Double.isFinite(value)) {
            return Double.toString(value);
        }
        if (value == 0) {
            return 1 / value < 0 ? "-0" : "0";
        }
        BigDecimal digits = offTheTie(shortest(value, single), value, single);
        int exponent = digits.precision() - digits.scale() - 1;
        if (exponent >= SMALLEST_PLAIN_EXPONENT && exponent < (single ? PLAIN_REAL_DIGITS : PLAIN_DOUBLE_DIGITS)) {
            return digits.toPlainString();
        }
        return digits.scaleByPowerOfTen(-exponent).toPlainString()
                + (exponent < 0 ? "e-" : "e+")
                + (Math.abs(exponent) < 10 ? "0" : "")
                + Math.abs(exponent);
    }

    /** PostgreSQL never prints a number that lies halfway to a neighbour, which only large whole numbers can. */
    private static BigDecimal offTheTie(BigDecimal shortest, double value, boolean single) {
        double gap = single ? Math.ulp((float) value) : Math.ulp(value);
        if (gap < 2) {
            return shortest;
        }
        BigDecimal exact = new BigDecimal(value);
        BigDecimal halfGap = new BigDecimal(gap / 2);
        BigDecimal digits = shortest;
        int precision = shortest.precision();
        while (digits.subtract(exact).abs().compareTo(halfGap) == 0
                || (single ? digits.floatValue() : digits.doubleValue()) != value) {
            digits = exact.round(new MathContext(++precision, RoundingMode.HALF_EVEN));
        }
        return digits.stripTrailingZeros();
    }

    private static BigDecimal shortest(double value, boolean single) {
        // Java 17's own Double.toString sometimes gives a digit too many.
        BigDecimal digits = new BigDecimal(
                        single ? NumberOutput.toString((float) value, true) : NumberOutput.toString(value, true))
                .stripTrailingZeros();
        if (digits.precision() == 2) {
            // Java's format has room for two digits, and uses both for the smallest numbers, where one would do.
            BigDecimal one = new BigDecimal(value).round(ONE_DIGIT);
            if ((single ? one.floatValue() : one.doubleValue()) == value) {
                return one.stripTrailingZeros();
            }
        }
        return digits;
    }
}
