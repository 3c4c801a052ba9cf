package io.freshet.sql.rewrite;

import static java.util.Objects.requireNonNull;

import io.freshet.engine.plan.Bound;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.OperatorSpec;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.plan.PlanNode.Operand;
import io.freshet.engine.plan.PlanNode.Operation;
import io.freshet.engine.plan.Schedule;
import io.freshet.engine.plan.Schedule.Timing;
import io.freshet.engine.time.AsOfJoin;
import io.freshet.engine.time.FixedWindows;
import io.freshet.engine.time.IntervalJoin;
import io.freshet.engine.time.LookupJoin;
import io.freshet.engine.time.PartialAggregate;
import io.freshet.engine.time.SessionTotals;
import io.freshet.engine.time.SessionWindows;
import io.freshet.engine.time.Threshold;
import io.freshet.engine.type.Type;
import io.freshet.sql.Relations;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Follows watermarks from the scans to the result, and notes on the way which operators can close or free something. */
final class Watermarks {
    private static final Map<String, ChronoUnit> UNITS = Map.of(
            "second",
            ChronoUnit.SECONDS,
            "minute",
            ChronoUnit.MINUTES,
            "hour",
            ChronoUnit.HOURS,
            "day",
            ChronoUnit.DAYS);

    private final Relations relations;
    private final ZoneId zone;
    private final Map<Integer, Timing> timings = new HashMap<>();

    Watermarks(Relations relations, ZoneId zone) {
        this.relations = relations;
        this.zone = zone;
    }

    /** The schedule of a plan whose operators have their ids. */
    static Schedule schedule(PlanNode root, Relations relations, ZoneId zone) {
        Watermarks watermarks = new Watermarks(relations, zone);
        Map<Integer, Bound> columns = watermarks.of(root);
        return new Schedule(Map.copyOf(watermarks.timings), Map.copyOf(columns));
    }

    /** By column of a node, the value below which it no longer changes. */
    SortedMap<Integer, Bound> of(PlanNode node) {
        List<SortedMap<Integer, Bound>> inputs =
                node.inputs().stream().map(this::of).toList();
        if (node instanceof PlanNode.Scan scan) {
            List<Integer> timed = relations.byId(scan.relationId()).timeColumns();
            return columns(
                    node,
                    column -> timed.contains(scan.columns().get(column))
                            ? new Bound.Input(scan.relationId(), scan.columns().get(column))
                            : null);
        }
        if (node instanceof PlanNode.Filter || node instanceof PlanNode.KeyCheck) {
            return inputs.get(0);
        }
        if (node instanceof PlanNode.Project project) {
            return columns(node, column -> of(project.expressions().get(column), inputs.get(0)));
        }
        if (node instanceof PlanNode.Union) {
            return columns(node, column -> least(inputs.stream().map(input -> input.get(column))));
        }
        if (node instanceof PlanNode.Aggregate aggregate) {
            return expiring(aggregate, inputs);
        }
        if (node instanceof PlanNode.Join join) {
            SortedMap<Integer, Bound> all = keyColumns(join, expiring(join, inputs), input -> true);
            // A padded row has no time, so only the columns of required sides are bounded.
            int[] offsets = Nodes.offsets(join.sides());
            Nodes.range(0, inputs.size()).stream()
                    .filter(side -> join.sides().get(side).optional())
                    .forEach(
                            side -> all.subMap(offsets[side], offsets[side + 1]).clear());
            return columns(node, column -> all.get(join.outputs().get(column)));
        }
        return node instanceof Operation operation ? ofOperation(operation, inputs) : new TreeMap<>();
    }

    private static SortedMap<Integer, Bound> columns(PlanNode node, IntFunction<@Nullable Bound> bounds) {
        return numbered(node.types().size(), bounds);
    }

    private static SortedMap<Integer, Bound> numbered(int count, IntFunction<@Nullable Bound> bounds) {
        SortedMap<Integer, Bound> found = new TreeMap<>();
        IntStream.range(0, count)
                .forEach(index -> Optional.ofNullable(bounds.apply(index)).ifPresent(bound -> found.put(index, bound)));
        return found;
    }

    /** Absent if any of them is. */
    private static @Nullable Bound least(Stream<? extends @Nullable Bound> bounds) {
        List<? extends @Nullable Bound> all = bounds.distinct().toList();
        List<Bound> known = all.stream().<Bound>flatMap(Stream::ofNullable).toList();
        return known.size() < all.size() ? null : known.size() == 1 ? known.get(0) : new Bound.Least(known);
    }

    private @Nullable Bound of(Expression value, Map<Integer, Bound> columns) {
        Offset offset = Offset.of(value, zone).orElse(null);
        if (offset != null) {
            Bound base = columns.get(offset.column());
            return base == null || offset.least() == 0 ? base : new Bound.Shift(base, offset.least());
        }
        List<Expression> operands = Expressions.arguments(value);
        if (Expressions.isCall(value, "date_trunc")
                && operands.size() == 2
                && operands.get(0) instanceof Expression.Literal name) {
            ChronoUnit unit = UNITS.get(String.valueOf(name.text()).toLowerCase(Locale.ROOT));
            Bound base = of(operands.get(1), columns);
            if (unit != null
                    && base != null
                    && value.type().equals(operands.get(1).type())) {
                long step = unit.getDuration().toNanos() / 1000;
                boolean aligned = value.type().equals(Type.TIMESTAMP)
                        || zone.normalized().equals(ZoneOffset.UTC)
                        || unit == ChronoUnit.SECONDS;
                return aligned ? new Bound.Floor(base, step, 0) : new Bound.Shift(base, -2 * step);
            }
        }
        return null;
    }

