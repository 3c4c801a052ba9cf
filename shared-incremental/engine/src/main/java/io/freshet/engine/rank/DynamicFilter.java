package io.freshet.engine.rank;

import io.freshet.engine.operator.Operator;
import io.freshet.engine.operator.OperatorContext;
import io.freshet.engine.plan.OperatorSpec;
import io.freshet.engine.plan.PlanNode;
import java.time.ZoneId;
import java.util.BitSet;
import java.util.List;
import java.util.function.BiPredicate;

/**
 * The left rows for which {@code left <comparison> right} is true, where the right input has at most one row.
 *
 * <p>Operand 0 is the left input, and is passed on. Operand 1 is not. Each has one argument, and the two have the same
 * type. With no right row, nothing passes. Several right rows are an error, as in a scalar subquery.
 *
 * <p>The keys are usually empty. Otherwise they have the same types, and each key has a right row of its own; NULL is a key
 * like any other.
 */
public record DynamicFilter(Comparison comparison) implements OperatorSpec {
    /** How the left value must compare with the right one. */
    public enum Comparison {
        LESS,
        LESS_OR_EQUAL,
        GREATER,
        GREATER_OR_EQUAL
    }

    @Override
    public Operator create(PlanNode.Operation node, OperatorContext context, ZoneId zone) {
        return new MovingThreshold(comparison, node, context);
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
    public boolean isUnique(PlanNode.Operation node, BitSet known, BiPredicate<Integer, BitSet> inputs) {
        return inputs.test(0, known);
    }

    @Override
    public String title(List<List<String>> arguments) {
        String symbol =
                switch (comparison) {
                    case LESS -> "<";
                    case LESS_OR_EQUAL -> "<=";
                    case GREATER -> ">";
                    case GREATER_OR_EQUAL -> ">=";
                };
        return "Dynamic filter " + arguments.get(0).get(0) + " " + symbol + " "
                + arguments.get(1).get(0);
    }

    @Override
    public String state(PlanNode.Operation node) {
        return "unbounded, the rows of the first input";
    }
}
