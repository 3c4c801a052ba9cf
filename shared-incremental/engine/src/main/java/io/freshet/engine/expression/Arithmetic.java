package io.freshet.engine.expression;

import io.freshet.engine.data.Column;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.Integers;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The arithmetic operators on numbers. Overflow and division by zero fail, in floating point too. */
final class Arithmetic {
    enum Operation {
        ADD("+"),
        SUBTRACT("-"),
        MULTIPLY("*"),
        DIVIDE("/"),
        REMAINDER("%");

        private final String symbol;

        Operation(String symbol) {
            this.symbol = symbol;
        }

        boolean divides() {
            return this == DIVIDE || this == REMAINDER;
        }
    }

    private Arithmetic() {}

    static List<Overload> functions() {
        List<Overload> functions = new ArrayList<>();
        for (Operation operation : Operation.values()) {
            functions.add(operator(operation));
        }
        functions.add(operator(Operation.REMAINDER).named("mod"));
        functions.add(Overload.of("negate", Arithmetic::typeUnary, site -> changeSign(site, false)));
        functions.add(Overload.of("abs", Arithmetic::typeUnary, site -> changeSign(site, true)));
        return functions;
    }

    /** One number in, and one of the same type out. */
    static @Nullable Signature typeUnary(Operands operands) {
        Type type = operands.size() == 1 ? operands.numeric(1) : null;
        return type == null ? null : Signature.of(type, type);
    }

    private static Overload operator(Operation operation) {
        return Overload.of(operation.symbol, operands -> type(operation, operands), site -> {
            if (site.result().isInteger()) {
                return in -> integers(operation, in);
            }
            return site.result().isFloating()
                    ? Kernels.doubles(
                            (in, row) -> floating(operation, in.doubles(0)[row], in.doubles(1)[row], in.result()))
                    : DecimalArithmetic.bind(operation, site);
        });
    }

    private static @Nullable Signature type(Operation operation, Operands operands) {
        Type common = operands.size() == 2 ? operands.numeric(2) : null;
        if (common == null) {
            return null;
        }
        if (common.kind() != Kind.DECIMAL) {
            return Signature.uniform(common, common, 2);
        }
        Type left = operands.isUntyped(0) ? common : operands.type(0);
        Type right = operands.isUntyped(1) ? common : operands.type(1);
        return Signature.of(
                DecimalArithmetic.result(operation, Integers.asDecimal(left), Integers.asDecimal(right)), left, right);
    }

    private static Column integers(Operation operation, Batch in) {
        long[] left = in.longs(0);
        long[] right = in.longs(1);
        long[] values = new long[in.size()];
        int bits = Integers.bits(in.result());
        for (int row = 0; row < values.length; row++) {
            long a = left[row];
            long b = right[row];
            long result;
            boolean valid;
            if (operation == Operation.ADD) {
                result = a + b;
                valid = ((a ^ result) & (b ^ result)) >= 0;
            } else if (operation == Operation.SUBTRACT) {
                result = a - b;
                valid = ((a ^ b) & (a ^ result)) >= 0;
            } else if (operation == Operation.MULTIPLY) {
                result = a * b;
                valid = Math.multiplyHigh(a, b) == result >> 63;
            } else {
                valid = b != 0 && (operation == Operation.REMAINDER || a != Long.MIN_VALUE || b != -1);
                result = !valid ? 0 : operation == Operation.DIVIDE ? a / b : a % b;
            }
            if (valid && Integers.fits(result, bits)) {
                values[row] = result;
            } else if (!in.skips(row)) {
                in.fail(
                        row,
                        operation.divides() && b == 0 ? Failures.divisionByZero() : Failures.outOfRange(in.result()));
            }
        }
        return new LongColumn(values.length, in.skipped(), values);
    }

    private static double floating(Operation operation, double left, double right, Type type) {
        if (operation.divides() && right == 0 && !Double.isNaN(left)) {
            throw Failures.divisionByZero();
        }
        double result =
                switch (operation) {
                    case ADD -> left + right;
                    case SUBTRACT -> left - right;
                    case MULTIPLY -> left * right;
                    case DIVIDE -> left / right;
                    case REMAINDER -> left % right;
                };
        boolean scales = operation == Operation.MULTIPLY || operation == Operation.DIVIDE;
        boolean lost = Double.isInfinite(result) || (result == 0 && scales && left != 0 && right != 0);
        if (lost && Double.isFinite(left) && Double.isFinite(right)) {
            throw Failures.outOfRange(type);
        }
        return NumericCasts.narrow(result, type);
    }

    private static Kernel changeSign(CallSite site, boolean absolute) {
        Type type = site.result();
        if (type.isFloating()) {
            return Kernels.doubles((in, row) -> absolute ? Math.abs(in.doubles(0)[row]) : -in.doubles(0)[row]);
        }
        if (type.isInteger()) {
            return Kernels.longs((in, row) -> {
                long value = in.longs(0)[row];
                return absolute && value >= 0 ? value : Failures.checked(Math.negateExact(value), type);
            });
        }
        return Kernels.decimals((in, row, value) -> {
            value.set(in.column(0), row);
            if (!absolute || value.signum() < 0) {
                value.negate();
            }
            return true;
        });
    }
}
