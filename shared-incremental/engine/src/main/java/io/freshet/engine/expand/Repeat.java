package io.freshet.engine.expand;

import io.freshet.engine.data.Delta;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.operator.Operator;
import io.freshet.engine.operator.OperatorContext;
import io.freshet.engine.plan.OperatorSpec;
import io.freshet.engine.plan.PlanNode;
import java.time.ZoneId;
import java.util.List;

/**
 * Each row as many times as a column says, for INTERSECT ALL and EXCEPT ALL.
 *
 * <p>The one operand is passed on and has no key. Its one argument is a BIGINT. A row where that is NULL or below 1 is
 * dropped. No column is added.
 */
public record Repeat() implements OperatorSpec {
    @Override
    public Operator create(PlanNode.Operation node, OperatorContext context, ZoneId zone) {
        int column = node.operand(0).arguments().get(0);
        return (step, inputs) -> inputs.get(0).map(delta -> repeat(delta, (LongColumn) delta.column(column)));
    }

    private static Delta repeat(Delta delta, LongColumn counts) {
        long[] weights = new long[delta.size()];
        int[] kept = new int[delta.size()];
        int size = 0;
        for (int row = 0; row < delta.size(); row++) {
            if (!counts.isNull(row) && counts.get(row) > 0) {
                weights[row] = Math.multiplyExact(delta.weight(row), counts.get(row));
                kept[size++] = row;
            }
        }
        return new Delta(delta.size(), delta.columns(), weights).take(kept, size);
    }

    @Override
    public boolean isAppendOnly(PlanNode.Operation node) {
        return node.operand(0).appendOnly();
    }

    @Override
    public boolean isLocal() {
        return true;
    }

    @Override
    public String title(List<List<String>> arguments) {
        return "Repeat " + arguments.get(0).get(0) + " times";
    }

    @Override
    public String state(PlanNode.Operation node) {
        return "none";
    }
}
