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
    private static final ImmutableMap<String, AggregateFunction> FUNCTIONS = ImmutableMap.of(
            "count", new Count(),
            "sum", new Sum(),
            "avg", new Average(),
            "min", new Extreme(false),
            "max", new Extreme(true));

    /** These serve Trino's and Spark's dialects, and take only doubles. */
    private static final ImmutableMap<String, AggregateFunction> VARIANTS = ImmutableMap.of(
            "var_pop",
            new Variance(false, false),
            "var_samp",
            new Variance(true, false),
            "stddev_pop",
            new Variance(false, true),
            "stddev_samp",
            new Variance(true, true));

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
        AggregateFunction function = FUNCTIONS.getOrDefault(name.toLowerCase(Locale.ROOT), VARIANTS.get(name));
        if (function == null) {
            throw new FreshetException(
                    ErrorCode.NOT_FOUND,
                    "aggregate function \"" + name + "\" does not exist" + Spelling.hint(name, names()));
        }
        return function;
    }
}
