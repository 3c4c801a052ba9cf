package io.freshet.engine.state;

import io.freshet.engine.row.Keys;

/**
 * One entry of any table, or one change to it, on its way between a caller, a shard and a file. It is reused: whoever
 * is handed one copies what it wants to keep.
 */
final class Entry {
    /** About what a record in a file takes beyond its key, sort key and value. */
    static final int RECORD_OVERHEAD = 6;

    final Span key = new Span();
    final Span sortKey = new Span();
    final Span value = new Span();
    long hash;
    int bag;

    /** For a bag, what is added to the value's weight. For a map, 1 sets the value and 0 removes it. */
    long weight;

    void setKey(Keys keys, int row) {
        key.set(keys.encoded(), row);
        hash = keys.hashAt(row);
    }

    void setKey(byte[] bytes, int start, int length) {
        key.set(bytes, start, length);
        hash = key.hash();
    }

    /** About what this entry takes in a file. */
    long recordBytes() {
        return (long) RECORD_OVERHEAD + key.length + sortKey.length + value.length;
    }
}
