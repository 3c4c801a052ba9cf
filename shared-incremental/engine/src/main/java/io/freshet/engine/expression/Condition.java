package io.freshet.engine.expression;

import static com.google.common.base.Preconditions.checkArgument;

import io.freshet.engine.data.Delta;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.operator.Step;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.type.Type;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;

/**
 * Finds the rows for which an expression is true. It belongs to one thread.
 *
 * <p>The terms of an AND are tried in order, each only for the rows that passed all those before it.
 */
public final class Condition {
    private final List<Node> terms = new ArrayList<>();

    Condition(Expression condition, ZoneId zone) {
        checkArgument(condition.type().equals(Type.BOOLEAN), "A condition of type %s", condition.type());
        addTerms(condition, zone);
    }

    /** Writes the rows that pass, in order, to an array with room for all the input's, and returns their number. */
    public int select(Delta input, Step step, int[] rows) {
        int size = input.size();
        int count = size;
        boolean[] rejected = null;
        for (int term = 0; term < terms.size() && count > 0; term++) {
            LongColumn verdicts = (LongColumn) terms.get(term).evaluate(input, step, rejected);
            long[] values = verdicts.values();
            rejected = rejected == null ? new boolean[size] : rejected.clone();
            count = 0;
            for (int row = 0; row < size; row++) {
                rejected[row] |= values[row] == 0 || verdicts.isNull(row);
                rows[count] = row;
                count += rejected[row] ? 0 : 1;
            }
        }
        return count;
    }

    /** The rows that pass, with their weights. */
    public Delta filter(Delta input, Step step) {
        int[] rows = new int[input.size()];
        int count = select(input, step, rows);
        return count == input.size() ? input : input.take(rows, count);
    }

    private void addTerms(Expression condition, ZoneId zone) {
        if (condition instanceof Expression.Call call
                && call.function().equals("and")
                && !call.arguments().isEmpty()) {
            call.arguments().forEach(term -> addTerms(term, zone));
        } else {
            terms.add(Node.compile(condition, zone));
        }
    }
}
