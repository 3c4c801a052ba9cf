package io.freshet.engine.data;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Arrays and maps. Row i is the elements from {@code offsets[i]} to {@code offsets[i + 1]}. */
public final class ArrayColumn extends Column {
    private final int[] offsets;
    private final Column elements;

    public ArrayColumn(int size, boolean @Nullable [] nulls, int[] offsets, Column elements) {
        super(size, nulls);
        this.offsets = offsets;
        this.elements = elements;
    }

    public int[] offsets() {
        return offsets;
    }

    public Column elements() {
        return elements;
    }

    public int start(int row) {
        return offsets[row];
    }

    public int end(int row) {
        return offsets[row + 1];
    }

    @Override
    public ArrayColumn take(int[] rows, int count) {
        int[] takenOffsets = takeOffsets(offsets, rows, count);
        int[] elementRows = new int[takenOffsets[count]];
        for (int i = 0; i < count; i++) {
            for (int at = takenOffsets[i]; at < takenOffsets[i + 1]; at++) {
                elementRows[at] = offsets[rows[i]] + at - takenOffsets[i];
            }
        }
        return new ArrayColumn(
                count, takeNulls(rows, count), takenOffsets, elements.take(elementRows, elementRows.length));
    }

    @Override
    public long retainedBytes() {
        return baseBytes() + 4L * offsets.length + elements.retainedBytes();
    }

    /** Builds an {@link ArrayColumn}: append a row's elements, then close it. */
    public static final class Builder extends ColumnBuilder {
        private final ColumnBuilder elements;
        private int[] offsets;

        public Builder(ColumnBuilder elements, int capacity) {
            super(capacity);
            this.elements = elements;
            offsets = new int[capacity + 1];
        }

        public ColumnBuilder elements() {
            return elements;
        }

        public void closeArray() {
            int row = addRow();
            offsets[row + 1] = elements.size();
        }

        @Override
        void appendValue(Column column, int row) {
            ArrayColumn source = (ArrayColumn) column;
            for (int at = source.start(row); at < source.end(row); at++) {
                elements.appendFrom(source.elements, at);
            }
            closeArray();
        }

        @Override
        void appendFiller() {
            closeArray();
        }

        @Override
        void resize(int capacity) {
            offsets = Arrays.copyOf(offsets, capacity + 1);
        }

        @Override
        void truncateChildren() {
            elements.truncate(offsets[size()]);
        }

        @Override
        public ArrayColumn build() {
            return new ArrayColumn(size(), nulls(), offsets, elements.build());
        }
    }
}
