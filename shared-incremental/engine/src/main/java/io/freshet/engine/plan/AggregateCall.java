package io.freshet.engine.plan;

import io.freshet.engine.type.Type;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One aggregate function over columns of the input.
 *
 * @param filter a boolean column; only the rows where it is true count
 */
public record AggregateCall(
        String function,
        List<Integer> arguments,
        boolean distinct,
        @Nullable Integer filter,
        Type type) implements Serializable {
    public AggregateCall {
        arguments = List.copyOf(arguments);
    }
}
