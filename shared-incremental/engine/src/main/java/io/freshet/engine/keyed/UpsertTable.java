package io.freshet.engine.keyed;

import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.memory.DeltaBuffer;
import io.freshet.engine.memory.MemoryBudget;
import io.freshet.engine.operator.Buckets;
import io.freshet.engine.operator.Consolidation;
import io.freshet.engine.operator.Operator;
import io.freshet.engine.operator.OperatorContext;
import io.freshet.engine.operator.Scatter;
import io.freshet.engine.operator.Step;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.row.Keys;
import io.freshet.engine.row.OpenRowCodec;
import io.freshet.engine.row.RowCodec;
import io.freshet.engine.source.KeyedChanges;
import io.freshet.engine.state.StateMap;
import io.freshet.engine.type.Type;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.function.Supplier;

/**
 * Stores the row of each key, and emits the net difference that a step's changes make, applied in the order of their
 * sequences. A change costs one look-up; a truncation costs the table.
 *
 * <p>The state serves a later plan that has more columns at the end,
 * in which the older rows have NULLs.
 */
final class UpsertTable implements Operator {

    private static final List<Type> ENTRY = List.of(Type.VARBINARY, Type.VARBINARY);

    private final PlanNode.Operand changes;
    private final List<Type> types;
    private final OperatorContext context;
    private final RowCodec keyCodec;
    private final OpenRowCodec rowCodec;
    private final StateMap stored;

    UpsertTable(PlanNode.Operand changes, List<Type> types, OperatorContext context) {
        this.changes = changes;
        this.types = types;
        this.context = context;
        keyCodec = new RowCodec(changes.keyTypes());
        rowCodec = new OpenRowCodec(types);
        stored = context.state().map("rows");
    }

    @Override
    public DeltaStream step(Step step, List<DeltaStream> inputs) {
        LongSummaryStatistics truncations = new LongSummaryStatistics();
        inputs.get(1)
                .forEach(delta -> Arrays.stream(((LongColumn) delta.column(0)).values(), 0, delta.size())
                        .forEach(truncations));
        List<Supplier<DeltaStream>> phases = List.of(
                () -> truncations.getCount() == 0 ? DeltaStream.empty() : truncate(),
                () -> new Buckets(
                                inputs.get(0), changes.input().types(), changes.key(), context.scratch(), pieceBytes())
                        .flatMap(bucket -> apply(bucket, truncations.getMax())));
        return DeltaStream.concat(phases, Supplier::get);
    }

    /** A piece is held several times over, as its old and new rows, both encoded and not. A small heap needs smaller ones. */
    private long pieceBytes() {
        MemoryBudget budget = context.scratch().budget();
        return Math.min(budget.workingBytes(), Math.max(64 << 10, budget.limit() / 64));
    }

    private DeltaStream truncate() {
        DeltaBuffer entries = new DeltaBuffer(ENTRY, context.scratch());
        stored.forEach((keys, rows) -> entries.add(Delta.inserts(keys.size(), List.of(keys, rows))));
        return entries.drain().map(entry -> {
            BytesColumn rows = (BytesColumn) entry.column(1);
            int[] none = new int[entry.size()];
            Arrays.fill(none, -1);
            stored.put(Keys.of((BytesColumn) entry.column(0)), rows.take(none, none.length));
            return decode(rows).negate();
        });
    }

