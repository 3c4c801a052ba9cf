package io.freshet.engine.time;

import io.freshet.engine.operator.Operator;
import io.freshet.engine.operator.OperatorContext;
import io.freshet.engine.plan.OperatorSpec;
import io.freshet.engine.plan.PlanNode;
import java.time.ZoneId;
import java.util.BitSet;
import java.util.List;
import java.util.function.BiPredicate;

/**
 * Joins each left row with one right row of its key: the nearest by time in one direction. Each operand's first argument is
 * its time, of any ordered type. Among right rows of equal time it takes the least by any further arguments.
 *
 * <p>Its one bound, if it has it, is the time below which neither side changes.
 *
 * @param forward whether the match is later than the left row, rather than earlier
 * @param strict whether equal times do not match
 */
public record AsOfJoin(boolean forward, boolean strict, boolean keepsLeft) implements OperatorSpec {
    @Override
    public Operator create(PlanNode.Operation node, OperatorContext context, ZoneId zone) {
        return new Nearest(this, node, context, zone);
    }

    @Override
    public boolean isAppendOnly(PlanNode.Operation node) {
        return false;
    }

    @Override
    public boolean isUnique(PlanNode.Operation node, BitSet known, BiPredicate<Integer, BitSet> inputs) {
        return inputs.test(0, known.get(0, node.inputs().get(0).types().size()));
    }

    @Override
    public String title(List<List<String>> arguments) {
        return "%s as-of join, nearest with %s %s%s %s"
                .formatted(
                        keepsLeft ? "Left" : "Inner",
                        arguments.get(0).get(0),
                        forward ? "<" : ">",
                        strict ? "" : "=",
                        arguments.get(1).get(0));
    }

    @Override
    public String state(PlanNode.Operation node) {
        return "unbounded, the rows of both inputs";
    }
}
