package io.freshet.sql.rewrite;

import io.freshet.engine.aggregate.Aggregations;
import io.freshet.engine.plan.PlanNode.Aggregate;
import io.freshet.engine.plan.PlanNode.Join;
import io.freshet.engine.plan.PlanNode.KeyCheck;
import io.freshet.engine.plan.PlanNode.LatestByKey;
import io.freshet.engine.plan.PlanNode.Operation;
import io.freshet.engine.plan.PlanNode.Stateful;
import io.freshet.engine.plan.Schedule;

/** Says what a stateful operator keeps, and whether that can grow without bound. */
final class StateText {
    private StateText() {}

    static String of(Stateful node, Schedule schedule) {
        return schedule.operators().containsKey(node.id())
                ? of(node).replaceFirst("^unbounded", "bounded by the watermark")
                : of(node);
    }

    private static String of(Stateful node) {
        if (node instanceof Join) {
            return "unbounded, the rows of every input";
        }
        if (node instanceof Aggregate aggregate) {
            String groups = aggregate.key().isEmpty() ? "one entry" : "one entry for each group";
            if (keepsValues(aggregate)) {
                return "unbounded, " + groups + " and its distinct values";
            }
            return (aggregate.key().isEmpty() ? "bounded, " : "unbounded, ") + groups;
        }
        if (node instanceof Operation operation) {
            return operation.spec().state(operation);
        }
        if (node instanceof KeyCheck) {
            return "unbounded, one entry for each key";
        }
        if (node instanceof LatestByKey latest) {
            return latest.appendOnlyInput() ? "unbounded, one row for each key" : "unbounded, every live row";
        }
        return "none";
    }

    private static boolean keepsValues(Aggregate aggregate) {
        return aggregate.calls().stream().anyMatch(call -> Aggregations.keepsValues(call, aggregate.appendOnlyInput()));
    }
}
