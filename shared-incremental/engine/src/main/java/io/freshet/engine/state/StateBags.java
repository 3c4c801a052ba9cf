package io.freshet.engine.state;

import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.row.Keys;

/**
 * For each key, a fixed number of bags of weighted values: several multimaps for the price of one probe. A value whose
 * weight comes to zero is gone. An append-only bag takes no negative weight, and may hold one value several times.
 */
public interface StateBags {
    int MAX_BAGS = Long.SIZE;

    /** Adds each weight to its value in one bag of its key, in order, and looks at the keys on the way. O(1) a row. */
    Probe add(Keys keys, int bag, BytesColumn values, long[] weights);

    Probe find(Keys keys);

    /** The weight of each value in one bag of its key, or 0 if it is not there. The bag must not be append-only. */
    long[] weights(Keys keys, int bag, BytesColumn values);

    boolean isEmpty();

    /** What a batch of keys holds. It outlasts a spill, but not the next write to its table. */
    interface Probe {
        /** A bit for each bag of this row's key that held a value once the row was added. */
        long filled(int row);

        /** The weight that adding this row left its value with; meaningless for an append-only bag or a mere look. */
        long weight(int row);

        /** A hint that these bags will soon be opened. Given for many rows at once, it overlaps their cache misses. */
        void prefetch(int row, long bags);

        /** Puts the cursor before the values in one bag of this row's key. */
        void open(int row, int bag, BagCursor cursor);
    }
}
