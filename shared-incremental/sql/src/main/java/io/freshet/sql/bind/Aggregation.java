package io.freshet.sql.bind;

import com.google.common.collect.Sets;
import io.freshet.engine.expand.Expand;
import io.freshet.engine.plan.AggregateCall;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.type.Type;
import io.freshet.sql.rewrite.Expressions;
import io.freshet.sql.syntax.Errors;
import io.freshet.sql.syntax.Limit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.calcite.sql.SqlNode;
import org.jspecify.annotations.Nullable;

/**
 * The group keys and aggregate calls of one SELECT.
 *
 * <p>Expressions are first bound over the input, with each call standing as a column past the input's last. Once the
 * keys are known, {@link #regroup} turns them into expressions over the groups. Keys are thus matched by meaning and not
 * by spelling. With several grouping sets, the number of a group's set is one more key, after the others.
 */
final class Aggregation {
    private static final Expression TRUE = new Expression.Literal("t", Type.BOOLEAN);

    /** One call over the input's rows. */
    record Call(
            String function,
            List<Expression> arguments,
            boolean distinct,
            @Nullable Expression filter,
            List<OrderBinder.Key<Expression>> order,
            Type type) {}

    private final Binding binding;
    private final Scope scope;
    private final int width;
    private final Map<Expression, Integer> keys = new LinkedHashMap<>();
    private final Map<Call, Integer> calls = new LinkedHashMap<>();
    private final IdentityHashMap<Expression, SqlNode> places = new IdentityHashMap<>();
    private List<Set<Integer>> sets = List.of(Set.of());
    private boolean required;

    Aggregation(Binding binding, Scope scope) {
        this.binding = binding;
        this.scope = scope;
        width = scope.node().types().size();
    }

    /** Makes the query a grouped one, even if it has no key and no call. */
    void require() {
        required = true;
    }

    int addKey(Expression key, SqlNode place) {
        if (hasCall(key)) {
            throw Errors.invalid(place, "an aggregate function is not allowed in GROUP BY");
        }
        for (Placeholders.Use use : binding.placeholders().within(List.of(key))) {
            if (use.value() instanceof Deferred.Window || use.value() instanceof Deferred.GroupingMask) {
                throw use.notAllowedIn("GROUP BY");
            }
        }
        int number = number(keys, key);
        Limit.COLUMNS.check(keys.size(), place);
        return number;
    }

    void groupBy(List<Set<Integer>> groupingSets) {
        required = true;
        sets = groupingSets;
    }

    /** Refuses what a call cannot compute on each row. An alias may stand for such a thing. */
    void checkPerRow(Expression value, SqlNode place) {
        if (hasCall(value)) {
            throw Errors.invalid(place, "an aggregate function is not allowed in the argument of another");
        }
        binding.placeholders().checkPerRow(List.of(value), "the argument of an aggregate function");
    }

    Expression addCall(Call call) {
        required = true;
        return new Expression.ColumnRef(width + number(calls, call), call.type());
    }

    /** A copy of a column's value that remembers where it was written, in case it turns out not to be grouped. */
    Expression mention(Expression column, SqlNode place) {
        Expression copy =
                column instanceof Expression.ColumnRef ref ? new Expression.ColumnRef(ref.index(), ref.type()) : column;
        places.put(copy, place);
        return copy;
    }

    /** Also groups by those columns of an expression that follow from their relation's primary key, if that is grouped. */
    void addDependentKeys(Expression expression) {
        if (!required || keys.containsKey(expression)) {
            return;
        }
        Expressions.arguments(expression).forEach(this::addDependentKeys);
        List<Integer> determinant = scope.keyOf(expression).stream()
                .map(part -> keys.getOrDefault(part, -1))
                .toList();
        if (!determinant.isEmpty() && sets.stream().allMatch(set -> set.containsAll(determinant))) {
            Set<Integer> added = Set.of(number(keys, expression));
            sets = sets.stream()
                    .<Set<Integer>>map(set -> Sets.union(set, added).immutableCopy())
                    .toList();
        }
    }

