package io.freshet.engine.time;

import io.freshet.engine.data.BytesColumn;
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
import io.freshet.engine.plan.SortKey;
import io.freshet.engine.row.Keys;
import io.freshet.engine.row.RowCodec;
import io.freshet.engine.row.SortKeyCodec;
import io.freshet.engine.type.Type;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs an {@link AsOfJoin}. Both sides are ordered so that a left row, a probe, matches the last version before it. A change
 * costs O(log n), plus the probes whose match it changes.
 */
final class Nearest implements Operator {
    private final AsOfJoin spec;
    private final OperatorContext context;
    private final Side probes;
    private final Side versions;
    private final Timers timers;

    Nearest(AsOfJoin spec, PlanNode.Operation node, OperatorContext context, ZoneId zone) {
        this.spec = spec;
        this.context = context;
        probes = new Side(node.operand(0), "probes", zone);
        versions = new Side(node.operand(1), "versions", zone);
        timers = new Timers(context, "expiry");
    }

    @Override
    public DeltaStream step(Step step, List<DeltaStream> inputs) {
        Marks marks = Marks.of(step);
        // Whole keys at a time, so that no version is seen with a negative weight.
        return Deltas.phases(
                () -> Deltas.flatMap(
                        new Buckets(inputs.get(1), versions.late.types(), versions.operand.key(), context.scratch())
                                .flatMap(List::of),
                        bucket -> changeVersions(versions.late.drop(bucket, marks.before(0), step), marks)),
                () -> Deltas.flatMap(
                        inputs.get(0), delta -> changeProbes(probes.late.drop(delta, marks.before(0), step), marks)),
                Deltas.silently(() -> {
                    timers.wakeBefore(marks.now(0), keys -> free(keys, marks.now(0)));
                    step.report(new Due(List.of(timers.earliest())));
                }));
    }

    private DeltaStream changeProbes(Delta input, Marks marks) {
        IntPredicate blank = probes.blank(input);
        Delta delta = Deltas.where(input, blank.negate());
        Keys keys = probes.keys(delta);
        BytesColumn orders = probes.orders(delta);
        probes.store(delta, keys, orders, marks);
        SortedRows.Entries matches =
                versions.rows.nearest(keys, row -> edge(SortedRows.bytes(orders, row), !spec.strict()), true);
        Delta unmatched = Deltas.where(input, blank);
        return DeltaStream.of(List.of(joined(delta, matches.rows()), joined(unmatched, (BytesColumn)
                Deltas.nulls(List.of(Type.VARBINARY), unmatched.size()).get(0))));
    }

    private static byte[] edge(byte[] order, boolean after) {
        return after ? SortedRows.after(order) : order;
    }

    /** Each changed time begins a range of probes, up to the next version or change, that had one match and now has one. */
    private DeltaStream changeVersions(Delta input, Marks marks) {
        Delta delta = Deltas.where(input, versions.blank(input).negate());
        Keys allKeys = versions.keys(delta);
        BytesColumn allOrders = versions.orders(delta);
        int[] owners = Consolidation.firstOccurrences(allKeys);
        Set<Integer> sorted = new TreeSet<>(Comparator.<Integer>comparingInt(row -> owners[row])
                .thenComparing((left, right) -> allOrders.compare(left, allOrders, right)));
        IntStream.range(0, delta.size()).forEach(sorted::add);
        int[] changes = sorted.stream().mapToInt(row -> row).toArray();
        Keys keys = allKeys.take(changes, changes.length);
        IntFunction<byte[]> order = change -> SortedRows.bytes(allOrders, changes[change]);
        IntFunction<byte @Nullable []> past = change -> SortedRows.after(order.apply(change));
        BytesColumn before = versions.rows.nearest(keys, past, true).rows();
        versions.store(delta, allKeys, allOrders, marks);
        BytesColumn after = versions.rows.nearest(keys, past, true).rows();
        SortedRows.Entries following = versions.rows.nearest(keys, past, false);
        SortedRows.Ranges ranges = probes.rows
        .new Ranges(
                keys,
                change -> same(before, after, change) ? null : edge(order.apply(change), spec.strict()),
                change -> {
                    byte[] end = following.order(change);
                    if (change + 1 < changes.length && owners[changes[change + 1]] == owners[changes[change]]) {
                        byte[] next = order.apply(change + 1);
                        end = end == null || Arrays.compareUnsigned(next, end) < 0 ? next : end;
                    }
                    return end == null ? null : edge(end, spec.strict());
                });
        List<Type> types = Stream.concat(probes.late.types().stream(), versions.late.types().stream())
                .toList();
        return () -> {
            SortedRows.Entries entries = ranges.next();
            if (entries == null) {
                return null;
            }
            Delta rows = new Delta(entries.size(), probes.decode(entries.rows()), entries.weights());
            return Delta.concat(
                    types,
                    List.of(
                            joined(rows.negate(), before.take(entries.owners(), entries.size())),
                            joined(rows, after.take(entries.owners(), entries.size()))));
        };
    }

