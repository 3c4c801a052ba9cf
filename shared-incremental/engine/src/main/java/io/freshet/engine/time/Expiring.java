package io.freshet.engine.time;

import io.freshet.engine.aggregate.Aggregations;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.data.Deltas;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.operator.Consolidation;
import io.freshet.engine.operator.Operator;
import io.freshet.engine.operator.OperatorContext;
import io.freshet.engine.operator.Step;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.row.Keys;
import io.freshet.engine.row.RowCodec;
import io.freshet.engine.state.StateMap;
import java.time.ZoneId;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Runs an operator whose key holds a time, such as a window's start, and frees all state of a key once the watermark has
 * passed it. The key's result stays as it is. A later row for it is dropped and reported.
 */
public final class Expiring implements Operator {
    private final PlanNode.Stateful node;
    private final int keyPart;
    private final OperatorContext context;
    private final ZoneId zone;
    private final Operator inner;
    private final Timers timers;

    /** The keys that have a timer; absent for an aggregate of added rows, which tells of each new group itself. */
    private final @Nullable StateMap timed;

    private final RowCodec keyCodec;

    public Expiring(
            PlanNode.Stateful node,
            int keyPart,
            Function<OperatorContext, Operator> factory,
            OperatorContext context,
            ZoneId zone) {
        this.node = node;
        this.keyPart = keyPart;
        this.context = context;
        this.zone = zone;
        OperatorContext own = new OperatorContext(
                context.partition(), context.partitions(), context.state().forgetful(), context.scratch());
        timers = new Timers(context, "expiry");
        if (node instanceof PlanNode.Aggregate aggregate && aggregate.appendOnlyInput()) {
            inner = Aggregations.operator(
                    aggregate, own, (keys, columns) -> timeNewGroups(keys, (LongColumn) columns.get(keyPart)));
            timed = null;
        } else {
            inner = factory.apply(own);
            timed = own.state().map("timed");
        }
        keyCodec = new RowCodec(node.partitionKey(0).stream()
                .map(node.inputs().get(0).types()::get)
                .toList());
    }

    @Override
    public DeltaStream step(Step step, List<DeltaStream> inputs) {
        Marks marks = Marks.of(step);
        List<DeltaStream> timely = IntStream.range(0, inputs.size())
                .mapToObj(input -> inputs.get(input).map(delta -> admit(input, delta, marks.before(0), step)))
                .toList();
        return Deltas.phases(() -> inner.step(step, timely), Deltas.silently(() -> {
            timers.wakeBefore(marks.now(0), keys -> context.state().forget(keys, Set.of("expiry")));
            step.report(new Due(List.of(timers.earliest())));
        }));
    }

    private Delta admit(int input, Delta delta, long bound, Step step) {
        List<Integer> key = node.partitionKey(input);
        Delta timely = new LateRows(node.inputs().get(input).types(), key.get(keyPart), zone).drop(delta, bound, step);
        if (timed == null) {
            return timely;
        }
        LongColumn times = (LongColumn) timely.column(key.get(keyPart));
        Keys keys = keyCodec.keys(timely.columns(key), timely.size());
        int[] first = Consolidation.firstOccurrences(keys);
        int[] distinct = Deltas.rows(first.length, row -> first[row] == row && !times.isNull(row));
        BytesColumn known = timed.get(keys.take(distinct, distinct.length));
        int[] fresh = IntStream.range(0, distinct.length)
                .filter(known::isNull)
                .map(place -> distinct[place])
                .toArray();
        Keys freshKeys = keys.take(fresh, fresh.length);
        timed.put(freshKeys, new BytesColumn(fresh.length, null, new int[fresh.length + 1], new byte[0]));
        timers.wakeTogether(freshKeys, times.take(fresh, fresh.length).values(), 1);
        return timely;
    }

    private void timeNewGroups(Keys keys, LongColumn times) {
        int[] rows = Deltas.rows(keys.size(), row -> !times.isNull(row));
        timers.wakeTogether(
                keys.take(rows, rows.length), times.take(rows, rows.length).values(), 1);
    }

    @Override
    public void close() {
        inner.close();
    }
}
