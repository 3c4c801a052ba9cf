package io.freshet.iceberg.maintain;

import io.freshet.engine.memory.Scratch;
import io.freshet.engine.row.Keys;
import java.util.function.BiConsumer;
import java.util.function.LongPredicate;

/** Where each live row is, by its key. */
interface PositionIndex {
    LongPredicate ANY_FILE = file -> true;

    /** Adds a place for each key. Returns a row whose key may have only one and has two, or -1. */
    int add(Keys keys, Places places);

    /** Changes places that are in the index. */
    void move(Keys keys, Places from, Places to);

    /** For each row, removes and returns a place of its own with its key and row hash, in one of these files, if any. */
    Places remove(Keys keys, long[] hashes, LongPredicate files);

    /** Removes every entry, and hands them over in batches. The index must not be used meanwhile. */
    void drain(Scratch scratch, BiConsumer<Keys, Places> action);
}
