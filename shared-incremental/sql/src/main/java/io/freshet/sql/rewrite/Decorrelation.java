package io.freshet.sql.rewrite;

import static java.util.Objects.requireNonNull;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.plan.AggregateCall;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.OperatorSpec;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.plan.PlanNode.Aggregate;
import io.freshet.engine.plan.PlanNode.Join;
import io.freshet.engine.plan.PlanNode.Operation;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns a subquery into one plan that holds its result for all outer rows at once, by making its parameters into columns.
 *
 * <p>Where a filter equates every parameter with a value of the subquery's own, those values are the columns. Elsewhere the
 * rows are joined with the parameters' {@link Domain}. Above that, every group, partition and join has the columns added to
 * its key.
 */
final class Decorrelation {
    /**
     * A subquery's columns, and then one for each value.
     *
     * @param values over the outer row, whose own rows are those that have these values
     * @param nullSafe whether a NULL among them may have rows too
     */
    record Result(PlanNode node, List<Expression> values, boolean nullSafe) {
        List<Integer> key() {
            int width = node.types().size();
            return Nodes.range(width - values.size(), width);
        }
    }

    private final PlanNode outer;
    private final Parameters parameters;
    private final List<Integer> indexes;
    private final List<Expression> values;
    private boolean usesDomain;

    private Decorrelation(PlanNode outer, Parameters parameters) {
        this.outer = outer;
        this.parameters = parameters;
        indexes = List.copyOf(parameters.values().keySet());
        values = List.copyOf(parameters.values().values());
    }

    static Result of(PlanNode outer, PlanNode subquery, Parameters given) {
        if (!given.areReadBy(subquery)) {
            return new Result(subquery, List.of(), false);
        }
        Map<Integer, Expression> values = new LinkedHashMap<>(given.values());
        PlanNode plan = Nodes.bottomUp(subquery, node -> withPlainEqualities(node, given, values));
        values.entrySet().removeIf(entry -> !new Parameters(Map.ofEntries(entry)).areReadBy(plan));
        Decorrelation decorrelation = new Decorrelation(outer, new Parameters(values));
        PlanNode node = decorrelation.lift(plan);
        return new Result(node, decorrelation.values, decorrelation.usesDomain);
    }

    /** Makes a parameter of each expression of parameters that a row is equated with, unless something may guard it. */
    private static PlanNode withPlainEqualities(PlanNode node, Parameters given, Map<Integer, Expression> values) {
        if (!(node instanceof PlanNode.Filter filter)) {
            return node;
        }
        List<Expression> conjuncts = new ArrayList<>();
        boolean guarded = false;
        for (Expression conjunct : Expressions.conjuncts(filter.condition())) {
            List<Expression> pair = given.equated(conjunct).orElse(null);
            if (pair != null && pair.get(1) instanceof Expression.Call call && (!guarded || Safety.isSafe(call))) {
                Expression value = given.substitute(call);
                int index = values.entrySet().stream()
                        .filter(entry -> entry.getValue().equals(value))
                        .map(Map.Entry::getKey)
                        .findFirst()
                        .orElse(Integer.MIN_VALUE + values.size());
                values.put(index, value);
                conjuncts.add(Expressions.test("=", pair.get(0), new Expression.ColumnRef(index, call.type())));
            } else {
                conjuncts.add(conjunct);
                guarded |= pair == null && given.areReadBy(conjunct);
            }
        }
        return Nodes.filter(filter.input(), conjuncts);
    }

    /** What a call of an aggregate is for a key that may have no group. */
    static Expression orEmpty(AggregateCall call, Expression result) {
        return call.function().contains("count")
                ? new Expression.Call(
                        "coalesce", List.of(result, new Expression.Literal("0", call.type())), call.type())
                : result;
    }

    private PlanNode lift(PlanNode node) {
        Peeled peeled = Peeled.of(node, parameters);
        PlanNode core = peeled.core();
        List<Expression> conjuncts = new ArrayList<>(peeled.conjuncts());
        List<Expression> key = parameters.areReadBy(core) ? null : takeEqualities(conjuncts);
        if (key == null) {
            core = parameters.areReadBy(core) ? liftCore(core) : Nodes.join(core, domain(), false, false, List.of());
            key = keyOf(core);
        }
        Parameters columns = boundTo(key);
        return Nodes.project(
                Nodes.filter(core, conjuncts.stream().map(columns::substitute).toList()),
                Stream.concat(peeled.columns().stream().map(columns::substitute), key.stream())
                        .toList());
    }

    /** A value of the row for every parameter, if the conditions give them all. They then only need not be NULL. */
    private @Nullable List<Expression> takeEqualities(List<Expression> conjuncts) {
        Map<Integer, Expression> found = new HashMap<>();
        List<Expression> remaining = new ArrayList<>();
        for (Expression conjunct : conjuncts) {
            List<Expression> pair = parameters.equated(conjunct).orElse(null);
            boolean taken = pair != null
                    && pair.get(1) instanceof Expression.ColumnRef parameter
                    && parameter.type().equals(pair.get(0).type())
                    && found.putIfAbsent(parameter.index(), pair.get(0)) == null;
            remaining.add(pair != null && taken ? Expressions.test("is_not_null", pair.get(0)) : conjunct);
        }
        if (found.size() < indexes.size()) {
            return null;
        }
        Collections.copy(conjuncts, remaining);
        return indexes.stream().map(index -> requireNonNull(found.get(index))).toList();
    }

