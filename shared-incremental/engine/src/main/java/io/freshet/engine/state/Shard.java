package io.freshet.engine.state;

import io.freshet.engine.row.Keys;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A table's entries in a range of key groups, all in memory or all on disk. */
abstract class Shard {
    private long entries;
    private long liveBytes;

    /** Makes one change. */
    abstract void apply(Entry change);

    /** Every entry, as the change that would create it. */
    abstract void scan(Consumer<Entry> sink);

    /** Like {@link #scan}, with each key's values together if that makes a copy faster to build and to read. */
    void scanForCopy(Consumer<Entry> sink) {
        scan(sink);
    }

    abstract long memoryBytes();

    /** Starts the memory reads that a probe will need, so that a batch waits for them together. Any number results. */
    int prefetchSlot(long hash) {
        return 0;
    }

    /** The second round of {@link #prefetchSlot}, which reads what the slot points to. */
    int prefetchKey(long hash) {
        return 0;
    }

    /** Frees what is not on the heap. What is on the heap stays readable, for cursors that are still walking it. */
    void release() {}

    final long entries() {
        return entries;
    }

    /** About what the entries would take in a base file. */
    final long liveBytes() {
        return liveBytes;
    }

    final void count(int addedEntries, long addedBytes) {
        entries += addedEntries;
        liveBytes += addedBytes;
    }

    /** The shard of a map, whose sort keys are all empty. */
    interface Values {
        /** Points the entry's value at the one stored for its key and sort key, and says whether there is one. */
        boolean get(Entry entry);
    }

    /** The shard of an ordered map. */
    interface Ordered extends Values {
        OrderedStateMap.Cursor entries(Entry key, byte @Nullable [] from, boolean descending);
    }

    /** The shard of a table of bags. A head spares a second search for the key that was looked up last. */
    interface Bags {
        /** The key's head; {@link Pages#NONE} if it has no values, unless one is to be added. */
        int head(Entry key, boolean adding);

        /** Returns the value's new weight. */
        long add(int head, Entry change);

        /** The weight of the entry's value in a bag that merges. */
        long weight(int head, Entry entry);

        long filled(int head);

        /** Starts reading the first value of some bags. Any number results. */
        default int prefetchValues(int head, long wanted) {
            return 0;
        }

        /** Takes the head of any key that was looked up since the last write to it. */
        void open(int head, Keys keys, int row, int bag, BagCursor cursor);
    }
}
