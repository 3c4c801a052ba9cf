package io.freshet.engine.expression;

import io.freshet.engine.data.Column;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.type.Layout;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.Decimals;
import io.freshet.engine.value.Int128;
import io.freshet.engine.value.Integers;
import java.math.BigDecimal;
import java.math.RoundingMode;

/**
 * Arithmetic on decimals, or on a decimal and an integer. Sums and remainders are exact, and so are products of up to
 * {@value #PRODUCT_SCALE} places. A dialect may give a call another decimal type, to which the exact result is rounded.
 */
final class DecimalArithmetic {
    private static final int PRODUCT_SCALE = 20;
    private static final int LEAST_QUOTIENT_SCALE = 6;
    private static final int WANTED_QUOTIENT_SCALE = 16;

    private DecimalArithmetic() {}

    static Type result(Arithmetic.Operation operation, Type left, Type right) {
        int leftWhole = Coercions.wholeDigits(left);
        int rightWhole = Coercions.wholeDigits(right);
        int scale = Math.max(left.scale(), right.scale());
        return switch (operation) {
            case ADD, SUBTRACT -> Coercions.decimal(Math.max(leftWhole, rightWhole) + 1, scale);
            case MULTIPLY -> {
                int whole = leftWhole + rightWhole;
                int room = Math.max(Type.MAX_PRECISION - whole, Math.max(scale, PRODUCT_SCALE));
                yield Coercions.decimal(whole, Math.min(left.scale() + right.scale(), room));
            }
            case DIVIDE -> {
                int whole = leftWhole + right.scale();
                int room = Math.min(Type.MAX_PRECISION - whole, WANTED_QUOTIENT_SCALE);
                yield Coercions.decimal(whole, Math.max(room, Math.max(left.scale(), LEAST_QUOTIENT_SCALE)));
            }
            case REMAINDER -> Coercions.decimal(Math.min(leftWhole, rightWhole), scale);
        };
    }

    static Kernel bind(Arithmetic.Operation operation, CallSite site) {
        int leftScale = site.parameter(0).scale();
        int rightScale = site.parameter(1).scale();
        int scale = site.result().scale();
        Type left = Integers.asDecimal(site.parameter(0));
        Type right = Integers.asDecimal(site.parameter(1));
        if (!operation.divides()
                && site.result().layout() == Layout.LONG
                && site.result().equals(result(operation, left, right))) {
            return operation == Arithmetic.Operation.MULTIPLY
                    ? DecimalArithmetic::shortProduct
                    : shortSum(
                            Decimals.powerOfTen(scale - leftScale),
                            Decimals.powerOfTen(scale - rightScale) * (operation == Arithmetic.Operation.ADD ? 1 : -1));
        }
        boolean dropsPlaces = operation != Arithmetic.Operation.MULTIPLY
                && operation != Arithmetic.Operation.DIVIDE
                && scale < Math.max(leftScale, rightScale);
        Int128 other = new Int128();
        return Kernels.decimals((in, row, value) -> {
            value.set(in.column(0), row);
            other.set(in.column(1), row);
            if (operation.divides() && other.signum() == 0) {
                throw Failures.divisionByZero();
            }
            return switch (operation) {
                case MULTIPLY -> Decimals.multiply(value, other.high(), other.low(), leftScale + rightScale - scale);
                case DIVIDE -> Decimals.divide(value, other.high(), other.low(), scale - leftScale + rightScale);
                case ADD, SUBTRACT, REMAINDER ->
                    (!dropsPlaces
                                    && Decimals.shift(value, scale - leftScale)
                                    && Decimals.shift(other, scale - rightScale))
                            ? aligned(operation, value, other)
                            : beyond128Bits(operation, site, in, row, value);
            };
        });
    }

    private static boolean aligned(Arithmetic.Operation operation, Int128 value, Int128 other) {
        if (operation == Arithmetic.Operation.REMAINDER) {
            value.remainder(other.high(), other.low());
            return true;
        }
        return operation == Arithmetic.Operation.ADD
                ? value.add(other.high(), other.low())
                : value.subtract(other.high(), other.low());
    }

    /** For an operand that overflows at the result's scale, though the result may not, or that has more places. */
    private static boolean beyond128Bits(
            Arithmetic.Operation operation, CallSite site, Batch in, int row, Int128 value) {
        value.set(in.column(0), row);
        BigDecimal left = Decimals.toBigDecimal(value, site.parameter(0).scale());
        value.set(in.column(1), row);
        BigDecimal right = Decimals.toBigDecimal(value, site.parameter(1).scale());
        BigDecimal result =
                switch (operation) {
                    case ADD -> left.add(right);
                    case SUBTRACT -> left.subtract(right);
                    default -> left.remainder(right);
                };
        return value.set(
                result.setScale(site.result().scale(), RoundingMode.HALF_UP).unscaledValue());
    }

    /** The result's type holds every sum and product of short decimals, so these two check nothing. */
    private static Kernel shortSum(long leftFactor, long rightFactor) {
        return in -> {
            long[] left = in.longs(0);
            long[] right = in.longs(1);
            long[] values = new long[in.size()];
            for (int row = 0; row < values.length; row++) {
                values[row] = left[row] * leftFactor + right[row] * rightFactor;
            }
            return new LongColumn(values.length, in.skipped(), values);
        };
    }

    private static Column shortProduct(Batch in) {
        long[] left = in.longs(0);
        long[] right = in.longs(1);
        long[] values = new long[in.size()];
        for (int row = 0; row < values.length; row++) {
            values[row] = left[row] * right[row];
        }
        return new LongColumn(values.length, in.skipped(), values);
    }
}
