package io.freshet.engine.stage;

import com.google.common.collect.Lists;
import io.freshet.engine.aggregate.Aggregations;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.join.Joins;
import io.freshet.engine.keyed.History;
import io.freshet.engine.keyed.KeyCheck;
import io.freshet.engine.keyed.LatestByKey;
import io.freshet.engine.operator.Operator;
import io.freshet.engine.operator.OperatorContext;
import io.freshet.engine.operator.OperatorFactory;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.time.Expiring;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.TextForms;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Makes the operator of a plan node that heads a stage. */
record PlanOperators(
        PlanNode node, String timeZone, @Nullable Integer expiringKey) implements OperatorFactory {
    @Override
    public Operator create(OperatorContext context) {
        ZoneId zone = ZoneId.of(timeZone);
        return expiringKey == null
                ? create(context, zone)
                : new Expiring((PlanNode.Stateful) node, expiringKey, inner -> create(inner, zone), context, zone);
    }

    private Operator create(OperatorContext context, ZoneId zone) {
        if (node instanceof PlanNode.Join join) {
            return Joins.operator(join, context, zone);
        }
        if (node instanceof PlanNode.Aggregate aggregate) {
            return Aggregations.operator(aggregate, context);
        }
        if (node instanceof PlanNode.Operation operation) {
            return operation.spec().create(operation, context, zone);
        }
        if (node instanceof PlanNode.KeyCheck check) {
            return new KeyCheck(check, context, zone);
        }
        if (node instanceof PlanNode.LatestByKey latest) {
            return new LatestByKey(latest, context);
        }
        if (node instanceof PlanNode.History history) {
            return new History(history, context);
        }
        PlanNode.Values values = (PlanNode.Values) node;
        return (step, inputs) -> step.first() && context.ownsEmptyKey()
                ? DeltaStream.concat(
                        Lists.partition(values.rows(), Delta.BATCH_ROWS),
                        rows -> DeltaStream.of(List.of(constants(values.types(), rows, zone))))
                : DeltaStream.empty();
    }

    private static Delta constants(List<Type> types, List<List<Expression.Literal>> rows, ZoneId zone) {
        return Delta.inserts(
                rows.size(),
                IntStream.range(0, types.size())
                        .mapToObj(column -> TextForms.column(
                                types.get(column), Lists.transform(rows, row -> row.get(column)), zone))
                        .toList());
    }
}
