package io.freshet.engine.plan;

import io.freshet.engine.type.Type;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One aggregate function over columns of the input.
 *
 * @param filter a boolean column; only the rows where it is true count
 * @param order the ORDER BY within the call, as columns of the input
 */
public record AggregateCall(
        String function,
        List<Integer> arguments,
        boolean distinct,
        @Nullable Integer filter,
        Type type,
        List<SortKey> order)
        implements Serializable {
    public AggregateCall {
        arguments = List.copyOf(arguments);
        order = List.copyOf(Objects.requireNonNullElse(order, List.of()));
    }

    public AggregateCall(
            String function, List<Integer> arguments, boolean distinct, @Nullable Integer filter, Type type) {
        this(function, arguments, distinct, filter, type, List.of());
    }
}
