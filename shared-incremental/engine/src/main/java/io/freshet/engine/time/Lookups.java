package io.freshet.engine.time;

import static com.google.common.base.Preconditions.checkState;

import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.data.Deltas;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.expression.Condition;
import io.freshet.engine.expression.Evaluator;
import io.freshet.engine.operator.Consolidation;
import io.freshet.engine.operator.Operator;
import io.freshet.engine.operator.OperatorContext;
import io.freshet.engine.operator.Step;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.row.Keys;
import io.freshet.engine.row.RowCodec;
import io.freshet.engine.state.BagCursor;
import io.freshet.engine.state.StateBags;
import io.freshet.engine.type.Type;
import java.nio.ByteBuffer;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Runs a {@link LookupJoin}. If left rows can go, it keeps a memo of each: how many copies were looked up in which epoch,
 * and the right rows that they found.
 */
final class Lookups implements Operator {
    private static final RowCodec MEMO = new RowCodec(List.of(Type.BIGINT, Type.VARBINARY));
    private static final RowCodec ORDER = new RowCodec(List.of(Type.VARBINARY));

    private final LookupJoin spec;
    private final PlanNode.Operand left;
    private final PlanNode.Operand right;
    private final OperatorContext context;
    private final Condition condition;
    private final StateBags table;
    private final SortedRows copies;
    private final SortedRows found;
    private final RowCodec keyCodec;
    private final RowCodec leftCodec;
    private final RowCodec rightCodec;

    Lookups(LookupJoin spec, PlanNode.Operation node, OperatorContext context, ZoneId zone) {
        this.spec = spec;
        this.context = context;
        left = node.operand(0);
        right = node.operand(1);
        condition = Evaluator.predicate(spec.condition(), zone);
        table = context.state().bags("table", 1, 0);
        copies = new SortedRows(context, "copies");
        found = new SortedRows(context, "found");
        keyCodec = new RowCodec(left.keyTypes());
        leftCodec = new RowCodec(left.input().types());
        rightCodec = new RowCodec(right.input().types());
    }

    @Override
    public DeltaStream step(Step step, List<DeltaStream> inputs) {
        return Deltas.phases(
                Deltas.silently(() -> inputs.get(1).forEach(this::store)),
                () -> Deltas.flatMap(
                        left.appendOnly()
                                ? inputs.get(0)
                                : Consolidation.of(inputs.get(0), left.input().types(), context.scratch()),
                        delta -> Deltas.phases(
                                () -> DeltaStream.of(undo(Deltas.where(delta, row -> delta.weight(row) < 0))),
                                () -> lookUp(Deltas.where(delta, row -> delta.weight(row) > 0), step))));
    }

    private void store(Delta input) {
        List<Column> key = input.columns(right.key());
        Delta delta = Deltas.where(input, row -> !Deltas.anyNull(key, row));
        table.add(
                keyCodec.keys(delta.columns(right.key()), delta.size()),
                0,
                rightCodec.encode(delta.columns(), delta.size()),
                delta.weights());
    }

    private DeltaStream lookUp(Delta delta, Step step) {
        Matches matches = new Matches(delta, step);
        return Deltas.phases(() -> matches, () -> DeltaStream.of(matches.finish()));
    }

    /** Some added left rows, joined with the table a batch of pairs at a time. */
    private final class Matches implements DeltaStream {
        private final Delta delta;
        private final Step step;
        private final Keys keys;
        private final StateBags.Probe probe;
        private final BagCursor cursor = new BagCursor();
        private final BitSet matched = new BitSet();
        private int row = -1;

        Matches(Delta delta, Step step) {
            this.delta = delta;
            this.step = step;
            keys = keyCodec.keys(delta.columns(left.key()), delta.size());
            probe = table.find(keys);
        }

        @Override
        public @Nullable Delta next() {
            if (row == delta.size()) {
                return null;
            }
            int room = Math.min(Delta.BATCH_ROWS, 16 * delta.size());
            int[] owners = new int[room];
            byte[][] arrays = new byte[room][];
            int[] offsets = new int[room];
            long[] weights = new long[room];
            int size = 0;
            while (size < room && row < delta.size()) {
                if (cursor.next()) {
                    owners[size] = row;
                    arrays[size] = cursor.array();
                    offsets[size] = cursor.offset();
                    weights[size++] = cursor.weight();
                } else if (++row < delta.size()) {
                    probe.open(row, 0, cursor);
                }
            }
            return size == 0
                    ? null
                    : join(
                            owners,
                            new Delta(size, rightCodec.decode(arrays, offsets, size), Arrays.copyOf(weights, size)));
        }

