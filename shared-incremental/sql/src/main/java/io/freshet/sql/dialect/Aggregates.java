package io.freshet.sql.dialect;

import static io.freshet.sql.dialect.Parameter.ANY;
import static io.freshet.sql.dialect.Parameter.BOOLEAN;
import static io.freshet.sql.dialect.Parameter.DECIMAL;
import static io.freshet.sql.dialect.Parameter.DOUBLE;
import static io.freshet.sql.dialect.Parameter.FLOATING;
import static io.freshet.sql.dialect.Parameter.INTEGER;
import static io.freshet.sql.dialect.Parameter.WHOLE;

import io.freshet.engine.type.Type;
import io.freshet.engine.value.Decimals;
import java.util.List;

/** Trino's and Spark's aggregate functions, as expressions over the engine's. */
final class Aggregates {
    /** Up to this precision, Spark averages decimals in floating point. */
    private static final int SPARK_FLOATING_DIGITS = 11;

    private final Conversions conversions;
    private final DialectRules.Aggregator aggregator;
    private final FunctionTable table;

    private Aggregates(Conversions conversions, DialectRules.Aggregator aggregator) {
        this.conversions = conversions;
        this.aggregator = aggregator;
        table = new FunctionTable(conversions::cast);
        table.add("count", arguments -> add("count", arguments));
        table.addRepeating("count", arguments -> add("count", arguments), ANY);
        table.add(
                "count_if",
                arguments -> add("count", List.of(Terms.when(arguments.get(0), arguments.get(0)))),
                BOOLEAN);
        table.add("bool_and every", arguments -> add("bool_and", arguments), BOOLEAN);
        table.add("bool_or", arguments -> add("bool_or", arguments), BOOLEAN);
        // Any value of the group is a right answer.
        table.add(
                "any_value",
                arguments -> add("any_value", arguments).with(arguments.get(0).detail()),
                ANY);
        table.add("min_by", arguments -> by("min", arguments), ANY, ANY);
        table.add("max_by", arguments -> by("max", arguments), ANY, ANY);
        for (String name : List.of("var_pop", "var_samp", "stddev_pop", "stddev_samp")) {
            String alias = name.equals("var_samp") ? " variance" : name.equals("stddev_samp") ? " stddev" : "";
            table.add(name + alias, arguments -> add(name, arguments), DOUBLE);
        }
    }

    static FunctionTable trino(Conversions conversions, DialectRules.Aggregator aggregator) {
        return new Aggregates(conversions, aggregator).withTrino();
    }

    static FunctionTable spark(Conversions conversions, DialectRules.Aggregator aggregator, boolean ansi) {
        return new Aggregates(conversions, aggregator).withSpark(ansi);
    }

    private FunctionTable withTrino() {
        table.add("arbitrary", arguments -> table.call("any_value", arguments), ANY);
        table.add(
                "array_agg",
                arguments -> add("array_agg", arguments).with(arguments.get(0).detail()),
                ANY);
        for (String operation : List.of("and", "or", "xor")) {
            table.add("bitwise_" + operation + "_agg", arguments -> add("bit_" + operation, arguments), WHOLE);
        }
        table.add("listagg", arguments -> add("string_agg", List.of(arguments.get(0), Terms.text(""))), Parameter.TEXT);
        table.add("listagg", arguments -> add("string_agg", arguments), Parameter.TEXT, Parameter.CONSTANT);
        table.add("map_agg", this::mapOf, ANY, ANY);
        // NaN is the greatest value to the engine, and to Trino's max the least.
        table.add(
                "max",
                arguments -> arguments.get(0).type().isFloating()
                        ? Terms.plain("negate", extreme("min", Terms.plain("negate", arguments)))
                        : extreme("max", arguments.get(0)),
                ANY);
        table.add("min", arguments -> extreme("min", arguments.get(0)), ANY);
        table.add("sum", arguments -> add("sum", arguments, Type.BIGINT), INTEGER);
        table.add("sum", arguments -> add("sum", arguments), DECIMAL);
        table.add("sum", arguments -> add("sum", arguments), FLOATING);
        table.add("avg", arguments -> add("avg", arguments, arguments.get(0).type()), DECIMAL);
        table.add(
                "avg",
                arguments ->
                        conversions.cast(add("avg", arguments), arguments.get(0).type()),
                FLOATING);
        table.add("avg", arguments -> add("avg", arguments), DOUBLE);
        return table;
    }

