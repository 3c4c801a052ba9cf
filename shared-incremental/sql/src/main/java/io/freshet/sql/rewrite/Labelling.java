package io.freshet.sql.rewrite;

import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.plan.PlanNode.Aggregate;
import io.freshet.engine.plan.PlanNode.Join;
import io.freshet.engine.plan.PlanNode.JoinSide;
import io.freshet.engine.plan.PlanNode.KeyCheck;
import io.freshet.engine.plan.PlanNode.Operand;
import io.freshet.engine.plan.PlanNode.Operation;
import io.freshet.sql.Relations;
import java.util.List;

/**
 * Numbers the stateful operators from 1, inputs first and from left to right, and tells each which of its inputs are
 * append-only.
 */
final class Labelling {
    private final Relations relations;
    private int lastId;

    private Labelling(Relations relations) {
        this.relations = relations;
    }

    static PlanNode apply(PlanNode root, Relations relations) {
        return Nodes.bottomUp(root, new Labelling(relations)::label);
    }

    private PlanNode label(PlanNode node) {
        if (node instanceof Join join) {
            List<JoinSide> sides = join.sides().stream()
                    .map(side -> new JoinSide(
                            side.input(), side.key(), side.optional(), AppendOnly.holds(side.input(), relations)))
                    .toList();
            return new Join(++lastId, sides, join.condition(), join.outputs());
        }
        if (node instanceof Aggregate group) {
            return new Aggregate(
                    ++lastId, group.input(), group.key(), group.calls(), AppendOnly.holds(group.input(), relations));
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
            return new Operation(++lastId, operands, operation.spec());
        }
        if (node instanceof KeyCheck check) {
            return new KeyCheck(++lastId, check.input(), check.key(), check.tableName());
        }
        return node;
    }
}
