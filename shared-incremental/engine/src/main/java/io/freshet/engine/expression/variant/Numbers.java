package io.freshet.engine.expression.variant;

import io.freshet.engine.expression.Failures;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.TextForms;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.util.function.Function;

/** What Trino's and Spark's casts between numbers and text share. */
final class Numbers {
    private Numbers() {}

    /** The value rounded to a decimal type, which it must fit. A vast exponent costs nothing. */
    static BigDecimal fit(BigDecimal value, Type type) {
        long whole = (long) value.precision() - value.scale();
        if (value.signum() == 0 || whole < -Type.MAX_PRECISION) {
            return BigDecimal.ZERO;
        }
        if (whole <= Type.MAX_PRECISION) {
            BigDecimal rounded = value.setScale(type.scale(), RoundingMode.HALF_UP);
            if (rounded.precision() <= type.precision()) {
                return rounded;
            }
        }
        throw Failures.outOfRange(type);
    }

    static BigDecimal toDecimal(double value, Type source, Type target) {
        if (!Double.isFinite(value)) {
            throw Failures.outOfRange(target);
        }
        return fit(FloatingPoint.digits(value, source), target);
    }

    /** The first argument, a number of any type, as a REAL that is rounded once. */
    static float toReal(Row row) {
        if (row.type(0).isInteger()) {
            return (float) row.whole(0);
        }
        return row.type(0).isFloating()
                ? (float) row.floating(0)
                : Float.parseFloat(row.exact(0).toString());
    }

    static boolean isNonzero(Row row) {
        return row.type(0).isFloating() ? row.floating(0) != 0 : row.exact(0).signum() != 0;
    }

    /** A number without its fraction, which must fit the type. */
    static long truncate(double value, Type type) {
        if (!(value >= -0x1p63 && value < 0x1p63)) {
            throw Failures.outOfRange(type);
        }
        return Failures.checked((long) value, type);
    }

    /** Runs a cast of text, and words its failure. */
    static Object parse(Row row, Function<String, Object> parser) {
        try {
            return parser.apply(row.text(0));
        } catch (IllegalArgumentException | DateTimeException e) {
            throw Failures.invalid(TextForms.refusal(row.result(), row.text(0), false));
        }
    }
}
