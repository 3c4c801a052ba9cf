package io.freshet.engine.rank;

import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.memory.Scratch;
import io.freshet.engine.operator.Consolidation;
import io.freshet.engine.operator.Operator;
import io.freshet.engine.operator.OperatorContext;
import io.freshet.engine.operator.Step;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.row.Keys;
import io.freshet.engine.row.RowCodec;
import io.freshet.engine.row.SortKeyCodec;
import io.freshet.engine.state.StateMap;
import io.freshet.engine.type.Type;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Top-N by row number, for an append-only input and a small N. A group's top rows are one value in state, so a step costs a
 * comparison or two for each row, and one read and at most one write of O(N) for each group that it touches.
 *
 * <p>The value is a run of entries in order. An entry is its length, the length of its order, its order and its row.
 */
final class Leaders implements Operator {
    static final int MOST_ROWS = 32;

    private static final int HEADER = 2 * Integer.BYTES;
    private static final long MOST_HELD_BYTES = 32 << 20;
    private static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

    private final TopN spec;
    private final PlanNode.Operand operand;
    private final List<Type> types;
    private final Scratch scratch;
    private final StateMap tops;
    private final RowCodec keyCodec;
    private final RowCodec rowCodec;
    private final SortKeyCodec orderCodec;

    /** What follows a row at each place: its encoded number, or nothing. */
    private final BytesColumn numbers;

    private final EncodedOutput removals;
    private final EncodedOutput additions;

    /** The group in hand: where the entry at each place is, and where the stored ones start in their value. */
    private final byte[][] arrays;

    private final int[] offsets;
    private final int[] stored;
    private int count;

    Leaders(TopN spec, PlanNode.Operation node, OperatorContext context) {
        this.spec = spec;
        operand = node.operand(0);
        types = node.types();
        scratch = context.scratch();
        tops = context.state().map("top.leaders");
        keyCodec = new RowCodec(operand.keyTypes());
        rowCodec = new RowCodec(operand.input().types());
        orderCodec = new SortKeyCodec(operand.argumentTypes(), spec.order());
        int limit = (int) spec.limit();
        numbers = spec.numbered()
                ? new RowCodec(List.of(Type.BIGINT))
                        .encode(
                                List.of(new LongColumn(
                                        limit,
                                        null,
                                        LongStream.rangeClosed(1, limit).toArray())),
                                limit)
                : new RowCodec(List.of()).encode(List.of(), limit);
        removals = new EncodedOutput(types, scratch);
        additions = new EncodedOutput(types, scratch);
        arrays = new byte[limit][];
        offsets = new int[limit];
        stored = new int[limit];
    }

    static boolean suits(TopN spec, PlanNode.Operand operand) {
        return operand.appendOnly()
                && spec.ranking() == TopN.Ranking.ROW_NUMBER
                && spec.offset() == 0
                && spec.limit() <= MOST_ROWS;
    }

    @Override
    public DeltaStream step(Step step, List<DeltaStream> inputs) {
        List<Delta> held = new ArrayList<>();
        long bytes = 0;
        int rounds = 0;
        try (DeltaStream input = inputs.get(0)) {
            for (Delta delta = input.next(); delta != null; delta = input.next()) {
                if (bytes > Math.min(MOST_HELD_BYTES, scratch.budget().limit() / 16)) {
                    apply(held);
                    held.clear();
                    bytes = 0;
                    rounds++;
                }
                held.add(delta);
                bytes += delta.retainedBytes();
            }
        }
        apply(held);
        DeltaStream changes = DeltaStream.concat(List.of(removals, additions), EncodedOutput::drain);
        return rounds == 0 ? changes : Consolidation.of(changes, types, scratch);
    }

    private void apply(List<Delta> deltas) {
        int size = deltas.stream().mapToInt(Delta::size).sum();
        BytesColumn.Builder keys = new BytesColumn.Builder(size);
        byte[][] entries = new byte[size][];
        int[] starts = new int[size];
        long[] weights = new long[size];
        for (Delta delta : deltas) {
            BytesColumn own = entriesOf(delta);
            BytesColumn ownKeys =
                    keyCodec.keys(delta.columns(operand.key()), delta.size()).encoded();
            for (int row = 0; row < delta.size(); row++) {
                entries[keys.size()] = own.bytes();
                starts[keys.size()] = own.start(row);
                weights[keys.size()] = delta.weight(row);
                keys.appendFrom(ownKeys, row);
            }
        }
        Groups groups = new Groups(Keys.of(keys.build()));
        int[] next = new int[size];
        int[] first = new int[groups.keys.size()];
        Arrays.fill(first, -1);
        for (int row = 0; row < size; row++) {
            next[row] = first[groups.ofRow[row]];
            first[groups.ofRow[row]] = row;
        }
        int piece = Delta.BATCH_ROWS / arrays.length;
        for (int from = 0; from < first.length; from += piece) {
            int[] some =
                    IntStream.range(from, Math.min(first.length, from + piece)).toArray();
            BytesColumn before = tops.get(groups.keys.take(some, some.length));
            BytesColumn.Builder after = new BytesColumn.Builder(some.length, before.start(some.length));
            for (int index = 0; index < some.length; index++) {
                int group = some[index];
                int had = load(before, index);
                for (int row = first[group]; row >= 0; row = next[row]) {
                    offer(entries[row], starts[row], weights[row]);
                }
                if (emit(before.bytes(), had)) {
                    some[after.size()] = group;
                    save(after);
                }
            }
            tops.put(groups.keys.take(some, after.size()), after.build());
        }
        Arrays.fill(arrays, null);
    }

