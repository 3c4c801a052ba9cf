package io.freshet.engine.expression;

import io.freshet.engine.FreshetException;
import io.freshet.engine.data.BatchLimit;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.Delta;
import io.freshet.engine.operator.SimpleStep;
import io.freshet.engine.operator.Step;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.value.TextForms;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Computes expressions over deltas. An evaluator belongs to one thread.
 *
 * <p>If the step is strict, a failure is thrown. Otherwise the subexpression that failed is NULL, and is reported to
 * the step if its row has a positive weight. A branch of CASE, COALESCE, AND or OR that is not taken never fails.
 */
public final class Evaluator {
    private final List<Node> nodes;

    private Evaluator(List<Node> nodes) {
        this.nodes = nodes;
    }

    public static Evaluator compile(List<Expression> expressions, ZoneId zone) {
        ZoneId normalized = zone.normalized();
        return new Evaluator(expressions.stream()
                .map(expression -> Node.compile(expression, normalized))
                .toList());
    }

    public static Condition predicate(Expression condition, ZoneId zone) {
        return new Condition(condition, zone.normalized());
    }

    /** The value of an expression that is constant, deterministic and does not fail. */
    public static Optional<Expression.Literal> fold(Expression expression, ZoneId zone) {
        if (expression instanceof Expression.Literal literal) {
            return Optional.of(literal);
        }
        if (!isConstant(expression)) {
            return Optional.empty();
        }
        try {
            Node node = Node.compile(expression, zone.normalized());
            Column value = node.evaluate(Delta.inserts(1, List.of()), new SimpleStep(0, true, false).strictly(), null);
            return Optional.of(
                    new Expression.Literal(TextForms.format(expression.type(), value, 0, zone), expression.type()));
        } catch (FreshetException e) {
            return Optional.empty();
        }
    }

    /** One column for each expression. */
    public List<Column> evaluate(Delta input, Step step) {
        List<Column> columns = new ArrayList<>(nodes.size());
        long bytes = 0;
        for (Node node : nodes) {
            Column column = node.evaluate(input, step, null);
            bytes += column.retainedBytes();
            BatchLimit.check(bytes);
            columns.add(column);
        }
        return columns;
    }

    private static boolean isConstant(Expression expression) {
        if (expression instanceof Expression.Call call) {
            for (Expression argument : call.arguments()) {
                if (!isConstant(argument)) {
                    return false;
                }
            }
            return Functions.isDeterministic(call.function());
        }
        return expression instanceof Expression.Literal;
    }
}
