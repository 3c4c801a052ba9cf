package io.freshet.engine.state;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * One page of a {@link PagedTree}: cells in order. After the header comes each cell's offset, and the cells fill the page
 * from its end. A cell is two lengths, a key and a value; each length has a flag for bytes that go on outside the page.
 */
final class Node {
    static final int BYTES = 4096;
    static final int NO_PAGE = -1;

    /** Three cells of this size fit a page, so both halves of a split do. */
    static final int MAX_CELL_BYTES = 1320;

    static final int CELL_HEADER = 4;
    static final int OVERFLOWS = 0x8000;

    private static final int IS_LEAF = 0;
    private static final int COUNT = 2;
    private static final int CELLS_START = 4;
    private static final int FREE_BYTES = 6;
    private static final int OFFSETS = 8;
    private static final VarHandle CHAR = MethodHandles.byteArrayViewVarHandle(char[].class, ByteOrder.LITTLE_ENDIAN);

    final byte[] bytes = new byte[BYTES];

    /** The page that this holds; {@link #NO_PAGE} once it has left the cache, which will use it for another. */
    int page = NO_PAGE;

    boolean dirty;

    /** Whether it has been used since the cache last thought of evicting it. */
    boolean used;

    void clear(boolean leaf) {
        bytes[IS_LEAF] = (byte) (leaf ? 1 : 0);
        set(bytes, COUNT, 0);
        set(bytes, CELLS_START, BYTES);
        set(bytes, FREE_BYTES, BYTES - OFFSETS);
        dirty = true;
    }

    boolean isLeaf() {
        return bytes[IS_LEAF] != 0;
    }

    int count() {
        return get(COUNT);
    }

    /** Where a cell starts. The methods that take a {@code cell} take this. */
    int cell(int index) {
        return get(OFFSETS + 2 * index);
    }

    int keyLength(int cell) {
        return get(cell) & ~OVERFLOWS;
    }

    boolean keyOverflows(int cell) {
        return get(cell) >= OVERFLOWS;
    }

    int valueStart(int cell) {
        return cell + CELL_HEADER + keyLength(cell);
    }

    int valueLength(int cell) {
        return get(cell + 2) & ~OVERFLOWS;
    }

    boolean valueOverflows(int cell) {
        return get(cell + 2) >= OVERFLOWS;
    }

    /** The page that a cell of an inner node points to. */
    int child(int index) {
        return Pages.getInt(bytes, valueStart(cell(index)));
    }

    byte[] copyOfCell(int index) {
        int cell = cell(index);
        return Arrays.copyOfRange(bytes, cell, cell + size(cell));
    }

    private int size(int cell) {
        return CELL_HEADER + keyLength(cell) + valueLength(cell);
    }

    /** Adds the cell that these bytes start with, and says whether there was room. */
    boolean insert(int index, byte[] cell, int size) {
        int count = count();
        if (size + 2 > get(FREE_BYTES)) {
            return false;
        }
        if (get(CELLS_START) - size < OFFSETS + 2 * (count + 1)) {
            closeGaps();
        }
        int start = get(CELLS_START) - size;
        System.arraycopy(cell, 0, bytes, start, size);
        System.arraycopy(bytes, OFFSETS + 2 * index, bytes, OFFSETS + 2 * (index + 1), 2 * (count - index));
        set(bytes, OFFSETS + 2 * index, start);
        set(bytes, CELLS_START, start);
        set(bytes, COUNT, count + 1);
        set(bytes, FREE_BYTES, get(FREE_BYTES) - size - 2);
        dirty = true;
        return true;
    }

    void remove(int index) {
        int count = count() - 1;
        set(bytes, FREE_BYTES, get(FREE_BYTES) + size(cell(index)) + 2);
        System.arraycopy(bytes, OFFSETS + 2 * (index + 1), bytes, OFFSETS + 2 * index, 2 * (count - index));
        set(bytes, COUNT, count);
        dirty = true;
    }

    private void closeGaps() {
        byte[] packed = new byte[BYTES];
        int start = BYTES;
        for (int index = 0; index < count(); index++) {
            int cell = cell(index);
            start -= size(cell);
            System.arraycopy(bytes, cell, packed, start, size(cell));
            set(bytes, OFFSETS + 2 * index, start);
        }
        System.arraycopy(packed, start, bytes, start, BYTES - start);
        set(bytes, CELLS_START, start);
    }

    private int get(int at) {
        return (char) CHAR.get(bytes, at);
    }

    static void set(byte[] target, int at, int value) {
        CHAR.set(target, at, (char) value);
    }
}
