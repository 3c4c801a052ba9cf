package io.freshet.engine.data;

import org.jspecify.annotations.Nullable;

/**
 * Values of one type. A column never changes once made, though it exposes its arrays to kernels.
 *
 * <p>The arrays may be longer than the column. The slot of a NULL holds some valid value, which means nothing.
 */
public abstract sealed class Column
        permits LongColumn, DoubleColumn, WideColumn, BytesColumn, ArrayColumn, StructColumn {
    private final int size;
    private final boolean @Nullable [] nulls;

    Column(int size, boolean @Nullable [] nulls) {
        this.size = size;
        this.nulls = nulls;
    }

    public final int size() {
        return size;
    }

    /** Which rows are NULL; absent if none is. */
    public final boolean @Nullable [] nulls() {
        return nulls;
    }

    public final boolean isNull(int row) {
        return nulls != null && nulls[row];
    }

    /** The values at the first {@code count} of these rows, which may repeat. Row -1 gives NULL. */
    public abstract Column take(int[] rows, int count);

    /** Roughly the heap that the column holds. */
    public abstract long retainedBytes();

    final boolean @Nullable [] takeNulls(int[] rows, int count) {
        boolean[] taken = null;
        for (int i = 0; i < count; i++) {
            if (rows[i] < 0 || isNull(rows[i])) {
                if (taken == null) {
                    taken = new boolean[count];
                }
                taken[i] = true;
            }
        }
        return taken;
    }

    final long baseBytes() {
        return 64L + (nulls == null ? 0 : nulls.length);
    }

    /** Offsets for the taken rows of a column whose row i spans {@code offsets[i]} to {@code offsets[i + 1]}. */
    static int[] takeOffsets(int[] offsets, int[] rows, int count) {
        int[] taken = new int[count + 1];
        long end = 0;
        for (int i = 0; i < count; i++) {
            int row = rows[i];
            end += row < 0 ? 0 : offsets[row + 1] - offsets[row];
            taken[i + 1] = (int) end;
        }
        BatchLimit.check(end);
        taken[count] = Math.toIntExact(end);
        return taken;
    }
}
