package io.freshet.engine.time;

import io.freshet.engine.operator.Operator;
import io.freshet.engine.operator.OperatorContext;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.OperatorSpec;
import io.freshet.engine.plan.PlanNode;
import java.time.ZoneId;
import java.util.BitSet;
import java.util.List;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Joins two inputs on their keys and on a band: the right time less the left one is from {@code least} to {@code most}. Each
 * operand's first argument is its time, or any integer. A row looks only at the rows in its band.
 *
 * <p>Its bounds, if it has any, are the times below which left and right rows are freed, and then those below which they are
 * late.
 *
 * @param least absent if the band is open at that end, as is {@code most}
 * @param condition what a pair must also meet, over the left arguments and then the right ones
 */
public record IntervalJoin(
        @Nullable Long least, @Nullable Long most, Expression condition, boolean keepsLeft, boolean keepsRight)
        implements OperatorSpec {
    @Override
    public Operator create(PlanNode.Operation node, OperatorContext context, ZoneId zone) {
        return new Bands(this, node, context, zone);
    }

    @Override
    public List<Expression> expressions() {
        return List.of(condition);
    }

    @Override
    public boolean isAppendOnly(PlanNode.Operation node) {
        return !keepsLeft && !keepsRight && node.operands().stream().allMatch(PlanNode.Operand::appendOnly);
    }

    @Override
    public boolean isUnique(PlanNode.Operation node, BitSet known, BiPredicate<Integer, BitSet> inputs) {
        int width = node.inputs().get(0).types().size();
        return !(keepsLeft && keepsRight)
                && inputs.test(0, known.get(0, width))
                && inputs.test(1, known.get(width, node.types().size()));
    }

    @Override
    public String title(List<List<String>> arguments) {
        String kind = keepsLeft ? (keepsRight ? "Full" : "Left") : (keepsRight ? "Right" : "Inner");
        return kind + " interval join of " + arguments.get(0).get(0) + " and "
                + arguments.get(1).get(0);
    }

    @Override
    public String state(PlanNode.Operation node) {
        return "unbounded, the rows of both inputs";
    }
}
