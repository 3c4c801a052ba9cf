package io.freshet.sql.rewrite;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.Plan;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.rank.TopN;
import io.freshet.engine.window.WindowFunctions;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * The distinct values that a subquery's parameters take. It may hold more than those, so it leaves out the outer rows' left
 * joins, which are mostly other subqueries, and their top-N, which could break ties otherwise in a second copy.
 */
final class Domain {
    private Domain() {}

    static PlanNode of(PlanNode outer, List<Expression> values) {
        PlanNode rows = rows(outer, List.of(), values);
        if (Plan.nodes(rows).flatMap(node -> node.expressions().stream()).anyMatch(Expressions::callsRandom)) {
            throw new FreshetException(
                    ErrorCode.NOT_SUPPORTED,
                    "a subquery that depends on random() through anything but an equality is not supported");
        }
        return new PlanNode.Aggregate(0, rows, Nodes.range(0, values.size()), List.of(), false);
    }

    private static PlanNode rows(PlanNode node, List<Expression> conjuncts, List<Expression> values) {
        if (node instanceof PlanNode.Filter filter) {
            List<Expression> all = new ArrayList<>(Expressions.conjuncts(filter.condition()));
            all.addAll(conjuncts);
            all.removeIf(Expressions::callsRandom);
            return rows(filter.input(), all, values);
        }
        if (node instanceof PlanNode.Project project
                && Stream.concat(conjuncts.stream(), values.stream())
                        .allMatch(part -> Expressions.staysSmall(part, project.expressions()))) {
            UnaryOperator<Expression> inline = part -> Expressions.inline(part, project.expressions());
            return rows(
                    project.input(),
                    conjuncts.stream().map(inline).toList(),
                    values.stream().map(inline).toList());
        }
        if (keepsSomeOfFirstInput(node)) {
            PlanNode first = node.inputs().get(0);
            int width = first.types().size();
            Predicate<Expression> within = part -> Expressions.readsOnly(part, 0, width);
            if (values.stream().allMatch(within)) {
                return rows(first, conjuncts.stream().filter(within).toList(), values);
            }
        }
        return Nodes.project(Nodes.filter(node, conjuncts), values);
    }

    private static boolean keepsSomeOfFirstInput(PlanNode node) {
        return node instanceof PlanNode.Join join
                ? !join.sides().get(0).optional() && join.sides().get(1).optional()
                : node instanceof PlanNode.Operation operation
                        && (operation.spec() instanceof TopN || operation.spec() instanceof WindowFunctions);
    }
}
