package io.freshet.engine.state;

import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.row.Keys;
import java.util.Arrays;

/** Some bytes of an array. One span is pointed at row after row, so that no row needs an object. */
final class Span {
    byte[] bytes = {};
    int start;
    int length;

    void set(byte[] newBytes, int newStart, int newLength) {
        bytes = newBytes;
        start = newStart;
        length = newLength;
    }

    void set(byte[] whole) {
        set(whole, 0, whole.length);
    }

    void set(BytesColumn column, int row) {
        set(column.bytes(), column.start(row), column.length(row));
    }

    boolean matches(byte[] other, int otherStart, int otherLength) {
        return length == otherLength
                && Arrays.equals(bytes, start, start + length, other, otherStart, otherStart + length);
    }

    int compareTo(byte[] other, int otherStart, int otherLength) {
        // Most keys differ within a few bytes, which a loop finds sooner than the library's vectors are set up.
        int shared = Math.min(length, otherLength);
        for (int i = 0; i < Math.min(shared, Long.BYTES); i++) {
            if (bytes[start + i] != other[otherStart + i]) {
                return Byte.compareUnsigned(bytes[start + i], other[otherStart + i]);
            }
        }
        return shared <= Long.BYTES
                ? length - otherLength
                : Arrays.compareUnsigned(bytes, start, start + length, other, otherStart, otherStart + otherLength);
    }

    boolean startsWith(byte[] prefix) {
        return length >= prefix.length && Arrays.equals(bytes, start, start + prefix.length, prefix, 0, prefix.length);
    }

    byte[] toArray() {
        return Arrays.copyOfRange(bytes, start, start + length);
    }

    long hash() {
        return Keys.hash(bytes, start, start + length);
    }

    /** Copies the bytes, and returns where the copy ends. */
    int copyTo(byte[] target, int at) {
        System.arraycopy(bytes, start, target, at, length);
        return at + length;
    }

    void appendTo(BytesColumn.Builder target) {
        target.append(bytes, start, length);
    }
}
