package io.freshet.sql.rewrite;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.engine.plan.AggregateCall;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.Expression.Call;
import io.freshet.engine.plan.Expression.ColumnRef;
import io.freshet.engine.plan.Expression.Literal;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.plan.PlanNode.Aggregate;
import io.freshet.engine.plan.PlanNode.Filter;
import io.freshet.engine.plan.PlanNode.Join;
import io.freshet.engine.plan.PlanNode.Project;
import io.freshet.engine.plan.PlanNode.Scan;
import io.freshet.engine.time.IntervalJoin;
import io.freshet.engine.type.Type;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs a plan over integers by nested loops. Booleans are 0 and 1; a division by zero throws. */
record PlainEvaluation(Map<String, List<List<Long>>> tables) {
    List<List<Long>> rows(PlanNode node) {
        if (node instanceof Scan scan) {
            return tables.get(scan.relationId()).stream()
                    .map(row -> pick(row, scan.columns()))
                    .toList();
        }
        if (node instanceof Join join) {
            return join(join).stream().map(row -> pick(row, join.outputs())).toList();
        }
        if (node instanceof PlanNode.Operation operation && operation.spec() instanceof IntervalJoin band) {
            return banded(operation, band);
        }
        List<List<Long>> input =
                node.inputs().stream().flatMap(child -> rows(child).stream()).toList();
        if (node instanceof Filter filter) {
            return input.stream().filter(row -> holds(filter.condition(), row)).toList();
        }
        if (node instanceof Project project) {
            return input.stream()
                    .map(row -> project.expressions().stream()
                            .map(column -> value(column, row))
                            .toList())
                    .toList();
        }
        return node instanceof Aggregate aggregate ? counts(aggregate, input) : input;
    }

    /** As a plain join, whose condition also holds the band, so that a band that is too narrow loses rows. */
    private List<List<Long>> banded(PlanNode.Operation node, IntervalJoin band) {
        PlanNode.Operand left = node.operand(0);
        PlanNode.Operand right = node.operand(1);
        List<Integer> arguments = Stream.concat(
                        left.arguments().stream(),
                        right.arguments().stream()
                                .map(column -> column + left.input().types().size()))
                .toList();
        List<Expression> columns = Nodes.columns(node);
        Expression distance = new Expression.Call(
                "-",
                List.of(columns.get(arguments.get(left.arguments().size())), columns.get(arguments.get(0))),
                Type.BIGINT);
        List<Expression> conjuncts = new ArrayList<>();
        Stream.ofNullable(band.least())
                .forEach(least -> conjuncts.add(new Expression.Call(
                        "<", List.of(new Expression.Literal("" + (least - 1), Type.BIGINT), distance), Type.BOOLEAN)));
        Stream.ofNullable(band.most())
                .forEach(most -> conjuncts.add(new Expression.Call(
                        "<", List.of(distance, new Expression.Literal("" + (most + 1), Type.BIGINT)), Type.BOOLEAN)));
        conjuncts.add(Expressions.renumber(band.condition(), arguments::get));
        return join(new Join(
                0,
                List.of(
                        new PlanNode.JoinSide(left.input(), left.key(), band.keepsRight(), false),
                        new PlanNode.JoinSide(right.input(), right.key(), band.keepsLeft(), false)),
                Expressions.and(conjuncts),
                List.of()));
    }

    private static List<List<Long>> counts(Aggregate aggregate, List<List<Long>> input) {
        Map<List<Long>, List<List<Long>>> groups = new LinkedHashMap<>();
        if (aggregate.key().isEmpty()) {
            groups.put(List.of(), new ArrayList<>());
        }
        input.forEach(row -> groups.computeIfAbsent(pick(row, aggregate.key()), key -> new ArrayList<>())
                .add(row));
        List<List<Long>> result = new ArrayList<>();
        groups.forEach((key, rows) -> result.add(concat(
                key, aggregate.calls().stream().map(call -> total(call, rows)).toList())));
        return result;
    }

    /** A count, or a sum of counts. */
    private static @Nullable Long total(AggregateCall call, List<List<Long>> rows) {
        Stream<List<Long>> values =
                rows.stream().map(row -> pick(row, call.arguments())).filter(row -> !row.contains(null));
        return call.function().equals("count")
                ? (Long) values.count()
                : values.map(row -> row.get(0)).reduce(Long::sum).orElse(null);
    }

