package io.freshet.engine.aggregate;

import io.freshet.engine.data.Column;
import io.freshet.engine.data.LongColumn;
import java.util.Arrays;
import java.util.function.IntConsumer;

/** MIN or MAX of integers, short decimals and times that are never taken away: one comparison a row. */
final class RunningLongExtremes implements Accumulator {
    private final boolean greatest;
    private long[] extremes = {};
    private boolean[] present = {};

    RunningLongExtremes(boolean greatest) {
        this.greatest = greatest;
    }

    @Override
    public void grow(int capacity) {
        extremes = Arrays.copyOf(extremes, capacity);
        present = Arrays.copyOf(present, capacity);
    }

    @Override
    public void load(int slot, RecordReader record) {
        present[slot] = record.readLong() != 0;
        extremes[slot] = record.readLong();
    }

    @Override
    public void save(int slot, RecordWriter record) {
        record.writeLong(present[slot] ? 1 : 0);
        record.writeLong(extremes[slot]);
    }

    @Override
    public void add(GroupedRows input) {
        long[] values = ((LongColumn) input.arguments.get(0)).values();
        for (int i = 0; i < input.count; i++) {
            int row = input.rows[i];
            int slot = input.slots[row];
            if (!present[slot] || (greatest ? values[row] > extremes[slot] : values[row] < extremes[slot])) {
                present[slot] = true;
                extremes[slot] = values[row];
            }
        }
    }

    @Override
    public Column results(int from, int to, IntConsumer overflowed) {
        LongColumn.Builder results = new LongColumn.Builder(to - from);
        for (int slot = from; slot < to; slot++) {
            if (present[slot]) {
                results.append(extremes[slot]);
            } else {
                results.appendNull();
            }
        }
        return results.build();
    }
}
