package io.freshet.engine.expression;

import static io.freshet.engine.type.Type.BIGINT;
import static io.freshet.engine.type.Type.INTEGER;
import static io.freshet.engine.type.Type.VARCHAR;

import io.freshet.engine.type.Type;
import io.freshet.engine.value.Integers;
import java.math.BigInteger;
import java.util.List;
import java.util.function.LongBinaryOperator;

/** The bits and divisors of integers. As in PostgreSQL, a shift wraps round and does not overflow. */
final class IntegerFunctions {
    private IntegerFunctions() {}

    static List<Overload> functions() {
        return List.of(
                binary("&", (left, right) -> left & right),
                binary("|", (left, right) -> left | right),
                binary("#", (left, right) -> left ^ right),
                binary("gcd", (left, right) -> divisor(left, right).longValueExact()),
                binary(
                        "lcm",
                        (left, right) -> left == 0 || right == 0
                                ? 0
                                : Math.absExact(Math.multiplyExact(
                                        left / divisor(left, right).longValueExact(), right))),
                shift("<<", (value, count) -> value << count),
                shift(">>", (value, count) -> value >> count),
                Overload.fixed(
                        "to_hex",
                        Kernels.bytes((in, row, out) -> out.append(Integer.toHexString((int) in.longs(0)[row]))),
                        VARCHAR,
                        INTEGER),
                Overload.fixed(
                        "to_hex",
                        Kernels.bytes((in, row, out) -> out.append(Long.toHexString(in.longs(0)[row]))),
                        VARCHAR,
                        BIGINT));
    }

    private static BigInteger divisor(long left, long right) {
        return BigInteger.valueOf(left).gcd(BigInteger.valueOf(right));
    }

    private static Overload binary(String name, LongBinaryOperator operator) {
        Kernel kernel = Kernels.longs(
                (in, row) -> Failures.checked(operator.applyAsLong(in.longs(0)[row], in.longs(1)[row]), in.result()));
        return Overload.of(
                name,
                operands -> {
                    Type common = operands.common();
                    return common != null && common.isInteger() ? Signature.uniform(common, common, 2) : null;
                },
                site -> kernel);
    }

    private static Overload shift(String name, LongBinaryOperator operator) {
        return Overload.of(
                name,
                operands -> operands.size() == 2 && operands.type(0).isInteger()
                        ? Signature.of(operands.type(0), operands.type(0), BIGINT)
                        : null,
                site -> {
                    int unused = Long.SIZE - Integers.bits(site.result());
                    int countMask = (unused == 0 ? Long.SIZE : Integer.SIZE) - 1;
                    return Kernels.longs((in, row) ->
                            (operator.applyAsLong(in.longs(0)[row], in.longs(1)[row] & countMask) << unused) >> unused);
                });
    }
}
