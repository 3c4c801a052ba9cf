package io.freshet.iceberg.maintain;

import io.freshet.engine.data.Delta;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.PrimitiveIterator;
import java.util.stream.IntStream;

/** One partition's rows that are in no file yet. A row is known by its ordinal, which removals do not change. */
final class MemoryRows {
    private final List<Batch> batches = new ArrayList<>();
    private final BitSet removed = new BitSet();
    private int size;
    private long bytes;

    /** The number of rows ever added, which is the next row's ordinal. */
    int size() {
        return size;
    }

    long bytes() {
        return bytes;
    }

    void add(Delta rows) {
        batches.add(new Batch(size, rows));
        size += rows.size();
        bytes += rows.retainedBytes();
    }

    void remove(int ordinal) {
        removed.set(ordinal);
    }

    /** The rows that remain, in the order of their ordinals. */
    List<Delta> live() {
        List<Delta> live = new ArrayList<>();
        for (Batch batch : batches) {
            Delta rows = batch.live(removed);
            if (rows.size() > 0) {
                live.add(rows);
            }
        }
        return live;
    }

    /** The ordinals of {@link #live}. */
    PrimitiveIterator.OfInt liveOrdinals() {
        return IntStream.range(0, size).filter(ordinal -> !removed.get(ordinal)).iterator();
    }

    private static final class Batch {
        private final int first;
        private final Delta rows;
        private Delta live;

        Batch(int first, Delta rows) {
            this.first = first;
            this.rows = rows;
            live = rows;
        }

        Delta live(BitSet removed) {
            BitSet gone = removed.get(first, first + rows.size());
            if (rows.size() - gone.cardinality() != live.size()) {
                gone.flip(0, rows.size());
                int[] kept = gone.stream().toArray();
                live = rows.take(kept, kept.length);
            }
            return live;
        }
    }
}
