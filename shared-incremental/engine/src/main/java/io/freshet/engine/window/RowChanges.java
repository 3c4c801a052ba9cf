package io.freshet.engine.window;

import static com.google.common.base.Preconditions.checkState;

import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Delta;
import io.freshet.engine.memory.DeltaBuffer;
import io.freshet.engine.memory.Scratch;
import io.freshet.engine.operator.Consolidation;
import io.freshet.engine.operator.Step;
import io.freshet.engine.row.Keys;
import io.freshet.engine.state.OrderedStateMap;
import io.freshet.engine.state.PartitionState;
import io.freshet.engine.state.StateMap;
import io.freshet.engine.type.Type;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Stores one step's net changes, an entry for each copy of a row, and marks them. It takes back the rows that go. */
final class RowChanges implements AutoCloseable {
    private static final List<Type> KEY = List.of(Type.VARBINARY);

    private final OrderedStateMap rows;
    private final EntryFormat format;
    private final WindowOutput output;
    private final PartitionState temporary;
    private final OrderedStateMap marks;
    private final StateMap seen;
    private final DeltaBuffer changedKeys;
    private final BytesColumn unswept;

    RowChanges(OrderedStateMap rows, EntryFormat format, WindowOutput output, Scratch scratch) {
        this.rows = rows;
        this.format = format;
        this.output = output;
        temporary = PartitionState.transientState(scratch);
        marks = temporary.orderedMap("marks");
        seen = temporary.map("keys");
        changedKeys = new DeltaBuffer(KEY, scratch);
        unswept = format.cells.encode(
                format.cells.decode(Strings.column(Strings.EMPTY).take(new int[] {-1}, 1)), 1);
    }

    /** Takes a batch of consolidated changes. */
    void add(Delta delta, Keys keys, BytesColumn orders) {
        note(keys);
        BytesColumn encoded = format.rows.encode(delta.columns(), delta.size());
        Entries entries = new Entries(keys);
        for (int row = 0; row < delta.size(); row++) {
            long before = copies(keys, row, EntryFormat.sortKey(orders, encoded, row, Long.MAX_VALUE));
            long after = before + delta.weight(row);
            checkState(after >= 0, "a window lost a row that it did not have");
            for (long copy = Math.min(before, after); copy < Math.max(before, after); copy++) {
                entries.add(row, EntryFormat.sortKey(orders, encoded, row, copy), after > before);
                if (entries.size == Delta.BATCH_ROWS) {
                    entries.store();
                    entries = new Entries(keys);
                }
            }
        }
        entries.store();
    }

    /** Hands on each partition that has changed. */
    void forEachPartition(Step step, Consumer<Partition> action) {
        changedKeys.drain().forEach(batch -> {
            Keys keys = Keys.of((BytesColumn) batch.column(0));
            for (int key = 0; key < keys.size(); key++) {
                action.accept(new Partition(keys.take(new int[] {key}, 1), step, rows, marks, format));
            }
        });
    }

    private void note(Keys keys) {
        int[] first = Consolidation.firstOccurrences(keys);
        BytesColumn known = seen.get(keys);
        int[] fresh = IntStream.range(0, first.length)
                .filter(row -> first[row] == row && known.isNull(row))
                .toArray();
        Keys freshKeys = keys.take(fresh, fresh.length);
        seen.put(freshKeys, Strings.column(new byte[1]).take(new int[fresh.length], fresh.length));
        changedKeys.add(Delta.inserts(fresh.length, List.of(freshKeys.encoded())));
    }

    private long copies(Keys keys, int row, byte[] pastLastCopy) {
        try (OrderedStateMap.Cursor cursor = rows.entries(keys, row, pastLastCopy, true)) {
            if (!cursor.next()) {
                return 0;
            }
            BytesColumn.Builder last = new BytesColumn.Builder(1, pastLastCopy.length);
            cursor.appendSortKey(last);
            return EntryFormat.copies(Strings.of(last.build(), 0), pastLastCopy);
        }
    }

    @Override
    public void close() {
        changedKeys.close();
        temporary.close();
    }

    /** A batch of entries to add and remove. */
    private final class Entries {
        private final Keys keys;
        private final BytesColumn.Builder sortKeys = new BytesColumn.Builder(16);
        private final int[] owners = new int[Delta.BATCH_ROWS];
        private final byte[] signs = new byte[Delta.BATCH_ROWS];
        private int size;

        Entries(Keys keys) {
            this.keys = keys;
        }

        void add(int owner, byte[] sortKey, boolean added) {
            sortKeys.append(sortKey);
            owners[size] = owner;
            signs[size++] = (byte) (added ? 1 : -1);
        }

        void store() {
            Keys ownKeys = keys.take(owners, size);
            BytesColumn ownSortKeys = sortKeys.build();
            int[] removed =
                    IntStream.range(0, size).filter(entry -> signs[entry] < 0).toArray();
            BytesColumn going = ownSortKeys.take(removed, removed.length);
            Page page = new Page(format, going, rows.get(ownKeys.take(removed, removed.length), going));
            for (int row = 0; row < page.size(); row++) {
                output.remove(page, row);
            }
            rows.put(
                    ownKeys,
                    ownSortKeys,
                    unswept.take(
                            IntStream.range(0, size)
                                    .map(entry -> signs[entry] > 0 ? 0 : -1)
                                    .toArray(),
                            size));
            marks.put(
                    ownKeys,
                    ownSortKeys,
                    new BytesColumn(size, null, IntStream.rangeClosed(0, size).toArray(), signs));
        }
    }
}
