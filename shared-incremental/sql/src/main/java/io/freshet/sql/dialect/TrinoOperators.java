package io.freshet.sql.dialect;

import static io.freshet.sql.dialect.Parameter.ANY;
import static io.freshet.sql.dialect.Parameter.BOOLEAN;
import static io.freshet.sql.dialect.Parameter.NUMBER;
import static io.freshet.sql.dialect.Parameter.OPERAND;

import io.freshet.engine.plan.Expression;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.Integers;
import java.util.List;
import java.util.stream.IntStream;

/** Trino's arithmetic, comparisons and conditionals. */
final class TrinoOperators {
    private static final int LEAST_SCALE = 6;

    private final TrinoConversions conversions;

    TrinoOperators(TrinoConversions conversions) {
        this.conversions = conversions;
    }

    void addTo(FunctionTable operators, FunctionTable functions) {
        for (String symbol : List.of("+", "-", "*", "/", "%")) {
            operators.add(symbol, operands -> arithmetic(symbol, operands), OPERAND, OPERAND);
        }
        operators.add("negate", FunctionTable.plain("negate"), NUMBER);
        for (String symbol : List.of("=", "<>", "<", "<=", ">", ">=", "is_distinct_from", "is_not_distinct_from")) {
            operators.add(symbol, operands -> compare(symbol, operands), ANY, ANY);
        }
        operators.addRepeating("in", this::in, ANY, ANY);
        operators.addRepeating("array", operands -> CommonForms.alike("array", operands, conversions), ANY);
        operators.addRepeating("row", TrinoOperators::row, ANY);

        functions.add("mod", arguments -> arithmetic("%", arguments), OPERAND, OPERAND);
        functions.add(
                "if",
                arguments -> CommonForms.choice(List.of(arguments.get(0), arguments.get(1), Term.NULL), conversions),
                BOOLEAN,
                ANY);
        functions.add("nullif", this::nullIf, ANY, ANY);
        functions.add(
                "try",
                arguments -> Terms.call("trino.try", arguments.get(0).type(), arguments)
                        .with(arguments.get(0).detail()),
                ANY);
        functions.addRepeating("greatest", arguments -> extreme("greatest", arguments), ANY);
        functions.addRepeating("least", arguments -> extreme("least", arguments), ANY);
    }

    private Term arithmetic(String symbol, List<Term> operands) {
        List<Term> unified = conversions.unify(symbol, operands);
        Type common = unified.get(0).type();
        if (common.isFloating()) {
            return Terms.call("ieee." + symbol, common, unified);
        }
        if (common.isInteger()) {
            return Terms.plain(symbol, unified);
        }
        if (operands.stream().anyMatch(Term::untyped)) {
            throw Terms.unsupported(symbol, operands);
        }
        return Terms.call(
                symbol,
                decimalResult(
                        symbol,
                        Integers.asDecimal(operands.get(0).type()),
                        Integers.asDecimal(operands.get(1).type())),
                operands);
    }

    private static Type decimalResult(String symbol, Type left, Type right) {
        int leftWhole = left.precision() - left.scale();
        int rightWhole = right.precision() - right.scale();
        int scale = Math.max(left.scale(), right.scale());
        return switch (symbol) {
            case "*" -> bounded(leftWhole + rightWhole, left.scale() + right.scale());
            case "/" -> bounded(leftWhole + right.scale(), Math.max(LEAST_SCALE, left.scale() + right.precision() + 1));
            case "%" -> Type.decimal(Math.min(leftWhole, rightWhole) + scale, scale);
            default -> {
                int whole = Math.max(leftWhole, rightWhole);
                yield Type.decimal(
                        Math.min(Type.MAX_PRECISION, whole + scale + 1), Math.min(scale, Type.MAX_PRECISION - whole));
            }
        };
    }

    /** Past 38 digits a result gives up places, down to six. Spark does the same. */
    static Type bounded(int whole, int scale) {
        return Type.decimal(
                Math.min(Type.MAX_PRECISION, whole + scale),
                Math.min(scale, Math.max(LEAST_SCALE, Type.MAX_PRECISION - whole)));
    }

    private Term compare(String symbol, List<Term> operands) {
        List<Term> left = members(operands.get(0));
        List<Term> right = members(operands.get(1));
        if (!left.isEmpty() && left.size() == right.size() && (symbol.equals("=") || symbol.equals("<>"))) {
            return Terms.plain(
                    symbol.equals("=") ? "and" : "or",
                    IntStream.range(0, left.size())
                            .mapToObj(index -> compare(symbol, List.of(left.get(index), right.get(index))))
                            .toList());
        }
        List<Term> unified = conversions.unify(symbol, operands);
        Term plain = Terms.plain(symbol, unified);
        if (symbol.startsWith("is_")) {
            return plain;
        }
        if (!flat(symbol, unified).isFloating()) {
            return plain;
        }
        Term exact = Terms.call("ieee." + symbol, Type.BOOLEAN, unified);
        // The engine's own equality, which also holds for two NaNs, can be a join's key.
        return symbol.equals("=") ? Terms.plain("and", plain, exact) : exact;
    }

    private Term in(List<Term> operands) {
        if (members(operands.get(0)).isEmpty()) {
            List<Term> unified = conversions.unify("IN", operands);
            if (!flat("IN", unified).isFloating()) {
                return Terms.plain("in", unified);
            }
            return Terms.plain(
                    "or",
                    unified.stream()
                            .skip(1)
                            .map(other -> Terms.call("ieee.=", Type.BOOLEAN, unified.get(0), other))
                            .toList());
        }
        return Terms.plain(
                "or",
                operands.stream()
                        .skip(1)
                        .map(other -> compare("=", List.of(operands.get(0), other)))
                        .toList());
    }

    private Term nullIf(List<Term> arguments) {
        Term value = arguments.get(0);
        return Terms.plain("case", compare("=", arguments), Terms.literal(null, value.type()), value)
                .with(value.detail());
    }

    /** NULL if any argument is. NaN is neither the greatest nor the least. */
    private Term extreme(String name, List<Term> arguments) {
        List<Term> values = conversions.unify(name, arguments);
        Term best = flat(name, values).isFloating() && name.equals("greatest")
                ? Terms.plain(
                        "negate",
                        Terms.plain(
                                "least",
                                values.stream()
                                        .map(value -> Terms.plain("negate", value))
                                        .toList()))
                : Terms.plain(name, values);
        return Terms.unlessAnyIsNull(values, best.with(Detail.common(values)));
    }

    /** The type of values that are compared. Within an array or a row, Trino's comparison of NULLs is not the engine's. */
    private static Type flat(String name, List<Term> values) {
        if (!values.get(0).type().fields().isEmpty()) {
            throw Terms.unsupported(name, values);
        }
        return values.get(0).type();
    }

    private static Term row(List<Term> members) {
        if (members.stream()
                .anyMatch(
                        member -> member.kind() != Kind.DATE && !member.detail().equals(Detail.STORED))) {
            throw Terms.unsupported("ROW", members);
        }
        return Terms.plain("row", members);
    }

    private static List<Term> members(Term row) {
        if (!(row.expression() instanceof Expression.Call call)
                || !call.function().equals("row")) {
            return List.of();
        }
        return call.arguments().stream()
                .map(member -> member.equals(Term.NULL.expression()) ? Term.NULL : Term.of(member))
                .toList();
    }
}
