package io.freshet.engine.state;

import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Changes in their stored form. A record is the table's number, the bag, the weight in zigzag form, and then the key,
 * sort key and value, each after its length. All numbers are varints.
 */
final class RecordBlock {
    private static final int FULL_BYTES = 64 << 10;
    private static final int MAX_OVERHEAD = 32;

    private byte[] bytes = {};
    private int length;

    /** Receives changes, each with the number of its table. */
    @FunctionalInterface
    interface Sink {
        void add(int table, Entry change);
    }

    void add(int table, Entry change) {
        int needed = Math.toIntExact(length + change.recordBytes() + MAX_OVERHEAD);
        if (needed > bytes.length) {
            bytes = Arrays.copyOf(bytes, Math.max(needed, Math.min(2 * bytes.length, FULL_BYTES + 1024)));
        }
        writeNumber(table);
        writeNumber(change.bag);
        writeNumber(Varints.zigzag(change.weight));
        writeSpan(change.key);
        writeSpan(change.sortKey);
        writeSpan(change.value);
    }

    private void writeNumber(long number) {
        length = Varints.write(number, bytes, length);
    }

    private void writeSpan(Span span) {
        writeNumber(span.length);
        if (span.length > 0) {
            length = span.copyTo(bytes, length);
        }
    }

    byte[] bytes() {
        return bytes;
    }

    int length() {
        return length;
    }

    boolean isFull() {
        return length >= FULL_BYTES;
    }

    void clear() {
        length = 0;
        if (bytes.length > 2 * FULL_BYTES) {
            bytes = new byte[0];
        }
    }

    static void read(byte[] bytes, int length, Sink sink) {
        ByteBuffer input = ByteBuffer.wrap(bytes, 0, length);
        Entry change = new Entry();
        while (input.hasRemaining()) {
            int table = (int) readNumber(input, bytes);
            change.bag = (int) readNumber(input, bytes);
            change.weight = Varints.unzigzag(readNumber(input, bytes));
            readSpan(input, bytes, change.key);
            readSpan(input, bytes, change.sortKey);
            readSpan(input, bytes, change.value);
            change.hash = change.key.hash();
            sink.add(table, change);
        }
    }

    private static long readNumber(ByteBuffer input, byte[] bytes) {
        long number = Varints.read(bytes, input.position());
        input.position(input.position() + Varints.length(number));
        return number;
    }

    private static void readSpan(ByteBuffer input, byte[] bytes, Span span) {
        int length = (int) readNumber(input, bytes);
        span.set(bytes, input.position(), length);
        input.position(input.position() + length);
    }
}
