package io.freshet.sql.bind;

import io.freshet.engine.plan.AggregateCall;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.plan.SortKey;
import io.freshet.engine.rank.TopN;
import io.freshet.engine.type.Type;
import io.freshet.sql.RelationInfo;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.calcite.sql.JoinType;
import org.jspecify.annotations.Nullable;

/** Makes logical plan nodes. The optimizer gives them their ids, keys and flags. */
final class Steps {
    /** What a SELECT without FROM reads. */
    static final PlanNode ONE_ROW = new PlanNode.Values(List.of(List.of()), List.of());

    private Steps() {}

    static PlanNode scan(RelationInfo relation) {
        return new PlanNode.Scan(
                relation.id(),
                range(relation.columns().size()),
                relation.columns().types());
    }

    /** A projection, or its input if it would change nothing. */
    static PlanNode project(PlanNode input, List<Expression> expressions) {
        return expressions.equals(columns(input.types()))
                ? input
                : new PlanNode.Project(input, List.copyOf(expressions));
    }

    static PlanNode join(PlanNode left, PlanNode right, JoinType type, @Nullable Expression condition) {
        return new PlanNode.Join(
                0,
                List.of(
                        new PlanNode.JoinSide(left, List.of(), type.generatesNullsOnLeft(), false),
                        new PlanNode.JoinSide(right, List.of(), type.generatesNullsOnRight(), false)),
                condition,
                range(left.types().size() + right.types().size()));
    }

    /** Groups by the leading columns. */
    static PlanNode aggregate(PlanNode input, int keyColumns, List<AggregateCall> calls) {
        return new PlanNode.Aggregate(0, input, range(keyColumns), calls, false);
    }

    /** The rows of each group that an order's LIMIT and OFFSET leave. */
    static PlanNode top(PlanNode input, List<Integer> group, Rows.Order order, TopN.Ranking ranking) {
        List<Integer> arguments =
                order.keys().stream().map(SortKey::column).distinct().toList();
        List<SortKey> keys = order.keys().stream()
                .map(key -> new SortKey(arguments.indexOf(key.column()), key.descending(), key.nullsFirst()))
                .toList();
        TopN top = new TopN(
                keys, ranking, order.offset(), Objects.requireNonNullElse(order.limit(), TopN.NO_LIMIT), false);
        return new PlanNode.Operation(top, new PlanNode.Operand(input, group, arguments, true));
    }

    static PlanNode distinct(PlanNode input) {
        return aggregate(input, input.types().size(), List.of());
    }

    static List<Expression> columns(List<Type> types) {
        return IntStream.range(0, types.size())
                .<Expression>mapToObj(index -> new Expression.ColumnRef(index, types.get(index)))
                .toList();
    }

    private static List<Integer> range(int size) {
        return IntStream.range(0, size).boxed().toList();
    }
}