    /** The groups of an input, or the input itself if the query is not a grouped one. */
    PlanNode apply(PlanNode input) {
        if (!required) {
            return input;
        }
        // An empty set has a group even with no input. A row of NULLs makes it, and must pass no call's filter.
        boolean seeded = sets.size() > 1 && sets.contains(Set.<Integer>of());
        Map<Expression, Integer> columns = new LinkedHashMap<>(keys);
        int shift = sets.size() > 1 ? keys.size() + 1 : 0;
        Function<Expression, Integer> column = value -> shift + number(columns, value);
        List<AggregateCall> bound = new ArrayList<>();
        for (Call call : calls.keySet()) {
            Expression filter = call.filter() == null && seeded ? TRUE : call.filter();
            bound.add(new AggregateCall(
                    call.function(),
                    call.arguments().stream().map(column).toList(),
                    call.distinct(),
                    filter == null ? null : column.apply(filter),
                    call.type(),
                    call.order().stream()
                            .map(key -> key.at(column.apply(key.value())))
                            .toList()));
        }
        PlanNode rows = RowExtension.select(binding, input, List.copyOf(columns.keySet()));
        return Steps.aggregate(sets.size() > 1 ? expanded(rows) : rows, keyWidth(), bound);
    }

    /** A copy of each row for every set: the set's keys, its number, and then the row. */
    private PlanNode expanded(PlanNode rows) {
        Expand expand = new Expand(
                List.copyOf(rows.types().subList(0, keys.size())),
                sets.stream().map(set -> set.stream().sorted().toList()).toList());
        PlanNode copies =
                new PlanNode.Operation(expand, new PlanNode.Operand(rows, List.of(), List.copyOf(keys.values()), true));
        List<Expression> columns = new ArrayList<>(Steps.columns(copies.types()));
        Collections.rotate(columns, keyWidth());
        PlanNode keyed = Steps.project(copies, columns);
        List<List<Expression.Literal>> seeds = IntStream.range(0, sets.size())
                .filter(set -> sets.get(set).isEmpty())
                .mapToObj(set -> IntStream.range(0, columns.size())
                        .mapToObj(index -> new Expression.Literal(
                                index == keys.size() ? String.valueOf(set) : null,
                                columns.get(index).type()))
                        .toList())
                .toList();
        return seeds.isEmpty() ? keyed : new PlanNode.Union(List.of(keyed, new PlanNode.Values(seeds, keyed.types())));
    }

    /** An expression over the input and the calls, as one over what {@link #apply} gives. */
    Expression regroup(Expression expression, SqlNode place) {
        if (!required) {
            return expression;
        }
        Integer key = keys.get(expression);
        if (key != null && (sets.size() > 1 || !(expression instanceof Expression.Literal))) {
            return new Expression.ColumnRef(key, expression.type());
        }
        Placeholders.Use use = binding.placeholders().of(expression);
        if (use != null && use.value() instanceof Deferred.GroupingMask) {
            return mask(use);
        }
        if (expression instanceof Expression.Call call) {
            List<Expression> arguments = new ArrayList<>();
            for (Expression argument : call.arguments()) {
                arguments.add(argument instanceof Expression.Literal ? argument : regroup(argument, place));
            }
            return new Expression.Call(call.function(), arguments, call.type());
        }
        if (!(expression instanceof Expression.ColumnRef column) || column.index() < 0) {
            return expression;
        }
        if (column.index() >= width) {
            return new Expression.ColumnRef(keyWidth() + column.index() - width, expression.type());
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

    /** With no arguments, as in Spark's {@code grouping_id()}, it is that of all keys. */
    private Expression mask(Placeholders.Use use) {
        List<Expression> asked = use.arguments().isEmpty() ? List.copyOf(keys.keySet()) : use.arguments();
        if (!keys.keySet().containsAll(asked) || asked.size() >= Integer.SIZE) {
            throw Errors.invalid(use.place(), "grouping() takes up to 31 of the expressions of GROUP BY");
        }
        Type type = use.call().type();
        List<Expression> branches = new ArrayList<>();
        for (int set = 0; set < sets.size(); set++) {
            int mask = 0;
            for (Expression key : asked) {
                mask = 2 * mask + (sets.get(set).contains(keys.get(key)) ? 0 : 1);
            }
            if (set < sets.size() - 1) {
                Expression number = new Expression.Literal(String.valueOf(set), Type.INTEGER);
                branches.add(Expressions.test("=", new Expression.ColumnRef(keys.size(), Type.INTEGER), number));
            }
            branches.add(new Expression.Literal(String.valueOf(mask), type));
        }
        return sets.size() == 1 ? branches.get(0) : new Expression.Call("case", branches, type);
    }

    private int keyWidth() {
        return keys.size() + (sets.size() > 1 ? 1 : 0);
    }

    private boolean hasCall(Expression expression) {
        return Expressions.columns(expression).length() > width;
    }

    /** The position of a value among the distinct ones, which it joins if it is new. */
    private static <T> int number(Map<T, Integer> numbers, T value) {
        return numbers.computeIfAbsent(value, added -> numbers.size());
    }
}
