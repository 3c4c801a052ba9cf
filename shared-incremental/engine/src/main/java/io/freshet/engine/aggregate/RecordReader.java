package io.freshet.engine.aggregate;

import io.freshet.engine.data.BytesColumn;

/** Reads what a {@link RecordWriter} wrote. */
final class RecordReader {
    private final BytesColumn records;
    private final byte[] bytes;
    private int position;

    RecordReader(BytesColumn records) {
        this.records = records;
        bytes = records.bytes();
    }

    void open(int row) {
        position = records.start(row);
    }

    long readLong() {
        long value = 0;
        for (int shift = 0; ; shift += 7) {
            byte next = bytes[position++];
            value |= (next & 0x7FL) << shift;
            if (next >= 0) {
                return (value >>> 1) ^ -(value & 1);
            }
        }
    }

    int readInt() {
        return (int) readLong();
    }

    byte[] bytes() {
        return bytes;
    }

    /** Passes over this many bytes, and gives where in {@link #bytes} they start. */
    int skip(int count) {
        position += count;
        return position - count;
    }
}
