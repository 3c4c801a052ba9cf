package io.freshet.runtime.query;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import io.freshet.engine.data.ArrayColumn;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.Delta;
import io.freshet.engine.expression.Evaluator;
import io.freshet.engine.operator.SimpleStep;
import io.freshet.engine.operator.Step;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.Plan;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import io.freshet.sql.rewrite.Expressions;
import io.freshet.sql.rewrite.Safety;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds, through an index, a few rows among which are all that pass a filter on a scan. It tries the filter's equalities
 * together, then each IN list or array, then each column's bounds. It belongs to one thread.
 */
public final class Search {
    private static final Map<String, String> MIRRORED = Map.of("=", "=", "<", ">", "<=", ">=", ">", "<", ">=", "<=");

    private final List<Way> ways = new ArrayList<>();

    private record Way(IndexKey key, Evaluator values, Function<List<Column>, Probe> probe) {}

    /** A column of the relation, as the type in which it is compared. */
    private record Operand(int column, Type type) {}

    Search(PlanNode.Scan scan, List<Expression> conditions, Slots slots, ZoneId zone) {
        Map<Operand, Expression> equal = new LinkedHashMap<>();
        Map<Operand, List<Expression>> lists = new LinkedHashMap<>();
        Map<Operand, Expression> lower = new LinkedHashMap<>();
        Map<Operand, Expression> upper = new LinkedHashMap<>();
        Map<Operand, Expression> arrays = new LinkedHashMap<>();
        for (Expression condition : conditions) {
            if (!(asList(condition) instanceof Expression.Call call)) {
                continue;
            }
            List<Expression> arguments = call.arguments();
            String function = call.function();
            if (function.equals("array_has")) {
                Operand member = operandOf(arguments.get(1), scan);
                Expression array = arguments.get(0);
                if (member != null && isFixed(array) && array.type().equals(Type.array(member.type()))) {
                    arrays.put(member, array);
                }
                continue;
            }
            if (MIRRORED.containsKey(function) && isFixed(arguments.get(0))) {
                arguments = Lists.reverse(arguments);
                function = MIRRORED.get(function);
            }
            Operand operand = arguments.size() < 2 ? null : operandOf(arguments.get(0), scan);
            if (operand == null) {
                continue;
            }
            List<Expression> values = arguments.subList(1, arguments.size());
            if (values.stream().allMatch(value -> isFixed(value) && value.type().equals(operand.type()))) {
                switch (function) {
                    case "=" -> equal.put(operand, values.get(0));
                    case "in" -> lists.put(operand, values);
                    case ">", ">=" -> lower.put(operand, values.get(0));
                    case "<", "<=" -> upper.put(operand, values.get(0));
                    default -> {}
                }
            }
        }
        Function<Collection<Expression>, Evaluator> compile = values -> Evaluator.compile(
                values.stream().map(value -> slots.bind(value, 0)).toList(), zone);
        if (!equal.isEmpty()) {
            IndexKey key = keyOf(equal.keySet());
            ways.add(new Way(key, compile.apply(equal.values()), row -> new Probe.Points(List.of(key.encode(row)))));
        }
        lists.forEach((operand, values) -> {
            IndexKey key = keyOf(List.of(operand));
            ways.add(new Way(key, compile.apply(values), row -> points(key, row)));
        });
        arrays.forEach((operand, array) -> {
            IndexKey key = keyOf(List.of(operand));
            ways.add(new Way(key, compile.apply(List.of(array)), row -> points(key, elementsOf(row.get(0)))));
        });
        for (Operand operand : Sets.union(lower.keySet(), upper.keySet())) {
            IndexKey key = keyOf(List.of(operand));
            Expression open = new Expression.Literal(null, operand.type());
            ways.add(new Way(
                    key,
                    compile.apply(List.of(lower.getOrDefault(operand, open), upper.getOrDefault(operand, open))),
                    row -> new Probe.Range(bound(key, row.get(0)), bound(key, row.get(1)))));
        }
    }

