package io.freshet.engine.data;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** 128-bit values: long decimals in two's complement, and intervals. */
public final class WideColumn extends Column {
    private final long[] high;
    private final long[] low;

    public WideColumn(int size, boolean @Nullable [] nulls, long[] high, long[] low) {
        super(size, nulls);
        this.high = high;
        this.low = low;
    }

    public long[] high() {
        return high;
    }

    public long[] low() {
        return low;
    }

    @Override
    public WideColumn take(int[] rows, int count) {
        long[] takenHigh = new long[count];
        long[] takenLow = new long[count];
        for (int i = 0; i < count; i++) {
            if (rows[i] >= 0) {
                takenHigh[i] = high[rows[i]];
                takenLow[i] = low[rows[i]];
            }
        }
        return new WideColumn(count, takeNulls(rows, count), takenHigh, takenLow);
    }

    @Override
    public long retainedBytes() {
        return baseBytes() + 16L * low.length;
    }

    /** Builds a {@link WideColumn}. */
    public static final class Builder extends ColumnBuilder {
        private long[] high;
        private long[] low;

        public Builder(int capacity) {
            super(capacity);
            high = new long[capacity];
            low = new long[capacity];
        }

        public void append(long highWord, long lowWord) {
            int row = addRow();
            high[row] = highWord;
            low[row] = lowWord;
        }

        @Override
        void appendValue(Column column, int row) {
            WideColumn wide = (WideColumn) column;
            append(wide.high[row], wide.low[row]);
        }

        @Override
        void appendFiller() {
            append(0, 0);
        }

        @Override
        void resize(int capacity) {
            high = Arrays.copyOf(high, capacity);
            low = Arrays.copyOf(low, capacity);
        }

        @Override
        public WideColumn build() {
            return new WideColumn(size(), nulls(), high, low);
        }
    }
}
