package io.freshet.engine.data;

import static com.google.common.base.Preconditions.checkArgument;

import io.freshet.engine.type.Type;
import java.util.Arrays;
import java.util.List;

/**
 * A batch of rows, each with a signed weight: how many copies of it were added or taken away. An update is -1 and +1.
 * A delta never changes once made. It may repeat a row, and it may have rows but no columns.
 */
public final class Delta {
    /** The number of rows at which a producer ends a batch. */
    public static final int BATCH_ROWS = 4096;

    private final int size;
    private final List<Column> columns;
    private final long[] weights;

    public Delta(int size, List<? extends Column> columns, long[] weights) {
        this.size = size;
        this.columns = List.copyOf(columns);
        this.weights = weights;
        for (Column column : columns) {
            checkArgument(column.size() == size, "A column of %s rows in a delta of %s", column.size(), size);
        }
    }

    /** One new copy of each row. */
    public static Delta inserts(int size, List<? extends Column> columns) {
        long[] weights = new long[size];
        Arrays.fill(weights, 1);
        return new Delta(size, columns, weights);
    }

    /** The rows of all these deltas, in order. */
    public static Delta concat(List<Type> types, List<Delta> deltas) {
        if (deltas.size() == 1) {
            return deltas.get(0);
        }
        int size = deltas.stream().mapToInt(Delta::size).sum();
        List<ColumnBuilder> builders = ColumnBuilder.of(types, size);
        long[] weights = new long[size];
        int filled = 0;
        for (Delta delta : deltas) {
            for (int index = 0; index < builders.size(); index++) {
                ColumnBuilder builder = builders.get(index);
                Column column = delta.column(index);
                for (int row = 0; row < delta.size; row++) {
                    builder.appendFrom(column, row);
                }
            }
            System.arraycopy(delta.weights, 0, weights, filled, delta.size);
            filled += delta.size;
        }
        return new Delta(size, ColumnBuilder.build(builders), weights);
    }

    public int size() {
        return size;
    }

    public List<Column> columns() {
        return columns;
    }

    public List<Column> columns(List<Integer> indexes) {
        return indexes.stream().map(columns::get).toList();
    }

    public Column column(int index) {
        return columns.get(index);
    }

    /** The weights; the array may be longer than the delta. */
    public long[] weights() {
        return weights;
    }

    public long weight(int row) {
        return weights[row];
    }

    /** The same rows and weights, with other columns. */
    public Delta withColumns(List<? extends Column> newColumns) {
        return new Delta(size, newColumns, weights);
    }

    public Delta negate() {
        long[] negated = new long[size];
        Arrays.setAll(negated, row -> -weights[row]);
        return new Delta(size, columns, negated);
    }

    /** The first {@code count} of these rows, with their weights. */
    public Delta take(int[] rows, int count) {
        long[] taken = new long[count];
        for (int i = 0; i < count; i++) {
            taken[i] = weights[rows[i]];
        }
        return new Delta(
                count, columns.stream().map(column -> column.take(rows, count)).toList(), taken);
    }

    public long retainedBytes() {
        return 8L * weights.length
                + columns.stream().mapToLong(Column::retainedBytes).sum();
    }
}
