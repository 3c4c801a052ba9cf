package io.freshet.engine.time;

import static java.util.Objects.requireNonNull;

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
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.row.Keys;
import io.freshet.engine.row.RowCodec;
import io.freshet.engine.type.Type;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs {@link SessionWindows}. With a watermark, it frees the sessions that have ended. */
final class Sessions implements Operator {
    private final PlanNode.Operand operand;
    private final long gap;
    private final Type type;
    private final OperatorContext context;
    private final SortedRows rows;
    private final Timers timers;
    private final LateRows late;
    private final RowCodec keyCodec;
    private final RowCodec rowCodec;

    Sessions(PlanNode.Operand operand, long gap, Type type, OperatorContext context, ZoneId zone) {
        this.operand = operand;
        this.gap = gap;
        this.type = type;
        this.context = context;
        rows = new SortedRows(context, "rows");
        timers = new Timers(context, "ends");
        late = new LateRows(operand.input().types(), operand.arguments().get(0), zone);
        keyCodec = new RowCodec(operand.keyTypes());
        rowCodec = new RowCodec(operand.input().types());
    }

    /** The first and last time of a session, under the key of some row of a batch. */
    private record Span(int owner, long first, long last) {}

    @Override
    public DeltaStream step(Step step, List<DeltaStream> inputs) {
        Marks marks = Marks.of(step);
        DeltaStream timely = inputs.get(0).map(delta -> late.drop(delta, marks.before(0), step));
        return Deltas.phases(
                () -> new Buckets(timely, late.types(), operand.key(), context.scratch())
                        .flatMap(bucket -> apply(bucket, marks.isTimed())),
                Deltas.silently(() -> {
                    timers.wakeBefore(marks.now(0), keys -> free(keys, marks.now(0)));
                    step.report(new Due(List.of(timers.earliest())));
                }));
    }

    private List<Delta> apply(Delta bucket, boolean timed) {
        Column allTimes = bucket.column(late.timeColumn());
        Delta timeless = Deltas.where(bucket, allTimes::isNull);
        Delta delta = Deltas.where(bucket, row -> !allTimes.isNull(row));
        long[] times = ((LongColumn) delta.column(late.timeColumn())).values();
        Keys keys = keyCodec.keys(delta.columns(operand.key()), delta.size());
        int[] owners = Consolidation.firstOccurrences(keys);
        int[] ordered = IntStream.range(0, delta.size())
                .boxed()
                .sorted(Comparator.<Integer>comparingInt(row -> owners[row]).thenComparingLong(row -> times[row]))
                .mapToInt(row -> row)
                .toArray();
        List<Delta> changes = new ArrayList<>();
        Map<Span, List<Delta>> before = near(keys, owners, ordered, times);
        before.values().forEach(session -> session.forEach(part -> changes.add(part.negate())));
        rows.add(
                keys,
                SortedRows.sortKeys(
                        SortedRows.orders(times, delta.size()), rowCodec.encode(delta.columns(), delta.size())),
                delta.weights());
        Map<Span, List<Delta>> after = near(keys, owners, ordered, times);
        after.values().forEach(changes::addAll);
        if (timed) {
            int[] keyRows = after.keySet().stream().mapToInt(Span::owner).toArray();
            timers.wake(
                    keys.take(keyRows, keyRows.length),
                    after.keySet().stream().mapToLong(span -> span.last() + gap).toArray());
        }
        changes.add(Deltas.beside(
                timeless.columns(),
                Deltas.nulls(List.of(type, type), timeless.size()),
                timeless.size(),
                timeless.weights()));
        List<Type> types =
                Stream.concat(late.types().stream(), Stream.of(type, type)).toList();
        return Consolidation.of(DeltaStream.of(changes), types, context.scratch())
                .toList();
    }

    /** The sessions that have a row less than a gap from one of these times, with their result rows. */
    private Map<Span, List<Delta>> near(Keys keys, int[] owners, int[] ordered, long[] times) {
        Map<Span, List<Delta>> sessions = new LinkedHashMap<>();
        Span last = null;
        for (int row : ordered) {
            Keys key = keys.take(new int[] {row}, 1);
            long from = times[row] - gap + 1;
            while (true) {
                from = last != null && last.owner() == owners[row] ? Math.max(from, last.last() + 1) : from;
                Long found = neighbour(key, SortedRows.order(from), false);
                if (found == null || found >= times[row] + gap) {
                    break;
                }
                last = new Span(owners[row], edge(key, found, true), edge(key, found, false));
                sessions.put(last, read(key, last));
            }
        }
        return sessions;
    }

    private @Nullable Long neighbour(Keys key, byte[] from, boolean descending) {
        SortedRows.Entries entry = rows.nearest(key, row -> from, descending);
        return entry.sortKeys().isNull(0) ? null : entry.time(0);
    }

    /** The first or last time of a row's session, found in leaps of up to a gap. */
    private long edge(Keys key, long time, boolean first) {
        long edge = time;
        while (true) {
            long next = requireNonNull(
                    first
                            ? neighbour(key, SortedRows.order(edge - gap + 1), false)
                            : neighbour(key, SortedRows.order(edge + gap), true));
            if (next == edge) {
                return edge;
            }
            edge = next;
        }
    }

    private List<Delta> read(Keys key, Span span) {
        List<Delta> parts = new ArrayList<>();
        SortedRows.Ranges range =
                rows.new Ranges(key, row -> SortedRows.order(span.first()), row -> SortedRows.order(span.last() + 1));
        for (SortedRows.Entries entries = range.next(); entries != null; entries = range.next()) {
            int size = entries.size();
            List<Column> window = Stream.of(span.first(), span.last() + gap)
                    .<Column>map(time -> new LongColumn(1, null, new long[] {time}).take(new int[size], size))
                    .toList();
            parts.add(Deltas.beside(rowCodec.decode(entries.rows()), window, size, entries.weights()));
        }
        return parts;
    }

    /** Removes all before the first session that ends at or after the bound. */
    private void free(Keys keys, long bound) {
        byte[][] ends = new byte[keys.size()][];
        for (int row = 0; row < ends.length; row++) {
            Keys key = keys.take(new int[] {row}, 1);
            Long open = neighbour(key, SortedRows.order(bound - gap), false);
            ends[row] = SortedRows.order(open == null ? bound : edge(key, open, true));
        }
        rows.removeBefore(keys, row -> ends[row]);
    }
}
