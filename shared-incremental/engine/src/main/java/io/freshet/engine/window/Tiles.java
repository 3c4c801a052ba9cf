package io.freshet.engine.window;

import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.data.LongColumn;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** ntile. It stores the first row of each bucket, so that a change costs the rows that move to another bucket. */
final class Tiles implements Summary {
    static final int MOST = 4096;

    private static final long MOST_MOVED_ROWS = 100_000;

    private final int buckets;
    private List<byte[]> starts = List.of();
    private int bucket;

    Tiles(int buckets) {
        this.buckets = buckets;
    }

    @Override
    public byte[] update(Partition partition, byte @Nullable [] stored) {
        starts = new ArrayList<>();
        if (stored != null
                && partition.oldSize >= buckets
                && partition.changeCount * buckets < Math.min(partition.size, MOST_MOVED_ROWS)) {
            move(partition, Strings.unpack(stored));
        } else {
            partition.allChanged = true;
            Run rows = partition.rows(null, 1);
            for (int next = 1; next < Math.min(buckets, partition.size); next++) {
                starts.add(rows.at(rowsBefore(next, partition.size)).sortKey());
            }
        }
        return Strings.pack(starts);
    }

    private void move(Partition partition, List<byte[]> oldStarts) {
        Run changes = partition.changes();
        long change = 0;
        long addedBefore = 0;
        for (byte[] old : oldStarts) {
            for (; changes.has(change) && changes.at(change).compare(old) < 0; change++) {
                addedBefore += changes.at(change).sign();
            }
            int next = starts.size() + 1;
            long shift = rowsBefore(next, partition.size) - rowsBefore(next, partition.oldSize) - addedBefore;
            Run rows = partition.rows(old, 1);
            starts.add(rows.at(shift).sortKey());
            for (long row = Math.min(0, shift); row < Math.max(0, shift); row++) {
                partition.moved.add(rows.at(row).sortKey());
            }
        }
    }

    private long rowsBefore(int index, long size) {
        return index * (size / buckets) + Math.min(index, size % buckets);
    }

    @Override
    public void start(Partition partition, Run run, long position, byte @Nullable [] carry) {
        int found = Collections.binarySearch(starts, run.at(position).sortKey(), Arrays::compareUnsigned);
        bucket = found < 0 ? -found - 1 : found;
    }

    @Override
    public byte[] next(Run run, long position, ColumnBuilder results) {
        while (bucket < starts.size() && run.at(position).compare(starts.get(bucket)) >= 0) {
            bucket++;
        }
        ((LongColumn.Builder) results).append(bucket + 1L);
        return Strings.EMPTY;
    }
}