        private Delta join(int[] owners, Delta theirs) {
            int size = theirs.size();
            Delta own = delta.take(owners, size);
            int[] chosen = new int[size];
            int count = condition.select(
                    Deltas.beside(
                            own.columns(left.arguments()), theirs.columns(right.arguments()), size, own.weights()),
                    step,
                    chosen);
            for (int match = 0; match < count; match++) {
                owners[match] = owners[chosen[match]];
                matched.set(owners[match]);
            }
            Delta kept = count == size ? theirs : theirs.take(chosen, count);
            Delta keepers = count == size ? own : own.take(chosen, count);
            if (!left.appendOnly()) {
                found.add(
                        keys.take(owners, count),
                        SortedRows.sortKeys(
                                lookups(names(keepers), step.epoch()), rightCodec.encode(kept.columns(), count)),
                        kept.weights());
            }
            return product(keepers, kept);
        }

        /** Notes the lookups, and gives the rows that found nothing. */
        List<Delta> finish() {
            if (!left.appendOnly()) {
                long[] epochs = new long[delta.size()];
                Arrays.fill(epochs, step.epoch());
                copies.add(
                        keys,
                        SortedRows.sortKeys(names(delta), SortedRows.orders(epochs, epochs.length)),
                        delta.weights());
            }
            return padded(Deltas.where(delta, index -> !matched.get(index)));
        }
    }

    /** Left rows as orders, none of which is a prefix of another. */
    private BytesColumn names(Delta delta) {
        return ORDER.encode(List.of(leftCodec.encode(delta.columns(), delta.size())), delta.size());
    }

    private static BytesColumn lookups(BytesColumn names, long epoch) {
        Column epochs = new LongColumn(1, null, new long[] {epoch}).take(new int[names.size()], names.size());
        return MEMO.encode(List.of(epochs, names), names.size());
    }

    private List<Delta> undo(Delta delta) {
        List<Delta> changes = new ArrayList<>();
        for (int row = 0; row < delta.size(); row++) {
            Delta one = delta.take(new int[] {row}, 1);
            Keys key = keyCodec.keys(one.columns(left.key()), 1);
            BytesColumn name = names(one);
            for (long remaining = -delta.weight(row); remaining > 0; ) {
                SortedRows.Entries last =
                        copies.nearest(key, unused -> SortedRows.after(SortedRows.bytes(name, 0)), true);
                checkState(
                        Arrays.equals(last.order(0), SortedRows.bytes(name, 0)),
                        "A row that was never looked up was removed");
                long count = Math.min(remaining, last.weights()[0]);
                copies.add(key, last.sortKeys(), new long[] {-count});
                BytesColumn epoch = last.rows();
                byte[] lookup = SortedRows.bytes(
                        lookups(name, ByteBuffer.wrap(epoch.bytes()).getLong(epoch.start(0)) ^ Long.MIN_VALUE), 0);
                changes.addAll(undoLookup(
                        new Delta(1, one.columns(), new long[] {-count}), key, lookup, count == last.weights()[0]));
                remaining -= count;
            }
        }
        return changes;
    }

    private List<Delta> undoLookup(Delta removal, Keys key, byte[] lookup, boolean lastCopy) {
        List<Delta> changes = new ArrayList<>();
        SortedRows.Ranges range = found.new Ranges(key, unused -> lookup, unused -> SortedRows.after(lookup));
        for (SortedRows.Entries entries = range.next(); entries != null; entries = range.next()) {
            int size = entries.size();
            changes.add(product(
                    removal.take(entries.owners(), size),
                    new Delta(size, rightCodec.decode(entries.rows()), entries.weights())));
            if (lastCopy) {
                found.remove(key.take(entries.owners(), size), entries.sortKeys());
            }
        }
        return changes.isEmpty() ? padded(removal) : changes;
    }

    private static Delta product(Delta own, Delta theirs) {
        long[] weights = IntStream.range(0, own.size())
                .mapToLong(row -> Math.multiplyExact(own.weight(row), theirs.weight(row)))
                .toArray();
        return Deltas.beside(own.columns(), theirs.columns(), own.size(), weights);
    }

    private List<Delta> padded(Delta delta) {
        return spec.keepsLeft()
                ? List.of(Deltas.beside(
                        delta.columns(),
                        Deltas.nulls(right.input().types(), delta.size()),
                        delta.size(),
                        delta.weights()))
                : List.of();
    }
}
