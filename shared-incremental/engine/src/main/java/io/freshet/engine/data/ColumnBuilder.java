package io.freshet.engine.data;

import io.freshet.engine.type.Type;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Collects values for one column. It is used once: nothing is appended after {@link #build}. */
public abstract sealed class ColumnBuilder
        permits LongColumn.Builder,
                DoubleColumn.Builder,
                WideColumn.Builder,
                BytesColumn.Builder,
                ArrayColumn.Builder,
                StructColumn.Builder {
    private int size;
    private int capacity;
    private boolean @Nullable [] nulls;

    ColumnBuilder(int capacity) {
        this.capacity = capacity;
    }

    /** A builder for this type, with room for {@code capacity} rows before it must grow. */
    public static ColumnBuilder of(Type type, int capacity) {
        return switch (type.layout()) {
            case LONG -> new LongColumn.Builder(capacity);
            case DOUBLE -> new DoubleColumn.Builder(capacity);
            case WIDE -> new WideColumn.Builder(capacity);
            case BYTES -> new BytesColumn.Builder(capacity);
            case ARRAY -> new ArrayColumn.Builder(of(type.element(), capacity), capacity);
            case STRUCT -> new StructColumn.Builder(of(type.fieldTypes(), capacity), capacity);
        };
    }

    public static List<ColumnBuilder> of(List<Type> types, int capacity) {
        return types.stream().map(type -> of(type, capacity)).toList();
    }

    public static List<Column> build(List<ColumnBuilder> builders) {
        return builders.stream().map(builder -> builder.build()).toList();
    }

    public abstract Column build();

    public final int size() {
        return size;
    }

    public final void appendNull() {
        appendFiller();
        if (nulls == null) {
            nulls = new boolean[capacity];
        }
        nulls[size - 1] = true;
    }

    /** Appends one row of a column of the same type. */
    public final void appendFrom(Column column, int row) {
        if (column.isNull(row)) {
            appendNull();
        } else {
            appendValue(column, row);
        }
    }

    /** Drops the rows from {@code newSize} on, and anything appended for a row that was not closed. */
    public final void truncate(int newSize) {
        if (nulls != null) {
            Arrays.fill(nulls, newSize, size, false);
        }
        size = newSize;
        truncateChildren();
    }

    abstract void appendValue(Column column, int row);

    abstract void appendFiller();

    abstract void resize(int capacity);

    void truncateChildren() {}

    final boolean @Nullable [] nulls() {
        return nulls;
    }

    /** Makes room for one more row, and returns its index. */
    final int addRow() {
        if (size == capacity) {
            BatchLimit.check((long) Long.BYTES * capacity);
            capacity = Math.max(16, capacity * 2);
            resize(capacity);
            if (nulls != null) {
                nulls = Arrays.copyOf(nulls, capacity);
            }
        }
        return size++;
    }
}
