package io.freshet.engine.aggregate;

import io.freshet.engine.data.Column;
import io.freshet.engine.row.Keys;
import java.util.function.IntConsumer;

/**
 * The running value of one call for the groups that a step is working on, each in a numbered slot. Between steps a
 * group is only what {@link #save} wrote, and what the accumulator has put into state tables of its own.
 *
 * <p>Rows may be taken away before they are added, so a slot may pass through states that no set of rows has. It is
 * saved and loaded in such states too, but never asked for a result.
 */
interface Accumulator {
    /** Makes room for this many slots. A new slot stands for no rows. */
    void grow(int capacity);

    /** Fills a new slot with what {@link #save} wrote. */
    void load(int slot, RecordReader record);

    void save(int slot, RecordWriter record);

    void add(GroupedRows rows);

    /** Called once the step's input has ended, before the results, with the key of every slot. */
    default void settle(Keys groups) {}

    /** The results of the slots from {@code from} up to {@code to}. One that its type cannot hold is NULL. */
    Column results(int from, int to, IntConsumer overflowed);

    /** The bytes held beyond a fixed few for each slot. */
    default long variableBytes() {
        return 0;
    }
}
