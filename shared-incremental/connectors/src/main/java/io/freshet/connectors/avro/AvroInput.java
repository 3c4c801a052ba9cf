package io.freshet.connectors.avro;

import com.google.common.base.Utf8;
import io.freshet.connectors.json.BrokenMessageException;

/** Walks Avro's binary encoding in place. No length that a message claims is believed, or allocated, before it is checked. */
final class AvroInput {
    final byte[] bytes;
    int at;
    private final int end;

    AvroInput(byte[] bytes, int start, int end) {
        this.bytes = bytes;
        this.end = end;
        at = start;
    }

    static BrokenMessageException broken(String reason) {
        return new BrokenMessageException("invalid Avro: " + reason);
    }

    long readLong() {
        long zigzag = 0;
        for (int shift = 0; shift < Long.SIZE; shift += 7) {
            int next = bytes[take(1)];
            zigzag |= (long) (next & 0x7F) << shift;
            if (next >= 0) {
                return (zigzag >>> 1) ^ -(zigzag & 1);
            }
        }
        throw broken("a number is too long");
    }

    long readLittleEndian(int length) {
        int start = take(length);
        long value = 0;
        for (int index = 0; index < length; index++) {
            value |= (bytes[start + index] & 0xFFL) << (Byte.SIZE * index);
        }
        return value;
    }

    /** The position of a union's branch or an enum's symbol. */
    int readIndex(int count) {
        long index = readLong();
        if (index < 0 || index >= count) {
            throw broken("choice " + index + " is not among the schema's " + count);
        }
        return (int) index;
    }

    /** The number of items in an array's or map's next block; 0 after the last. */
    long readBlock() {
        long count = readLong();
        if (count < 0) {
            readLong();
        }
        return Math.abs(count);
    }

    /** Passes a string, and gives where it starts. */
    int takeString() {
        int start = take(readLong());
        if (!Utf8.isWellFormed(bytes, start, at - start)) {
            throw broken("a string is not UTF-8");
        }
        return start;
    }

    /** Passes some bytes, and gives where they start. */
    int take(long length) {
        if (length < 0 || length > end - at) {
            throw broken("the message ends before its schema does");
        }
        int start = at;
        at += (int) length;
        return start;
    }

    void finish() {
        if (at < end) {
            throw broken((end - at) + " bytes follow the end of its schema");
        }
    }
}
