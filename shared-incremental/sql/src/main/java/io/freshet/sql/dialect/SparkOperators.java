package io.freshet.sql.dialect;

import static io.freshet.sql.dialect.Parameter.ANY;
import static io.freshet.sql.dialect.Parameter.ARRAY;
import static io.freshet.sql.dialect.Parameter.INTEGER;
import static io.freshet.sql.dialect.Parameter.MAP;
import static io.freshet.sql.dialect.Parameter.NUMBER;
import static io.freshet.sql.dialect.Parameter.OPERAND;
import static io.freshet.sql.dialect.Parameter.SMALL;
import static io.freshet.sql.dialect.Parameter.TEXT;
import static io.freshet.sql.dialect.Parameter.WHOLE;
import static java.util.Objects.requireNonNull;

import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import java.util.List;
import java.util.Map;

/** Spark's arithmetic, comparisons, conditionals and containers. */
final class SparkOperators {
    private static final int LEAST_SCALE = 6;

    private final SparkConversions conversions;

    SparkOperators(SparkConversions conversions) {
        this.conversions = conversions;
    }

    void addTo(FunctionTable operators, FunctionTable functions) {
        for (String symbol : List.of("+", "-", "*", "/", "%")) {
            operators.add(symbol, operands -> arithmetic(symbol, operands), OPERAND, OPERAND);
        }
        operators.add("div", this::wholeQuotient, WHOLE, WHOLE);
        operators.add("negate", this::negate, NUMBER);
        Map.of("&", "and", "|", "or", "^", "xor")
                .forEach((symbol, name) -> operators.add(
                        symbol,
                        operands -> {
                            List<Term> unified = conversions.unify(symbol, operands);
                            return Terms.call("bits." + name, unified.get(0).type(), unified);
                        },
                        INTEGER,
                        INTEGER));
        for (String symbol : List.of("=", "<>", "<", "<=", ">", ">=", "is_distinct_from", "is_not_distinct_from")) {
            operators.add(symbol, operands -> Terms.plain(symbol, comparable(symbol, operands)), ANY, ANY);
        }
        operators.addRepeating(
                "in", operands -> Terms.plain("in", flat("IN", conversions.unify("IN", operands))), ANY, ANY);
        operators.add("element", this::subscript, ARRAY, SMALL);
        operators.add("element", operands -> CommonForms.lookUp(operands, conversions), MAP, ANY);

        functions.add("mod", arguments -> arithmetic("%", arguments), OPERAND, OPERAND);
        functions.add("try_divide", arguments -> Terms.quiet(arithmetic("/", arguments), arguments), OPERAND, OPERAND);
        addConditionals(functions);
        addContainers(functions);
    }

    private void addConditionals(FunctionTable table) {
        table.add("nvl ifnull", arguments -> CommonForms.alike("coalesce", arguments, conversions), ANY, ANY);
        table.add(
                "nvl2",
                arguments -> CommonForms.choice(
                        List.of(Terms.plain("is_not_null", arguments.get(0)), arguments.get(1), arguments.get(2)),
                        conversions),
                ANY,
                ANY,
                ANY);
        table.add(
                "nullif",
                arguments -> Terms.plain(
                                "case",
                                Terms.plain("=", comparable("nullif", arguments)),
                                Terms.literal(null, arguments.get(0).type()),
                                arguments.get(0))
                        .with(arguments.get(0).detail()),
                ANY,
                ANY);
        table.add("isnull", FunctionTable.plain("is_null"), ANY);
        table.add("isnotnull", FunctionTable.plain("is_not_null"), ANY);
        for (String name : List.of("greatest", "least")) {
            table.addRepeating(
                    name, arguments -> CommonForms.alike(name, flat(name, arguments), conversions), ANY, ANY);
        }
    }

    private void addContainers(FunctionTable table) {
        table.addRepeating("array", arguments -> CommonForms.alike("array", arguments, conversions), ANY);
        for (Parameter container : List.of(ARRAY, MAP)) {
            table.add(
                    "size cardinality",
                    arguments -> {
                        Term size = Terms.plain("cardinality", arguments);
                        return conversions.ansi()
                                ? size
                                : Terms.plain("coalesce", size, Terms.literal("-1", Type.INTEGER));
                    },
                    container);
        }
        table.add(
                "element_at",
                arguments -> CommonForms.element(
                        conversions.ansi() ? "array.required_element_at" : "array.element_at",
                        arguments.get(0),
                        arguments.get(1)),
                ARRAY,
                SMALL);
        table.add("element_at", arguments -> CommonForms.lookUp(arguments, conversions), MAP, ANY);
        table.add("array_sort", arguments -> CommonForms.rearranged("array.sort", arguments.get(0)), ARRAY);
        table.add("array_distinct", arguments -> CommonForms.rearranged("array.distinct", arguments.get(0)), ARRAY);
        table.add("array_compact", arguments -> compact(arguments.get(0)), ARRAY);

        Map.of("array_min", 1, "array_max", -1)
                .forEach((name, end) -> table.add(
                        name,
                        arguments -> CommonForms.element(
                                "array.element_at",
                                CommonForms.rearranged("array.sort", compact(arguments.get(0))),
                                Terms.whole(end)),
                        ARRAY));
        table.add("array_contains", arguments -> CommonForms.contains(arguments, conversions), ARRAY, ANY);
        table.add("array_join", CommonForms::join, ARRAY, TEXT);
        table.add("array_join", CommonForms::join, ARRAY, TEXT, TEXT);
    }

