package io.freshet.sql.bind;

import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.PlanNode;
import io.freshet.sql.syntax.Limit;
import java.util.IdentityHashMap;
import org.apache.calcite.sql.SqlNode;

/** Refuses a plan or an expression that would be too large or too deep once its shared parts are spelled out. */
final class PlanSize {
    private record Size(int inputs, int depth) {}

    private final IdentityHashMap<PlanNode, Size> known = new IdentityHashMap<>();

    /** Costs only as much as the nodes that have not been checked before. */
    void check(PlanNode node, SqlNode place) {
        measure(node, place);
    }

    static void check(Expression expression, SqlNode place) {
        count(expression, 0, 0, place);
    }

    private Size measure(PlanNode node, SqlNode place) {
        Size size = known.get(node);
        if (size == null) {
            int inputs = node.inputs().isEmpty() ? 1 : 0;
            int depth = 0;
            for (PlanNode input : node.inputs()) {
                Size below = measure(input, place);
                inputs += below.inputs();
                depth = Math.max(depth, below.depth() + 1);
                Limit.QUERY_INPUTS.check(inputs, place);
            }
            Limit.PLAN_DEPTH.check(depth, place);
            size = new Size(inputs, depth);
            known.put(node, size);
        }
        return size;
    }

    private static int count(Expression expression, int before, int depth, SqlNode place) {
        int terms = before + 1;
        Limit.TERMS.check(terms, place);
        Limit.CALL_DEPTH.check(depth, place);
        if (expression instanceof Expression.Call call) {
            for (Expression argument : call.arguments()) {
                terms = count(argument, terms, depth + 1, place);
            }
        }
        return terms;
    }
}
