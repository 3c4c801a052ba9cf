package io.freshet.iceberg.maintain;

import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.row.Keys;
import java.util.Arrays;

/** Links the rows of a batch that have the same key and the same row hash. */
final class Repeats {
    static final int END = -1;

    private final int[] next;
    private final boolean[] repeat;

    Repeats(Keys keys, long[] hashes) {
        int size = keys.size();
        next = new int[size];
        repeat = new boolean[size];
        int[] slots = new int[Integer.highestOneBit(size * 4 + 1)];
        Arrays.fill(slots, END);
        int mask = slots.length - 1;
        BytesColumn encoded = keys.encoded();
        for (int row = size - 1; row >= 0; row--) {
            int slot = (int) keys.hashAt(row) & mask;
            while (slots[slot] != END
                    && !(hashes[slots[slot]] == hashes[row] && encoded.sameBytes(row, encoded, slots[slot]))) {
                slot = (slot + 1) & mask;
            }
            next[row] = slots[slot];
            if (next[row] != END) {
                repeat[next[row]] = true;
            }
            slots[slot] = row;
        }
    }

    /** Whether an earlier row is the same. */
    boolean isRepeat(int row) {
        return repeat[row];
    }

    /** The next row that is the same, or {@link #END}. */
    int next(int row) {
        return next[row];
    }
}