    /** Of the relations that a plan reads, the rows that it needs of one; nothing if all must be scanned. */
    public static Optional<Delta> narrow(Plan plan, String relationId, IndexedRows rows, long clockMicros) {
        if (plan.scans().stream()
                        .filter(scan -> scan.relationId().equals(relationId))
                        .count()
                != 1) {
            return Optional.empty();
        }
        for (PlanNode node : Plan.nodes(plan.root()).toList()) {
            if (node instanceof PlanNode.Filter filter
                    && filter.input() instanceof PlanNode.Scan scan
                    && scan.relationId().equals(relationId)) {
                Search search = new Search(
                        scan, Expressions.conjuncts(filter.condition()), Slots.NONE, ZoneId.of(plan.timeZone()));
                return Optional.ofNullable(
                        search.find(rows, Slots.NO_VALUES, new SimpleStep(0, true, false).at(clockMicros)));
            }
        }
        return Optional.empty();
    }

    boolean isPossible() {
        return !ways.isEmpty();
    }

    /** The rows with all their columns; null if no way finds few enough. */
    @Nullable
    Delta find(IndexedRows rows, Delta slots, Step step) {
        for (Way way : ways) {
            Delta found = rows.find(way.key(), way.probe().apply(way.values().evaluate(slots, step)));
            if (found != null) {
                return found;
            }
        }
        return null;
    }

    /** An OR of equalities that all have one left side, as an IN list; any other condition as it is. */
    private static Expression asList(Expression condition) {
        List<Expression> tests = Expressions.isCall(condition, "or") ? Expressions.arguments(condition) : List.of();
        List<Expression> arguments = new ArrayList<>();
        for (Expression test : tests) {
            if (!Expressions.isCall(test, "=")) {
                return condition;
            }
            List<Expression> sides = Expressions.arguments(test);
            if (arguments.isEmpty()) {
                arguments.add(sides.get(0));
            } else if (!arguments.get(0).equals(sides.get(0))) {
                return condition;
            }
            arguments.add(sides.get(1));
        }
        return tests.isEmpty() ? condition : new Expression.Call("in", arguments, Type.BOOLEAN);
    }

    /** The elements of a column's one array, each as a column of one row. */
    private static List<Column> elementsOf(Column value) {
        ArrayColumn array = (ArrayColumn) value;
        return array.isNull(0)
                ? List.of()
                : IntStream.range(array.start(0), array.end(0))
                        .mapToObj(element -> array.elements().take(new int[] {element}, 1))
                        .toList();
    }

    /** Whether it has one value for the whole query. One that is likely to fail is left to the filter. */
    private static boolean isFixed(Expression expression) {
        if (!(expression instanceof Expression.Call call)) {
            return expression instanceof Expression.Literal;
        }
        boolean computesTime = call.type().kind() == Kind.TIMESTAMPTZ
                && Set.of("cast", "+", "-").contains(call.function());
        return Slots.holds(call)
                || call.function().equals("now")
                || ((computesTime || Safety.isSafe(call) || isWidening(call))
                        && call.arguments().stream().allMatch(Search::isFixed));
    }

    private static boolean isWidening(Expression.Call call) {
        if (!call.function().equals("cast")) {
            return false;
        }
        Type from = Slots.scalarOf(call.arguments().get(0).type());
        Type to = Slots.scalarOf(call.type());
        return from.isNumeric()
                && to.isNumeric()
                && Safety.isSafe(new Expression.Call("cast", List.of(new Expression.ColumnRef(0, from)), to));
    }

    private static @Nullable Operand operandOf(Expression expression, PlanNode.Scan scan) {
        Expression inner = expression instanceof Expression.Call call && isWidening(call)
                ? call.arguments().get(0)
                : expression;
        return inner instanceof Expression.ColumnRef column
                        && column.type().fields().isEmpty()
                ? new Operand(scan.columns().get(column.index()), expression.type())
                : null;
    }

    private static IndexKey keyOf(Collection<Operand> operands) {
        return new IndexKey(
                operands.stream().map(Operand::column).toList(),
                operands.stream().map(Operand::type).toList());
    }

    private static Probe points(IndexKey key, List<Column> values) {
        Set<BytesColumn> distinct = new TreeSet<>((left, right) -> left.compare(0, right, 0));
        values.forEach(value -> distinct.add(key.encode(List.of(value))));
        return new Probe.Points(List.copyOf(distinct));
    }

    private static @Nullable BytesColumn bound(IndexKey key, Column value) {
        return value.isNull(0) ? null : key.encode(List.of(value));
    }
}
