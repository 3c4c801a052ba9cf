package io.freshet.engine.aggregate;

import io.freshet.engine.data.BytesColumn;

/** Writes records of numbers and byte strings into a column. A small number takes one byte. */
final class RecordWriter {
    private static final int LONGEST_NUMBER = 10;

    private final BytesColumn.Builder records;
    private int length;

    RecordWriter(int capacity) {
        records = new BytesColumn.Builder(capacity);
    }

    void writeLong(long value) {
        byte[] bytes = records.reserve(length + LONGEST_NUMBER);
        int start = records.position();
        long rest = (value << 1) ^ (value >> 63);
        while ((rest & ~0x7FL) != 0) {
            bytes[start + length++] = (byte) (rest | 0x80);
            rest >>>= 7;
        }
        bytes[start + length++] = (byte) rest;
    }

    void writeBytes(byte[] source, int offset, int count) {
        System.arraycopy(source, offset, records.reserve(length + count), records.position() + length, count);
        length += count;
    }

    void writeBytes(BytesColumn column, int row) {
        writeBytes(column.bytes(), column.start(row), column.length(row));
    }

    void endRecord() {
        records.closeValue(records.position() + length);
        length = 0;
    }

    /** Adds a NULL in place of a record. */
    void skipRecord() {
        records.appendNull();
    }

    BytesColumn build() {
        return records.build();
    }
}