    private PlanNode liftCore(PlanNode core) {
        if (core instanceof Aggregate aggregate) {
            return liftAggregate(aggregate);
        }
        if (core instanceof Join join) {
            return liftJoin(join);
        }
        if (core instanceof Operation operation) {
            return liftOperation(operation);
        }
        return core instanceof PlanNode.Union ? Nodes.mapInputs(core, this::lift) : lift(core);
    }

    private PlanNode liftAggregate(Aggregate aggregate) {
        PlanNode input = lift(aggregate.input());
        PlanNode grouped = new Aggregate(0, input, extended(aggregate.key(), input), aggregate.calls(), false);
        if (!aggregate.key().isEmpty()) {
            return keyLast(grouped, aggregate.key().size());
        }
        int count = values.size();
        PlanNode domain = domain();
        List<Expression> matches =
                matches(Nodes.columns(domain), Nodes.columns(grouped).subList(0, count), count);
        PlanNode padded = Nodes.join(domain, grouped, false, true, matches);
        List<Expression> all = Nodes.columns(padded);
        List<Expression> columns = new ArrayList<>();
        aggregate.calls().forEach(call -> columns.add(orEmpty(call, all.get(2 * count + columns.size()))));
        columns.addAll(all.subList(0, count));
        return Nodes.project(padded, columns);
    }

    /** A side whose rows stay without a match needs the columns, whether or not it reads a parameter. */
    private PlanNode liftJoin(Join join) {
        PlanNode.JoinSide first = join.sides().get(0);
        PlanNode.JoinSide second = join.sides().get(1);
        boolean liftsRight = first.optional() || parameters.areReadBy(second.input());
        boolean liftsLeft = second.optional() || parameters.areReadBy(first.input()) || !liftsRight;
        PlanNode left = liftsLeft ? lift(first.input()) : first.input();
        PlanNode right = liftsRight ? lift(second.input()) : second.input();
        int width = first.input().types().size();
        int offset = left.types().size();
        List<Expression> leftKey = liftsLeft ? keyOf(left) : List.of();
        List<Expression> rightKey = liftsRight ? keyOf(right) : List.of();
        List<Expression> key = new ArrayList<>(leftKey);
        for (int part = 0; liftsLeft && first.optional() && part < rightKey.size(); part++) {
            Expression own = Expressions.shift(rightKey.get(part), offset);
            key.set(part, new Expression.Call("coalesce", List.of(leftKey.get(part), own), own.type()));
        }
        if (!liftsLeft) {
            rightKey.forEach(part -> key.add(Expressions.shift(part, offset)));
        }
        IntUnaryOperator position = column -> column < width ? column : column - width + offset;
        List<Expression> conjuncts =
                new ArrayList<>(liftsLeft && liftsRight ? matches(leftKey, rightKey, offset) : List.of());
        for (Expression conjunct : Expressions.conjuncts(join.condition())) {
            conjuncts.add(boundTo(liftsLeft ? leftKey : key).substitute(Expressions.renumber(conjunct, position)));
        }
        return Nodes.project(
                Nodes.join(left, right, first.optional(), second.optional(), conjuncts),
                Stream.concat(
                                Nodes.columns(join).stream().map(column -> Expressions.renumber(column, position)),
                                key.stream())
                        .toList());
    }

    private PlanNode liftOperation(Operation operation) {
        OperatorSpec spec = operation.spec();
        if (operation.operands().size() > 1 || !(spec.isLocal() || spec.isByKey())) {
            throw new FreshetException(
                    ErrorCode.NOT_SUPPORTED,
                    "a reference to an outer query below a session window or a temporal or ASOF join is not supported");
        }
        PlanNode.Operand operand = operation.operand(0);
        PlanNode input = lift(operand.input());
        List<Integer> key = spec.isLocal() ? operand.key() : extended(operand.key(), input);
        return keyLast(
                new Operation(spec, new PlanNode.Operand(input, key, operand.arguments(), true)),
                operand.input().types().size());
    }

    private PlanNode domain() {
        usesDomain = true;
        return Domain.of(outer, values);
    }

    private List<Expression> matches(List<Expression> left, List<Expression> right, int offset) {
        return IntStream.range(0, left.size())
                .mapToObj(part -> Expressions.test(
                        usesDomain ? "is_not_distinct_from" : "=",
                        left.get(part),
                        Expressions.shift(right.get(part), offset)))
                .toList();
    }

    private List<Expression> keyOf(PlanNode lifted) {
        List<Expression> columns = Nodes.columns(lifted);
        return columns.subList(columns.size() - values.size(), columns.size());
    }

    private List<Integer> extended(List<Integer> key, PlanNode lifted) {
        int width = lifted.types().size();
        return Stream.concat(key.stream(), Nodes.range(width - values.size(), width).stream())
                .toList();
    }

    private PlanNode keyLast(PlanNode node, int keyStart) {
        List<Expression> columns = new ArrayList<>(Nodes.columns(node));
        Collections.rotate(columns.subList(keyStart, columns.size()), -values.size());
        return Nodes.project(node, columns);
    }

    private Parameters boundTo(List<Expression> key) {
        Map<Integer, Expression> columns = new HashMap<>();
        indexes.forEach(index -> columns.put(index, key.get(columns.size())));
        return new Parameters(columns);
    }
}
