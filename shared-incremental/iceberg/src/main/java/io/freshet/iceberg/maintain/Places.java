package io.freshet.iceberg.maintain;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.state.StateMultimap;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.function.IntPredicate;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;

/**
 * The values of the position index, one for each row of a batch: a hash of the whole row, its file, its position, and
 * whether it was in the table before the pipeline. The layout and both hashes are part of the stored format.
 */
record Places(BytesColumn encoded) {
    /** The file of a row that is still in memory. Its position is its ordinal there. */
    static final long MEMORY = 0;

    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    private static final int FILE = 8;
    private static final int POSITION = 16;
    private static final int BYTES = 20;
    private static final int ADOPTED = Integer.MIN_VALUE;

    static long fileId(String location) {
        return Hashing.farmHashFingerprint64().hashString(location, UTF_8).asLong() | 1;
    }

    static Places none(int size) {
        Builder places = new Builder(size);
        for (int row = 0; row < size; row++) {
            places.addNone();
        }
        return places.build();
    }

    /** Consecutive positions in one file. */
    static Places run(long[] hashes, long file, int firstPosition) {
        Builder places = new Builder(hashes.length);
        for (int row = 0; row < hashes.length; row++) {
            places.add(hashes[row], file, firstPosition + row, false);
        }
        return places.build();
    }

    int size() {
        return encoded.size();
    }

    boolean has(int row) {
        return !encoded.isNull(row);
    }

    long hash(int row) {
        return (long) LONG.get(encoded.bytes(), encoded.start(row));
    }

    long file(int row) {
        return (long) LONG.get(encoded.bytes(), encoded.start(row) + FILE);
    }

    int position(int row) {
        return (int) INT.get(encoded.bytes(), encoded.start(row) + POSITION) & ~ADOPTED;
    }

    boolean adopted(int row) {
        return (int) INT.get(encoded.bytes(), encoded.start(row) + POSITION) < 0;
    }

    Places take(int[] rows) {
        return new Places(encoded.take(rows, rows.length));
    }

    /** The rows that pass a test. */
    int[] rows(IntPredicate test) {
        return IntStream.range(0, size()).filter(test).toArray();
    }

    /** Collects places in row order. */
    static final class Builder {
        private final BytesColumn.Builder values;

        Builder(int capacity) {
            values = new BytesColumn.Builder(capacity, capacity * BYTES);
        }

        void add(long hash, long file, int position, boolean adopted) {
            byte[] bytes = values.reserve(BYTES);
            int start = values.position();
            LONG.set(bytes, start, hash);
            LONG.set(bytes, start + FILE, file);
            INT.set(bytes, start + POSITION, adopted ? position | ADOPTED : position);
            values.closeValue(start + BYTES);
        }

        void addNone() {
            values.appendNull();
        }

        /** Adds the value under a cursor, if it has this hash and is in one of these files. */
        boolean addIfMatches(StateMultimap.Cursor cursor, long hash, LongPredicate files) {
            int start = values.position();
            cursor.appendValue(values);
            byte[] bytes = values.reserve(0);
            if ((long) LONG.get(bytes, start) == hash && files.test((long) LONG.get(bytes, start + FILE))) {
                return true;
            }
            values.truncate(values.size() - 1);
            return false;
        }

        void add(StateMultimap.Cursor cursor) {
            cursor.appendValue(values);
        }

        int size() {
            return values.size();
        }

        Places build() {
            return new Places(values.build());
        }
    }
}
