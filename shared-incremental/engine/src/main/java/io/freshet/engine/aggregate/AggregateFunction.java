package io.freshet.engine.aggregate;

import io.freshet.engine.plan.SortKey;
import io.freshet.engine.state.StateStore;
import io.freshet.engine.type.Type;
import java.util.List;
import java.util.Optional;

/** One aggregate function. FILTER and DISTINCT are applied before it sees a row. */
interface AggregateFunction {
    /** The type of the result; absent if the function does not take these arguments. */
    Optional<Type> resultType(List<Type> arguments);

    /** An accumulator with no slots yet. */
    Accumulator accumulator(Binding binding);

    /** Whether a row in which this argument is NULL is left out. */
    default boolean skipsNull(int argument) {
        return true;
    }

    /** Whether the call's ORDER BY matters. Its columns then follow the arguments. */
    default boolean followsOrder() {
        return false;
    }

    /** Whether it stores each distinct value of a group. */
    default boolean keepsValues(boolean appendOnly) {
        return false;
    }

    /** Whether a second copy of a value changes nothing, so that DISTINCT needs no state. */
    default boolean ignoresDuplicates() {
        return false;
    }

    /**
     * One call of a function in one partition.
     *
     * @param order the ORDER BY, over the last of the arguments
     * @param appendOnly whether all weights are positive
     * @param name what the names of this call's own state tables start with; an accumulator asks for them when it is made
     */
    record Binding(
            List<Type> arguments,
            List<SortKey> order,
            Type result,
            boolean appendOnly,
            StateStore state,
            String name) {}
}
