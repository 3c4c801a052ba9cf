package io.freshet.sql.bind;

import static java.util.Objects.requireNonNull;

import io.freshet.engine.FreshetException;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.type.Type;
import io.freshet.sql.rewrite.Expressions;
import io.freshet.sql.syntax.Errors;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.calcite.sql.SqlNode;
import org.jspecify.annotations.Nullable;

/**
 * A statement's parameters and {@link Deferred} values. Each has a negative column index of its own. That column is the
 * first argument of a deferred value's call, which is therefore never taken for a constant.
 */
final class Placeholders {
    private static final String FUNCTION = "deferred";

    /** A deferred value where it is used. */
    record Use(Expression call, Deferred value, List<Expression> arguments, SqlNode place) {
        FreshetException notAllowedIn(String clause) {
            return Errors.invalid(place, value.title() + " is not allowed in " + clause);
        }
    }

    private final Map<Deferred, Integer> indexes = new HashMap<>();
    private final Map<Integer, Map.Entry<Deferred, SqlNode>> values = new HashMap<>();
    private int lastIndex;

    int newIndex() {
        return --lastIndex;
    }

    Expression defer(Deferred value, List<Expression> arguments, Type type, SqlNode place) {
        int index = indexes.computeIfAbsent(value, added -> newIndex());
        values.put(index, Map.entry(value, place));
        List<Expression> all = new ArrayList<>(arguments);
        all.add(0, new Expression.ColumnRef(index, type));
        return new Expression.Call(FUNCTION, all, type);
    }

    /** A dialect may have put a prefix before the call's name. */
    @Nullable
    Use of(Expression expression) {
        if (!(expression instanceof Expression.Call call && call.function().endsWith(FUNCTION))) {
            return null;
        }
        List<Expression> arguments = call.arguments();
        Map.Entry<Deferred, SqlNode> found =
                requireNonNull(values.get(((Expression.ColumnRef) arguments.get(0)).index()));
        return new Use(call, found.getKey(), arguments.subList(1, arguments.size()), found.getValue());
    }

    /** The deferred values anywhere in some expressions, each before those among its arguments. */
    List<Use> within(List<Expression> expressions) {
        List<Use> found = new ArrayList<>();
        if (!values.isEmpty()) {
            expressions.forEach(expression -> collect(expression, found));
        }
        return found;
    }

    boolean occurIn(Expression expression) {
        return !within(List.of(expression)).isEmpty();
    }

    /** Refuses all but subqueries. */
    void checkPerRow(List<Expression> expressions, String clause) {
        for (Use use : within(expressions)) {
            if (!(use.value() instanceof Deferred.Subquery)) {
                throw use.notAllowedIn(clause);
            }
        }
    }

    private void collect(Expression expression, List<Use> found) {
        Optional.ofNullable(of(expression)).ifPresent(found::add);
        for (Expression argument : Expressions.arguments(expression)) {
            collect(argument, found);
        }
    }
}
