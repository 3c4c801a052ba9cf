package io.freshet.engine.rank;

import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Delta;
import io.freshet.engine.row.Keys;
import io.freshet.engine.state.OrderedStateMap;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Under each key, weights by sort key. A sort key is an order, perhaps followed by an encoded row. No order is a prefix of
 * another, so an order by itself comes just before its rows.
 */
final class SortedWeights {

    private final OrderedStateMap map;

    SortedWeights(OrderedStateMap map) {
        this.map = map;
    }

    /** Each row's two values, one after the other. */
    static BytesColumn joined(BytesColumn first, BytesColumn second) {
        BytesColumn.Builder both = new BytesColumn.Builder(first.size());
        for (int row = 0; row < first.size(); row++) {
            int start = both.position();
            int length = first.length(row) + second.length(row);
            byte[] buffer = both.reserve(length);
            System.arraycopy(first.bytes(), first.start(row), buffer, start, first.length(row));
            System.arraycopy(second.bytes(), second.start(row), buffer, start + first.length(row), second.length(row));
            both.closeValue(start + length);
        }
        return both.build();
    }

    /** The least bytes above all that start with these, which must not all be 0xFF. */
    static byte[] pastPrefix(byte[] prefix) {
        int length = prefix.length;
        while (prefix[length - 1] == -1) {
            length--;
        }
        byte[] next = Arrays.copyOf(prefix, length);
        next[length - 1]++;
        return next;
    }

    /** Adds weights, and gives for each row 1 if it made an entry, -1 if it ended one, and otherwise 0. */
    long[] add(Keys keys, BytesColumn orders, BytesColumn sortKeys, long[] weights) {
        Groups entries = new Groups(Keys.of(joined(keys.encoded(), sortKeys)));
        int count = entries.firstRows.length;
        Keys ownKeys = keys.take(entries.firstRows, count);
        BytesColumn ownSortKeys = sortKeys.take(entries.firstRows, count);
        BytesColumn old = map.get(ownKeys, ownSortKeys);
        long[] totals = new long[count];
        for (int row = 0; row < keys.size(); row++) {
            totals[entries.ofRow[row]] = Math.addExact(totals[entries.ofRow[row]], weights[row]);
        }
        long[] presence = new long[keys.size()];
        ByteBuffer oldValues = ByteBuffer.wrap(old.bytes());
        ByteBuffer value = ByteBuffer.allocate(Long.BYTES + Integer.BYTES);
        BytesColumn.Builder values = new BytesColumn.Builder(count);
        for (int entry = 0; entry < count; entry++) {
            int row = entries.firstRows[entry];
            long before = old.isNull(entry) ? 0 : oldValues.getLong(old.start(entry));
            long after = Math.addExact(before, totals[entry]);
            presence[row] = Boolean.compare(after != 0, before != 0);
            if (after == 0) {
                values.appendNull();
            } else {
                values.append(value.putLong(0, after)
                        .putInt(Long.BYTES, orders.length(row))
                        .array());
            }
        }
        map.put(ownKeys, ownSortKeys, values.build());
        return presence;
    }

    /** Removes the entries from a sort key on, under each key that has one. */
    void removeFrom(Keys keys, byte[][] from) {
        for (int key = 0; key < keys.size(); ) {
            int[] owners = new int[Delta.BATCH_ROWS];
            BytesColumn.Builder sortKeys = new BytesColumn.Builder(16);
            BytesColumn.Builder none = new BytesColumn.Builder(16);
            while (key < keys.size() && none.size() < owners.length) {
                if (from[key] != null) {
                    try (OrderedStateMap.Cursor cursor = map.entries(keys, key, from[key], false)) {
                        while (none.size() < owners.length && cursor.next()) {
                            owners[none.size()] = key;
                            cursor.appendSortKey(sortKeys);
                            none.appendNull();
                        }
                    }
                }
                key += none.size() < owners.length ? 1 : 0;
            }
            map.put(keys.take(owners, none.size()), sortKeys.build(), none.build());
        }
    }

    Walk walk(Keys keys, int key, byte @Nullable [] from, boolean descending) {
        return new Walk(map.entries(keys, key, from, descending));
    }

    /** Entries in order. The table must not change meanwhile. */
    static final class Walk implements AutoCloseable {
        private final OrderedStateMap.Cursor cursor;
        private final BytesColumn.Builder entry = new BytesColumn.Builder(2, 64);
        private ByteBuffer buffer = ByteBuffer.wrap(entry.reserve(0));
        private int length;

        private Walk(OrderedStateMap.Cursor cursor) {
            this.cursor = cursor;
        }

        boolean next() {
            if (!cursor.next()) {
                return false;
            }
            entry.truncate(0);
            cursor.appendSortKey(entry);
            length = entry.position();
            cursor.appendValue(entry);
            buffer = ByteBuffer.wrap(entry.reserve(0));
            return true;
        }

        long weight() {
            return buffer.getLong(length);
        }

        int orderLength() {
            return buffer.getInt(length + Long.BYTES);
        }

        byte[] sortKey() {
            return Arrays.copyOf(buffer.array(), length);
        }

        boolean isBefore(byte[] sortKey) {
            return Arrays.compareUnsigned(buffer.array(), 0, length, sortKey, 0, sortKey.length) < 0;
        }

        boolean hasOrder(byte[] order) {
            return Arrays.equals(buffer.array(), 0, orderLength(), order, 0, order.length);
        }

        /** Passes on the entry's row, with its weight times a sign. */
        void emit(EncodedOutput output, int sign) {
            output.add(buffer.array(), orderLength(), length, sign * weight());
        }

        @Override
        public void close() {
            cursor.close();
        }
    }
}
