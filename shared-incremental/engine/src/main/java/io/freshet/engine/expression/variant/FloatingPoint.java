package io.freshet.engine.expression.variant;

import static com.google.common.base.Preconditions.checkArgument;

import com.fasterxml.jackson.core.io.NumberOutput;
import io.freshet.engine.expression.Failures;
import io.freshet.engine.expression.Kernels;
import io.freshet.engine.expression.Overload;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;

/**
 * Floating point as IEEE 754 has it, where overflow is an infinity and NaN equals nothing.
 *
 * <p>It uses {@link StrictMath}, since a row must give the same bits when it is taken away, on whatever machine.
 */
final class FloatingPoint {
    private interface Test {
        boolean holds(double left, double right);
    }

    private FloatingPoint() {}

    static List<Overload> functions() {
        return List.of(
                binary("ieee.+", Double::sum),
                binary("ieee.-", (left, right) -> left - right),
                binary("ieee.*", (left, right) -> left * right),
                binary("ieee./", (left, right) -> left / right),
                binary("ieee.%", (left, right) -> left % right),
                binary("spark./", (left, right) -> left / divisor(right)),
                binary("spark.%", (left, right) -> left % divisor(right)),
                test("ieee.=", (left, right) -> left == right),
                test("ieee.<>", (left, right) -> left != right),
                test("ieee.<", (left, right) -> left < right),
                test("ieee.<=", (left, right) -> left <= right),
                test("ieee.>", (left, right) -> left > right),
                test("ieee.>=", (left, right) -> left >= right),
                unary("ieee.sqrt", Math::sqrt),
                unary("ieee.cbrt", StrictMath::cbrt),
                unary("ieee.exp", StrictMath::exp),
                unary("ieee.ln", StrictMath::log),
                unary("ieee.log10", StrictMath::log10),
                unary("ieee.sin", StrictMath::sin),
                unary("ieee.cos", StrictMath::cos),
                unary("ieee.tan", StrictMath::tan),
                unary("ieee.asin", StrictMath::asin),
                unary("ieee.acos", StrictMath::acos),
                unary("ieee.atan", StrictMath::atan),
                unary("ieee.sinh", StrictMath::sinh),
                unary("ieee.cosh", StrictMath::cosh),
                unary("ieee.tanh", StrictMath::tanh),
                unary("ieee.degrees", Math::toDegrees),
                unary("ieee.radians", Math::toRadians),
                unary("ieee.sign", Math::signum),
                unary("ieee.floor", Math::floor),
                unary("ieee.ceil", Math::ceil),
                unary("ieee.truncate", value -> Math.signum(value) * Math.floor(Math.abs(value))),
                binary("ieee.power", StrictMath::pow),
                binary("ieee.atan2", StrictMath::atan2),
                binary("trino.round", FloatingPoint::roundScaled),
                binary("spark.round", FloatingPoint::roundDigits),
                Row.function("trino.width_bucket", FloatingPoint::bucket));
    }

    /** The fewest digits that read back as a finite number, which {@link Double#toString} gives only from Java 19 on. */
    static BigDecimal digits(double value, Type type) {
        return new BigDecimal(
                type.kind() == Kind.REAL
                        ? NumberOutput.toString((float) value, true)
                        : NumberOutput.toString(value, true));
    }

    /** Rounds the number once it is scaled, so that the scaling can decide a near tie. */
    static double roundScaled(double value, double places) {
        double factor = places > 308 ? Double.POSITIVE_INFINITY : StrictMath.pow(10, places);
        double sign = value < 0 ? -1 : 1;
        double scaled = sign * value * factor;
        if (!Double.isFinite(value) || Double.isInfinite(scaled)) {
            return value;
        }
        if (factor == 0) {
            return sign * 0.0;
        }
        return sign * ((scaled >= 0x1p52 ? scaled : (double) Math.round(scaled)) / factor);
    }

    private static double roundDigits(double value, double places) {
        return Double.isFinite(value)
                ? digits(value, Type.DOUBLE)
                        .setScale((int) places, RoundingMode.HALF_UP)
                        .doubleValue()
                : value;
    }

    private static double divisor(double value) {
        if (value == 0) {
            throw Failures.divisionByZero();
        }
        return value;
    }

    private static long bucket(Row row) {
        double value = row.floating(0);
        double first = row.floating(1);
        double last = row.floating(2);
        long count = row.whole(3);
        checkArgument(
                count > 0 && !Double.isNaN(value) && Double.isFinite(first) && Double.isFinite(last) && first != last,
                "width_bucket takes a number, two different finite bounds and a positive count");
        double low = Math.min(first, last);
        double high = Math.max(first, last);
        long rising = value < low
                ? 0
                : value >= high ? Math.addExact(count, 1) : (long) ((double) count * (value - low) / (high - low) + 1);
        return first < last ? rising : count - rising + 1;
    }

    private static Overload unary(String name, DoubleUnaryOperator function) {
        return floating(name, (in, row) -> function.applyAsDouble(in.doubles(0)[row]));
    }

    private static Overload binary(String name, DoubleBinaryOperator function) {
        return floating(name, (in, row) -> function.applyAsDouble(in.doubles(0)[row], in.doubles(1)[row]));
    }

    private static Overload floating(String name, Kernels.ToDouble function) {
        return Overload.variant(
                name,
                site -> Kernels.doubles(
                        site.result().kind() == Kind.REAL ? (in, row) -> (float) function.apply(in, row) : function));
    }

    private static Overload test(String name, Test test) {
        return Overload.variant(
                name, site -> Kernels.booleans((in, row) -> test.holds(in.doubles(0)[row], in.doubles(1)[row])));
    }
}
