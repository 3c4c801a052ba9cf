package io.freshet.engine.join;

import static com.google.common.base.Preconditions.checkArgument;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.operator.Operator;
import io.freshet.engine.operator.OperatorContext;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.state.StateBags;
import java.time.ZoneId;

/** Makes the operator for a join. */
public final class Joins {
    /** It does not hold the operator's id, so that the same join of another plan can take over the state. */
    private static final String NAME = "join";

    private Joins() {}

    /**
     * The operator for one partition. If every side is required and append-only, it emits only positive weights.
     *
     * @param zone the time zone in which the join's condition is evaluated
     */
    public static Operator operator(PlanNode.Join join, OperatorContext context, ZoneId zone) {
        int sides = join.sides().size();
        if (sides > StateBags.MAX_BAGS) {
            throw new FreshetException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "a join has %d inputs, and the limit is %d".formatted(sides, StateBags.MAX_BAGS));
        }
        JoinLayout layout = JoinLayout.of(join);
        Expression condition = join.condition();
        if (condition != null) {
            checkArgument(sides == 2, "A condition on a join of %s sides", sides);
            return new ResidualJoin(NAME, layout, condition, zone, context);
        }
        StateBags rows = context.state().bags(NAME + "-rows", sides, layout.unmergedSides());
        return new MultiJoin(NAME, layout, rows, context);
    }
}
