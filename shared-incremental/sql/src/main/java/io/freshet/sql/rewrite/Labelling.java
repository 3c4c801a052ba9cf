package io.freshet.sql.rewrite;

import io.freshet.engine.plan.Plan;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.plan.PlanNode.Aggregate;
import io.freshet.engine.plan.PlanNode.Join;
import io.freshet.engine.plan.PlanNode.JoinSide;
import io.freshet.engine.plan.PlanNode.Operand;
import io.freshet.engine.plan.PlanNode.Operation;
import io.freshet.sql.Relations;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Numbers the stateful operators from 1, inputs first and from left to right, and tells each which of its inputs are
 * append-only. Equal operators over equal inputs get one number, and so run once, unless they call a random function.
 */
final class Labelling {
    private final Relations relations;
    private final Map<PlanNode, PlanNode> labelled = new HashMap<>();
    private int lastId;

    private Labelling(Relations relations) {
        this.relations = relations;
    }

    static PlanNode apply(PlanNode root, Relations relations) {
        return Nodes.bottomUp(root, new Labelling(relations)::share);
    }

    private PlanNode share(PlanNode node) {
        if (!(node instanceof PlanNode.Stateful)) {
            return node;
        }
        boolean repeatable =
                Plan.nodes(node).flatMap(part -> part.expressions().stream()).allMatch(Safety::isDeterministic);
        Function<PlanNode, PlanNode> number = unnumbered -> Nodes.numbered(unnumbered, ++lastId);
        return repeatable ? labelled.computeIfAbsent(label(node), number) : number.apply(label(node));
    }

    private PlanNode label(PlanNode node) {
        if (node instanceof Join join) {
            List<JoinSide> sides = join.sides().stream()
                    .map(side -> new JoinSide(
                            side.input(), side.key(), side.optional(), AppendOnly.holds(side.input(), relations)))
                    .toList();
            return new Join(0, sides, join.condition(), join.outputs());
        }
        if (node instanceof Aggregate group) {
            return new Aggregate(
                    0, group.input(), group.key(), group.calls(), AppendOnly.holds(group.input(), relations));
        }
        if (node instanceof Operation operation) {
            List<Operand> operands = operation.operands().stream()
                    .map(operand -> new Operand(
                            operand.input(),
                            operand.key(),
                            operand.arguments(),
                            operand.passed(),
                            AppendOnly.holds(operand.input(), relations)))
                    .toList();
            return new Operation(0, operands, operation.spec());
        }
        return Nodes.numbered(node, 0);
    }
}
