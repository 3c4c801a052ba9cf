package io.freshet.engine.time;

import static java.util.Objects.requireNonNull;

import com.google.common.math.LongMath;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.data.Deltas;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.expression.Condition;
import io.freshet.engine.expression.Evaluator;
import io.freshet.engine.operator.Operator;
import io.freshet.engine.operator.OperatorContext;
import io.freshet.engine.operator.Step;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.row.Keys;
import io.freshet.engine.row.RowCodec;
import io.freshet.engine.type.Type;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Runs an {@link IntervalJoin}. The left changes meet the old right rows, and then the right changes meet the new left rows.
 * A row of a side that is kept counts its matches, and shows with NULLs while it has none.
 */
final class Bands implements Operator {
    private final IntervalJoin spec;
    private final Condition condition;
    private final List<Side> sides;

    Bands(IntervalJoin spec, PlanNode.Operation node, OperatorContext context, ZoneId zone) {
        this.spec = spec;
        condition = Evaluator.predicate(spec.condition(), zone);
        sides = List.of(new Side(0, node.operand(0), context, zone), new Side(1, node.operand(1), context, zone));
    }

    /** How much later than it could be a row may be freed: a quarter of the band, which has both ends if rows are freed. */
    private long width() {
        return Math.max(1, requireNonNull(spec.most()) / 4 - requireNonNull(spec.least()) / 4);
    }

    @Override
    public DeltaStream step(Step step, List<DeltaStream> inputs) {
        Marks marks = Marks.of(step);
        return Deltas.phases(
                () -> Deltas.flatMap(inputs.get(0), delta -> sides.get(0).change(delta, marks, step)),
                () -> Deltas.flatMap(inputs.get(1), delta -> sides.get(1).change(delta, marks, step)),
                Deltas.silently(() -> step.report(new Due(sides.stream()
                        .map(side -> side.free(marks.now(side.index)))
                        .toList()))));
    }

    private final class Side {
        private final int index;
        private final PlanNode.Operand operand;
        private final SortedRows rows;
        private final Timers timers;
        private final LateRows late;
        private final RowCodec keyCodec;
        private final RowCodec rowCodec;

        Side(int index, PlanNode.Operand operand, OperatorContext context, ZoneId zone) {
            this.index = index;
            this.operand = operand;
            rows = new SortedRows(context, "rows" + index);
            timers = new Timers(context, "expiry" + index);
            late = new LateRows(operand.input().types(), operand.arguments().get(0), zone);
            keyCodec = new RowCodec(operand.keyTypes());
            rowCodec = new RowCodec(operand.input().types());
        }

        private Side other() {
            return sides.get(1 - index);
        }

        private boolean kept() {
            return index == 0 ? spec.keepsLeft() : spec.keepsRight();
        }

        DeltaStream change(Delta input, Marks marks, Step step) {
            Delta timely = late.drop(input, marks.before(2 + index), step);
            List<Column> needed = new ArrayList<>(timely.columns(operand.key()));
            needed.add(timely.column(late.timeColumn()));
            Delta delta = Deltas.where(timely, row -> !Deltas.anyNull(needed, row));
            long[] times = ((LongColumn) delta.column(late.timeColumn())).values();
            Keys keys = keyCodec.keys(delta.columns(operand.key()), delta.size());
            long[] matches = new long[delta.size()];
            SortedRows.Ranges bands = other().rows.new Ranges(keys, row -> from(times[row]), row -> to(times[row]));
            return Deltas.phases(
                    () -> () -> {
                        SortedRows.Entries entries = bands.next();
                        return entries == null ? null : pair(delta, keys, entries, matches, step);
                    },
                    () -> {
                        BytesColumn sortKeys = SortedRows.sortKeys(
                                SortedRows.orders(times, delta.size()), rowCodec.encode(delta.columns(), delta.size()));
                        rows.add(keys, sortKeys, delta.weights(), (count, row) -> matches[row]);
                        if (marks.isTimed()) {
                            timers.wakeTogether(keys, times, width());
                        }
                        return !kept()
                                ? DeltaStream.empty()
                                : DeltaStream.of(List.of(
                                        padded(Deltas.where(delta, row -> matches[row] == 0)),
                                        padded(Deltas.where(timely, row -> Deltas.anyNull(needed, row)))));
                    });
        }

        private byte[] from(long time) {
            Long reach = index == 0 ? spec.least() : spec.most();
            return reach == null ? new byte[0] : SortedRows.order(reached(time, reach));
        }

        private byte @Nullable [] to(long time) {
            Long reach = index == 0 ? spec.most() : spec.least();
            return reach == null ? null : SortedRows.after(SortedRows.order(reached(time, reach)));
        }

        private long reached(long time, long reach) {
            return index == 0 ? LongMath.saturatedAdd(time, reach) : LongMath.saturatedSubtract(time, reach);
        }

        /** The result of some changed rows with a batch of the other side's, whose matches it also counts. */
        private Delta pair(Delta delta, Keys keys, SortedRows.Entries entries, long[] matches, Step step) {
            Side other = other();
            int size = entries.size();
            Delta own = delta.take(entries.owners(), size);
            Delta theirs = new Delta(size, other.rowCodec.decode(entries.rows()), entries.weights());
            long[] weights = IntStream.range(0, size)
                    .mapToLong(row -> Math.multiplyExact(own.weight(row), theirs.weight(row)))
                    .toArray();
            int[] chosen = new int[size];
            int count = condition.select(
                    arranged(
                            own.columns(operand.arguments()), theirs.columns(other.operand.arguments()), size, weights),
                    step,
                    chosen);
            int[] owners = new int[count];
            for (int match = 0; match < count; match++) {
                owners[match] = entries.owners()[chosen[match]];
                matches[owners[match]] += theirs.weight(chosen[match]);
            }
            Delta pairs =
                    arranged(own.columns(), theirs.columns(), size, weights).take(chosen, count);
            if (!other.kept()) {
                return pairs;
            }
            SortedRows.Totals totals = other.rows.add(
                    keys.take(owners, count),
                    entries.sortKeys().take(chosen, count),
                    new long[count],
                    (old, match) -> old + delta.weight(owners[match]));
            int[] distinct = totals.distinct();
            long[] padding = IntStream.range(0, distinct.length)
                    .mapToLong(place -> totals.weights()[place]
                            * ((totals.newCounts()[place] == 0 ? 1 : 0) - (totals.counts()[place] == 0 ? 1 : 0)))
                    .toArray();
            Delta touched = new Delta(
                    distinct.length,
                    theirs.take(chosen, count).take(distinct, distinct.length).columns(),
                    padding);
            List<Type> types =
                    sides.stream().flatMap(side -> side.late.types().stream()).toList();
            return Delta.concat(
                    types, List.of(pairs, other.padded(Deltas.where(touched, place -> padding[place] != 0))));
        }

        private Delta padded(Delta delta) {
            return arranged(
                    delta.columns(), Deltas.nulls(other().late.types(), delta.size()), delta.size(), delta.weights());
        }

        private Delta arranged(List<Column> own, List<Column> theirs, int size, long[] weights) {
            return index == 0 ? Deltas.beside(own, theirs, size, weights) : Deltas.beside(theirs, own, size, weights);
        }

        /** Frees the rows below a time, and gives the time of the next. */
        long free(long bound) {
            timers.wakeBefore(bound, keys -> rows.removeBefore(keys, row -> SortedRows.order(bound)));
            return timers.earliest();
        }
    }
}
