package io.freshet.engine.aggregate;

import io.freshet.engine.data.ByteRanges;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.row.Keys;
import java.util.Arrays;

/** Numbers distinct keys from 0, in the order in which they are first seen. O(1) a key. */
final class KeyIndex {
    private final BytesColumn.Builder keys = new BytesColumn.Builder(16);
    private int[] table = new int[64];
    private int[] hashes = new int[32];
    private int[] offsets = new int[33];

    int size() {
        return keys.size();
    }

    long keyBytes() {
        return keys.position();
    }

    /** The number of this key; a new key gets {@link #size}. */
    int add(Keys batch, int row) {
        BytesColumn encoded = batch.encoded();
        byte[] known = keys.reserve(0);
        int hash = (int) batch.hashAt(row);
        int mask = table.length - 1;
        int at = hash & mask;
        for (; table[at] != 0; at = (at + 1) & mask) {
            int number = table[at] - 1;
            if (hashes[number] == hash
                    && offsets[number + 1] - offsets[number] == encoded.length(row)
                    && ByteRanges.equal(
                            known, offsets[number], encoded.bytes(), encoded.start(row), encoded.length(row))) {
                return number;
            }
        }
        int number = size();
        keys.appendFrom(encoded, row);
        hashes[number] = hash;
        offsets[number + 1] = keys.position();
        table[at] = number + 1;
        if (size() == hashes.length) {
            grow();
        }
        return number;
    }

    /** The keys by number. None may be added afterwards. */
    Keys build() {
        return Keys.of(keys.build());
    }

    private void grow() {
        hashes = Arrays.copyOf(hashes, 2 * hashes.length);
        offsets = Arrays.copyOf(offsets, hashes.length + 1);
        table = new int[2 * hashes.length];
        int mask = table.length - 1;
        for (int number = 0; number < size(); number++) {
            int at = hashes[number] & mask;
            while (table[at] != 0) {
                at = (at + 1) & mask;
            }
            table[at] = number + 1;
        }
    }
}
