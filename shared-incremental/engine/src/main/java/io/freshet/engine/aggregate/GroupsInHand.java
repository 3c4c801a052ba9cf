package io.freshet.engine.aggregate;

import static com.google.common.base.Preconditions.checkState;

import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.Deltas;
import io.freshet.engine.operator.Step;
import io.freshet.engine.plan.AggregateCall;
import io.freshet.engine.row.Keys;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The groups that a step is working on, loaded from state into numbered slots. It is used once, and ends with {@link
 * #setAside} or {@link #finish}.
 *
 * <p>A group's record is a mark, its number of rows, and what each accumulator saved. The mark is set only during a
 * step, on a group that was set aside and whose change has yet to be emitted.
 *
 * <p>An <i>old row</i> is a group's working row as the step found it, with weight -1; or, if the group is new, its key
 * with weight 1.
 */
final class GroupsInHand {
    /** About what a group takes here beyond its key, its record and its variable part, for each call and for itself. */
    private static final long SLOT_BYTES = 32;

    private final Grouping grouping;
    private final List<Accumulator> accumulators;
    private final KeyIndex index = new KeyIndex();
    private final BytesColumn.Builder loaded = new BytesColumn.Builder(16);
    private final List<Delta> oldRows = new ArrayList<>();
    private long[] rowCounts = {};

    GroupsInHand(Grouping grouping) {
        this.grouping = grouping;
        accumulators = grouping.newAccumulators();
    }

    boolean exceeds(int mostGroups, long mostBytes) {
        long bytes = index.keyBytes()
                + SLOT_BYTES * index.size() * (1 + accumulators.size())
                + loaded.position()
                + accumulators.stream().mapToLong(Accumulator::variableBytes).sum();
        return index.size() > mostGroups || bytes > mostBytes;
    }

    void add(Delta delta) {
        List<Column> keyColumns = delta.columns(grouping.node.key());
        Keys keys = grouping.keyCodec.keys(keyColumns, delta.size());
        int[] slots = open(keyColumns, keys);
        int[] rows = new int[delta.size()];
        int count = 0;
        long[] weights = delta.weights();
        boolean appendOnly = grouping.node.appendOnlyInput();
        for (int row = 0; row < slots.length; row++) {
            if (weights[row] != 0) {
                rows[count++] = row;
                // A group that cannot lose rows need not count them, and then a repeat often changes no state.
                rowCounts[slots[row]] = appendOnly ? 1 : Math.addExact(rowCounts[slots[row]], weights[row]);
            }
        }
        GroupedRows live = new GroupedRows(rows, count, keys, slots, List.of(), weights);
        for (int call = 0; call < accumulators.size(); call++) {
            if (!grouping.shares(call)) {
                accumulators.get(call).add(grouping.calls.get(call).select(delta, live));
            }
        }
        grouping.shared.forEach(set -> set.add(delta, live, accumulators));
    }

    /** Takes in hand the one group of an aggregate that has no key. */
    void openEmptyKey() {
        open(List.of(), grouping.keyCodec.keys(List.of(), 1));
    }

    /** Takes in hand again the groups that were set aside with these old rows. It must hold no others. */
    void resume(Delta rows) {
        List<Column> keyColumns = grouping.keyOf(rows);
        open(keyColumns, grouping.keyCodec.keys(keyColumns, rows.size()));
        oldRows.add(rows);
    }

    /** Stores the groups, marked, and gives the old rows of those that this step had not set aside before. */
    List<Delta> setAside() {
        store(index.build(), true);
        return oldRows;
    }

    /** Stores the groups and gives their changes. The step's input must have ended, and none may be set aside. */
    List<Delta> finish(Step step) {
        Keys keys = index.build();
        accumulators.forEach(accumulator -> accumulator.settle(keys));
        List<Delta> changes = new ArrayList<>();
        int from = 0;
        for (int first = 0, end = 0; first < oldRows.size(); first = end) {
            int size = 0;
            do {
                size += oldRows.get(end++).size();
            } while (end < oldRows.size() && size + oldRows.get(end).size() <= Delta.BATCH_ROWS);
            emit(Delta.concat(grouping.rowTypes, oldRows.subList(first, end)), from, step, changes);
            from += size;
        }
        store(keys, false);
        return changes;
    }

    /** The slot of each key; groups not yet in hand are loaded. */
    private int[] open(List<Column> keyColumns, Keys keys) {
        int from = index.size();
        int[] slots = new int[keys.size()];
        int[] firstRows = new int[keys.size()];
        int count = 0;
        for (int row = 0; row < slots.length; row++) {
            slots[row] = index.add(keys, row);
            if (slots[row] == from + count) {
                firstRows[count++] = row;
            }
        }
        if (count > 0) {
            int size = count;
            load(
                    keyColumns.stream()
                            .map(column -> column.take(firstRows, size))
                            .toList(),
                    keys.take(firstRows, size),
                    from);
        }
        return slots;
    }

    private void load(List<Column> keyColumns, Keys keys, int from) {
        int size = keys.size();
        if (from + size > rowCounts.length) {
            rowCounts = Arrays.copyOf(rowCounts, Math.max(from + size, 2 * rowCounts.length));
            accumulators.forEach(accumulator -> accumulator.grow(rowCounts.length));
        }
        BytesColumn records = grouping.records.get(keys);
        if (grouping.newGroups != null) {
            int[] fresh = Deltas.rows(size, records::isNull);
            grouping.newGroups.accept(
                    keys.take(fresh, fresh.length),
                    keyColumns.stream()
                            .map(column -> column.take(fresh, fresh.length))
                            .toList());
        }
        RecordReader reader = new RecordReader(records);
        long[] weights = new long[size];
        int[] unmarked = new int[size];
        int count = 0;
        for (int row = 0; row < size; row++) {
            loaded.appendFrom(records, row);
            weights[row] = records.isNull(row) ? 1 : -1;
            boolean marked = false;
            if (!records.isNull(row)) {
                reader.open(row);
                marked = reader.readLong() != 0;
                rowCounts[from + row] = reader.readLong();
                for (int call = 0; call < accumulators.size(); call++) {
                    accumulators.get(call).load(from + row, reader);
                }
            }
            if (!marked) {
                unmarked[count++] = row;
            }
        }
        if (count > 0) {
            List<Column> columns = new ArrayList<>(keyColumns);
            accumulators.forEach(accumulator -> columns.add(accumulator.results(from, from + size, slot -> {})));
            Delta rows = new Delta(size, columns, weights);
            oldRows.add(count == size ? rows : rows.take(unmarked, count));
        }
    }

    private void store(Keys keys, boolean marked) {
        RecordWriter writer = new RecordWriter(keys.size());
        for (int slot = 0; slot < keys.size(); slot++) {
            if (!marked && !exists(slot)) {
                writer.skipRecord();
                continue;
            }
            writer.writeLong(marked ? 1 : 0);
            writer.writeLong(rowCounts[slot]);
            for (int call = 0; call < accumulators.size(); call++) {
                accumulators.get(call).save(slot, writer);
            }
            writer.endRecord();
        }
        BytesColumn before = loaded.build();
        BytesColumn after = writer.build();
        int[] changed = new int[keys.size()];
        int count = 0;
        for (int slot = 0; slot < keys.size(); slot++) {
            // No record is empty, so the bytes also tell one from none.
            if (!after.sameBytes(slot, before, slot)) {
                changed[count++] = slot;
            }
        }
        if (count == keys.size()) {
            grouping.records.put(keys, after);
        } else {
            grouping.records.put(keys.take(changed, count), after.take(changed, count));
        }
    }

    private boolean exists(int slot) {
        checkState(rowCounts[slot] >= 0, "An aggregate lost a row that it never had");
        return rowCounts[slot] > 0 || grouping.keyWidth() == 0;
    }

    /** Compares the old rows of the slots that start at {@code from} with their new ones. */
    private void emit(Delta old, int from, Step step, List<Delta> changes) {
        int size = old.size();
        List<Column> columns = new ArrayList<>(grouping.keyOf(old));
        for (int call = 0; call < accumulators.size(); call++) {
            AggregateCall named = grouping.calls.get(call).call();
            columns.add(accumulators
                    .get(call)
                    .results(from, from + size, slot -> Overflows.raise(step, grouping, named, old, slot - from)));
        }
        Delta now = Delta.inserts(size, columns);
        BytesColumn oldResults = grouping.resultCodec.encode(grouping.resultsOf(old), size);
        BytesColumn newResults = grouping.resultCodec.encode(grouping.resultsOf(now), size);
        int[] removed = new int[size];
        int[] added = new int[size];
        int removedCount = 0;
        int addedCount = 0;
        for (int row = 0; row < size; row++) {
            boolean existed = old.weight(row) < 0;
            boolean exists = exists(from + row);
            if (existed && exists && oldResults.sameBytes(row, newResults, row)) {
                continue;
            }
            if (existed) {
                removed[removedCount++] = row;
            }
            if (exists) {
                added[addedCount++] = row;
            }
        }
        output(old, removed, removedCount, changes);
        output(now, added, addedCount, changes);
    }

    private void output(Delta workingRows, int[] rows, int count, List<Delta> changes) {
        if (count > 0) {
            Delta all = workingRows.withColumns(workingRows.columns(grouping.outputs));
            changes.add(count == all.size() ? all : all.take(rows, count));
        }
    }
}