    private List<List<Long>> join(Join join) {
        int size = join.sides().size();
        Map<Object, List<List<List<Long>>>> byKey = new LinkedHashMap<>();
        for (int side = 0; side < size; side++) {
            for (List<Long> row : rows(join.inputs().get(side))) {
                List<Long> key = pick(row, join.partitionKey(side));
                byKey.computeIfAbsent(
                                key.contains(null) ? new Object() : key,
                                unused -> Stream.<List<List<Long>>>generate(ArrayList::new)
                                        .limit(size)
                                        .toList())
                        .get(side)
                        .add(row);
            }
        }
        return byKey.values().stream()
                .flatMap(sides -> (join.condition() == null
                                ? product(join, sides)
                                : pairs(join, sides.get(0), sides.get(1)))
                        .stream())
                .toList();
    }

    private static List<List<Long>> product(Join join, List<List<List<Long>>> sides) {
        List<List<Long>> product = List.of(List.of());
        for (int side = 0; side < sides.size(); side++) {
            boolean padded = sides.get(side).isEmpty() && join.sides().get(side).optional();
            List<List<Long>> rows = padded ? List.of(padding(join, side)) : sides.get(side);
            product = product.stream()
                    .flatMap(left -> rows.stream().map(right -> concat(left, right)))
                    .toList();
        }
        return product;
    }

    private static List<List<Long>> pairs(Join join, List<List<Long>> lefts, List<List<Long>> rights) {
        List<List<Long>> result = new ArrayList<>();
        BitSet matchedRights = new BitSet();
        for (List<Long> left : lefts) {
            int before = result.size();
            for (int right = 0; right < rights.size(); right++) {
                List<Long> pair = concat(left, rights.get(right));
                if (holds(join.condition(), pair)) {
                    result.add(pair);
                    matchedRights.set(right);
                }
            }
            if (result.size() == before && join.sides().get(1).optional()) {
                result.add(concat(left, padding(join, 1)));
            }
        }
        for (int right = 0; right < rights.size(); right++) {
            if (!matchedRights.get(right) && join.sides().get(0).optional()) {
                result.add(concat(padding(join, 0), rights.get(right)));
            }
        }
        return result;
    }

    /** As in the engine, a condition ends at its first term that is not true. */
    private static boolean holds(Expression condition, List<Long> row) {
        return Expressions.operands(condition, "and").stream().allMatch(term -> Objects.equals(value(term, row), 1L));
    }

    private static @Nullable Long value(Expression expression, List<Long> row) {
        if (expression instanceof ColumnRef column) {
            assertThat(column.index()).isLessThan(row.size());
            return row.get(column.index());
        }
        if (expression instanceof Literal literal) {
            return literal.text() == null
                    ? null
                    : (Long)
                            (literal.type().equals(Type.BOOLEAN)
                                    ? truth(literal.text().startsWith("t"))
                                    : Long.parseLong(literal.text()));
        }
        List<Expression> arguments = ((Call) expression).arguments();
        return switch (((Call) expression).function()) {
            case "and" -> connect(arguments, row, 0L);
            case "or" -> connect(arguments, row, 1L);
            case "case" -> value(arguments.get(holds(arguments.get(0), row) ? 1 : 2), row);
            case "coalesce" ->
                arguments.stream()
                        .map(argument -> value(argument, row))
                        .filter(Objects::nonNull)
                        .findFirst()
                        .orElse(null);
            case "is_true" -> (Long) truth(Objects.equals(value(arguments.get(0), row), 1L));
            case "is_not_null" -> (Long) truth(value(arguments.get(0), row) != null);
            case "is_null" -> (Long) truth(value(arguments.get(0), row) == null);
            default ->
                strict(
                        ((Call) expression).function(),
                        arguments.stream().map(argument -> value(argument, row)).toList());
        };
    }

    private static @Nullable Long connect(List<Expression> terms, List<Long> row, Long deciding) {
        Long result = 1 - deciding;
        for (Expression term : terms) {
            Long value = value(term, row);
            if (deciding.equals(value)) {
                return deciding;
            }
            result = value == null ? null : result;
        }
        return result;
    }

    private static @Nullable Long strict(String function, List<Long> values) {
        if (values.contains(null)) {
            return null;
        }
        long left = values.get(0);
        long right = values.get(values.size() - 1);
        return switch (function) {
            case "cast" -> left;
            case "not" -> 1 - left;
            case "=" -> truth(left == right);
            case "<" -> truth(left < right);
            case ">" -> truth(left > right);
            case "*" -> left * right;
            case "+" -> left + right;
            case "-" -> left - right;
            case "/" -> left / right;
            default -> throw new IllegalArgumentException(function);
        };
    }

    private static long truth(boolean value) {
        return value ? 1 : 0;
    }

    private static List<Long> padding(Join join, int side) {
        return Collections.nCopies(join.inputs().get(side).types().size(), null);
    }

    static List<Long> pick(List<Long> row, List<Integer> columns) {
        return columns.stream().map(row::get).toList();
    }

    private static List<Long> concat(List<Long> left, List<Long> right) {
        return Stream.concat(left.stream(), right.stream()).toList();
    }
}
