package io.freshet.iceberg.parquet;

import com.google.common.primitives.Ints;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * Parquet's mix of repeated and bit-packed runs, which holds levels and dictionary ids. It is read forwards, and values
 * that are passed over are never unpacked.
 */
final class RunLengths {
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private final byte[] bytes;
    private final int start;
    private final int width;
    private int nextHeader;
    private int runStart;
    private int runEnd;
    private int packedStart;
    private boolean packed;
    private int repeated;

    RunLengths(byte[] bytes, int start, int width) {
        this.bytes = bytes;
        this.start = start;
        this.width = width;
        nextHeader = start;
        runEnd = width == 0 ? Integer.MAX_VALUE : 0;
    }

    /** The bits that a level of at most this value takes. */
    static int widthOf(int most) {
        return Integer.SIZE - Integer.numberOfLeadingZeros(most);
    }

    /** The same runs, from their start. */
    RunLengths copy() {
        return new RunLengths(bytes, start, width);
    }

    /** The value at an index that is not before the last one asked for. */
    int get(int index) {
        while (index >= runEnd) {
            nextRun();
        }
        return packed ? bits(packedStart, (long) (index - runStart) * width) : repeated;
    }

    /** An index up to which the values are known to equal the one that was last asked for, at this index. */
    int sameUntil(int index) {
        return packed ? index + 1 : runEnd;
    }

    private void nextRun() {
        int header = 0;
        for (int shift = 0, next = -1; next < 0; shift += 7) {
            next = bytes[nextHeader++];
            header |= (next & 0x7F) << shift;
        }
        int length = header >>> 1;
        packed = (header & 1) == 1;
        runStart = runEnd;
        runEnd = Ints.saturatedCast(runStart + (long) length * (packed ? Byte.SIZE : 1));
        if (packed) {
            packedStart = nextHeader;
            nextHeader = Ints.saturatedCast(nextHeader + (long) length * width);
        } else {
            repeated = bits(nextHeader, 0);
            nextHeader += (width + 7) >>> 3;
        }
    }

    private int bits(int from, long offset) {
        int at = from + (int) (offset >>> 3);
        int shift = (int) (offset & 7);
        long word = 0;
        if (at <= bytes.length - Long.BYTES) {
            word = (long) LONGS.get(bytes, at);
        } else {
            for (int read = 0; read < shift + width; read += Byte.SIZE) {
                word |= (bytes[at++] & 0xFFL) << read;
            }
        }
        return (int) ((word >>> shift) & ((1L << width) - 1));
    }
}
