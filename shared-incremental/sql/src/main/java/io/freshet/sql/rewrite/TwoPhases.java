package io.freshet.sql.rewrite;

import io.freshet.engine.aggregate.AggregateFunctions;
import io.freshet.engine.expression.Functions;
import io.freshet.engine.plan.AggregateCall;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.Expression.ColumnRef;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.plan.PlanNode.Aggregate;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * An aggregate's calls, computed for parts of each group and then put together. There is no such form for DISTINCT
 * inside a call, for a call that needs an order, or for a sum that a part could round or overflow.
 *
 * @param partials the calls on a part, over the columns of the aggregate's input
 */
record TwoPhases(Aggregate aggregate, List<AggregateCall> partials) {
    /** It leaves a sum room for ten thousand million rows. */
    private static final int MOST_DIGITS = 28;

    private static final Set<String> IDEMPOTENT =
            Set.of("min", "max", "bool_and", "every", "bool_or", "bit_and", "bit_or");

    static Optional<TwoPhases> of(Aggregate aggregate) {
        Set<AggregateCall> partials = new LinkedHashSet<>();
        for (AggregateCall call : aggregate.calls()) {
            List<AggregateCall> own = partialsOf(call, aggregate.input().types());
            if (own.isEmpty()) {
                return Optional.empty();
            }
            partials.addAll(own);
        }
        return Optional.of(new TwoPhases(aggregate, List.copyOf(partials)));
    }

    /** Whether a partial result counts once, however often it is met. */
    static boolean isIdempotent(AggregateCall partial) {
        return IDEMPOTENT.contains(partial.function());
    }

    private static List<AggregateCall> partialsOf(AggregateCall call, List<Type> types) {
        if (isIdempotent(call)) {
            return List.of(like(call, call.function(), call.type()));
        }
        if (call.distinct()) {
            return List.of();
        }
        AggregateCall count = like(call, "count", Type.BIGINT);
        if (call.function().equals("count")) {
            return List.of(count);
        }
        boolean average = call.function().equals("avg") && call.type().kind() == Kind.DECIMAL;
        if (!average && !call.function().equals("sum")) {
            return List.of();
        }
        Type argument = types.get(call.arguments().get(0));
        if (!argument.isInteger() && (argument.kind() != Kind.DECIMAL || argument.precision() > MOST_DIGITS)) {
            return List.of();
        }
        AggregateCall sum = like(call, "sum", AggregateFunctions.resultType("sum", List.of(argument)));
        return average ? List.of(sum, count) : List.of(sum);
    }

    private static AggregateCall like(AggregateCall call, String function, Type type) {
        return new AggregateCall(function, call.arguments(), false, call.filter(), type);
    }

    /** The call that puts together the results of a partial call, which are in this column. */
    static AggregateCall merging(AggregateCall partial, int column, Type type) {
        return new AggregateCall(
                isIdempotent(partial) ? partial.function() : "sum", List.of(column), false, null, type);
    }

    /**
     * The aggregate's result, from rows that stand for parts of its groups.
     *
     * @param key the columns of the parts that hold the aggregate's key
     * @param first where the results of the partial calls start among those columns
     */
    PlanNode finish(PlanNode parts, List<Integer> key, int first) {
        List<AggregateCall> merges = new ArrayList<>();
        List<Expression> results = new ArrayList<>();
        for (int column = 0; column < key.size(); column++) {
            results.add(new ColumnRef(column, parts.types().get(key.get(column))));
        }
        for (AggregateCall call : aggregate.calls()) {
            List<AggregateCall> own = partialsOf(call, aggregate.input().types());
            List<Expression> merged = new ArrayList<>();
            for (AggregateCall partial : own) {
                int column = first + partials.indexOf(partial);
                // An average's sum is as wide as its parts, which a join may have multiplied past a BIGINT.
                AggregateCall merge = merging(
                        partial,
                        column,
                        own.size() == 1 ? call.type() : parts.types().get(column));
                if (!merges.contains(merge)) {
                    merges.add(merge);
                }
                merged.add(new ColumnRef(key.size() + merges.indexOf(merge), merge.type()));
            }
            results.add(result(call, merged));
        }
        return Nodes.project(new Aggregate(0, parts, key, merges, false), results);
    }

    /** An average of no values has a NULL sum, so it never divides by zero. */
    private static Expression result(AggregateCall call, List<Expression> merged) {
        return switch (call.function()) {
            case "count" -> orElse(merged.get(0), 0);
            case "avg" -> new Expression.Call("/", List.of(widened(merged.get(0)), merged.get(1)), call.type());
            default -> merged.get(0);
        };
    }

    static Expression orElse(Expression count, long otherwise) {
        return new Expression.Call(
                "coalesce",
                List.of(count, new Expression.Literal(Long.toString(otherwise), count.type())),
                count.type());
    }

    /** An exact number as the widest decimal of its scale. */
    static Expression widened(Expression number) {
        return Functions.cast(
                number, Type.decimal(Type.MAX_PRECISION, number.type().scale()));
    }
}
