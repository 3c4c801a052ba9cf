package io.freshet.engine.time;

import com.google.common.math.LongMath;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.data.Deltas;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.operator.Buckets;
import io.freshet.engine.operator.Consolidation;
import io.freshet.engine.operator.Operator;
import io.freshet.engine.operator.OperatorContext;
import io.freshet.engine.operator.Step;
import io.freshet.engine.plan.AggregateCall;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.row.Keys;
import io.freshet.engine.row.RowCodec;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Type;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Runs {@link SessionTotals}. A key's sessions are stored in the order of their ends. With a watermark, it frees those that
 * have ended.
 */
final class MergingSessions implements Operator {
    /** Where the parts with no time are ordered. */
    private static final long NEVER = Long.MAX_VALUE;

    private final SessionTotals spec;
    private final PlanNode.Operand operand;
    private final OperatorContext context;
    private final SortedRows sessions;
    private final Timers timers;
    private final LateRows late;
    private final RowCodec keyCodec;
    private final RowCodec rowCodec;

    /** Those of a part or a session: the key, the start, the end, and the results. */
    private final List<Type> types;

    private final int start;
    private final List<AggregateCall> calls = new ArrayList<>();

    MergingSessions(SessionTotals spec, PlanNode.Operand operand, OperatorContext context, ZoneId zone) {
        this.spec = spec;
        this.operand = operand;
        this.context = context;
        sessions = new SortedRows(context, "sessions");
        timers = new Timers(context, "ends");
        late = new LateRows(operand.input().types(), operand.arguments().get(0), zone);
        types = spec.addedColumns().stream().map(Field::type).toList();
        start = operand.key().size();
        keyCodec = new RowCodec(operand.keyTypes());
        rowCodec = new RowCodec(types);
        calls.add(new AggregateCall("min", List.of(start), false, null, spec.type()));
        calls.add(new AggregateCall("max", List.of(start + 1), false, null, spec.type()));
        spec.merges().forEach(merge -> calls.add(merge.renumbered(result -> start + 2 + result)));
    }

    @Override
    public DeltaStream step(Step step, List<DeltaStream> inputs) {
        Marks marks = Marks.of(step);
        DeltaStream parts = inputs.get(0).map(delta -> windowed(late.drop(delta, marks.before(0), step)));
        return Deltas.phases(
                () -> new Buckets(
                                parts, types, IntStream.range(0, start).boxed().toList(), context.scratch())
                        .flatMap(bucket -> merge(bucket, marks.isTimed(), step)),
                Deltas.silently(() -> {
                    timers.wakeBefore(
                            marks.now(0), keys -> sessions.removeBefore(keys, row -> SortedRows.order(marks.now(0))));
                    step.report(new Due(List.of(timers.earliest())));
                }));
    }

    private Delta windowed(Delta delta) {
        List<Column> columns = new ArrayList<>(delta.columns(operand.key()));
        columns.addAll(delta.columns(operand.arguments()));
        LongColumn last = (LongColumn) columns.get(start + 1);
        long[] ends = new long[delta.size()];
        Arrays.setAll(ends, row -> last.get(row) + spec.gap());
        columns.set(start + 1, new LongColumn(ends.length, last.nulls(), ends));
        return delta.withColumns(columns);
    }

    private List<Delta> merge(Delta parts, boolean timed, Step step) {
        Delta old = touchedBy(parts);
        Delta all = Delta.concat(types, List.of(old, parts));
        List<Integer> key = IntStream.concat(IntStream.range(0, start), IntStream.of(types.size()))
                .boxed()
                .toList();
        List<Delta> merged = Combiner.combine(
                List.of(Deltas.beside(all.columns(), List.of(sessionOfEach(all)), all.size(), all.weights())),
                Stream.concat(types.stream(), Stream.of(Type.BIGINT)).toList(),
                key,
                calls,
                step,
                context.scratch());
        List<Delta> changes = new ArrayList<>(List.of(old.negate()));
        for (Delta rows : merged) {
            List<Column> columns = new ArrayList<>(rows.columns());
            columns.remove(start);
            changes.add(rows.withColumns(columns));
        }
        changes.forEach(change -> store(change, timed));
        return changes;
    }

