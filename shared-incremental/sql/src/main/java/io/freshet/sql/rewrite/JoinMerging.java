package io.freshet.sql.rewrite;

import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.plan.PlanNode.Filter;
import io.freshet.engine.plan.PlanNode.Join;
import io.freshet.engine.plan.PlanNode.JoinSide;
import io.freshet.engine.plan.PlanNode.Project;
import io.freshet.engine.type.Type;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes one join of a join and those of its inputs that are joins on the same key, so that no intermediate result is stored.
 *
 * <p>It gives up if either join has a condition. A required input merges if its key is that of one of its own required
 * sides. An optional one merges only if it is a full join whose key is the COALESCE of its sides' keys, as in a chain of
 * FULL JOIN … USING. Filters and projections between the two joins must be safe, and move above the merged one.
 */
final class JoinMerging {
    /** A join with no condition, and the filters and projections above it as expressions over the columns of all its sides. */
    private record Unwrapped(Join join, List<Expression> conjuncts, List<Expression> columns) {}

    private final List<JoinSide> sides = new ArrayList<>();
    private final List<Expression> conjuncts = new ArrayList<>();
    private final List<Expression> columns = new ArrayList<>();
    private int width;

    private JoinMerging() {}

    static PlanNode apply(PlanNode root) {
        return Nodes.bottomUp(
                root,
                node -> node instanceof Join join && join.condition() == null ? new JoinMerging().merge(join) : node);
    }

    private PlanNode merge(Join join) {
        for (JoinSide side : join.sides()) {
            Unwrapped child = unwrap(side.input());
            List<Integer> order = child != null && canLift(side, child) ? keyOrder(side, child) : null;
            if (child == null || order == null) {
                add(List.of(side), List.of(), Nodes.columns(side.input()));
            } else {
                List<JoinSide> reordered = child.join.sides().stream()
                        .map(own -> new JoinSide(
                                own.input(), order.stream().map(own.key()::get).toList(), own.optional(), false))
                        .toList();
                add(reordered, child.conjuncts, child.columns);
            }
        }
        if (sides.size() == join.sides().size()) {
            return join;
        }
        PlanNode merged = new Join(join.id(), List.copyOf(sides), null, Nodes.range(0, width));
        return Nodes.project(
                Nodes.filter(merged, conjuncts),
                join.outputs().stream().map(columns::get).toList());
    }

    private void add(List<JoinSide> moreSides, List<Expression> moreConjuncts, List<Expression> moreColumns) {
        sides.addAll(moreSides);
        moreConjuncts.forEach(conjunct -> conjuncts.add(Expressions.shift(conjunct, width)));
        moreColumns.forEach(column -> columns.add(Expressions.shift(column, width)));
        width += Nodes.offsets(moreSides)[moreSides.size()];
    }

    private static @Nullable Unwrapped unwrap(PlanNode node) {
        if (node instanceof Join join && join.condition() == null) {
            List<Type> types = join.types();
            return new Unwrapped(
                    join,
                    List.of(),
                    IntStream.range(0, types.size())
                            .<Expression>mapToObj(column ->
                                    new Expression.ColumnRef(join.outputs().get(column), types.get(column)))
                            .toList());
        }
        Unwrapped below = node instanceof Filter || node instanceof Project
                ? unwrap(node.inputs().get(0))
                : null;
        if (below == null) {
            return null;
        }
        List<Expression> own = node instanceof Filter filter
                ? Expressions.conjuncts(filter.condition())
                : ((Project) node).expressions();
        if (!own.stream().allMatch(expression -> Expressions.staysSmall(expression, below.columns))) {
            return null;
        }
        List<Expression> inlined = own.stream()
                .map(expression -> Expressions.inline(expression, below.columns))
                .toList();
        return node instanceof Filter
                ? new Unwrapped(
                        below.join,
                        Stream.concat(below.conjuncts.stream(), inlined.stream())
                                .toList(),
                        below.columns)
                : new Unwrapped(below.join, below.conjuncts, inlined);
    }

    private static boolean canLift(JoinSide side, Unwrapped child) {
        boolean safe = child.conjuncts.stream().allMatch(Safety::isSafe)
                && IntStream.range(0, child.columns.size())
                        .allMatch(column -> side.key().contains(column) || Safety.isSafe(child.columns.get(column)));
        boolean full = child.join.sides().stream().allMatch(JoinSide::optional);
        if (!side.optional()) {
            // Above a cross join, a filter would see the product of all sides.
            return safe && !full && (child.conjuncts.isEmpty() || !side.key().isEmpty());
        }
        BitSet padding = new BitSet();
        child.join.outputs().forEach(padding::set);
        return safe
                && full
                && child.conjuncts.isEmpty()
                && child.columns.stream().allMatch(column -> NullRejection.isNull(column, padding));
    }

    /** For each column of a side's key, its place in the key of the join below; absent if the keys differ. */
    private static @Nullable List<Integer> keyOrder(JoinSide side, Unwrapped child) {
        int size = side.key().size();
        if (child.join.sides().get(0).key().size() != size) {
            return null;
        }
        List<Integer> order = new ArrayList<>();
        for (int column : side.key()) {
            Expression value = child.columns.get(column);
            IntStream.range(0, size)
                    .filter(place -> !order.contains(place))
                    .filter(place -> side.optional()
                            ? isKeyOfAnySide(value, child.join, place)
                            : isKeyOfRequiredSide(value, child.join, place))
                    .findFirst()
                    .ifPresent(order::add);
        }
        return order.size() == size ? order : null;
    }

    private static boolean isKeyOfRequiredSide(Expression value, Join join, int place) {
        int[] offsets = Nodes.offsets(join.sides());
        for (int index = 0; index < join.sides().size(); index++) {
            JoinSide side = join.sides().get(index);
            if (side.optional() || !Expressions.readsOnly(value, offsets[index], offsets[index + 1])) {
                continue;
            }
            // A key that is a cast was projected below the join, and again above it.
            List<Expression> definitions =
                    side.input() instanceof Project project ? project.expressions() : Nodes.columns(side.input());
            Expression own = Expressions.shift(value, -offsets[index]);
            int key = side.key().get(place);
            if (own.equals(new Expression.ColumnRef(key, own.type()))
                    || (Safety.isDeterministic(definitions.get(key))
                            && Expressions.inline(own, definitions).equals(definitions.get(key)))) {
                return true;
            }
        }
        return false;
    }

    private static boolean isKeyOfAnySide(Expression value, Join join, int place) {
        int[] offsets = Nodes.offsets(join.sides());
        Set<Expression> keys = IntStream.range(0, join.sides().size())
                .<Expression>mapToObj(side -> new Expression.ColumnRef(
                        offsets[side] + join.sides().get(side).key().get(place), value.type()))
                .collect(Collectors.toSet());
        return keys.equals(Set.copyOf(Expressions.operands(value, "coalesce")));
    }
}