    private FunctionTable withSpark(boolean ansi) {
        table.add("max", arguments -> extreme("max", arguments.get(0)), ANY);
        table.add("min", arguments -> extreme("min", arguments.get(0)), ANY);
        table.add("any some", arguments -> add("bool_or", arguments), BOOLEAN);
        table.add("collect_list array_agg", arguments -> collect(arguments.get(0)), ANY);
        table.add("collect_set", arguments -> CommonForms.rearranged("array.distinct", collect(arguments.get(0))), ANY);
        for (String name : List.of("bit_and", "bit_or", "bit_xor")) {
            table.add(name, arguments -> add(name, arguments), INTEGER);
        }
        table.add("std", arguments -> add("stddev_samp", arguments), DOUBLE);
        table.add(
                "sum",
                arguments -> ansi
                        ? add("sum", arguments, Type.BIGINT)
                        : Terms.call(
                                "wrapping.low_word",
                                Type.BIGINT,
                                add("sum", arguments, Type.decimal(Type.MAX_PRECISION, 0))),
                INTEGER);
        table.add(
                "sum",
                arguments -> {
                    Type type = arguments.get(0).type();
                    return add(
                            "sum",
                            arguments,
                            Type.decimal(Math.min(Type.MAX_PRECISION, type.precision() + 10), type.scale()));
                },
                DECIMAL);
        table.add("sum", arguments -> add("sum", arguments), DOUBLE);
        table.add("avg mean", arguments -> sparkAverage(arguments.get(0)), DECIMAL);
        table.add("avg mean", arguments -> add("avg", arguments), DOUBLE);
        return table;
    }

    /** Rows with a NULL key are left out. Of several values for one key, Trino takes any. */
    private Term mapOf(List<Term> pair) {
        if (!pair.get(0).detail().equals(Detail.STORED)
                || Terms.holds(pair.get(0).type(), Type::isFloating)) {
            throw Terms.unsupported("map_agg", pair);
        }
        Term all = add("array_agg", List.of(Terms.unlessAnyIsNull(pair.subList(0, 1), Terms.plain("row", pair))));
        Term entries = Terms.call("array.compact", all.type(), all);
        return Terms.when(
                Terms.plain(">", Terms.plain("cardinality", entries), Terms.whole(0)),
                Terms.plain("map_from_entries", entries).with(pair.get(1).detail()));
    }

    /** Spark leaves out NULLs, and gives an empty array for no values. */
    private Term collect(Term value) {
        Term all = add("array_agg", List.of(value));
        return Terms.plain("coalesce", Terms.call("array.compact", all.type(), all), Terms.literal("{}", all.type()));
    }

    private Term sparkAverage(Term value) {
        Type type = value.type();
        Type result = Type.decimal(
                Math.min(Type.MAX_PRECISION, type.precision() + 4), Math.min(Type.MAX_PRECISION, type.scale() + 4));
        if (type.precision() > SPARK_FLOATING_DIGITS) {
            return add("avg", List.of(value), result);
        }
        Term unscaled = Terms.plainCast(Terms.call("iso.same", Type.BIGINT, value), Type.DOUBLE);
        Term power = Terms.floating((double) Decimals.powerOfTen(type.scale()));
        return conversions.cast(Terms.call("ieee./", Type.DOUBLE, add("avg", List.of(unscaled)), power), result);
    }

    /** The hosts order the NULLs within an array or a struct each in its own way. */
    private Term extreme(String function, Term value) {
        if (!value.type().fields().isEmpty()) {
            throw Terms.unsupported(function, List.of(value));
        }
        return add(function, List.of(value)).with(value.detail());
    }

    /** Of the rows that tie, the hosts take any.  */
    private Term by(String function, List<Term> arguments) {
        Term key = arguments.get(1);
        if (!key.type().fields().isEmpty()) {
            throw Terms.unsupported(function + "_by", arguments);
        }
        boolean nanIsLeast =
                function.equals("max") && key.type().isFloating() && conversions instanceof TrinoConversions;
        return add(
                        nanIsLeast ? "min_by" : function + "_by",
                        List.of(arguments.get(0), nanIsLeast ? Terms.plain("negate", key) : key))
                .with(arguments.get(0).detail());
    }

    private Term add(String function, List<Term> arguments) {
        return Term.of(aggregator.add(function, Terms.expressions(arguments)));
    }

    private Term add(String function, List<Term> arguments, Type result) {
        return Term.of(aggregator.add(function, Terms.expressions(arguments), result));
    }
}