    private List<Delta> apply(Delta bucket, long truncatedAt) {
        Keys allKeys = keyCodec.keys(bucket.columns(changes.key()), bucket.size());
        int[] firstOfKey = Consolidation.firstOccurrences(allKeys);
        LongColumn sequences = (LongColumn) bucket.column(KeyedChanges.SEQUENCE);
        int[] slotOfFirst = new int[bucket.size()];
        Arrays.fill(slotOfFirst, -1);
        int[] last = new int[bucket.size()];
        int[] slots = new int[bucket.size()];
        int count = 0;
        for (int row = 0; row < slots.length; row++) {
            if (sequences.get(row) < truncatedAt) {
                slots[row] = -1;
                continue;
            }
            if (slotOfFirst[firstOfKey[row]] < 0) {
                last[count] = row;
                slotOfFirst[firstOfKey[row]] = count++;
            }
            int slot = slotOfFirst[firstOfKey[row]];
            slots[row] = slot;
            if (sequences.get(row) >= sequences.get(last[slot])) {
                last[slot] = row;
            }
        }
        last = Arrays.copyOf(last, count);
        Keys keys = allKeys.take(last, count);
        BytesColumn before = stored.get(keys);
        List<Column> values = values(bucket, slots, last, before);
        BytesColumn after = rowCodec.encode(values, count);
        LongColumn operations = (LongColumn) bucket.column(KeyedChanges.OPERATION);

        int[] changed = new int[count];
        int[] removed = new int[count];
        int[] added = new int[count];
        int changedCount = 0;
        int removedCount = 0;
        int addedCount = 0;
        int[] written = new int[count];
        for (int slot = 0; slot < count; slot++) {
            boolean had = !before.isNull(slot);
            boolean has = operations.get(last[slot]) == KeyedChanges.UPSERT;
            if (had == has && (!has || before.sameBytes(slot, after, slot))) {
                continue;
            }
            written[changedCount] = has ? slot : -1;
            changed[changedCount++] = slot;
            if (had) {
                removed[removedCount++] = slot;
            }
            if (has) {
                added[addedCount++] = slot;
            }
        }
        stored.put(keys.take(changed, changedCount), after.take(written, changedCount));
        List<Delta> output = new ArrayList<>();
        for (int start = 0; start < removedCount; start += Delta.BATCH_ROWS) {
            int[] batch = Arrays.copyOfRange(removed, start, Math.min(removedCount, start + Delta.BATCH_ROWS));
            output.add(decode(before.take(batch, batch.length)).negate());
        }
        output.addAll(Scatter.batches(Delta.inserts(count, values), added, addedCount));
        return output;
    }

    /** Each key's columns after its last change. One that the change leaves alone comes from the newest that set it. */
    private List<Column> values(Delta bucket, int[] slots, int[] last, BytesColumn before) {
        BytesColumn marks = (BytesColumn) bucket.column(KeyedChanges.MARKS);
        BitSet kept = new BitSet();
        for (int row : last) {
            if (!marks.isNull(row)) {
                kept.or(BitSet.valueOf(ByteBuffer.wrap(marks.bytes(), marks.start(row), marks.length(row))));
            }
        }
        List<Column> old = kept.isEmpty() ? List.of() : rowCodec.decode(before);
        List<Column> values = new ArrayList<>();
        for (int column = 0; column < types.size(); column++) {
            Column given = bucket.column(KeyedChanges.FIRST_COLUMN + column);
            if (!kept.get(column)) {
                values.add(given.take(last, last.length));
                continue;
            }
            int[] setters = setters(bucket, slots, last.length, column);
            ColumnBuilder merged = ColumnBuilder.of(types.get(column), last.length);
            for (int slot = 0; slot < last.length; slot++) {
                merged.appendFrom(
                        setters[slot] < 0 ? old.get(column) : given, setters[slot] < 0 ? slot : setters[slot]);
            }
            values.add(merged.build());
        }
        return values;
    }

    /** For each key, the newest row that gives this column a value, or -1. */
    private static int[] setters(Delta bucket, int[] slots, int count, int column) {
        BytesColumn marks = (BytesColumn) bucket.column(KeyedChanges.MARKS);
        LongColumn sequences = (LongColumn) bucket.column(KeyedChanges.SEQUENCE);
        int[] setters = new int[count];
        Arrays.fill(setters, -1);
        for (int row = 0; row < slots.length; row++) {
            int slot = slots[row];
            boolean unchanged = !marks.isNull(row)
                    && column / Byte.SIZE < marks.length(row)
                    && ((marks.bytes()[marks.start(row) + column / Byte.SIZE] >> (column % Byte.SIZE)) & 1) != 0;
            if (slot >= 0 && !unchanged && (setters[slot] < 0 || sequences.get(row) >= sequences.get(setters[slot]))) {
                setters[slot] = row;
            }
        }
        return setters;
    }

    private Delta decode(BytesColumn rows) {
        return Delta.inserts(rows.size(), rowCodec.decode(rows));
    }
}
