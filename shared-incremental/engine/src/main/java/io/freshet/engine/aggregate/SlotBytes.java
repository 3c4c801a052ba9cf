package io.freshet.engine.aggregate;

import io.freshet.engine.data.BytesColumn;
import java.util.Arrays;

/** A byte string for each slot, or none, in one array. */
final class SlotBytes {
    private byte[] arena = new byte[256];
    private int used;
    private int[] starts = {};
    private int[] rooms = {};

    /** One more than the length; 0 for none. */
    private int[] sizes = {};

    void grow(int capacity) {
        starts = Arrays.copyOf(starts, capacity);
        rooms = Arrays.copyOf(rooms, capacity);
        sizes = Arrays.copyOf(sizes, capacity);
    }

    long bytes() {
        return used;
    }

    boolean has(int slot) {
        return sizes[slot] > 0;
    }

    void clear(int slot) {
        sizes[slot] = 0;
    }

    void set(int slot, BytesColumn column, int row) {
        set(slot, column.bytes(), column.start(row), column.length(row));
    }

    /** Compares a slot's bytes with a row's, unsigned. */
    int compare(int slot, BytesColumn column, int row) {
        return Arrays.compareUnsigned(
                arena,
                starts[slot],
                starts[slot] + sizes[slot] - 1,
                column.bytes(),
                column.start(row),
                column.end(row));
    }

    BytesColumn column(int from, int to) {
        BytesColumn.Builder column = new BytesColumn.Builder(to - from);
        for (int slot = from; slot < to; slot++) {
            if (has(slot)) {
                column.append(arena, starts[slot], sizes[slot] - 1);
            } else {
                column.appendNull();
            }
        }
        return column.build();
    }

    void save(int slot, RecordWriter record) {
        record.writeLong(sizes[slot]);
        if (has(slot)) {
            record.writeBytes(arena, starts[slot], sizes[slot] - 1);
        }
    }

    void load(int slot, RecordReader record) {
        int length = record.readInt() - 1;
        if (length >= 0) {
            set(slot, record.bytes(), record.skip(length), length);
        }
    }

    private void set(int slot, byte[] source, int offset, int length) {
        if (length > rooms[slot]) {
            rooms[slot] = Math.max(length, 2 * rooms[slot]);
            starts[slot] = used;
            used = Math.addExact(used, rooms[slot]);
            if (used > arena.length) {
                arena = Arrays.copyOf(arena, Math.max(used, 2 * arena.length));
            }
        }
        System.arraycopy(source, offset, arena, starts[slot], length);
        sizes[slot] = length + 1;
    }
}
