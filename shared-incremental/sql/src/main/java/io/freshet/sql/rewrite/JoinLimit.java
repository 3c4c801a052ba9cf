package io.freshet.sql.rewrite;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.plan.PlanNode;

/** Refuses a join of too many inputs. Those of a subquery count, unless an aggregate or a union stands between. */
final class JoinLimit {
    static final int MOST_INPUTS = 64;

    private JoinLimit() {}

    static void check(PlanNode node) {
        int inputs = inputs(node);
        if (inputs > MOST_INPUTS) {
            throw new FreshetException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "a join has %d inputs, and the limit is %d; make part of it a materialized view of its own"
                            .formatted(inputs, MOST_INPUTS));
        }
    }

    private static int inputs(PlanNode node) {
        if (node instanceof PlanNode.Join || node instanceof PlanNode.Filter || node instanceof PlanNode.Project) {
            return node.inputs().stream().mapToInt(JoinLimit::inputs).sum();
        }
        node.inputs().forEach(JoinLimit::check);
        return 1;
    }
}
