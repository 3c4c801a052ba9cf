package io.freshet.engine.row;

import io.freshet.engine.data.BytesColumn;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * Encoded keys with their hashes. The top eight bits of a hash are the key group, so tables index by the low ones. The
 * hash is part of the stored format. The empty key is in group 0.
 */
public final class Keys {
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private final BytesColumn encoded;
    private final long[] hashes;

    private Keys(BytesColumn encoded, long[] hashes) {
        this.encoded = encoded;
        this.hashes = hashes;
    }

    public static Keys of(BytesColumn encoded) {
        long[] hashes = new long[encoded.size()];
        byte[] bytes = encoded.bytes();
        int[] offsets = encoded.offsets();
        for (int row = 0; row < hashes.length; row++) {
            hashes[row] = hash(bytes, offsets[row], offsets[row + 1]);
        }
        return new Keys(encoded, hashes);
    }

    public static long hash(byte[] bytes, int start, int end) {
        long hash = (end - start) * 0x9E3779B97F4A7C15L;
        int at = start;
        for (; at + 8 <= end; at += 8) {
            hash = mix(hash ^ (long) LONG.get(bytes, at));
        }
        long rest = 0;
        if (at + 8 <= bytes.length) {
            rest = (long) LONG.get(bytes, at) & ((1L << (8 * (end - at))) - 1);
        } else {
            for (int shift = 0; at < end; at++, shift += 8) {
                rest |= (bytes[at] & 0xFFL) << shift;
            }
        }
        return mix(mix(hash ^ rest));
    }

    private static long mix(long value) {
        long spread = (value ^ (value >>> 32)) * 0xD6E8FEB86659FD93L;
        return spread ^ (spread >>> 29);
    }

    public int size() {
        return encoded.size();
    }

    public BytesColumn encoded() {
        return encoded;
    }

    public long hashAt(int row) {
        return hashes[row];
    }

    /** Whether two rows have the same key. */
    public boolean same(int row, int otherRow) {
        return hashes[row] == hashes[otherRow] && encoded.sameBytes(row, encoded, otherRow);
    }

    public int group(int row) {
        return KeyGroups.groupOf(hashes[row]);
    }

    public Keys take(int[] rows, int count) {
        long[] taken = new long[count];
        for (int i = 0; i < count; i++) {
            taken[i] = hashes[rows[i]];
        }
        return new Keys(encoded.take(rows, count), taken);
    }
}
