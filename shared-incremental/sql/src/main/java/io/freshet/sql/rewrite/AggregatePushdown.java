package io.freshet.sql.rewrite;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import io.freshet.engine.aggregate.Aggregations;
import io.freshet.engine.plan.AggregateCall;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.Expression.ColumnRef;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.plan.PlanNode.Aggregate;
import io.freshet.engine.plan.PlanNode.Join;
import io.freshet.engine.plan.PlanNode.JoinSide;
import io.freshet.engine.plan.PlanNode.Project;
import io.freshet.engine.time.PartialAggregate;
import io.freshet.engine.type.Type;
import io.freshet.sql.Relations;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Aggregates the inputs of a join, inner or outer, before they meet, so that a change costs the groups of its key and
 * not the product of its rows. Each input is grouped by the columns that are still needed above, and counts its rows. A
 * sum over one input is then multiplied by the counts of the others.
 *
 * <p>It gives up unless every call has {@link TwoPhases}, reads one input, cannot fail on a row that is never joined, and
 * ignores the NULLs of padding, and the join's condition calls no random function. It leaves as it is an input that is unique on those columns, or that would gain or lose
 * a watermark's effect.
 */
final class AggregatePushdown {
    private final Aggregate aggregate;
    private final Join join;
    private final int[] offsets;

    /** The columns of the aggregate's input, over those of all sides. */
    private final List<Expression> columns;

    /** Those columns of all sides that are read above the join as they are. */
    private final BitSet kept = new BitSet();

    /** Over the new join: where each kept column went, each partial result, and each grouped side's count. */
    private final Map<Integer, Integer> moved = new HashMap<>();

    private final Map<AggregateCall, Expression> partials = new HashMap<>();
    private final SortedMap<Integer, Expression> counts = new TreeMap<>();
    private final List<JoinSide> sides = new ArrayList<>();
    private int width;

    private AggregatePushdown(Aggregate aggregate, Join join, List<Expression> columns) {
        this.aggregate = aggregate;
        this.join = join;
        offsets = Nodes.offsets(join.sides());
        this.columns = columns.stream()
                .map(column -> Expressions.renumber(column, join.outputs()::get))
                .toList();
        aggregate.key().forEach(column -> kept.or(Expressions.columns(this.columns.get(column))));
        join.expressions().forEach(condition -> kept.or(Expressions.columns(condition)));
        for (int side = 0; side < join.sides().size(); side++) {
            for (int column : join.partitionKey(side)) {
                kept.set(offsets[side] + column);
            }
        }
    }

    /** Works from the top down, so that an aggregate which has been moved may move again. */
    static PlanNode apply(PlanNode node, Relations relations, ZoneId zone) {
        PlanNode rewritten = node;
        if (node instanceof Aggregate aggregate && !aggregate.calls().isEmpty()) {
            Projected input = Projected.of(aggregate.input());
            if (input.core() instanceof Join join && join.expressions().stream().allMatch(Safety::isDeterministic)) {
                rewritten = TwoPhases.of(aggregate)
                        .flatMap(phases -> new AggregatePushdown(aggregate, join, input.columns())
                                .rewrite(phases, relations, zone))
                        .orElse(node);
            }
        }
        return rewritten.equals(node)
                ? Nodes.mapInputs(node, input -> apply(input, relations, zone))
                : below(rewritten, relations, zone);
    }

    /** Goes on under the join of a rewritten aggregate. */
    private static PlanNode below(PlanNode node, Relations relations, ZoneId zone) {
        return Nodes.mapInputs(
                node, input -> node instanceof Join ? apply(input, relations, zone) : below(input, relations, zone));
    }

    private Optional<PlanNode> rewrite(TwoPhases phases, Relations relations, ZoneId zone) {
        ListMultimap<Integer, AggregateCall> bySide = ArrayListMultimap.create();
        for (AggregateCall partial : phases.partials()) {
            if (!operands(partial).isEmpty()) {
                OptionalInt side = sideOf(partial);
                if (side.isEmpty()) {
                    return Optional.empty();
                }
                bySide.put(side.getAsInt(), partial);
            }
        }
        for (int side = 0; side < join.sides().size(); side++) {
            if (isWorthGrouping(side, bySide.containsKey(side), relations, zone)) {
                addGrouped(side, bySide.get(side));
            } else {
                addWhole(side, bySide.get(side));
            }
        }
        return counts.isEmpty() ? Optional.empty() : Optional.of(finish(phases, bySide));
    }

    private List<Expression> operands(AggregateCall call) {
        return Stream.concat(call.arguments().stream(), Stream.ofNullable(call.filter()))
                .map(columns::get)
                .toList();
    }

