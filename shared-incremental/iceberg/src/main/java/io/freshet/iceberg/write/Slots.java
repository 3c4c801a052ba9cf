package io.freshet.iceberg.write;

import io.freshet.engine.data.ArrayColumn;
import io.freshet.engine.data.Column;

/**
 * The entries of a Parquet column at one depth of nesting. Each has a repetition level, a definition level, and the row
 * of the column at that depth which fills it, or {@link #ABSENT} below a NULL or an empty array.
 *
 * <p>Slots never change once made, so the members of a struct share them.
 */
final class Slots {
    static final int ABSENT = -1;

    private final int count;
    private final int[] rows;
    private final byte[] repetitions;
    private final byte[] definitions;
    private final int depth;

    private Slots(int count, int[] rows, byte[] repetitions, byte[] definitions, int depth) {
        this.count = count;
        this.rows = rows;
        this.repetitions = repetitions;
        this.definitions = definitions;
        this.depth = depth;
    }

    static Slots ofRows(int start, int count) {
        int[] rows = new int[count];
        for (int i = 0; i < count; i++) {
            rows[i] = start + i;
        }
        byte[] zeros = new byte[count];
        return new Slots(count, rows, zeros, zeros, 0);
    }

    int count() {
        return count;
    }

    int[] rows() {
        return rows;
    }

    byte[] repetitions() {
        return repetitions;
    }

    byte[] definitions() {
        return definitions;
    }

    boolean meetsNull(Column column) {
        boolean[] nulls = column.nulls();
        for (int i = 0; nulls != null && i < count; i++) {
            if (rows[i] != ABSENT && nulls[rows[i]]) {
                return true;
            }
        }
        return false;
    }

    /** The slots inside an optional field whose values are this column's. */
    Slots optional(Column column) {
        boolean[] nulls = column.nulls();
        int[] present = nulls == null ? rows : new int[count];
        for (int i = 0; nulls != null && i < count; i++) {
            present[i] = rows[i] == ABSENT || nulls[rows[i]] ? ABSENT : rows[i];
        }
        byte[] defined = new byte[count];
        for (int i = 0; i < count; i++) {
            defined[i] = (byte) (definitions[i] + (~present[i] >>> 31));
        }
        return new Slots(count, present, repetitions, defined, depth);
    }

    /** The slots of these arrays' elements. */
    Slots elements(ArrayColumn arrays) {
        int total = 0;
        for (int i = 0; i < count; i++) {
            total += rows[i] == ABSENT ? 1 : Math.max(1, arrays.end(rows[i]) - arrays.start(rows[i]));
        }
        Slots inner = new Slots(total, new int[total], new byte[total], new byte[total], depth + 1);
        int at = 0;
        for (int i = 0; i < count; i++) {
            int start = rows[i] == ABSENT ? 0 : arrays.start(rows[i]);
            int end = rows[i] == ABSENT ? 0 : arrays.end(rows[i]);
            if (start == end) {
                inner.set(at++, ABSENT, repetitions[i], definitions[i]);
            }
            for (int element = start; element < end; element++) {
                inner.set(at++, element, element == start ? repetitions[i] : inner.depth, definitions[i] + 1);
            }
        }
        return inner;
    }

    private void set(int slot, int row, int repetition, int definition) {
        rows[slot] = row;
        repetitions[slot] = (byte) repetition;
        definitions[slot] = (byte) definition;
    }
}
