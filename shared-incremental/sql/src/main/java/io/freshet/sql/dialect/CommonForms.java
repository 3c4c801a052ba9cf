package io.freshet.sql.dialect;

import static io.freshet.sql.dialect.Parameter.ANY;
import static io.freshet.sql.dialect.Parameter.BOOLEAN;
import static io.freshet.sql.dialect.Parameter.CONSTANT;
import static io.freshet.sql.dialect.Parameter.DOUBLE;
import static io.freshet.sql.dialect.Parameter.INTERVAL;
import static io.freshet.sql.dialect.Parameter.MAP;
import static io.freshet.sql.dialect.Parameter.MOMENT;
import static io.freshet.sql.dialect.Parameter.TEXT;
import static io.freshet.sql.dialect.Parameter.WHOLE;
import static java.util.Objects.requireNonNull;

import io.freshet.engine.plan.Expression;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** The operators and functions that mean the same in Trino and Spark, once each has converted their arguments. */
final class CommonForms {
    private CommonForms() {}

    static void addOperators(FunctionTable table, Conversions conversions) {
        for (String name : List.of("and", "or", "not", "is_true", "is_false")) {
            table.addRepeating(name, FunctionTable.plain(name), BOOLEAN);
        }
        for (String name : List.of("is_null", "is_not_null")) {
            table.add(name, FunctionTable.plain(name), ANY);
        }
        table.addRepeating("case", operands -> choice(operands, conversions), ANY);
        table.addRepeating("coalesce", operands -> alike("coalesce", operands, conversions), ANY);
        table.add("field", CommonForms::field, ANY, CONSTANT);
        table.add(
                "negate",
                operands -> Terms.plain("negate", operands).with(operands.get(0).detail()),
                INTERVAL);
        table.add("*", operands -> times(operands.get(0), operands.get(1)), INTERVAL, WHOLE);
        table.add("*", operands -> times(operands.get(1), operands.get(0)), WHOLE, INTERVAL);
    }

    static void addFunctions(FunctionTable table, Conversions conversions) {
        table.addRepeating("coalesce", arguments -> alike("coalesce", arguments, conversions), ANY);
        table.add("if", arguments -> choice(arguments, conversions), BOOLEAN, ANY, ANY);
        for (String name : List.of(
                "sqrt", "cbrt", "exp", "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "degrees",
                "radians")) {
            table.add(name, FunctionTable.variant("ieee." + name, Type.DOUBLE), DOUBLE);
        }
        table.add("pow power", FunctionTable.variant("ieee.power", Type.DOUBLE), DOUBLE, DOUBLE);
        table.add("pi", arguments -> Terms.floating(Math.PI));
        table.add("e", arguments -> Terms.floating(Math.E));
        table.addRepeating("concat_ws", FunctionTable.plain("concat_ws"), TEXT, TEXT);
        table.add("reverse", FunctionTable.plain("reverse"), TEXT);
        table.add("map_keys", arguments -> members("map.keys", 0, arguments.get(0)), MAP);
        table.add("map_values", arguments -> members("map.values", 1, arguments.get(0)), MAP);
        // The binder refuses these in a view, and says why.
        table.add("now current_timestamp", FunctionTable.plain("now"));
        table.add("current_date", FunctionTable.plain("current_date"));
        table.add("localtimestamp", FunctionTable.plain("localtimestamp"));
        table.add("rand random", FunctionTable.plain("random"));
    }

    /** A function whose arguments and result all have one type. */
    static Term alike(String name, List<Term> arguments, Conversions conversions) {
        List<Term> values = conversions.unify(name, arguments);
        return Terms.plain(name, values).with(Detail.common(values));
    }

    /** Conditions and values alternate, and the last operand is the ELSE. */
    static Term choice(List<Term> operands, Conversions conversions) {
        IntPredicate isValue = index -> index % 2 == 1 || index == operands.size() - 1;
        List<Term> values = conversions.unify(
                "CASE",
                IntStream.range(0, operands.size())
                        .filter(isValue)
                        .mapToObj(operands::get)
                        .toList());
        List<Term> converted = IntStream.range(0, operands.size())
                .mapToObj(index -> isValue.test(index) ? values.get(index / 2) : operands.get(index))
                .toList();
        return Terms.plain("case", converted).with(Detail.common(values));
    }

