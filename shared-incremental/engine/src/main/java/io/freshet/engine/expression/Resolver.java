package io.freshet.engine.expression;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Spelling;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Picks the overload whose parameters are nearest to a call's arguments. */
final class Resolver {
    /** The dearest choice for an untyped literal is still cheaper than converting a typed argument. */
    private static final int TYPED_WEIGHT = 16;

    private static final Set<String> UNIFYING =
            Set.of("case", "coalesce", "nullif", "in", "greatest", "least", "array");

    private Resolver() {}

    /** An overload, with the arguments converted to its parameters. */
    record Resolved(ScalarFunction function, List<Expression> arguments, Type result) {}

    static Resolved resolve(String name, Operands operands) {
        ScalarFunction best = null;
        Signature signature = null;
        int lowest = Integer.MAX_VALUE;
        for (ScalarFunction overload : Library.overloads(name)) {
            Signature candidate = overload.resolve(operands);
            int cost = candidate == null ? Coercions.NONE : cost(candidate, operands);
            if (cost != Coercions.NONE && cost < lowest) {
                best = overload;
                signature = candidate;
                lowest = cost;
            }
        }
        if (best == null || signature == null) {
            throw refusal(name, operands);
        }
        Operands exact = withDecimalLiterals(operands, signature);
        if (exact.untyped().size() < operands.untyped().size()) {
            return resolve(name, exact);
        }
        List<Expression> converted = new ArrayList<>();
        for (int index = 0; index < operands.size(); index++) {
            converted.add(Functions.cast(
                    operands.arguments().get(index), signature.parameters().get(index)));
        }
        return new Resolved(best, converted, signature.result());
    }

    static boolean accepts(Signature signature, Operands operands) {
        return cost(signature, operands) != Coercions.NONE;
    }

    /** A name as messages give it, such as {@code operator /} or {@code function sqrt}. */
    static String describe(String name) {
        return (isOperator(name) ? "operator " : "function ") + name;
    }

    private static boolean isOperator(String name) {
        return !name.isEmpty() && !Character.isLetter(name.charAt(0));
    }

    private static int cost(Signature signature, Operands operands) {
        if (signature.parameters().size() != operands.size()) {
            return Coercions.NONE;
        }
        Set<Kind> typed = EnumSet.noneOf(Kind.class);
        int total = 0;
        for (int index = 0; index < operands.size(); index++) {
            if (!operands.isUntyped(index)) {
                int cost = Coercions.cost(
                        operands.type(index), signature.parameters().get(index));
                if (cost == Coercions.NONE) {
                    return cost;
                }
                total += TYPED_WEIGHT * cost;
                typed.add(operands.type(index).kind());
            }
        }
        for (int index : operands.untyped()) {
            Kind kind = signature.parameters().get(index).kind();
            if (!typed.contains(kind)) {
                total += switch (kind) {
                    case VARCHAR -> 1;
                    case DOUBLE, TIMESTAMPTZ -> 2;
                    default -> 3;
                };
            }
        }
        return total;
    }

    /** Types each untyped literal that is to be a decimal, or an array of them, by its own digits, so that it is not rounded. */
    private static Operands withDecimalLiterals(Operands operands, Signature signature) {
        List<Expression> arguments = new ArrayList<>(operands.arguments());
        Set<Integer> untyped = new HashSet<>(operands.untyped());
        for (int index : operands.untyped()) {
            String text = operands.literal(index);
            if (text != null) {
                Type own = exactType(text, signature.parameters().get(index));
                if (own != null) {
                    arguments.set(index, Functions.cast(arguments.get(index), own));
                    untyped.remove(index);
                }
            }
        }
        return new Operands(arguments, untyped);
    }

    /** Null unless the wanted type is such that it might round the text. */
    static @Nullable Type exactType(String text, Type wanted) {
        if (wanted.kind() != Kind.ARRAY || wanted.element().kind() != Kind.DECIMAL) {
            return wanted.kind() == Kind.DECIMAL ? decimalType(text) : null;
        }
        List<Type> elements = Splitter.on(CharMatcher.anyOf("{},\""))
                .omitEmptyStrings()
                .splitToStream(text)
                .flatMap(element -> Stream.ofNullable(decimalType(element)))
                .toList();
        return Functions.commonType(elements).map(Type::array).orElse(null);
    }

    private static @Nullable Type decimalType(String text) {
        try {
            BigDecimal value = new BigDecimal(text.strip());
            long whole = Math.max(0, (long) value.precision() - value.scale());
            if (whole > Type.MAX_PRECISION) {
                return null;
            }
            int scale = (int) Math.min(Math.max(0, value.scale()), Type.MAX_PRECISION - whole);
            return Type.decimal((int) Math.max(1, whole + scale), scale);
        } catch (NumberFormatException e) {
            return null;
        }
    }

    private static FreshetException refusal(String name, Operands operands) {
        List<String> types = IntStream.range(0, operands.size())
                .mapToObj(index -> operands.isUntyped(index)
                        ? "unknown"
                        : operands.type(index).toString())
                .toList();
        String listed = String.join(", ", types);
        if (Library.overloads(name).isEmpty()) {
            List<String> known =
                    Library.names().stream().filter(other -> !isOperator(other)).toList();
            return new FreshetException(
                    ErrorCode.NOT_FOUND,
                    "%s(%s) does not exist%s".formatted(describe(name), listed, Spelling.hint(name, known)));
        }
        String message;
        if (isOperator(name) && types.size() == 2) {
            message = "operator does not exist: %s %s %s; add a cast".formatted(types.get(0), name, types.get(1));
        } else if (UNIFYING.contains(name) && types.size() > 1) {
            message = "%s types cannot be matched: %s".formatted(name.toUpperCase(Locale.ROOT), listed);
        } else {
            message = "%s(%s) does not exist; check the number and types of its arguments"
                    .formatted(describe(name), listed);
        }
        return new FreshetException(ErrorCode.INVALID_STATEMENT, message);
    }
}
