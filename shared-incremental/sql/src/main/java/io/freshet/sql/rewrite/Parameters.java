package io.freshet.sql.rewrite;

import com.google.common.collect.Lists;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.PlanNode;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What a subquery takes from the row that it is computed for. Within the subquery's plan, a parameter is a column with a
 * negative index. Those of enclosing subqueries are not among these, and count as constants.
 *
 * @param values by index, over the columns of the outer row
 */
public record Parameters(Map<Integer, Expression> values) {
    public boolean areReadBy(Expression expression) {
        return expression instanceof Expression.ColumnRef column
                ? values.containsKey(column.index())
                : Expressions.arguments(expression).stream().anyMatch(this::areReadBy);
    }

    public boolean areReadBy(PlanNode node) {
        if (values.isEmpty()) {
            return false;
        }
        for (PlanNode input : node.inputs()) {
            if (areReadBy(input)) {
                return true;
            }
        }
        return node.expressions().stream().anyMatch(this::areReadBy);
    }

    /** The expression with each parameter's value in its place. */
    public Expression substitute(Expression expression) {
        return Expressions.transform(
                expression, part -> part instanceof Expression.ColumnRef column ? values.get(column.index()) : null);
    }

    /** Whether an expression follows from the outer row alone. */
    boolean determine(Expression expression) {
        return areReadBy(expression) && Expressions.columns(expression).isEmpty();
    }

    /** Whether an expression follows from the subquery's own row alone. */
    boolean leaveOpen(Expression expression) {
        return !areReadBy(expression) && !Expressions.columns(expression).isEmpty();
    }

    /** A call with one operand from the subquery's row and one from the outer row, as those two in this order. */
    Optional<List<Expression>> operands(Expression condition) {
        List<Expression> operands = Expressions.arguments(condition);
        return Stream.of(operands, Lists.reverse(operands))
                .filter(pair -> pair.size() == 2 && leaveOpen(pair.get(0)) && determine(pair.get(1)))
                .findFirst();
    }

    Optional<List<Expression>> equated(Expression condition) {
        return Expressions.isCall(condition, "=") && Safety.isDeterministic(condition)
                ? operands(condition)
                : Optional.empty();
    }
}
