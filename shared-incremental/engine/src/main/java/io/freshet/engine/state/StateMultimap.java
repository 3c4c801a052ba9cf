package io.freshet.engine.state;

import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.row.Keys;

/** For each key, values with signed weights. A value whose weight comes to zero is gone. */
public interface StateMultimap {
    /** Adds each weight to its value under its key, in order, and gives the weights that result. O(1) a row. */
    long[] add(Keys keys, BytesColumn values, long[] weights);

    /** The values under one of these keys, in no order. The multimap must not change while the cursor is in use. */
    Cursor values(Keys keys, int row);

    boolean isEmpty();

    /** Every entry, in no order. The multimap must not change meanwhile. */
    void forEach(EntryVisitor visitor);

    /** Walks values; each step costs O(1), however many remain. */
    interface Cursor extends AutoCloseable {
        /** Moves to the next value, at first to the first, and says whether there is one. */
        boolean next();

        long weight();

        void appendValue(BytesColumn.Builder target);

        @Override
        void close();
    }

    /** Receives batches of entries. */
    @FunctionalInterface
    interface EntryVisitor {
        void visit(BytesColumn keys, BytesColumn values, long[] weights);
    }
}
