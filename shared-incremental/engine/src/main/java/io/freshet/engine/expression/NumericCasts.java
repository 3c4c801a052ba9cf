package io.freshet.engine.expression;

import io.freshet.engine.data.Column;
import io.freshet.engine.data.DoubleColumn;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.Decimals;
import io.freshet.engine.value.Int128;
import io.freshet.engine.value.Integers;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;

/** Casts between numbers. Ties round away from zero, but to even from a floating-point number to an integer. */
final class NumericCasts {
    private static final int DOUBLE_DIGITS = 15;
    private static final int REAL_DIGITS = 6;

    private NumericCasts() {}

    static Casts.Conversion conversion(Type from, Type to) {
        Int128 value = new Int128();
        if (to.isFloating()) {
            return (in, row, out) -> ((DoubleColumn.Builder) out).append(narrow(toDouble(from, in, row, value), to));
        }
        if (to.isInteger() && from.isFloating()) {
            return (in, row, out) -> ((LongColumn.Builder) out)
                    .append(Failures.checked(Failures.roundExact(((DoubleColumn) in).get(row)), to));
        }
        if (from.isFloating()) {
            int digits = from.kind() == Kind.REAL ? REAL_DIGITS : DOUBLE_DIGITS;
            return (in, row, out) -> {
                if (!toDecimal(((DoubleColumn) in).get(row), digits, to, value)) {
                    throw Failures.outOfRange(to);
                }
                value.appendTo(out);
            };
        }
        Type target = Integers.asDecimal(to);
        int bits = to.isInteger() ? Integers.bits(to) : 0;
        return (in, row, out) -> {
            value.set(in, row);
            if (!Decimals.rescale(value, from.scale(), target)
                    || (bits > 0 && !(value.fitsLong() && Integers.fits(value.low(), bits)))) {
                throw Failures.outOfRange(to);
            }
            value.appendTo(out);
        };
    }

    /** The value in a floating-point type, in which it must neither overflow nor vanish. */
    static double narrow(double value, Type type) {
        if (type.kind() == Kind.DOUBLE) {
            return value;
        }
        float narrowed = (float) value;
        if ((Float.isInfinite(narrowed) && Double.isFinite(value)) || (narrowed == 0 && value != 0)) {
            throw Failures.outOfRange(type);
        }
        return narrowed;
    }

    private static double toDouble(Type from, Column in, int row, Int128 scratch) {
        if (in instanceof DoubleColumn doubles) {
            return doubles.get(row);
        }
        if (from.kind() != Kind.DECIMAL) {
            return (double) ((LongColumn) in).get(row);
        }
        scratch.set(in, row);
        return Decimals.toDouble(scratch, from.scale());
    }

    /** As in PostgreSQL, keeps only the digits that the type is sure of, so that 0.1 stays 0.1. */
    private static boolean toDecimal(double number, int digits, Type to, Int128 result) {
        if (!Double.isFinite(number)) {
            return false;
        }
        if (number == 0) {
            result.set(0);
            return true;
        }
        double magnitude = Math.abs(number);
        int scale = digits - 1 - (int) Math.floor(Math.log10(magnitude));
        if (scale >= 0 && scale <= Type.MAX_SHORT_PRECISION) {
            double power = (double) Decimals.powerOfTen(scale);
            double scaled = magnitude * power;
            double rounded = Math.rint(scaled);
            // The product was itself rounded, so it cannot settle a tie, nor the logarithm a near power of ten.
            if (Math.abs(scaled - rounded) != 0.5 && scaled >= (double) Decimals.powerOfTen(digits - 1)) {
                result.set((long) Math.copySign(rounded, number));
                return Decimals.rescale(result, scale, to);
            }
        }
        BigDecimal exact = new BigDecimal(number).round(new MathContext(digits, RoundingMode.HALF_EVEN));
        return result.set(exact.setScale(to.scale(), RoundingMode.HALF_UP).unscaledValue())
                && Decimals.fits(result, to.precision());
    }
}
