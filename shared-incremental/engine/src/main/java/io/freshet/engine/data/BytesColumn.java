package io.freshet.engine.data;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Text, binary values and encoded rows. Row i is the bytes from {@code offsets[i]} to {@code offsets[i + 1]}. */
public final class BytesColumn extends Column {
    private final int[] offsets;
    private final byte[] bytes;

    public BytesColumn(int size, boolean @Nullable [] nulls, int[] offsets, byte[] bytes) {
        super(size, nulls);
        this.offsets = offsets;
        this.bytes = bytes;
    }

    public int[] offsets() {
        return offsets;
    }

    public byte[] bytes() {
        return bytes;
    }

    public int start(int row) {
        return offsets[row];
    }

    public int end(int row) {
        return offsets[row + 1];
    }

    public int length(int row) {
        return offsets[row + 1] - offsets[row];
    }

    /** One row as a string; not for hot paths. */
    public String string(int row) {
        return new String(bytes, offsets[row], length(row), UTF_8);
    }

    /** Compares two rows as unsigned bytes. */
    public int compare(int row, BytesColumn other, int otherRow) {
        return ByteRanges.compare(
                bytes, start(row), length(row), other.bytes, other.start(otherRow), other.length(otherRow));
    }

    public boolean sameBytes(int row, BytesColumn other, int otherRow) {
        return length(row) == other.length(otherRow)
                && ByteRanges.equal(bytes, start(row), other.bytes, other.start(otherRow), length(row));
    }

    @Override
    public BytesColumn take(int[] rows, int count) {
        if (isEveryRow(rows, count)) {
            return this;
        }
        int[] takenOffsets = takeOffsets(offsets, rows, count);
        byte[] taken = new byte[takenOffsets[count]];
        for (int i = 0; i < count; i++) {
            if (rows[i] >= 0) {
                System.arraycopy(
                        bytes, offsets[rows[i]], taken, takenOffsets[i], takenOffsets[i + 1] - takenOffsets[i]);
            }
        }
        return new BytesColumn(count, takeNulls(rows, count), takenOffsets, taken);
    }

    private boolean isEveryRow(int[] rows, int count) {
        if (count != size()) {
            return false;
        }
        int row = 0;
        while (row < count && rows[row] == row) {
            row++;
        }
        return row == count;
    }

    @Override
    public long retainedBytes() {
        return baseBytes() + 4L * offsets.length + bytes.length;
    }

    /** Builds a {@link BytesColumn}. A value is appended whole, or written in place after {@link #reserve}. */
    public static final class Builder extends ColumnBuilder {
        private static final int MAX_BYTES = Integer.MAX_VALUE - 16;

        private int[] offsets;
        private byte[] bytes;

        public Builder(int capacity) {
            this(capacity, 12 * capacity);
        }

        public Builder(int capacity, int byteCapacity) {
            super(capacity);
            offsets = new int[capacity + 1];
            bytes = new byte[byteCapacity];
        }

        public void append(byte[] source, int offset, int length) {
            int start = position();
            System.arraycopy(source, offset, reserve(length), start, length);
            closeValue(start + length);
        }

        public void append(byte[] value) {
            append(value, 0, value.length);
        }

        public void append(String value) {
            append(value.getBytes(UTF_8));
        }

        /** Appends the last value again. It must not be NULL. */
        public void repeatLast() {
            append(bytes, offsets[size() - 1], position() - offsets[size() - 1]);
        }

        /** Where the next value starts. */
        public int position() {
            return offsets[size()];
        }

        /** The buffer, with at least {@code length} bytes of room from {@link #position}. */
        public byte[] reserve(int length) {
            long needed = (long) position() + length;
            if (needed > bytes.length) {
                BatchLimit.check(needed);
                if (needed > MAX_BYTES) {
                    throw new FreshetException(ErrorCode.LIMIT_EXCEEDED, "One batch of a column holds at most 2 GiB");
                }
                bytes = Arrays.copyOf(bytes, (int) Math.min(MAX_BYTES, Math.max(needed, 2L * bytes.length)));
            }
            return bytes;
        }

        /** Ends the value that was written in place from {@link #position} up to {@code end}. */
        public void closeValue(int end) {
            int row = addRow();
            offsets[row + 1] = end;
        }

        @Override
        void appendValue(Column column, int row) {
            BytesColumn source = (BytesColumn) column;
            append(source.bytes, source.start(row), source.length(row));
        }

        @Override
        void appendFiller() {
            closeValue(position());
        }

        @Override
        void resize(int capacity) {
            offsets = Arrays.copyOf(offsets, capacity + 1);
        }

        @Override
        public BytesColumn build() {
            return new BytesColumn(size(), nulls(), offsets, bytes);
        }
    }
}
