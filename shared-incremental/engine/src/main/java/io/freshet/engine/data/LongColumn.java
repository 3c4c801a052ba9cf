package io.freshet.engine.data;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Booleans, integers, short decimals, dates, times and timestamps. */
public final class LongColumn extends Column {
    private final long[] values;

    public LongColumn(int size, boolean @Nullable [] nulls, long[] values) {
        super(size, nulls);
        this.values = values;
    }

    public long[] values() {
        return values;
    }

    public long get(int row) {
        return values[row];
    }

    @Override
    public LongColumn take(int[] rows, int count) {
        long[] taken = new long[count];
        for (int i = 0; i < count; i++) {
            taken[i] = rows[i] < 0 ? 0 : values[rows[i]];
        }
        return new LongColumn(count, takeNulls(rows, count), taken);
    }

    @Override
    public long retainedBytes() {
        return baseBytes() + 8L * values.length;
    }

    /** Builds a {@link LongColumn}. */
    public static final class Builder extends ColumnBuilder {
        private long[] values;

        public Builder(int capacity) {
            super(capacity);
            values = new long[capacity];
        }

        public void append(long value) {
            int row = addRow();
            values[row] = value;
        }

        @Override
        void appendValue(Column column, int row) {
            append(((LongColumn) column).values[row]);
        }

        @Override
        void appendFiller() {
            append(0);
        }

        @Override
        void resize(int capacity) {
            values = Arrays.copyOf(values, capacity);
        }

        @Override
        public LongColumn build() {
            return new LongColumn(size(), nulls(), values);
        }
    }
}
