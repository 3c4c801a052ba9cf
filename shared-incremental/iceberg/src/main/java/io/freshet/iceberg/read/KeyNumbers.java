package io.freshet.iceberg.read;

import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.row.Keys;
import java.util.Arrays;

/** Numbers distinct encoded keys 0, 1, 2 and so on, in memory. Once it is filled, any thread may look keys up. */
public final class KeyNumbers {
    private int[] table = new int[16];
    private int[] hashes = new int[8];
    private int[] offsets = new int[9];
    private byte[] bytes = new byte[128];
    private int size;

    public int size() {
        return size;
    }

    /** The number of a row's key, or -1. */
    public int find(Keys keys, int row) {
        return table[slotOf(keys, row)] - 1;
    }

    /** The number of a row's key, which is added if it is new. */
    public int add(Keys keys, int row) {
        if (size == hashes.length) {
            grow();
        }
        int slot = slotOf(keys, row);
        if (table[slot] == 0) {
            BytesColumn encoded = keys.encoded();
            int end = Math.addExact(offsets[size], encoded.length(row));
            if (end > bytes.length) {
                bytes = Arrays.copyOf(bytes, Math.max(end, 2 * bytes.length));
            }
            System.arraycopy(encoded.bytes(), encoded.start(row), bytes, offsets[size], encoded.length(row));
            hashes[size] = (int) keys.hashAt(row);
            offsets[++size] = end;
            table[slot] = size;
        }
        return table[slot] - 1;
    }

    long retainedBytes() {
        return bytes.length + 16L * hashes.length;
    }

    private int slotOf(Keys keys, int row) {
        BytesColumn encoded = keys.encoded();
        int hash = (int) keys.hashAt(row);
        int mask = table.length - 1;
        for (int slot = hash & mask; ; slot = (slot + 1) & mask) {
            int number = table[slot] - 1;
            if (number < 0
                    || (hashes[number] == hash
                            && Arrays.equals(
                                    bytes,
                                    offsets[number],
                                    offsets[number + 1],
                                    encoded.bytes(),
                                    encoded.start(row),
                                    encoded.end(row)))) {
                return slot;
            }
        }
    }

    private void grow() {
        hashes = Arrays.copyOf(hashes, 2 * size);
        offsets = Arrays.copyOf(offsets, 2 * size + 1);
        table = new int[4 * size];
        int mask = table.length - 1;
        for (int number = 0; number < size; number++) {
            int slot = hashes[number] & mask;
            while (table[slot] != 0) {
                slot = (slot + 1) & mask;
            }
            table[slot] = number + 1;
        }
    }
}
