package io.freshet.engine.time;

import com.google.common.primitives.Longs;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.Deltas;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.operator.Consolidation;
import io.freshet.engine.operator.OperatorContext;
import io.freshet.engine.row.Keys;
import io.freshet.engine.row.RowCodec;
import io.freshet.engine.state.OrderedStateMap;
import io.freshet.engine.type.Type;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Under each key, weighted rows in an order, each with a count that its operator may use. A change costs O(log n).
 *
 * <p>An entry's sort key is its order, a zero, its row and the order's length. No order is a prefix of another, so an
 * order by itself is just before its entries, and {@link #after} it is just past them.
 */
final class SortedRows {
    private static final RowCodec VALUE = new RowCodec(List.of(Type.BIGINT, Type.BIGINT));

    private final OrderedStateMap map;

    SortedRows(OperatorContext context, String name) {
        map = context.state().orderedMap(name);
    }

    static byte[] order(long time) {
        return Longs.toByteArray(time ^ Long.MIN_VALUE);
    }

    static BytesColumn orders(long[] times, int size) {
        BytesColumn.Builder orders = new BytesColumn.Builder(size, size * Long.BYTES);
        for (int row = 0; row < size; row++) {
            orders.append(order(times[row]));
        }
        return orders.build();
    }

    static byte[] bytes(BytesColumn column, int row) {
        return Arrays.copyOfRange(column.bytes(), column.start(row), column.end(row));
    }

    static byte[] after(byte[] order) {
        byte[] next = Arrays.copyOf(order, order.length + 1);
        next[order.length] = 1;
        return next;
    }

    static BytesColumn sortKeys(BytesColumn orders, BytesColumn rows) {
        BytesColumn.Builder sortKeys = new BytesColumn.Builder(orders.size());
        for (int row = 0; row < orders.size(); row++) {
            int length = orders.length(row) + 1 + rows.length(row) + Integer.BYTES;
            int start = sortKeys.position();
            ByteBuffer.wrap(sortKeys.reserve(length), start, length)
                    .put(orders.bytes(), orders.start(row), orders.length(row))
                    .put((byte) 0)
                    .put(rows.bytes(), rows.start(row), rows.length(row))
                    .putInt(orders.length(row));
            sortKeys.closeValue(start + length);
        }
        return sortKeys.build();
    }

    static BytesColumn rowsOf(BytesColumn sortKeys) {
        BytesColumn.Builder rows = new BytesColumn.Builder(sortKeys.size());
        for (int entry = 0; entry < sortKeys.size(); entry++) {
            if (sortKeys.isNull(entry)) {
                rows.appendNull();
            } else {
                int start = sortKeys.start(entry) + orderLength(sortKeys, entry) + 1;
                rows.append(sortKeys.bytes(), start, sortKeys.end(entry) - Integer.BYTES - start);
            }
        }
        return rows.build();
    }

    private static int orderLength(BytesColumn sortKeys, int entry) {
        return ByteBuffer.wrap(sortKeys.bytes()).getInt(sortKeys.end(entry) - Integer.BYTES);
    }

    /** The weights and counts of entries before a change, one for each row of it. Those of a repeat are meaningless. */
    @SuppressWarnings("ArrayRecordComponent")
    record Totals(int[] distinct, long[] weights, long[] counts, long[] newCounts) {}

    /**
     * Adds weights to entries, which go at weight zero. Two equal sort keys must have equal keys.
     *
     * @param counts what each entry's count becomes, from its old one and the row of the change
     */
    Totals add(Keys keys, BytesColumn sortKeys, long[] weights, CountChange counts) {
        int[] first = Consolidation.firstOccurrences(keys, Keys.of(sortKeys));
        int[] distinct = Deltas.rows(first.length, row -> first[row] == row);
        Keys ownKeys = keys.take(distinct, distinct.length);
        BytesColumn ownSortKeys = sortKeys.take(distinct, distinct.length);
        List<Column> old = VALUE.decode(map.get(ownKeys, ownSortKeys));
        long[] oldWeights = zeroForNull((LongColumn) old.get(0));
        long[] oldCounts = zeroForNull((LongColumn) old.get(1));
        long[] newWeights = oldWeights.clone();
        long[] newCounts = oldCounts.clone();
        int[] places = new int[first.length];
        for (int row = 0, next = 0; row < first.length; row++) {
            int place = first[row] == row ? next++ : places[first[row]];
            places[row] = place;
            newWeights[place] += weights[row];
            newCounts[place] = counts.apply(newCounts[place], row);
        }
        int size = distinct.length;
        BytesColumn values = VALUE.encode(
                List.of(new LongColumn(size, null, newWeights), new LongColumn(size, null, newCounts)), size);
        int[] kept = new int[size];
        for (int place = 0; place < size; place++) {
            kept[place] = newWeights[place] == 0 ? -1 : place;
        }
        map.put(ownKeys, ownSortKeys, values.take(kept, size));
        return new Totals(distinct, oldWeights, oldCounts, newCounts);
    }

    void add(Keys keys, BytesColumn sortKeys, long[] weights) {
        add(keys, sortKeys, weights, (count, row) -> count);
    }

    /** Adds the entries that are not there yet, with weight 1. */
    void addMissing(Keys keys, BytesColumn sortKeys) {
        BytesColumn present = map.get(keys, sortKeys);
        int[] missing = Deltas.rows(keys.size(), present::isNull);
        BytesColumn one =
                VALUE.encode(List.of(new LongColumn(1, null, new long[] {1}), new LongColumn(1, null, new long[1])), 1);
        map.put(
                keys.take(missing, missing.length),
                sortKeys.take(missing, missing.length),
                one.take(new int[missing.length], missing.length));
    }

    void remove(Keys keys, BytesColumn sortKeys) {
        map.put(keys, sortKeys, (BytesColumn)
                Deltas.nulls(List.of(Type.VARBINARY), keys.size()).get(0));
    }

    /** Gives an entry's new count. */
    @FunctionalInterface
    interface CountChange {
        long apply(long count, int row);
    }

    private static long[] zeroForNull(LongColumn column) {
        long[] values = new long[column.size()];
        for (int row = 0; row < values.length; row++) {
            values[row] = column.isNull(row) ? 0 : column.get(row);
        }
        return values;
    }

    /** Collects entries from any number of walks. The rows must not change until it is built. */
    final class Scan {
        private final BytesColumn.Builder sortKeys = new BytesColumn.Builder(16);
        private final BytesColumn.Builder values = new BytesColumn.Builder(16);
        private int[] owners = new int[16];
        private int lastStart;

        int size() {
            return sortKeys.size();
        }

        /**
         * Takes a key's entries from one sort key up to but not including another, while the scan has fewer than a batch.
         *
         * @return where to go on from, or null if the range has ended
         */
        byte @Nullable [] range(Keys keys, int row, byte[] from, byte @Nullable [] to) {
            try (OrderedStateMap.Cursor cursor = map.entries(keys, row, from, false)) {
                while (cursor.next()) {
                    take(cursor, row);
                    byte[] buffer = sortKeys.reserve(0);
                    if (to != null
                            && Arrays.compareUnsigned(buffer, lastStart, sortKeys.position(), to, 0, to.length) >= 0) {
                        sortKeys.truncate(size() - 1);
                        values.truncate(size());
                        return null;
                    }
                    if (size() >= Delta.BATCH_ROWS) {
                        return Arrays.copyOf(
                                Arrays.copyOfRange(buffer, lastStart, sortKeys.position()),
                                sortKeys.position() - lastStart + 1);
                    }
                }
            }
            return null;
        }

        /** Takes the nearest entry from a sort key on, or a NULL if there is none. */
        void nearest(Keys keys, int row, byte @Nullable [] from, boolean descending) {
            try (OrderedStateMap.Cursor cursor = map.entries(keys, row, from, descending)) {
                if (cursor.next()) {
                    take(cursor, row);
                } else {
                    own(row);
                    sortKeys.appendNull();
                    values.appendNull();
                }
            }
        }

        private void take(OrderedStateMap.Cursor cursor, int row) {
            own(row);
            lastStart = sortKeys.position();
            cursor.appendSortKey(sortKeys);
            cursor.appendValue(values);
        }

        private void own(int row) {
            if (size() == owners.length) {
                owners = Arrays.copyOf(owners, 2 * size());
            }
            owners[size()] = row;
        }

        Entries build() {
            int size = size();
            return new Entries(Arrays.copyOf(owners, size), sortKeys.build(), zeroForNull((LongColumn)
                    VALUE.decode(values.build()).get(0)));
        }
    }

    /** Ranges of entries, one for each of some keys, that are read a batch at a time. The rows may change between batches. */
    final class Ranges {
        private final Keys keys;
        private final IntFunction<byte @Nullable []> from;
        private final IntFunction<byte @Nullable []> to;
        private int row;
        private byte @Nullable [] resume;

        /** A key whose {@code from} is null has no range, and one whose {@code to} is null has no end. */
        Ranges(Keys keys, IntFunction<byte @Nullable []> from, IntFunction<byte @Nullable []> to) {
            this.keys = keys;
            this.from = from;
            this.to = to;
        }

        /** The next batch, or null at the end. */
        @Nullable
        Entries next() {
            Scan scan = new Scan();
            while (row < keys.size() && scan.size() < Delta.BATCH_ROWS) {
                byte[] start = resume == null ? from.apply(row) : resume;
                resume = start == null ? null : scan.range(keys, row, start, to.apply(row));
                row += resume == null ? 1 : 0;
            }
            return scan.size() == 0 ? null : scan.build();
        }
    }

    /** Removes each key's entries below a sort key; none where that is null. */
    void removeBefore(Keys keys, IntFunction<byte @Nullable []> to) {
        Ranges ranges = new Ranges(keys, row -> to.apply(row) == null ? null : new byte[0], to);
        for (Entries entries = ranges.next(); entries != null; entries = ranges.next()) {
            remove(keys.take(entries.owners(), entries.size()), entries.sortKeys());
        }
    }

    /** The entry nearest to a sort key under each key, or a NULL. */
    Entries nearest(Keys keys, IntFunction<byte @Nullable []> from, boolean descending) {
        Scan scan = new Scan();
        for (int row = 0; row < keys.size(); row++) {
            scan.nearest(keys, row, from.apply(row), descending);
        }
        return scan.build();
    }

    /**
     * Entries that have been read.
     *
     * @param owners for each, the row of the key that it is under
     */
    @SuppressWarnings("ArrayRecordComponent")
    record Entries(int[] owners, BytesColumn sortKeys, long[] weights) {
        int size() {
            return owners.length;
        }

        byte @Nullable [] order(int entry) {
            int start = sortKeys.start(entry);
            return sortKeys.isNull(entry)
                    ? null
                    : Arrays.copyOfRange(sortKeys.bytes(), start, start + orderLength(sortKeys, entry));
        }

        /** An order that {@link SortedRows#order(long)} made. */
        long time(int entry) {
            return ByteBuffer.wrap(sortKeys.bytes()).getLong(sortKeys.start(entry)) ^ Long.MIN_VALUE;
        }

        BytesColumn rows() {
            return rowsOf(sortKeys);
        }
    }
}
