package io.freshet.sql.bind;

import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.type.Type;
import io.freshet.sql.dialect.Term;
import io.freshet.sql.rewrite.Expressions;
import io.freshet.sql.rewrite.Parameters;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.sql.SqlNode;

/** The link from a subquery or a LATERAL item to the row that it is computed for, and the values that it takes of that. */
final class Correlation {
    private final Binding binding;
    private final ExpressionBinder outer;
    private final Map<Expression, Integer> indexes = new LinkedHashMap<>();

    Correlation(Binding binding, ExpressionBinder outer) {
        this.binding = binding;
        this.outer = outer;
    }

    ExpressionBinder outer() {
        return outer;
    }

    /** A value of the outer row, as the subquery sees it. */
    Term capture(Term value) {
        if (value.expression() instanceof Expression.Literal) {
            return value;
        }
        int index = indexes.computeIfAbsent(
                value.expression(), added -> binding.placeholders().newIndex());
        return Term.of(new Expression.ColumnRef(index, value.type())).with(value.detail());
    }

    Parameters parameters() {
        Map<Integer, Expression> values = new LinkedHashMap<>();
        indexes.forEach((value, index) -> values.put(index, value));
        return new Parameters(values);
    }

    /** The value of a plan of one column. Without FROM, that is just its expression. */
    Expression scalar(PlanNode plan, SqlNode place) {
        if (plan instanceof PlanNode.Project project
                && project.input().equals(Steps.ONE_ROW)
                && !Expressions.callsRandom(project.expressions().get(0))) {
            return parameters().substitute(project.expressions().get(0));
        }
        return defer(plan, false, plan.types().get(0), place);
    }

    Expression exists(PlanNode plan, SqlNode place) {
        return defer(plan, true, Type.BOOLEAN, place);
    }

    private Expression defer(PlanNode plan, boolean exists, Type type, SqlNode place) {
        Deferred subquery = new Deferred.Subquery(plan, List.copyOf(indexes.values()), exists);
        return binding.placeholders().defer(subquery, List.copyOf(indexes.keySet()), type, place);
    }
}