    private static boolean same(BytesColumn before, BytesColumn after, int row) {
        return (before.isNull(row) || after.isNull(row))
                ? before.isNull(row) == after.isNull(row)
                : before.sameBytes(row, after, row);
    }

    private Delta joined(Delta left, BytesColumn matches) {
        Delta all = Deltas.beside(left.columns(), versions.decode(matches), left.size(), left.weights());
        return spec.keepsLeft() ? all : Deltas.where(all, row -> !matches.isNull(row));
    }

    /** The last version below the bound stays, as later probes may still match it. */
    private void free(Keys keys, long bound) {
        byte[] order =
                SortedRows.bytes(probes.orderCodec.encode(List.of(new LongColumn(1, null, new long[] {bound})), 1), 0);
        probes.rows.removeBefore(keys, row -> order);
        versions.rows.removeBefore(keys, versions.rows.nearest(keys, row -> order, true)::order);
    }

    private final class Side {
        private final PlanNode.Operand operand;
        private final SortedRows rows;
        private final LateRows late;
        private final RowCodec keyCodec;
        private final RowCodec rowCodec;
        private final SortKeyCodec orderCodec;
        private final SortKeyCodec tieCodec;

        Side(PlanNode.Operand operand, String name, ZoneId zone) {
            this.operand = operand;
            rows = new SortedRows(context, name);
            late = new LateRows(operand.input().types(), operand.arguments().get(0), zone);
            keyCodec = new RowCodec(operand.keyTypes());
            rowCodec = new RowCodec(operand.input().types());
            orderCodec = new SortKeyCodec(
                    operand.argumentTypes().subList(0, 1), List.of(new SortKey(0, spec.forward(), false)));
            tieCodec = new SortKeyCodec(
                    operand.argumentTypes(),
                    IntStream.range(1, operand.arguments().size())
                            .mapToObj(tie -> new SortKey(tie, true, true))
                            .toList());
        }

        /** The rows that a NULL keeps from matching. */
        IntPredicate blank(Delta delta) {
            List<Column> needed = Stream.concat(operand.key().stream(), Stream.of(late.timeColumn()))
                    .map(delta::column)
                    .toList();
            return row -> Deltas.anyNull(needed, row);
        }

        Keys keys(Delta delta) {
            return keyCodec.keys(delta.columns(operand.key()), delta.size());
        }

        BytesColumn orders(Delta delta) {
            return orderCodec.encode(List.of(delta.column(late.timeColumn())), delta.size());
        }

        /** A stored row is led by what ranks it among those of its time. */
        List<Column> decode(BytesColumn stored) {
            return rowCodec.decode(SortedRows.rowsOf(stored));
        }

        void store(Delta delta, Keys keys, BytesColumn orders, Marks marks) {
            BytesColumn stored = SortedRows.sortKeys(
                    tieCodec.encode(delta.columns(operand.arguments()), delta.size()),
                    rowCodec.encode(delta.columns(), delta.size()));
            rows.add(keys, SortedRows.sortKeys(orders, stored), delta.weights());
            if (marks.isTimed()) {
                timers.wake(keys, ((LongColumn) delta.column(late.timeColumn())).values());
            }
        }
    }
}
