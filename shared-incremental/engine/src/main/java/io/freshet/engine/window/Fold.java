package io.freshet.engine.window;

import io.freshet.engine.data.ColumnBuilder;
import org.jspecify.annotations.Nullable;

/** A function of the rows in a frame, which come and go one at a time. */
interface Fold {
    /** How much of a fold {@link #save} gives. */
    enum Keeping {
        /** Enough to add further rows to, in a few bytes. */
        CARRY,
        /** Nothing of use. */
        MEMORY,
        /** The rest is in state tables, which hold a row until it is taken away. */
        TABLES
    }

    Keeping keeping();

    /**
     * Starts again from what was saved, or from no rows.
     *
     * @param growing whether no row will be taken away
     */
    void load(Partition partition, byte @Nullable [] saved, boolean growing);

    byte[] save();

    /** Adds a row (1) or takes it away (-1). */
    void add(Row row, long position, int sign);

    /**
     * Appends the result for a row.
     *
     * @param excluded whether that row has been added, and must not count
     */
    void appendResult(Row current, long position, boolean excluded, ColumnBuilder results);
}
