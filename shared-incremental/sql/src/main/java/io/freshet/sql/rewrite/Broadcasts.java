package io.freshet.sql.rewrite;

import io.freshet.engine.expand.Lanes;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.plan.PlanNode.Join;
import io.freshet.engine.plan.PlanNode.JoinSide;
import io.freshet.engine.plan.PlanNode.Operand;
import io.freshet.engine.plan.PlanNode.Operation;
import io.freshet.engine.rank.DynamicFilter;
import io.freshet.engine.rank.TopN;
import io.freshet.sql.Relations;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntUnaryOperator;

/**
 * Runs a cross join or a dynamic filter in every partition, by broadcasting its small inputs. It gives up unless exactly one
 * input may be large, and that one is never padded. Its columns must have been pruned.
 */
final class Broadcasts {
    private static final int MOST_ROWS = 32;

    private final UniqueKeys keys;

    private Broadcasts(Relations relations) {
        keys = new UniqueKeys(scan -> relations.byId(scan.relationId()).key());
    }

    static PlanNode apply(PlanNode root, Relations relations) {
        return Nodes.bottomUp(root, new Broadcasts(relations)::rewrite);
    }

    private PlanNode rewrite(PlanNode node) {
        if (node instanceof Join join && join.partitionKey(0).isEmpty()) {
            List<JoinSide> large =
                    join.sides().stream().filter(side -> !isSmall(side.input())).toList();
            return large.size() == 1 && !large.get(0).optional() ? inLanes(join) : join;
        }
        if (node instanceof Operation filter
                && filter.spec() instanceof DynamicFilter
                && filter.partitionKey(0).isEmpty()
                && !isSmall(filter.inputs().get(0))
                && keys.isUnique(filter.inputs().get(1), new BitSet())) {
            return new PlanNode.Project(
                    new Operation(filter.spec(), inLanes(filter.operand(0)), inLanes(filter.operand(1))),
                    Nodes.columns(filter));
        }
        return node;
    }

    private boolean isSmall(PlanNode node) {
        if (node instanceof PlanNode.Project || node instanceof PlanNode.Filter) {
            return isSmall(node.inputs().get(0));
        }
        return (node instanceof PlanNode.Values values && values.rows().size() <= MOST_ROWS)
                || (node instanceof Operation operation
                        && operation.spec() instanceof TopN top
                        && operation.partitionKey(0).isEmpty()
                        && top.ranking() == TopN.Ranking.ROW_NUMBER
                        && top.limit() <= MOST_ROWS)
                || keys.isUnique(node, new BitSet());
    }

    private PlanNode inLanes(Join join) {
        int[] offsets = Nodes.offsets(join.sides());
        // Each side gains a column at its end.
        IntUnaryOperator moved = column -> column
                + (int) Arrays.stream(offsets)
                        .skip(1)
                        .filter(end -> end <= column)
                        .count();
        Expression condition = join.condition();
        return new Join(
                0,
                join.sides().stream()
                        .map(side -> new JoinSide(withLane(side.input()), laneOf(side.input()), side.optional(), false))
                        .toList(),
                condition == null ? null : Expressions.renumber(condition, moved),
                join.outputs().stream().map(moved::applyAsInt).toList());
    }

    private Operand inLanes(Operand operand) {
        return new Operand(withLane(operand.input()), laneOf(operand.input()), operand.arguments(), operand.passed());
    }

    private PlanNode withLane(PlanNode input) {
        return new Operation(new Lanes(isSmall(input)), new Operand(input, List.of(), List.of(), true));
    }

    private static List<Integer> laneOf(PlanNode input) {
        return List.of(input.types().size());
    }
}
