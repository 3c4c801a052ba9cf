package io.freshet.engine.aggregate;

import com.google.common.collect.ImmutableMap;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Spelling;
import io.freshet.engine.type.Type;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;

/** The aggregate functions by name, with PostgreSQL's result types. */
public final class AggregateFunctions {
    private static final ImmutableMap<String, AggregateFunction> FUNCTIONS =
            ImmutableMap.<String, AggregateFunction>builder()
                    .put("count", new Count())
                    .put("sum", new Sum())
                    .put("avg", new Average())
                    .put("min", new Extreme(false))
                    .put("max", new Extreme(true))
                    .put("var_pop", new Variance(false, false))
                    .put("var_samp", new Variance(true, false))
                    .put("variance", new Variance(true, false))
                    .put("stddev_pop", new Variance(false, true))
                    .put("stddev_samp", new Variance(true, true))
                    .put("stddev", new Variance(true, true))
                    .put("bool_and", new Bitwise(Bitwise.Operation.AND, true))
                    .put("every", new Bitwise(Bitwise.Operation.AND, true))
                    .put("bool_or", new Bitwise(Bitwise.Operation.OR, true))
                    .put("bit_and", new Bitwise(Bitwise.Operation.AND, false))
                    .put("bit_or", new Bitwise(Bitwise.Operation.OR, false))
                    .put("bit_xor", new Bitwise(Bitwise.Operation.XOR, false))
                    .put("min_by", Pick.MIN_BY)
                    .put("max_by", Pick.MAX_BY)
                    .put("arg_min", Pick.ARG_MIN)
                    .put("arg_max", Pick.ARG_MAX)
                    .put("first_value", Pick.FIRST_VALUE)
                    .put("last_value", Pick.LAST_VALUE)
                    .put("any_value", Pick.ANY_VALUE)
                    .put("array_agg", Listing.ARRAY_AGG)
                    .put("string_agg", Listing.STRING_AGG)
                    .put("approx_count_distinct", new DistinctEstimate())
                    .buildOrThrow();

    private AggregateFunctions() {}

    /** The names, in lower case. {@code COUNT(*)} is {@code count} with no arguments. */
    public static Set<String> names() {
        return FUNCTIONS.keySet();
    }

    /** The type of a call's result. An unknown function, or arguments that it does not take, are refused. */
    public static Type resultType(String name, List<Type> arguments) {
        return named(name)
                .resultType(arguments)
                .orElseThrow(() -> new FreshetException(
                        ErrorCode.NOT_FOUND,
                        "function %s(%s) does not exist; cast its arguments to types that it takes"
                                .formatted(
                                        name,
                                        arguments.stream().map(Type::toString).collect(Collectors.joining(", ")))));
    }

    static AggregateFunction named(String name) {
        AggregateFunction function = FUNCTIONS.get(name.toLowerCase(Locale.ROOT));
        if (function == null) {
            throw new FreshetException(
                    ErrorCode.NOT_FOUND,
                    "aggregate function \"" + name + "\" does not exist" + Spelling.hint(name, names()));
        }
        return function;
    }
}
