package io.freshet.engine.time;

import io.freshet.engine.keyed.LatestByKey;
import io.freshet.engine.operator.Operator;
import io.freshet.engine.operator.OperatorContext;
import io.freshet.engine.plan.OperatorSpec;
import io.freshet.engine.plan.PlanNode;
import java.time.ZoneId;
import java.util.List;

/** For each key, the live row that arrived last. */
public record LastArrival() implements OperatorSpec {
    @Override
    public Operator create(PlanNode.Operation node, OperatorContext context, ZoneId zone) {
        PlanNode.Operand operand = node.operand(0);
        return new LatestByKey(
                new PlanNode.LatestByKey(node.id(), operand.input(), operand.key(), operand.appendOnly()), context);
    }

    @Override
    public boolean isAppendOnly(PlanNode.Operation node) {
        return false;
    }

    @Override
    public boolean isByKey() {
        return true;
    }

    @Override
    public boolean dependsOnOrder() {
        return true;
    }

    @Override
    public String title(List<List<String>> arguments) {
        return "Last arrival of each version";
    }

    @Override
    public String state(PlanNode.Operation node) {
        return node.operand(0).appendOnly() ? "unbounded, one row for each key" : "unbounded, every live row";
    }
}
