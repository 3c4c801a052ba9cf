package io.freshet.sql.bind;

import com.google.common.collect.Lists;
import io.freshet.engine.expand.SetFunction;
import io.freshet.engine.expand.SetReturning;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.plan.SortKey;
import io.freshet.engine.type.Type;
import io.freshet.engine.window.WindowCall;
import io.freshet.engine.window.WindowFunctions;
import io.freshet.sql.bind.Placeholders.Use;
import io.freshet.sql.rewrite.Expressions;
import io.freshet.sql.rewrite.Parameters;
import io.freshet.sql.rewrite.Safety;
import io.freshet.sql.rewrite.SubqueryJoins;
import io.freshet.sql.syntax.Errors;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;

/** Adds to some rows the operators that compute {@link Deferred} values. The rows' own columns stay where they are. */
final class RowExtension {
    private static final Expression FALSE = new Expression.Literal("f", Type.BOOLEAN);
    private static final Expression UNKNOWN = new Expression.Literal(null, Type.BOOLEAN);

    /** The calls that one operator can compute together. */
    private record WindowShape(List<Expression> partition, List<Expression> order, List<SortKey> directions) {}

    private record SetCall(SetFunction function, List<Expression> arguments) {}

    private final Binding binding;
    private final Placeholders placeholders;
    private final Map<Expression, Expression> computed = new HashMap<>();
    private PlanNode node;

    private RowExtension(Binding binding, PlanNode input) {
        this.binding = binding;
        placeholders = binding.placeholders();
        node = input;
    }

    /** The rows that meet a condition. What can be tested without a subquery is tested first. */
    static PlanNode filter(Binding binding, PlanNode input, Expression condition, String clause) {
        if (!binding.placeholders().occurIn(condition)) {
            return new PlanNode.Filter(input, condition);
        }
        binding.placeholders().checkPerRow(List.of(condition), clause);
        List<Expression> plain = new ArrayList<>();
        List<Expression> later = new ArrayList<>();
        for (Expression conjunct : Expressions.conjuncts(whereTrue(condition))) {
            boolean first = !binding.placeholders().occurIn(conjunct) && (later.isEmpty() || Safety.isSafe(conjunct));
            (first ? plain : later).add(conjunct);
        }
        Expression first = Expressions.and(plain);
        RowExtension rows = new RowExtension(binding, first == null ? input : new PlanNode.Filter(input, first));
        for (Expression conjunct : later) {
            Expression test = whereTrue(rows.resolve(conjunct));
            rows.node = new PlanNode.Filter(rows.node, test);
        }
        return Steps.project(rows.node, Steps.columns(input.types()));
    }

    /** A projection that may hold subqueries. */
    static PlanNode project(Binding binding, PlanNode input, List<Expression> expressions, String clause) {
        binding.placeholders().checkPerRow(expressions, clause);
        return select(binding, input, expressions);
    }

    /** A projection that may also hold window functions and then set-returning ones. */
    static PlanNode select(Binding binding, PlanNode input, List<Expression> expressions) {
        List<Use> uses = binding.placeholders().within(expressions);
        if (uses.isEmpty()) {
            return Steps.project(input, expressions);
        }
        RowExtension rows = new RowExtension(binding, input);
        rows.addWindows(uses);
        rows.addSets(uses);
        List<Expression> resolved = rows.resolve(expressions);
        return Steps.project(rows.node, resolved);
    }

    /** A condition that is true for the same rows, without the parts that only tell FALSE from NULL. */
    static Expression whereTrue(Expression condition) {
        List<Expression> operands = Expressions.arguments(condition);
        if (Expressions.isCall(condition, "is_true")) {
            return whereTrue(operands.get(0));
        }
        if (Expressions.isCall(condition, "not") && Expressions.isCall(operands.get(0), "or")) {
            return new Expression.Call(
                    "and",
                    Lists.transform(
                            Expressions.arguments(operands.get(0)), operand -> Expressions.test("not", operand)),
                    Type.BOOLEAN);
        }
        if (Expressions.isCall(condition, "and")) {
            return operands.contains(UNKNOWN)
                    ? FALSE
                    : new Expression.Call("and", Lists.transform(operands, RowExtension::whereTrue), Type.BOOLEAN);
        }
        if (Expressions.isCall(condition, "or")) {
            List<Expression> kept = operands.stream()
                    .map(RowExtension::whereTrue)
                    .filter(operand -> !operand.equals(FALSE))
                    .toList();
            return kept.size() > 1
                    ? new Expression.Call("or", kept, Type.BOOLEAN)
                    : kept.isEmpty() ? FALSE : kept.get(0);
        }
        return condition;
    }

    private List<Expression> resolve(List<Expression> expressions) {
        return expressions.stream().map(this::resolve).toList();
    }

    private Expression resolve(Expression expression) {
        return Expressions.transform(expression, part -> {
            Use use = placeholders.of(part);
            if (use != null && !computed.containsKey(part)) {
                computed.put(part, addSubquery(use));
            }
            return use == null ? null : computed.get(part);
        });
    }

