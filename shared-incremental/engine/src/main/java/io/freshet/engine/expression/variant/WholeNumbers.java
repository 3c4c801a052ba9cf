package io.freshet.engine.expression.variant;

import com.google.common.math.LongMath;
import io.freshet.engine.expression.Batch;
import io.freshet.engine.expression.Failures;
import io.freshet.engine.expression.Kernels;
import io.freshet.engine.expression.Overload;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.Integers;
import java.math.RoundingMode;
import java.util.List;
import java.util.function.LongBinaryOperator;

/** Integer arithmetic that wraps around, as in Spark without ANSI mode, and the operations on bits. */
final class WholeNumbers {
    private WholeNumbers() {}

    static List<Overload> functions() {
        return List.of(
                wrapping("wrapping.+", Long::sum),
                wrapping("wrapping.-", (left, right) -> left - right),
                wrapping("wrapping.*", (left, right) -> left * right),
                wrapping("wrapping./", (left, right) -> {
                    if (right == 0) {
                        throw Failures.divisionByZero();
                    }
                    return left / right;
                }),
                Overload.variant(
                        "wrapping.abs",
                        site -> Kernels.longs((in, row) -> wrap(Math.abs(in.longs(0)[row]), in.result()))),
                Overload.variant(
                        "wrapping.low_word",
                        site -> Kernels.longs((in, row) -> in.wide(0).low()[row])),
                wrapping("bits.and", (left, right) -> left & right),
                wrapping("bits.or", (left, right) -> left | right),
                wrapping("bits.xor", (left, right) -> left ^ right),
                Overload.variant("trino.round_whole", site -> Kernels.longs(WholeNumbers::round)));
    }

    /** The low bits of a value that an integer type has room for. */
    static long wrap(long value, Type type) {
        int unused = Long.SIZE - Integers.bits(type);
        return value << unused >> unused;
    }

    private static Overload wrapping(String name, LongBinaryOperator function) {
        return Overload.variant(
                name,
                site -> Kernels.longs(
                        (in, row) -> wrap(function.applyAsLong(in.longs(0)[row], in.longs(1)[row]), in.result())));
    }

    private static long round(Batch in, int row) {
        long places = in.longs(1)[row];
        long factor = places >= 0 ? 1 : LongMath.checkedPow(10, Math.toIntExact(-places));
        return Failures.checked(
                Math.multiplyExact(LongMath.divide(in.longs(0)[row], factor, RoundingMode.HALF_UP), factor),
                in.result());
    }
}