    /** The side on whose rows alone a call can be computed. */
    private OptionalInt sideOf(AggregateCall call) {
        return IntStream.range(0, join.sides().size())
                .filter(side -> operands(call).stream()
                        .allMatch(operand -> Safety.isSafe(operand)
                                && Expressions.readsOnly(operand, offsets[side], offsets[side + 1])))
                .filter(side -> !join.sides().get(side).optional() || ignoresPadding(call))
                .findFirst();
    }

    private boolean ignoresPadding(AggregateCall call) {
        BitSet all = new BitSet();
        all.set(0, offsets[offsets.length - 1]);
        return call.arguments().stream().anyMatch(argument -> NullRejection.isNull(columns.get(argument), all))
                || (call.filter() != null && NullRejection.rejects(columns.get(call.filter()), all));
    }

    /** A side that no call reads is only counted, and only where that leaves one row for a key. */
    private boolean isWorthGrouping(int side, boolean read, Relations relations, ZoneId zone) {
        PlanNode input = join.inputs().get(side);
        BitSet key = kept.get(offsets[side], offsets[side + 1]);
        return (read || key.stream().allMatch(join.partitionKey(side)::contains))
                && key.stream().mapToObj(input.types()::get).noneMatch(Aggregations::hasManyForms)
                && !new UniqueKeys(scan -> relations.byId(scan.relationId()).key()).isUnique(input, key)
                && new Watermarks(relations, zone).of(input).keySet().stream().noneMatch(key::get);
    }

    private void addGrouped(int side, List<AggregateCall> calls) {
        List<Integer> key =
                kept.get(offsets[side], offsets[side + 1]).stream().boxed().toList();
        PlanNode input = join.inputs().get(side);
        List<AggregateCall> own =
                new ArrayList<>(List.of(new AggregateCall("count", List.of(), false, null, Type.BIGINT)));
        List<Expression> projected = new ArrayList<>(Nodes.columns(input));
        IntUnaryOperator place = column -> {
            projected.add(Expressions.shift(columns.get(column), -offsets[side]));
            return projected.size() - 1;
        };
        for (AggregateCall call : calls) {
            partials.put(call, new ColumnRef(width + key.size() + own.size(), call.type()));
            own.add(call.renumbered(place));
        }
        PlanNode grouped = new Aggregate(0, Nodes.project(input, projected), key, own, false);
        if (key.isEmpty()) {
            // An aggregate without a key has a row even if its input has none.
            grouped = new PlanNode.Filter(
                    grouped,
                    Expressions.test(">", new ColumnRef(0, Type.BIGINT), new Expression.Literal("0", Type.BIGINT)));
        }
        counts.put(side, TwoPhases.orElse(new ColumnRef(width + key.size(), Type.BIGINT), 1));
        add(side, grouped, key);
    }

    private void addWhole(int side, List<AggregateCall> calls) {
        PlanNode input = join.inputs().get(side);
        List<Expression> shifted = columns.stream()
                .map(column -> Expressions.shift(column, width - offsets[side]))
                .toList();
        calls.forEach(call -> partials.put(call, PartialAggregate.ofOneRow(call, shifted)));
        add(side, input, Nodes.range(0, input.types().size()));
    }

    /** Adds a side of the new join, which starts with these columns of the old one. */
    private void add(int side, PlanNode input, List<Integer> leading) {
        for (int place = 0; place < leading.size(); place++) {
            moved.put(offsets[side] + leading.get(place), width + place);
        }
        JoinSide old = join.sides().get(side);
        sides.add(new JoinSide(input, old.key().stream().map(leading::indexOf).toList(), old.optional(), false));
        width += input.types().size();
    }

    private PlanNode finish(TwoPhases phases, ListMultimap<Integer, AggregateCall> bySide) {
        List<Expression> parts = new ArrayList<>();
        aggregate.key().forEach(column -> parts.add(relocated(columns.get(column))));
        for (AggregateCall partial : phases.partials()) {
            Expression value = partials.getOrDefault(partial, new Expression.Literal("1", Type.BIGINT));
            for (Map.Entry<Integer, Expression> count : counts.entrySet()) {
                if (!TwoPhases.isIdempotent(partial) && !bySide.containsEntry(count.getKey(), partial)) {
                    Expression wide = TwoPhases.widened(value);
                    value = new Expression.Call("*", List.of(wide, count.getValue()), wide.type());
                }
            }
            parts.add(value);
        }
        Expression condition = join.condition();
        PlanNode joined = new Join(0, sides, condition == null ? null : relocated(condition), Nodes.range(0, width));
        int keyWidth = aggregate.key().size();
        return phases.finish(new Project(joined, parts), Nodes.range(0, keyWidth), keyWidth);
    }

    private Expression relocated(Expression expression) {
        return Expressions.renumber(expression, column -> requireNonNull(moved.get(column)));
    }
}