    private Expression addSubquery(Use use) {
        if (!(use.value() instanceof Deferred.Subquery subquery)) {
            throw use.notAllowedIn("this place");
        }
        Map<Integer, Expression> values = new LinkedHashMap<>();
        resolve(use.arguments())
                .forEach(value -> values.put(subquery.parameters().get(values.size()), value));
        SubqueryJoins joins = new SubqueryJoins(node, new Parameters(values), binding.relations());
        SubqueryJoins.Joined joined = Errors.locating(
                use.place(), () -> subquery.exists() ? joins.exists(subquery.plan()) : joins.scalar(subquery.plan()));
        node = joined.node();
        binding.sizes().check(node, use.place());
        return joined.values().get(0);
    }

    private void addWindows(List<Use> uses) {
        Map<WindowShape, Map<Expression, Use>> shapes = new LinkedHashMap<>();
        for (Use use : uses) {
            if (use.value() instanceof Deferred.Window window) {
                placeholders.checkPerRow(use.arguments(), "a window function");
                List<Expression> arguments = resolve(use.arguments());
                WindowShape shape = new WindowShape(
                        window.partition().stream()
                                .map(arguments::get)
                                .distinct()
                                .toList(),
                        window.order().stream()
                                .map(key -> arguments.get(key.column()))
                                .toList(),
                        window.order().stream()
                                .map(key -> new SortKey(0, key.descending(), key.nullsFirst()))
                                .toList());
                shapes.computeIfAbsent(shape, added -> new LinkedHashMap<>()).put(use.call(), use);
            }
        }
        shapes.forEach((shape, calls) -> addWindow(shape, List.copyOf(calls.values())));
    }

    private void addWindow(WindowShape shape, List<Use> uses) {
        Columns columns = new Columns(node);
        Map<Integer, Integer> arguments = new LinkedHashMap<>();
        ToIntFunction<Expression> position =
                value -> arguments.computeIfAbsent(columns.place(value), added -> arguments.size());
        List<SortKey> order = new ArrayList<>();
        for (SortKey key : shape.directions()) {
            order.add(new SortKey(
                    position.applyAsInt(shape.order().get(order.size())), key.descending(), key.nullsFirst()));
        }
        List<WindowCall> calls = new ArrayList<>();
        for (Use use : uses) {
            WindowCall call = ((Deferred.Window) use.value()).call();
            Function<Integer, Integer> moved =
                    index -> position.applyAsInt(resolve(use.arguments().get(index)));
            calls.add(new WindowCall(
                    call.function(),
                    call.arguments().stream().map(moved).toList(),
                    call.constant(),
                    call.filter() == null ? null : moved.apply(call.filter()),
                    call.distinct(),
                    call.ignoreNulls(),
                    call.frame(),
                    call.type()));
        }
        List<Integer> key = shape.partition().stream().map(columns::place).toList();
        PlanNode.Operand operand = new PlanNode.Operand(columns.node(), key, List.copyOf(arguments.keySet()), true);
        node = new PlanNode.Operation(new WindowFunctions(order, calls), operand);
        int column = operand.input().types().size();
        for (Use use : uses) {
            computed.put(
                    use.call(), new Expression.ColumnRef(column++, use.call().type()));
        }
        binding.sizes().check(node, uses.get(0).place());
    }

    /** Functions run side by side, but one within another's argument runs before it. */
    private void addSets(List<Use> uses) {
        Predicate<Use> waiting = use -> use.value() instanceof Deferred.SetColumn && !computed.containsKey(use.call());
        while (uses.stream().anyMatch(waiting)) {
            addSet(uses.stream()
                    .filter(waiting)
                    .filter(use -> placeholders.within(use.arguments()).stream().noneMatch(waiting))
                    .toList());
        }
    }

    private void addSet(List<Use> uses) {
        List<Deferred.SetColumn> wanted =
                uses.stream().map(use -> (Deferred.SetColumn) use.value()).toList();
        List<SetCall> calls = IntStream.range(0, uses.size())
                .mapToObj(index -> new SetCall(
                        wanted.get(index).function(), resolve(uses.get(index).arguments())))
                .toList();
        List<SetCall> distinct = calls.stream().distinct().toList();
        // The operator clears its arguments, so each is a copy.
        List<Expression> columns = new ArrayList<>(Steps.columns(node.types()));
        int width = columns.size();
        distinct.forEach(call -> columns.addAll(call.arguments()));
        node = new PlanNode.Operation(
                new SetReturning(
                        distinct.stream().map(SetCall::function).toList(),
                        wanted.stream().anyMatch(column -> column.column() == Deferred.SetColumn.ORDINALITY),
                        wanted.stream().anyMatch(Deferred.SetColumn::outer)),
                new PlanNode.Operand(
                        Steps.project(node, columns),
                        List.of(),
                        IntStream.range(width, columns.size()).boxed().toList(),
                        true));
        List<Expression> results = Steps.columns(node.types());
        for (int index = 0; index < uses.size(); index++) {
            int column = wanted.get(index).column();
            int start = columns.size()
                    + distinct.subList(0, distinct.indexOf(calls.get(index))).stream()
                            .mapToInt(call -> call.function().columns().size())
                            .sum();
            computed.put(
                    uses.get(index).call(),
                    results.get(column == Deferred.SetColumn.ORDINALITY ? results.size() - 1 : start + column));
        }
        binding.sizes().check(node, uses.get(0).place());
    }
}
