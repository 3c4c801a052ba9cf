package io.freshet.sql.bind;

import io.freshet.engine.plan.AggregateCall;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.type.Type;
import io.freshet.sql.syntax.Errors;
import io.freshet.sql.syntax.Limit;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.sql.SqlNode;
import org.jspecify.annotations.Nullable;

/**
 * The group keys and aggregate calls of one SELECT.
 *
 * <p>Expressions are first bound over the input, with each call standing as a column past the input's last. Once the
 * keys are known, {@link #regroup} turns them into expressions over the groups. Keys are thus matched by meaning and not
 * by spelling.
 */
final class Aggregation {
    private record Call(
            String function,
            List<Expression> arguments,
            boolean distinct,
            @Nullable Expression filter,
            Type type) {}

    private final Scope scope;
    private final int width;
    private final Map<Expression, Integer> keys = new LinkedHashMap<>();
    private final Map<Call, Integer> calls = new LinkedHashMap<>();
    private final IdentityHashMap<Expression, SqlNode> places = new IdentityHashMap<>();
    private boolean required;

    Aggregation(Scope scope) {
        this.scope = scope;
        width = scope.node().types().size();
    }

    /** Makes the query a grouped one, even if it has no key and no call. */
    void require() {
        required = true;
    }

    void addKey(Expression key, SqlNode place) {
        if (hasCall(key)) {
            throw Errors.invalid(place, "an aggregate function is not allowed in GROUP BY");
        }
        number(keys, key);
        Limit.COLUMNS.check(keys.size(), place);
    }

    Expression addCall(
            String function, List<Expression> arguments, boolean distinct, @Nullable Expression filter, Type type) {
        required = true;
        return new Expression.ColumnRef(
                width + number(calls, new Call(function, arguments, distinct, filter, type)), type);
    }

    /** A copy of a column's value that remembers where it was written, in case it turns out not to be grouped. */
    Expression mention(Expression column, SqlNode place) {
        Expression copy =
                column instanceof Expression.ColumnRef ref ? new Expression.ColumnRef(ref.index(), ref.type()) : column;
        places.put(copy, place);
        return copy;
    }

    /** The groups of an input, or the input itself if the query is not a grouped one. */
    PlanNode apply(PlanNode input) {
        if (!required) {
            return input;
        }
        Map<Expression, Integer> columns = new LinkedHashMap<>(keys);
        List<AggregateCall> bound = new ArrayList<>();
        for (Call call : calls.keySet()) {
            List<Integer> arguments = call.arguments().stream()
                    .map(argument -> number(columns, argument))
                    .toList();
            Integer filter = call.filter() == null ? null : Integer.valueOf(number(columns, call.filter()));
            bound.add(new AggregateCall(call.function(), arguments, call.distinct(), filter, call.type()));
        }
        return Steps.aggregate(Steps.project(input, List.copyOf(columns.keySet())), keys.size(), bound);
    }

    /** An expression over the input and the calls, as one over what {@link #apply} gives. */
    Expression regroup(Expression expression, SqlNode place) {
        if (!required || expression instanceof Expression.Literal) {
            return expression;
        }
        Integer key = keys.get(expression);
        if (key != null) {
            return new Expression.ColumnRef(key, expression.type());
        }
        if (expression instanceof Expression.Call call) {
            List<Expression> arguments = new ArrayList<>();
            for (Expression argument : call.arguments()) {
                arguments.add(regroup(argument, place));
            }
            return new Expression.Call(call.function(), arguments, call.type());
        }
        int index = ((Expression.ColumnRef) expression).index();
        if (index >= width) {
            return new Expression.ColumnRef(keys.size() + index - width, expression.type());
        }
        String name = scope.entries().stream()
                .filter(entry -> entry.value().equals(expression))
                .findFirst()
                .orElseThrow()
                .title();
        throw Errors.invalid(
                places.getOrDefault(expression, place),
                "column \"" + name + "\" must appear in the GROUP BY clause or be used in an aggregate function");
    }

    private boolean hasCall(Expression expression) {
        if (expression instanceof Expression.Call call) {
            for (Expression argument : call.arguments()) {
                if (hasCall(argument)) {
                    return true;
                }
            }
        }
        return expression instanceof Expression.ColumnRef column && column.index() >= width;
    }

    /** The position of a value among the distinct ones, which it joins if it is new. */
    private static <T> int number(Map<T, Integer> numbers, T value) {
        return numbers.computeIfAbsent(value, added -> numbers.size());
    }
}
