package io.freshet.engine.aggregate;

import static com.google.common.base.Preconditions.checkState;

import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.row.Keys;
import io.freshet.engine.state.OrderedStateMap;
import java.util.function.LongConsumer;

/** For each group, how many copies it has of each value, in the order of the values' ranks. O(log n) a row. */
final class ValueCounts {
    private final OrderedStateMap entries;

    ValueCounts(OrderedStateMap entries) {
        this.entries = entries;
    }

    /** The entries that a batch touched, each once. */
    static final class Changes {
        /** A row of the batch that has the entry's group and rank. */
        final int[] rows;

        /** The value that the entry was made with. */
        final BytesColumn values;

        /** 1 if the count became positive, -1 if it ceased to be, else 0. */
        final long[] presence;

        private Changes(int[] rows, BytesColumn values, long[] presence) {
            this.rows = rows;
            this.values = values;
            this.presence = presence;
        }
    }

    static long presenceChange(long before, long after) {
        return (after > 0 ? 1L : 0L) - (before > 0 ? 1L : 0L);
    }

    /** Counts dense rows, each with its rank and its encoded value. */
    Changes add(GroupedRows input, BytesColumn ranks, BytesColumn values) {
        Keys pairs = pairs(input, ranks);
        KeyIndex index = new KeyIndex();
        int[] rows = new int[input.count];
        long[] weights = new long[input.count];
        for (int row = 0; row < input.count; row++) {
            int entry = index.add(pairs, row);
            rows[entry] = row;
            weights[entry] += input.weights[row];
        }
        int count = index.size();
        Keys keys = input.keys.take(rows, count);
        BytesColumn entryRanks = ranks.take(rows, count);
        BytesColumn stored = entries.get(keys, entryRanks);
        RecordReader reader = new RecordReader(stored);
        RecordWriter updated = new RecordWriter(count);
        BytesColumn.Builder entryValues = new BytesColumn.Builder(count);
        long[] presence = new long[count];
        for (int entry = 0; entry < count; entry++) {
            long before = 0;
            int start = entryValues.position();
            if (stored.isNull(entry)) {
                entryValues.appendFrom(values, rows[entry]);
            } else {
                reader.open(entry);
                before = reader.readLong();
                appendRest(stored, entry, reader, entryValues);
            }
            long after = before + weights[entry];
            presence[entry] = presenceChange(before, after);
            if (after == 0) {
                updated.skipRecord();
            } else {
                updated.writeLong(after);
                updated.writeBytes(entryValues.reserve(0), start, entryValues.position() - start);
                updated.endRecord();
            }
        }
        entries.put(keys, entryRanks, updated.build());
        return new Changes(rows, entryValues.build(), presence);
    }

    /** Appends the least or greatest rank of a group and its entry, or NULLs. No count may be negative. */
    void appendEnd(Keys groups, int group, boolean greatest, BytesColumn.Builder ranks, BytesColumn.Builder found) {
        try (OrderedStateMap.Cursor cursor = entries.entries(groups, group, null, greatest)) {
            if (cursor.next()) {
                cursor.appendSortKey(ranks);
                cursor.appendValue(found);
            } else {
                ranks.appendNull();
                found.appendNull();
            }
        }
    }

    /** Appends a group's values in order, each with its count. False if all the copies would pass this many bytes. */
    boolean appendAll(Keys groups, int group, long mostBytes, BytesColumn.Builder values, LongConsumer counts) {
        BytesColumn.Builder builder = new BytesColumn.Builder(16);
        try (OrderedStateMap.Cursor cursor = entries.entries(groups, group, null, false)) {
            while (builder.position() <= mostBytes && cursor.next()) {
                cursor.appendValue(builder);
            }
        }
        BytesColumn found = builder.build();
        RecordReader reader = new RecordReader(found);
        double bytes = 0;
        for (int row = 0; row < found.size(); row++) {
            reader.open(row);
            long count = reader.readLong();
            checkState(count > 0, "An aggregate lost a value that it never had");
            counts.accept(count);
            appendRest(found, row, reader, values);
            bytes += (double) count * found.length(row);
        }
        return bytes <= mostBytes;
    }

    /** The values in entries that {@link #appendEnd} found. */
    static BytesColumn valuesOf(BytesColumn found) {
        RecordReader reader = new RecordReader(found);
        BytesColumn.Builder values = new BytesColumn.Builder(found.size());
        for (int row = 0; row < found.size(); row++) {
            if (found.isNull(row)) {
                values.appendNull();
            } else {
                reader.open(row);
                checkState(reader.readLong() > 0, "An aggregate lost a value that it never had");
                appendRest(found, row, reader, values);
            }
        }
        return values.build();
    }

    private static void appendRest(BytesColumn records, int row, RecordReader reader, BytesColumn.Builder target) {
        int start = reader.skip(0);
        target.append(records.bytes(), start, records.end(row) - start);
    }

    /** For each dense row, a key that stands for its group and its rank. */
    private static Keys pairs(GroupedRows input, BytesColumn ranks) {
        RecordWriter pairs = new RecordWriter(input.count);
        for (int row = 0; row < input.count; row++) {
            pairs.writeLong(input.slots[row]);
            pairs.writeBytes(ranks, row);
            pairs.endRecord();
        }
        return Keys.of(pairs.build());
    }
}
