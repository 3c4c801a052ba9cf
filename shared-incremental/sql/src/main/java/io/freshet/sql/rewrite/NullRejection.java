package io.freshet.sql.rewrite;

import io.freshet.engine.expression.Functions;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.Expression.Call;
import io.freshet.engine.plan.Expression.ColumnRef;
import io.freshet.engine.plan.Expression.Literal;
import java.util.BitSet;
import java.util.List;

/** What is certain about an expression when some columns are NULL, whatever the others hold. */
final class NullRejection {
    private NullRejection() {}

    /** Whether a condition cannot be true. */
    static boolean rejects(Expression condition, BitSet nulls) {
        if (!(condition instanceof Call call)) {
            return isNull(condition, nulls);
        }
        List<Expression> arguments = call.arguments();
        return switch (call.function()) {
            case "and" -> arguments.stream().anyMatch(argument -> rejects(argument, nulls));
            case "or", "is_true" -> arguments.stream().allMatch(argument -> rejects(argument, nulls));
            case "is_not_null", "is_false" -> isNull(arguments.get(0), nulls);
            case "not" -> neverFalse(arguments.get(0), nulls);
            default -> isNull(condition, nulls);
        };
    }

    static boolean isNull(Expression expression, BitSet nulls) {
        if (expression instanceof ColumnRef column) {
            return nulls.get(column.index());
        }
        if (!(expression instanceof Call call)) {
            return ((Literal) expression).text() == null;
        }
        List<Expression> arguments = call.arguments();
        return switch (call.function()) {
            case "and", "or", "coalesce" -> arguments.stream().allMatch(argument -> isNull(argument, nulls));
            case "in", "nullif" -> isNull(arguments.get(0), nulls);
            default ->
                Functions.isStrict(call.function()) && arguments.stream().anyMatch(argument -> isNull(argument, nulls));
        };
    }

    private static boolean neverFalse(Expression condition, BitSet nulls) {
        if (!(condition instanceof Call call)) {
            return isNull(condition, nulls);
        }
        List<Expression> arguments = call.arguments();
        return switch (call.function()) {
            case "and" -> arguments.stream().allMatch(argument -> neverFalse(argument, nulls));
            case "or" -> arguments.stream().anyMatch(argument -> neverFalse(argument, nulls));
            case "is_null" -> isNull(arguments.get(0), nulls);
            case "not" -> rejects(arguments.get(0), nulls);
            default -> isNull(condition, nulls);
        };
    }
}
