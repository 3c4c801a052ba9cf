package io.freshet.engine.time;

import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.data.Deltas;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.operator.Operator;
import io.freshet.engine.operator.OperatorContext;
import io.freshet.engine.plan.Bound;
import io.freshet.engine.plan.OperatorSpec;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Type;
import java.time.ZoneId;
import java.util.BitSet;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;

/**
 * TUMBLE and HOP: a copy of each row for every window that holds its time, the one argument. Windows start at multiples of
 * the slide from the offset, in microseconds since 1970. A row with no time stays once, with no window.
 */
public record FixedWindows(long slide, long size, long offset, Type type) implements OperatorSpec {
    @Override
    public List<Field> addedColumns() {
        return List.of(new Field("window_start", type), new Field("window_end", type));
    }

    /** The first start of a window that holds a time at or after a bound. */
    public Bound startBound(Bound time) {
        return new Bound.Shift(new Bound.Floor(new Bound.Shift(time, -size), slide, offset), slide);
    }

    @Override
    public Operator create(PlanNode.Operation node, OperatorContext context, ZoneId zone) {
        int column = node.operand(0).arguments().get(0);
        int piece = (int) Math.max(1, Delta.BATCH_ROWS / (size / slide + 1));
        return (step, inputs) -> slide == size
                ? inputs.get(0).map(delta -> assign(delta, column, 0, delta.size()))
                : Deltas.flatMap(
                        inputs.get(0),
                        delta -> DeltaStream.concat(
                                IntStream.iterate(0, from -> from < delta.size(), from -> from + piece)
                                        .boxed()
                                        .toList(),
                                from -> DeltaStream.of(
                                        List.of(assign(delta, column, from, Math.min(delta.size(), from + piece))))));
    }

    private Delta assign(Delta delta, int column, int from, int to) {
        LongColumn times = (LongColumn) delta.column(column);
        int[] rows = new int[(to - from) * (int) ((size + slide - 1) / slide)];
        LongColumn.Builder starts = new LongColumn.Builder(rows.length);
        LongColumn.Builder ends = new LongColumn.Builder(rows.length);
        for (int row = from; row < to; row++) {
            if (times.isNull(row)) {
                rows[starts.size()] = row;
                starts.appendNull();
                ends.appendNull();
                continue;
            }
            long time = times.get(row);
            for (long start = time - Math.floorMod(time - offset, slide); time - start < size; start -= slide) {
                rows[starts.size()] = row;
                starts.append(start);
                ends.append(start + size);
            }
        }
        Delta copies = slide == size ? delta : delta.take(rows, starts.size());
        return Deltas.beside(copies.columns(), List.of(starts.build(), ends.build()), copies.size(), copies.weights());
    }

    @Override
    public boolean isAppendOnly(PlanNode.Operation node) {
        return node.operand(0).appendOnly();
    }

    @Override
    public boolean isLocal() {
        return true;
    }

    @Override
    public boolean isUnique(PlanNode.Operation node, BitSet known, BiPredicate<Integer, BitSet> inputs) {
        int width = node.inputs().get(0).types().size();
        return (size <= slide || known.nextSetBit(width) >= 0) && inputs.test(0, known.get(0, width));
    }

    @Override
    public String title(List<List<String>> arguments) {
        return (slide == size ? "Tumbling" : "Hopping") + " windows over "
                + arguments.get(0).get(0);
    }

    @Override
    public String state(PlanNode.Operation node) {
        return "none";
    }
}