    /** The sums and differences of two intervals, and of a moment and an interval, which {@code shift} adds to it. */
    static void addShifts(FunctionTable operators, BinaryOperator<Term> shift) {
        for (String symbol : List.of("+", "-")) {
            operators.add(symbol, operands -> combine(symbol, operands), INTERVAL, INTERVAL);
            operators.add(
                    symbol,
                    operands -> shift.apply(operands.get(0), signed(symbol, operands.get(1))),
                    MOMENT,
                    INTERVAL);
        }
        operators.add("+", operands -> shift.apply(operands.get(1), signed("+", operands.get(0))), INTERVAL, MOMENT);
    }

    /** The sum or difference of two intervals that count the same thing. */
    private static Term combine(String operator, List<Term> intervals) {
        Detail detail = Detail.common(intervals);
        if (detail.span() == Detail.Span.UNKNOWN) {
            throw Terms.unsupported("mixing months with days or times in one interval");
        }
        return Terms.plain(operator, intervals).with(detail);
    }

    /** An interval that one of these dialects made. One from a table may hold both months and days. */
    static Term signed(String operator, Term interval) {
        if (interval.detail().span() == Detail.Span.UNKNOWN && !(interval.expression() instanceof Expression.Literal)) {
            throw Terms.unsupported("arithmetic with a column of PostgreSQL's INTERVAL");
        }
        return operator.equals("-") ? Terms.plain("negate", interval).with(interval.detail()) : interval;
    }

    /** The value that a map has for a key, or NULL. */
    static Term lookUp(List<Term> operands, Conversions conversions) {
        Type key = operands.get(0).type().element().fieldTypes().get(0);
        Term wanted = conversions
                .unify("a map's key", List.of(Terms.literal(null, key), operands.get(1)))
                .get(1);
        if (!wanted.type().equals(key) || key.isFloating()) {
            throw Terms.unsupported("looking up " + wanted.type() + " among keys of " + key);
        }
        return Terms.plain("element", operands.get(0), wanted)
                .with(operands.get(0).detail());
    }

    static Term contains(List<Term> arguments, Conversions conversions) {
        Term wanted = conversions
                .unify(
                        "contains",
                        List.of(Terms.literal(null, arguments.get(0).type().element()), arguments.get(1)))
                .get(1);
        if (wanted.type().isFloating() || !wanted.type().fields().isEmpty()) {
            throw Terms.unsupported("searching an array of " + wanted.type());
        }
        return Terms.call(
                "array.contains", Type.BOOLEAN, conversions.cast(arguments.get(0), Type.array(wanted.type())), wanted);
    }

    static Term element(String function, Term array, Term position) {
        return Terms.call(function, array.type().element(), array, position).with(array.detail());
    }

    /** A function that compares an array's elements, where the engine does so as both hosts do. */
    static Term rearranged(String function, Term array) {
        if (array.type().element().isFloating()
                || !array.type().element().fields().isEmpty()) {
            throw Terms.unsupported("comparing the elements of " + array.type());
        }
        return Terms.call(function, array.type(), array).with(array.detail());
    }

    static Term join(List<Term> arguments) {
        if (arguments.get(0).type().element().kind() != Kind.VARCHAR
                && !arguments.get(0).type().element().isInteger()) {
            throw Terms.unsupported("array_join", arguments);
        }
        return Terms.call("array.join", Type.VARCHAR, arguments);
    }

    private static Term times(Term interval, Term factor) {
        Detail.Span span = interval.detail().span() == Detail.Span.DAYS
                ? Detail.Span.TIME
                : interval.detail().span();
        return Terms.call("iso.interval_times", Type.INTERVAL, signed("+", interval), factor)
                .with(Detail.of(span));
    }

    static Term members(String function, int index, Term map) {
        return Terms.call(function, Type.array(map.type().element().fieldTypes().get(index)), map);
    }

    private static Term field(List<Term> operands) {
        String written = requireNonNull(operands.get(1).literal());
        String name = operands.get(0).type().fields().stream()
                .map(Field::name)
                .filter(written::equalsIgnoreCase)
                .findFirst()
                .orElse(written);
        return Terms.plain("field", operands.get(0), Terms.text(name))
                .with(operands.get(0).detail());
    }
}