    /** The stored sessions that overlap any of these parts, each once. */
    private Delta touchedBy(Delta parts) {
        Keys keys = keysOf(parts);
        long[] starts = times(parts, start);
        long[] ends = times(parts, start + 1);
        List<Delta> found = new ArrayList<>();
        // Sessions do not overlap each other, so each round finds a part's next one, until that starts too late.
        long[] from = Arrays.stream(starts)
                .map(time -> LongMath.saturatedAdd(time, 1))
                .toArray();
        for (int[] open = IntStream.range(0, parts.size()).toArray(); open.length > 0; ) {
            int[] asked = open;
            SortedRows.Entries next =
                    sessions.nearest(keys.take(asked, asked.length), row -> SortedRows.order(from[asked[row]]), false);
            Delta rows = Delta.inserts(asked.length, rowCodec.decode(next.rows()));
            long[] opens = times(rows, start);
            int[] hits = Deltas.rows(
                    asked.length,
                    row -> !next.sortKeys().isNull(row)
                            && (opens[row] < ends[asked[row]] || opens[row] == starts[asked[row]]));
            found.add(rows.take(hits, hits.length));
            Arrays.stream(hits).forEach(row -> from[asked[row]] = LongMath.saturatedAdd(next.time(row), 1));
            open = Arrays.stream(hits)
                    .filter(row -> next.time(row) < ends[asked[row]])
                    .map(row -> asked[row])
                    .toArray();
        }
        Delta all = Delta.concat(types, found);
        int[] first = Consolidation.firstOccurrences(Keys.of(rowCodec.encode(all.columns(), all.size())));
        return Deltas.where(all, row -> first[row] == row);
    }

    /** Numbers the runs of overlapping rows. */
    private Column sessionOfEach(Delta rows) {
        int[] owners = Consolidation.firstOccurrences(keysOf(rows));
        long[] starts = times(rows, start);
        long[] ends = times(rows, start + 1);
        Integer[] ordered = new Integer[rows.size()];
        Arrays.setAll(ordered, row -> row);
        Arrays.sort(
                ordered,
                (left, right) -> owners[left] != owners[right]
                        ? Integer.compare(owners[left], owners[right])
                        : Long.compare(starts[left], starts[right]));
        long[] numbers = new long[rows.size()];
        int leader = ordered[0];
        long end = ends[leader];
        for (int row : ordered) {
            boolean joins = owners[row] == owners[leader] && (starts[row] < end || starts[row] == starts[leader]);
            leader = joins ? leader : row;
            end = joins ? Math.max(end, ends[row]) : ends[row];
            numbers[row] = leader;
        }
        return new LongColumn(numbers.length, null, numbers);
    }

    private void store(Delta change, boolean timed) {
        Keys keys = keysOf(change);
        long[] ends = times(change, start + 1);
        sessions.add(
                keys,
                SortedRows.sortKeys(
                        SortedRows.orders(ends, ends.length), rowCodec.encode(change.columns(), ends.length)),
                change.weights());
        if (timed) {
            int[] ending = Deltas.rows(ends.length, row -> change.weight(row) > 0 && ends[row] != NEVER);
            timers.wake(
                    keys.take(ending, ending.length),
                    Arrays.stream(ending).mapToLong(row -> ends[row]).toArray());
        }
    }

    private Keys keysOf(Delta rows) {
        return keyCodec.keys(rows.columns().subList(0, start), rows.size());
    }

    private static long[] times(Delta rows, int column) {
        LongColumn values = (LongColumn) rows.column(column);
        long[] times = new long[rows.size()];
        Arrays.setAll(times, row -> values.isNull(row) ? NEVER : values.get(row));
        return times;
    }
}
