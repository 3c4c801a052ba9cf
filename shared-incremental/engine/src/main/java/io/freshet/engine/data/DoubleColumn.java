package io.freshet.engine.data;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Floating-point numbers of either width. */
public final class DoubleColumn extends Column {
    private final double[] values;

    public DoubleColumn(int size, boolean @Nullable [] nulls, double[] values) {
        super(size, nulls);
        this.values = values;
    }

    public double[] values() {
        return values;
    }

    public double get(int row) {
        return values[row];
    }

    @Override
    public DoubleColumn take(int[] rows, int count) {
        double[] taken = new double[count];
        for (int i = 0; i < count; i++) {
            taken[i] = rows[i] < 0 ? 0 : values[rows[i]];
        }
        return new DoubleColumn(count, takeNulls(rows, count), taken);
    }

    @Override
    public long retainedBytes() {
        return baseBytes() + 8L * values.length;
    }

    /** Builds a {@link DoubleColumn}. */
    public static final class Builder extends ColumnBuilder {
        private double[] values;

        public Builder(int capacity) {
            super(capacity);
            values = new double[capacity];
        }

        public void append(double value) {
            int row = addRow();
            values[row] = value;
        }

        @Override
        void appendValue(Column column, int row) {
            append(((DoubleColumn) column).values[row]);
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
        public DoubleColumn build() {
            return new DoubleColumn(size(), nulls(), values);
        }
    }
}