    private BytesColumn entriesOf(Delta delta) {
        int size = delta.size();
        BytesColumn orders = orderCodec.encode(delta.columns(operand.arguments()), size);
        BytesColumn rows = rowCodec.encode(delta.columns(), size);
        BytesColumn.Builder entries =
                new BytesColumn.Builder(size, size * HEADER + orders.start(size) + rows.start(size));
        for (int row = 0; row < size; row++) {
            int length = HEADER + orders.length(row) + rows.length(row);
            int at = entries.position();
            byte[] target = entries.reserve(length);
            INT.set(target, at, length);
            INT.set(target, at + Integer.BYTES, orders.length(row));
            System.arraycopy(orders.bytes(), orders.start(row), target, at + HEADER, orders.length(row));
            System.arraycopy(rows.bytes(), rows.start(row), target, at + length - rows.length(row), rows.length(row));
            entries.closeValue(at + length);
        }
        return entries.build();
    }

    private int load(BytesColumn values, int row) {
        count = 0;
        for (int at = values.start(row); at < values.end(row); at += length(values.bytes(), at)) {
            arrays[count] = values.bytes();
            offsets[count] = at;
            stored[count++] = at;
        }
        return count;
    }

    /** Puts copies of an entry after those that equal it, as far as there is room. */
    private void offer(byte[] array, int offset, long copies) {
        int place = count;
        while (place > 0 && compare(array, offset, arrays[place - 1], offsets[place - 1]) < 0) {
            place--;
        }
        for (long copy = 0; copy < copies && place < arrays.length; copy++, place++) {
            count = Math.min(arrays.length, count + 1);
            System.arraycopy(arrays, place, arrays, place + 1, count - 1 - place);
            System.arraycopy(offsets, place, offsets, place + 1, count - 1 - place);
            arrays[place] = array;
            offsets[place] = offset;
        }
    }

    /** Gives the changes of the group in hand, whose first entries were in this array, and says if there were any. */
    private boolean emit(byte[] old, int had) {
        boolean changed = false;
        int staying = 0;
        for (int place = 0; place < count; place++) {
            boolean stays = spec.numbered()
                    ? place < had && compare(old, stored[place], arrays[place], offsets[place]) == 0
                    : arrays[place] == old;
            if (stays) {
                staying++;
                continue;
            }
            changed = true;
            write(additions, arrays[place], offsets[place], place, 1);
            if (spec.numbered() && place < had) {
                write(removals, old, stored[place], place, -1);
            }
        }
        for (int place = staying; !spec.numbered() && place < had; place++) {
            write(removals, old, stored[place], place, -1);
        }
        return changed;
    }

    private void write(EncodedOutput output, byte[] array, int offset, int place, long weight) {
        int row = offset + HEADER + (int) INT.get(array, offset + Integer.BYTES);
        output.add(array, row, offset + length(array, offset), numbers, place, weight);
    }

    private void save(BytesColumn.Builder values) {
        int start = values.position();
        int written = 0;
        for (int place = 0; place < count; place++) {
            int length = length(arrays[place], offsets[place]);
            System.arraycopy(arrays[place], offsets[place], values.reserve(written + length), start + written, length);
            written += length;
        }
        values.closeValue(start + written);
    }

    private static int length(byte[] array, int offset) {
        return (int) INT.get(array, offset);
    }

    private static int compare(byte[] left, int leftOffset, byte[] right, int rightOffset) {
        return Arrays.compareUnsigned(
                left,
                leftOffset + HEADER,
                leftOffset + length(left, leftOffset),
                right,
                rightOffset + HEADER,
                rightOffset + length(right, rightOffset));
    }

    @Override
    public void close() {
        removals.close();
        additions.close();
    }
}
