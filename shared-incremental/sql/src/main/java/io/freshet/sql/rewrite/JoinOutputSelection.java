package io.freshet.sql.rewrite;

import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.Multiset;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.Plan;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.plan.PlanNode.Join;
import io.freshet.engine.plan.PlanNode.Project;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Lets a join pick and order its own columns, where the projection above it does no more than that. It gives up on a join
 * that the plan has twice, which would then be two different ones.
 */
final class JoinOutputSelection {
    private JoinOutputSelection() {}

    static PlanNode apply(PlanNode root) {
        return select(
                root, Plan.nodes(root).filter(Join.class::isInstance).collect(ImmutableMultiset.toImmutableMultiset()));
    }

    private static PlanNode select(PlanNode node, Multiset<PlanNode> joins) {
        PlanNode rewritten = Nodes.mapInputs(node, input -> select(input, joins));
        return node instanceof Project project && joins.count(project.input()) == 1 ? rewrite(rewritten) : rewritten;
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
