package io.freshet.iceberg.write;

import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Delta;
import io.freshet.engine.memory.DeltaBuffer;
import io.freshet.engine.memory.MemoryBudget;
import io.freshet.engine.memory.Scratch;
import io.freshet.engine.operator.Consolidation;
import io.freshet.engine.row.Keys;
import io.freshet.engine.type.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/**
 * A stable sort of rows by their last column, which is bytes. Past a memory limit it writes sorted runs to local files.
 * Runs of one length are merged as soon as there are enough, so the number of open files is logarithmic.
 */
final class RowSorter implements AutoCloseable {
    private static final int FAN_IN = 32;

    private final List<Type> types;
    private final Scratch scratch;
    private final long limitBytes;
    private final List<Delta> buffered = new ArrayList<>();
    private final List<Run> runs = new ArrayList<>();
    private long bufferedBytes;
    /** So few that a batch of each of the runs in a merge fits the limit. */
    private int batchRows = Delta.BATCH_ROWS;

    private record Run(DeltaBuffer rows, int level) {}

    RowSorter(List<Type> types, Scratch scratch, long limitBytes) {
        this.types = types;
        this.scratch = scratch;
        this.limitBytes = limitBytes;
    }

    void add(Delta rows) {
        buffered.add(rows);
        account(rows.retainedBytes());
        if (bufferedBytes > limitBytes) {
            spill();
        }
    }

    /** Hands over all rows in order, and forgets them. */
    void drain(Consumer<Delta> action) {
        if (runs.isEmpty()) {
            sortBuffered(action);
        } else {
            spill();
            merge(runs, action);
        }
    }

    @Override
    public void close() {
        buffered.clear();
        account(-bufferedBytes);
        runs.forEach(run -> run.rows().close());
        runs.clear();
    }

    private void spill() {
        long rows = buffered.stream().mapToLong(Delta::size).sum();
        if (rows == 0) {
            return;
        }
        batchRows = (int) Math.max(1, Math.min(batchRows, rows * limitBytes / bufferedBytes / FAN_IN));
        sortBuffered(newRun(0)::add);
        while (runs.size() >= FAN_IN
                && runs.get(runs.size() - FAN_IN).level()
                        == runs.get(runs.size() - 1).level()) {
            int end = runs.size();
            DeltaBuffer merged = newRun(runs.get(end - 1).level() + 1);
            merge(runs.subList(end - FAN_IN, end), merged::add);
        }
    }

    /** With no budget, a buffer keeps only its first batch in memory. */
    private DeltaBuffer newRun(int level) {
        DeltaBuffer rows = new DeltaBuffer(types, new Scratch(new MemoryBudget(0), scratch.directory()));
        runs.add(new Run(rows, level));
        return rows;
    }

    private void merge(List<Run> merged, Consumer<Delta> action) {
        new RunMerge(types, merged.stream().map(run -> run.rows().drain()).toList(), batchRows).forEach(action);
        merged.clear();
    }

    private void sortBuffered(Consumer<Delta> action) {
        if (buffered.isEmpty()) {
            return;
        }
        Delta all = Delta.concat(types, buffered);
        buffered.clear();
        int[] order = order((BytesColumn) all.column(types.size() - 1));
        for (int start = 0; start < order.length; start += batchRows) {
            int[] rows = Arrays.copyOfRange(order, start, Math.min(order.length, start + batchRows));
            action.accept(all.take(rows, rows.length));
        }
        account(-bufferedBytes);
    }

    /** Compares only the distinct keys, so rows of a few partitions are grouped in linear time. */
    private static int[] order(BytesColumn keys) {
        int[] first = Consolidation.firstOccurrences(Keys.of(keys));
        int[] slots = new int[first.length];
        List<Integer> distinct = new ArrayList<>();
        for (int row = 0; row < first.length; row++) {
            if (slots[first[row]]++ == 0) {
                distinct.add(row);
            }
        }
        distinct.sort((row, other) -> keys.compare(row, keys, other));
        int next = 0;
        for (int row : distinct) {
            int count = slots[row];
            slots[row] = next;
            next += count;
        }
        int[] order = new int[first.length];
        for (int row = 0; row < first.length; row++) {
            order[slots[first[row]]++] = row;
        }
        return order;
    }

    private void account(long bytes) {
        bufferedBytes += bytes;
        scratch.budget().add(bytes);
    }
}
