package io.freshet.iceberg.write;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * A growing array of bytes, in which numbers are little-endian. Two words of slack follow the content, so that short
 * values are copied and compared as whole words, with no branch on their length.
 */
final class PageBuffer {
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private static final int SLACK = 2 * Long.BYTES;

    private byte[] bytes = new byte[64];
    private int size;

    byte[] array() {
        return bytes;
    }

    int size() {
        return size;
    }

    void truncate(int newSize) {
        size = newSize;
    }

    void appendByte(int value) {
        reserve(1);
        bytes[size++] = (byte) value;
    }

    void appendInt(int value) {
        reserve(Integer.BYTES);
        INTS.set(bytes, size, value);
        size += Integer.BYTES;
    }

    void appendLong(long value) {
        reserve(Long.BYTES);
        LONGS.set(bytes, size, value);
        size += Long.BYTES;
    }

    void append(byte[] source, int offset, int length) {
        reserve(length);
        if (length <= SLACK && offset <= source.length - SLACK) {
            LONGS.set(bytes, size, (long) LONGS.get(source, offset));
            LONGS.set(bytes, size + Long.BYTES, (long) LONGS.get(source, offset + Long.BYTES));
        } else {
            System.arraycopy(source, offset, bytes, size, length);
        }
        size += length;
    }

    void setInt(int offset, int value) {
        INTS.set(bytes, offset, value);
    }

    int intAt(int offset) {
        return (int) INTS.get(bytes, offset);
    }

    long longAt(int offset) {
        return (long) LONGS.get(bytes, offset);
    }

    /** Up to eight of the {@code length} bytes at this offset, padded with zeros. The length may be negative. */
    long wordAt(int offset, int length) {
        int halfBits = 4 * Math.max(0, Math.min(Long.BYTES, length));
        return longAt(offset) & ~(-1L << halfBits << halfBits);
    }

    private void reserve(int length) {
        if (length > bytes.length - SLACK - size) {
            bytes = Arrays.copyOf(bytes, Math.max(Math.addExact(size + SLACK, length), 2 * bytes.length));
        }
    }
}
