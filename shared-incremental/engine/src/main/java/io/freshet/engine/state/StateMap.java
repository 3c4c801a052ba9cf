package io.freshet.engine.state;

import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.row.Keys;

/** One value for each key. Every key must belong to the partition. */
public interface StateMap {
    /** Each key's value, or NULL where it has none. */
    BytesColumn get(Keys keys);

    /** Sets each key's value, in order. A NULL value removes the key. */
    void put(Keys keys, BytesColumn values);

    boolean isEmpty();

    /** Every entry, in no order. The map must not change meanwhile. */
    void forEach(EntryVisitor visitor);

    /** Receives batches of entries. */
    @FunctionalInterface
    interface EntryVisitor {
        void visit(BytesColumn keys, BytesColumn values);
    }
}
