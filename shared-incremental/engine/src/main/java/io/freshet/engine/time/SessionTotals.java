package io.freshet.engine.time;

import io.freshet.engine.operator.Operator;
import io.freshet.engine.operator.OperatorContext;
import io.freshet.engine.plan.AggregateCall;
import io.freshet.engine.plan.OperatorSpec;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Type;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.Stream;

/**
 * One row for each session of an append-only input: its key, its window, and the merged results of its parts. A part costs
 * O(log n), however many rows its session has.
 *
 * <p>The operand's key is the sessions'. Its arguments are a part's first and last time, which must be in one session, and
 * then its results. Parts with no time make one row for their key, with no window.
 *
 * @param merges for each of those results, the call that merges it; its argument is the result's position
 */
public record SessionTotals(long gap, Type type, List<Type> keyTypes, List<AggregateCall> merges)
        implements OperatorSpec {
    @Override
    public List<Field> addedColumns() {
        return Stream.of(
                        keyTypes.stream().map(key -> new Field("key", key)),
                        Stream.of(new Field("window_start", type), new Field("window_end", type)),
                        merges.stream().map(merge -> new Field("total", merge.type())))
                .flatMap(fields -> fields)
                .toList();
    }

    @Override
    public Operator create(PlanNode.Operation node, OperatorContext context, ZoneId zone) {
        return new MergingSessions(this, node.operand(0), context, zone);
    }

    @Override
    public boolean isAppendOnly(PlanNode.Operation node) {
        return false;
    }

    @Override
    public String title(List<List<String>> arguments) {
        return "Merge sessions from " + arguments.get(0).get(0) + " to "
                + arguments.get(0).get(1);
    }

    @Override
    public String state(PlanNode.Operation node) {
        return "unbounded, one entry for each session";
    }
}