    /** The bounds of the parts of an operator's key. It is told to free its keys by the first. */
    private SortedMap<Integer, Bound> expiring(PlanNode.Stateful node, List<SortedMap<Integer, Bound>> inputs) {
        SortedMap<Integer, Bound> parts = numbered(
                node.partitionKey(0).size(),
                part -> least(IntStream.range(0, inputs.size())
                        .mapToObj(input ->
                                inputs.get(input).get(node.partitionKey(input).get(part)))));
        if (!parts.isEmpty()) {
            timings.put(node.id(), new Timing(List.of(requireNonNull(parts.get(parts.firstKey()))), parts.firstKey()));
        }
        return parts;
    }

    /** Those bounds by column, among the columns of the chosen inputs. */
    private static SortedMap<Integer, Bound> keyColumns(
            PlanNode.Stateful node, Map<Integer, Bound> parts, IntPredicate chosen) {
        SortedMap<Integer, Bound> columns = new TreeMap<>();
        int offset = 0;
        for (int input : IntStream.range(0, node.inputs().size()).filter(chosen).toArray()) {
            for (Map.Entry<Integer, Bound> part : parts.entrySet()) {
                columns.put(offset + node.partitionKey(input).get(part.getKey()), part.getValue());
            }
            offset += node.inputs().get(input).types().size();
        }
        return columns;
    }

    private SortedMap<Integer, Bound> ofOperation(Operation node, List<SortedMap<Integer, Bound>> inputs) {
        OperatorSpec spec = node.spec();
        Operand first = node.operand(0);
        int width = first.input().types().size();
        Bound time = timeOf(node, inputs, 0);
        SortedMap<Integer, Bound> columns = new TreeMap<>();
        if ((spec.isLocal() && first.passed()) || spec instanceof LookupJoin) {
            columns.putAll(inputs.get(0));
        }
        if (spec instanceof FixedWindows windows && time != null) {
            columns.put(width, windows.startBound(time));
            columns.put(width + 1, new Bound.Shift(windows.startBound(time), windows.size()));
        } else if (spec instanceof SessionWindows && time != null) {
            timings.put(node.id(), new Timing(List.of(time), null));
            columns.put(width + 1, time);
        } else if (spec instanceof SessionTotals && time != null) {
            timings.put(node.id(), new Timing(List.of(time), null));
            columns.put(first.key().size() + 1, time);
        } else if (spec instanceof PartialAggregate partial) {
            if (partial.timed() && time != null) {
                timings.put(node.id(), new Timing(List.of(time), null));
            }
            columns.putAll(columns(
                    node,
                    column -> partial.sourceOf(column)
                            .map(first.arguments()::get)
                            .map(argument -> inputs.get(0).get(argument))
                            .orElse(null)));
        } else if (spec instanceof Threshold threshold) {
            timings.put(node.id(), new Timing(List.of(Objects.requireNonNullElse(threshold.bound(), time)), null));
            if (threshold.mode() == Threshold.Mode.CLOSE) {
                inputs.get(0).forEach((column, bound) -> {
                    if (column.equals(first.arguments().get(0))
                            || (windowOf(bound) != null && Objects.equals(windowOf(bound), windowOf(time)))) {
                        columns.put(column, bound);
                    }
                });
            }
        } else if (spec instanceof AsOfJoin join && !join.forward()) {
            Bound both = least(Stream.of(time, timeOf(node, inputs, 1)));
            if (both != null) {
                timings.put(node.id(), new Timing(List.of(both), null));
                columns.put(first.arguments().get(0), both);
            }
        } else if (spec instanceof IntervalJoin join) {
            intervalJoin(node, join, time, timeOf(node, inputs, 1), columns);
        } else if (spec.isByKey()) {
            columns.putAll(keyColumns(
                    node, expiring(node, inputs), input -> node.operand(input).passed()));
        }
        return columns;
    }

    private static @Nullable Bound timeOf(Operation node, List<SortedMap<Integer, Bound>> inputs, int input) {
        List<Integer> arguments = node.operand(input).arguments();
        return arguments.isEmpty() ? null : inputs.get(input).get(arguments.get(0));
    }

    /** What the start and the end of one window have in common. */
    static @Nullable Bound windowOf(@Nullable Bound bound) {
        return bound instanceof Bound.Shift shift
                ? windowOf(shift.base())
                : bound instanceof Bound.Floor ? bound : null;
    }

    private void intervalJoin(
            Operation node,
            IntervalJoin join,
            @Nullable Bound left,
            @Nullable Bound right,
            Map<Integer, Bound> columns) {
        if (left == null || right == null || join.least() == null || join.most() == null) {
            return;
        }
        Bound freeLeft = new Bound.Least(List.of(left, new Bound.Shift(right, -join.most())));
        Bound freeRight = new Bound.Least(List.of(right, new Bound.Shift(left, join.least())));
        timings.put(node.id(), new Timing(List.of(freeLeft, freeRight, left, right), null));
        if (!join.keepsRight()) {
            columns.put(node.operand(0).arguments().get(0), freeLeft);
        }
        if (!join.keepsLeft()) {
            columns.put(
                    node.inputs().get(0).types().size()
                            + node.operand(1).arguments().get(0),
                    freeRight);
        }
    }
}
