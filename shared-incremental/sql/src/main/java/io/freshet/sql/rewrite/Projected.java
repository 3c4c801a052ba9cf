package io.freshet.sql.rewrite;

import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.PlanNode;
import java.util.List;

/** A node as one projection over a core, as far as the projections on top of it can be merged. */
record Projected(PlanNode core, List<Expression> columns) {
    static Projected of(PlanNode node) {
        Projected result = new Projected(node, Nodes.columns(node));
        while (result.core instanceof PlanNode.Project project && result.canTake(project.expressions())) {
            result = new Projected(
                    project.input(),
                    result.columns.stream()
                            .map(column -> Expressions.inline(column, project.expressions()))
                            .toList());
        }
        return result;
    }

    private boolean canTake(List<Expression> projection) {
        return projection.stream().allMatch(Safety::isDeterministic)
                && columns.stream().allMatch(column -> Expressions.staysSmall(column, projection));
    }
}
