package io.freshet.engine.aggregate;

import io.freshet.engine.data.Column;
import io.freshet.engine.operator.Operator;
import io.freshet.engine.operator.OperatorContext;
import io.freshet.engine.plan.AggregateCall;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.row.Keys;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import java.util.List;
import java.util.function.BiConsumer;

/** The way in to the aggregate operator. */
public final class Aggregations {
    private Aggregations() {}

    public static Operator operator(PlanNode.Aggregate node, OperatorContext context) {
        return new GroupAggregate(node, context, GroupAggregate.MOST_GROUPS_IN_HAND, null);
    }

    /** The same, which tells of the groups that it starts: their keys, and the columns of those. */
    public static Operator operator(
            PlanNode.Aggregate node, OperatorContext context, BiConsumer<Keys, List<Column>> newGroups) {
        return new GroupAggregate(node, context, GroupAggregate.MOST_GROUPS_IN_HAND, newGroups);
    }

    /** Whether the operator never retracts a row, as with DISTINCT over rows that are only added. */
    public static boolean isAppendOnly(PlanNode.Aggregate node) {
        return node.appendOnlyInput()
                && node.calls().isEmpty()
                && node.types().stream().noneMatch(Aggregations::hasManyForms);
    }

    /** Whether a call stores each distinct value of a group, and not only a running result. */
    public static boolean keepsValues(AggregateCall call, boolean appendOnlyInput) {
        AggregateFunction function = AggregateFunctions.named(call.function());
        return function.keepsValues(appendOnlyInput) || (call.distinct() && !function.ignoresDuplicates());
    }

    /** Whether equal values can look different, as 0 and -0 do, 1 day and 24 hours, or maps in two orders. */
    public static boolean hasManyForms(Type type) {
        return type.isFloating()
                || type.kind() == Kind.INTERVAL
                || type.kind() == Kind.MAP
                || type.fieldTypes().stream().anyMatch(Aggregations::hasManyForms);
    }
}