    private Term arithmetic(String symbol, List<Term> operands) {
        if (operands.stream().allMatch(Term::untyped)) {
            throw Terms.unsupported(symbol, operands);
        }
        boolean exact = operands.stream().noneMatch(operand -> operand.type().isFloating());
        if (exact && operands.stream().anyMatch(operand -> operand.kind() == Kind.DECIMAL)) {
            if (operands.stream().anyMatch(Term::untyped)) {
                throw Terms.unsupported(symbol, operands);
            }
            Type result = decimalResult(symbol, digitsOf(operands.get(0)), digitsOf(operands.get(1)));
            return conversions.byMode(Terms.call(symbol, result, operands), operands);
        }
        List<Term> unified = symbol.equals("/")
                ? operands.stream()
                        .map(operand -> conversions.cast(operand, Type.DOUBLE))
                        .toList()
                : conversions.unify(symbol, operands);
        Type type = unified.get(0).type();
        if (symbol.equals("/") || symbol.equals("%")) {
            return conversions.byMode(
                    Terms.call(type.isFloating() ? "spark." + symbol : symbol, type, unified), unified);
        }
        return Terms.call(
                type.isFloating() ? "ieee." + symbol : conversions.ansi() ? symbol : "wrapping." + symbol,
                type,
                unified);
    }

    /** The decimal that an exact number counts as beside another. An integer literal has only its own digits. */
    private static Type digitsOf(Term value) {
        String literal = value.literal();
        return literal != null && value.type().isInteger() && value.kind() != Kind.TINYINT
                ? Literals.decimal(literal).type()
                : SparkConversions.asDecimal(value.type());
    }

    private static Type decimalResult(String symbol, Type left, Type right) {
        int leftWhole = left.precision() - left.scale();
        int rightWhole = right.precision() - right.scale();
        int scale = Math.max(left.scale(), right.scale());
        return switch (symbol) {
            case "*" -> TrinoOperators.bounded(leftWhole + rightWhole + 1, left.scale() + right.scale());
            case "/" ->
                TrinoOperators.bounded(
                        leftWhole + right.scale(), Math.max(LEAST_SCALE, left.scale() + right.precision() + 1));
            case "%" -> TrinoOperators.bounded(Math.min(leftWhole, rightWhole), scale);
            default -> TrinoOperators.bounded(Math.max(leftWhole, rightWhole) + 1, scale);
        };
    }

    private Term wholeQuotient(List<Term> operands) {
        return conversions.byMode(Terms.call(conversions.ansi() ? "/" : "wrapping./", Type.BIGINT, operands), operands);
    }

    private Term negate(List<Term> operands) {
        Term value = operands.get(0);
        return value.type().isInteger() && !conversions.ansi()
                ? Terms.call("wrapping.-", value.type(), Terms.whole(0), value)
                : Terms.plain("negate", value);
    }

    private static Term compact(Term array) {
        return Terms.call("array.compact", array.type(), array).with(array.detail());
    }

    private Term subscript(List<Term> operands) {
        Term position = Terms.plain("+", operands.get(1), Terms.whole(1));
        return conversions.ansi()
                ? CommonForms.element("array.required_element", operands.get(0), position)
                : Terms.plain("element", operands.get(0), position)
                        .with(operands.get(0).detail());
    }

    /** Two operands in one type. A text takes the other's type, which ANSI mode widens. */
    private List<Term> comparable(String name, List<Term> operands) {
        for (int index = 0; index < 2; index++) {
            Term text = operands.get(index);
            Type other = operands.get(1 - index).type();
            if (text.kind() == Kind.VARCHAR && !text.untyped() && other.kind() != Kind.VARCHAR) {
                boolean widened = other.kind() == Kind.DECIMAL || (conversions.ansi() && other.isNumeric());
                Type common = !widened ? other : other.isInteger() ? Type.BIGINT : Type.DOUBLE;
                return operands.stream()
                        .map(operand -> conversions.cast(operand, common))
                        .toList();
            }
        }
        boolean decimals = operands.stream().anyMatch(operand -> operand.kind() == Kind.DECIMAL);
        return flat(
                name,
                conversions.unify(
                        name,
                        operands.stream()
                                .map(operand -> decimals && operand.type().isInteger() && operand.literal() != null
                                        ? Literals.decimal(requireNonNull(operand.literal()))
                                        : operand)
                                .toList()));
    }

    /** Within an array or a struct Spark puts NULL first, and the engine last. */
    private static List<Term> flat(String name, List<Term> values) {
        if (values.stream().anyMatch(value -> !value.type().fields().isEmpty())) {
            throw Terms.unsupported(name, values);
        }
        return values;
    }
}
