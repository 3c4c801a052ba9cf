package io.freshet.sql.rewrite;

import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.plan.PlanNode.Project;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Makes one projection of two, and drops those that change nothing. It gives up where a call would be computed twice, or
 * an expression would grow large.
 */
final class ProjectMerging {
    private ProjectMerging() {}

    static PlanNode apply(PlanNode root) {
        return Nodes.bottomUp(root, node -> node instanceof Project project ? merge(project) : node);
    }

    private static PlanNode merge(Project outer) {
        if (outer.input() instanceof Project inner && canMerge(outer.expressions(), inner.expressions())) {
            return merge(new Project(
                    inner.input(),
                    outer.expressions().stream()
                            .map(column -> Expressions.inline(column, inner.expressions()))
                            .toList()));
        }
        return Nodes.project(outer.input(), outer.expressions());
    }

    private static boolean canMerge(List<Expression> outer, List<Expression> inner) {
        int[] uses = new int[inner.size()];
        outer.forEach(expression -> Expressions.forEachColumn(expression, column -> uses[column]++));
        return IntStream.range(0, uses.length)
                        .noneMatch(column -> uses[column] > 1 && inner.get(column) instanceof Expression.Call)
                && outer.stream().allMatch(expression -> Expressions.staysSmall(expression, inner));
    }
}
