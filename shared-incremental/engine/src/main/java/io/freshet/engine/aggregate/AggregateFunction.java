package io.freshet.engine.aggregate;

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

    /** Whether a row with a NULL argument is left out. */
    default boolean skipsNulls() {
        return true;
    }

    /** Whether a second copy of a value changes nothing, so that DISTINCT needs no state. */
    default boolean ignoresDuplicates() {
        return false;
    }

    /**
     * One call of a function in one partition.
     *
     * @param appendOnly whether all weights are positive
     * @param name what the names of this call's own state tables start with
     */
    record Binding(List<Type> arguments, Type result, boolean appendOnly, StateStore state, String name) {}
}
