package io.freshet.engine.state;

import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.row.Keys;
import org.jspecify.annotations.Nullable;

/** For each key, entries that are ordered by the unsigned bytes of a sort key. Every operation is O(log n) a row. */
public interface OrderedStateMap {
    /** The value at each key and sort key, or NULL where there is none. */
    BytesColumn get(Keys keys, BytesColumn sortKeys);

    /** Sets the value at each key and sort key, in order. A NULL value removes the entry. */
    void put(Keys keys, BytesColumn sortKeys, BytesColumn values);

    /**
     * The entries under one of these keys. The map must not change while the cursor is in use.
     *
     * @param from the sort key to start at or, if it is absent, beyond; null starts at the end that the walk leaves from
     */
    Cursor entries(Keys keys, int row, byte @Nullable [] from, boolean descending);

    /** Walks entries in order. */
    interface Cursor extends AutoCloseable {
        /** Moves to the next entry, at first to the first, and says whether there is one. */
        boolean next();

        void appendSortKey(BytesColumn.Builder target);

        void appendValue(BytesColumn.Builder target);

        @Override
        void close();
    }
}
