package io.freshet.engine.expression;

import static io.freshet.engine.type.Type.DOUBLE;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.Int128;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.DoubleUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Roots, powers, logarithms and trigonometry, in double precision.
 *
 * <p>They use {@link StrictMath}, since a row must give the same bits when it is taken away, on whatever machine.
 */
final class MathFunctions {
    private MathFunctions() {}

    static List<Overload> functions() {
        Overload power = Overload.fixed("power", Kernels.doubles(MathFunctions::power), DOUBLE, DOUBLE, DOUBLE);
        Overload log = unary("log", value -> StrictMath.log10(positive(value)));
        Kernel angle = Kernels.doubles((in, row) -> StrictMath.atan2(in.doubles(0)[row], in.doubles(1)[row]));
        Kernel random = Kernels.doubles((in, row) -> ThreadLocalRandom.current().nextDouble());
        return List.of(
                Overload.of("sign", MathFunctions::typeSign, MathFunctions::sign),
                unary("sqrt", MathFunctions::squareRoot),
                unary("cbrt", StrictMath::cbrt),
                unary("exp", MathFunctions::exponential),
                unary("ln", value -> StrictMath.log(positive(value))),
                log,
                log.named("log10"),
                Overload.fixed("log", Kernels.doubles(MathFunctions::logarithm), DOUBLE, DOUBLE, DOUBLE),
                power,
                power.named("pow"),
                unary("sin", StrictMath::sin),
                unary("cos", StrictMath::cos),
                unary("tan", StrictMath::tan),
                unary("sinh", StrictMath::sinh),
                unary("cosh", StrictMath::cosh),
                unary("tanh", StrictMath::tanh),
                unary("cot", value -> 1 / StrictMath.tan(value)),
                Overload.fixed(
                        "width_bucket",
                        Kernels.longs(MathFunctions::bucket),
                        Type.INTEGER,
                        DOUBLE,
                        DOUBLE,
                        DOUBLE,
                        Type.INTEGER),
                unary("asin", StrictMath::asin),
                unary("acos", StrictMath::acos),
                unary("atan", StrictMath::atan),
                Overload.fixed("atan2", angle, DOUBLE, DOUBLE, DOUBLE),
                unary("degrees", value -> value / (Math.PI / 180)),
                unary("radians", value -> value * (Math.PI / 180)),
                Overload.fixed("pi", Kernels.doubles((in, row) -> Math.PI), DOUBLE),
                Overload.fixed("random", random, DOUBLE).nonDeterministic());
    }

    /** Which of some equal buckets between two bounds holds a value: 0 before the first, and one more after the last. */
    private static long bucket(Batch in, int row) {
        double value = in.doubles(0)[row];
        double first = in.doubles(1)[row];
        double last = in.doubles(2)[row];
        long count = in.longs(3)[row];
        if (count <= 0 || first == last || Double.isNaN(value) || !Double.isFinite(last - first)) {
            throw Failures.invalid("width_bucket takes a number, two different finite bounds and a positive count");
        }
        if (first < last ? value < first : value > first) {
            return 0;
        }
        if (first < last ? value >= last : value <= last) {
            return Failures.checked(count + 1, Type.INTEGER);
        }
        return Math.min(count, (long) ((double) count * (value - first) / (last - first)) + 1);
    }

    /** A function that fails where it would make a NaN or an infinity out of an ordinary number. */
    private static Overload unary(String name, DoubleUnaryOperator function) {
        Kernel kernel = Kernels.doubles((in, row) -> {
            double value = in.doubles(0)[row];
            double result = function.applyAsDouble(value);
            if (Double.isNaN(result) && !Double.isNaN(value)) {
                throw new FreshetException(ErrorCode.OUT_OF_RANGE, "input is out of range for " + name);
            }
            if (Double.isInfinite(result) && Double.isFinite(value)) {
                throw Failures.outOfRange(DOUBLE);
            }
            return result;
        });
        return Overload.fixed(name, kernel, DOUBLE, DOUBLE);
    }

    private static @Nullable Signature typeSign(Operands operands) {
        Signature same = Arithmetic.typeUnary(operands);
        return same != null && same.result().kind() == Kind.DECIMAL
                ? Signature.of(Type.decimal(1, 0), same.result())
                : same;
    }

    private static Kernel sign(CallSite site) {
        if (site.result().isFloating()) {
            return Kernels.doubles((in, row) -> in.doubles(0)[row] > 0 ? 1 : in.doubles(0)[row] < 0 ? -1 : 0);
        }
        Int128 value = new Int128();
        return Kernels.longs((in, row) -> {
            value.set(in.column(0), row);
            return value.signum();
        });
    }

    private static double squareRoot(double value) {
        if (value < 0) {
            throw Failures.invalid("cannot take square root of a negative number");
        }
        return Math.sqrt(value);
    }

    private static double exponential(double value) {
        double result = StrictMath.exp(value);
        if (result == 0 && Double.isFinite(value)) {
            throw Failures.outOfRange(DOUBLE);
        }
        return result;
    }

    private static double positive(double value) {
        if (value <= 0) {
            throw Failures.invalid("cannot take logarithm of " + (value == 0 ? "zero" : "a negative number"));
        }
        return value;
    }

    private static double logarithm(Batch in, int row) {
        double base = positive(in.doubles(0)[row]);
        double value = positive(in.doubles(1)[row]);
        if (base == 1) {
            throw Failures.divisionByZero();
        }
        double result = StrictMath.log(value) / StrictMath.log(base);
        return StrictMath.pow(base, Math.rint(result)) == value ? Math.rint(result) : result;
    }

    private static double power(Batch in, int row) {
        double base = in.doubles(0)[row];
        double exponent = in.doubles(1)[row];
        if (base == 1 || (base == -1 && Double.isInfinite(exponent))) {
            return 1;
        }
        if (base == 0 && exponent < 0) {
            throw Failures.invalid("zero raised to a negative power is undefined");
        }
        if (base < 0 && Math.floor(exponent) < exponent) {
            throw Failures.invalid("a negative number raised to a non-integer power yields a complex result");
        }
        double result = StrictMath.pow(base, exponent);
        if ((Double.isInfinite(result) || (result == 0 && base != 0))
                && Double.isFinite(base)
                && Double.isFinite(exponent)) {
            throw Failures.outOfRange(DOUBLE);
        }
        return result;
    }
}
