package io.freshet.engine.state;

import io.freshet.engine.data.ByteRanges;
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
        return length == otherLength && ByteRanges.equal(bytes, start, other, otherStart, length);
    }

    int compareTo(byte[] other, int otherStart, int otherLength) {
        return ByteRanges.compare(bytes, start, length, other, otherStart, otherLength);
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
