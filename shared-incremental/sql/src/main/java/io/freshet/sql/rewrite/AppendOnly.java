package io.freshet.sql.rewrite;

import io.freshet.engine.aggregate.Aggregations;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.plan.PlanNode.Aggregate;
import io.freshet.engine.plan.PlanNode.History;
import io.freshet.engine.plan.PlanNode.Join;
import io.freshet.engine.plan.PlanNode.JoinSide;
import io.freshet.engine.plan.PlanNode.LatestByKey;
import io.freshet.engine.plan.PlanNode.Operation;
import io.freshet.engine.plan.PlanNode.Scan;
import io.freshet.sql.Relations;

/** Infers whether a result only ever gains rows. */
final class AppendOnly {
    private AppendOnly() {}

    /** Whether a node, which {@link Labelling} has seen, never retracts a row. */
    static boolean holds(PlanNode node, Relations relations) {
        if (node instanceof Scan scan) {
            return relations.byId(scan.relationId()).appendOnly();
        }
        if (node instanceof Join join) {
            // A first match takes back the row that an outer join had padded with NULLs.
            return Nodes.isInner(join) && join.sides().stream().allMatch(JoinSide::appendOnly);
        }
        if (node instanceof Aggregate aggregate) {
            return Aggregations.isAppendOnly(aggregate);
        }
        if (node instanceof Operation operation) {
            return operation.spec().isAppendOnly(operation);
        }
        if (node instanceof LatestByKey) {
            return false;
        }
        return node instanceof History || node.inputs().stream().allMatch(input -> holds(input, relations));
    }
}
