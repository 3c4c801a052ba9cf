package io.freshet.engine.window;

import io.freshet.engine.data.ColumnBuilder;
import org.jspecify.annotations.Nullable;

/** Computes one call for consecutive rows of a sweep. "Ahead" and "behind" are in the sweep's direction. */
interface Track {
    /** Whether a row's result or carry may depend on a mark ahead of it. */
    default boolean seesAhead(Run run, long position, Row mark) {
        return false;
    }

    /** Whether a row, or a later one, may depend on a mark behind it other than through the carry. */
    default boolean seesBehind(Run run, long position, Row mark) {
        return false;
    }

    /**
     * Gets ready for a row and those after it.
     *
     * @param carry that of the row before; absent if there is none
     */
    default void start(Partition partition, Run run, long position, byte @Nullable [] carry) {}

    /** Appends the next row's result, and gives its carry. */
    byte[] next(Run run, long position, ColumnBuilder results);

    default void finish(Run run) {}
}
