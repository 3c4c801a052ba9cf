package io.freshet.sql.rewrite;

import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.plan.PlanNode.Join;
import io.freshet.engine.plan.PlanNode.Project;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Lets a join pick and order its own columns, where the projection above it does no more than that. */
final class JoinOutputSelection {
    private JoinOutputSelection() {}

    static PlanNode apply(PlanNode root) {
        return Nodes.bottomUp(root, JoinOutputSelection::rewrite);
    }

    private static PlanNode rewrite(PlanNode node) {
        if (!(node instanceof Project project && project.input() instanceof Join join)) {
            return node;
        }
        Set<Integer> outputs = new LinkedHashSet<>();
        for (Expression expression : project.expressions()) {
            if (!(expression instanceof Expression.ColumnRef column)
                    || !outputs.add(join.outputs().get(column.index()))) {
                return node;
            }
        }
        return new Join(join.id(), join.sides(), join.condition(), List.copyOf(outputs));
    }
}
