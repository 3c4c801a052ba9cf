package io.freshet.engine.window;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.aggregate.AggregateFunctions;
import io.freshet.engine.type.Type;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One call with OVER. Its arguments and filter are positions among the operand's arguments.
 *
 * <ul>
 *   <li>{@code row_number}, {@code rank}, {@code dense_rank} (BIGINT), {@code percent_rank}, {@code cume_dist} (DOUBLE): no
 *       arguments.
 *   <li>{@code ntile} (any integer type): no arguments; the constant is the number of buckets.
 *   <li>{@code lag}, {@code lead}: the value and perhaps a default of the same type; the constant is the offset.
 *   <li>{@code first_value}, {@code last_value}, {@code nth_value}: the value; for the last, the constant is n.
 *   <li>Any name of {@link AggregateFunctions}, with the arguments and type that it has there.
 * </ul>
 *
 * @param function in lower case
 * @param filter for an aggregate, a boolean column; only the rows where it is true count
 * @param distinct for an aggregate
 * @param ignoreNulls for lag, lead and the three value functions
 * @param frame ignored by all but the value functions and aggregates
 */
public record WindowCall(
        String function,
        List<Integer> arguments,
        long constant,
        @Nullable Integer filter,
        boolean distinct,
        boolean ignoreNulls,
        Frame frame,
        Type type)
        implements Serializable {
    public WindowCall {
        arguments = List.copyOf(arguments);
        if ((function.equals("ntile") || function.equals("nth_value")) && constant < 1) {
            throw new FreshetException(
                    ErrorCode.INVALID_VALUE, "argument of " + function + " must be greater than zero");
        }
    }
}
