package io.freshet.engine.join;

import io.freshet.engine.plan.PlanNode;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A join recomputed from its whole inputs by nested loops, as its plan node defines it. */
final class PlainJoin {
    private PlainJoin() {}

    /** The condition is null if the join has none. */
    static Map<List<Object>, Long> of(
            PlanNode.Join join, List<Map<List<Object>, Long>> inputs, Predicate<List<Object>> condition) {
        Map<List<Object>, Long> wide = condition == null ? byKey(join, inputs) : byPair(join, inputs, condition);
        Map<List<Object>, Long> result = new HashMap<>();
        wide.forEach((row, weight) ->
                add(result, join.outputs().stream().map(row::get).toList(), weight));
        return result;
    }

    private static Map<List<Object>, Long> byKey(PlanNode.Join join, List<Map<List<Object>, Long>> inputs) {
        Map<Object, Map<Integer, Map<List<Object>, Long>>> groups = new HashMap<>();
        for (int side = 0; side < inputs.size(); side++) {
            for (Map.Entry<List<Object>, Long> row : inputs.get(side).entrySet()) {
                groups.computeIfAbsent(key(join, side, row.getKey()), key -> new HashMap<>())
                        .computeIfAbsent(side, absent -> new HashMap<>())
                        .put(row.getKey(), row.getValue());
            }
        }
        Map<List<Object>, Long> result = new HashMap<>();
        for (Map<Integer, Map<List<Object>, Long>> group : groups.values()) {
            Map<List<Object>, Long> product = Map.of(List.of(), 1L);
            for (int side = 0; side < inputs.size(); side++) {
                Map<List<Object>, Long> absent = join.sides().get(side).optional() ? padding(join, side) : Map.of();
                product = multiply(product, group.getOrDefault(side, absent));
            }
            addAll(result, product);
        }
        return result;
    }

    private static Map<List<Object>, Long> byPair(
            PlanNode.Join join, List<Map<List<Object>, Long>> inputs, Predicate<List<Object>> condition) {
        Map<List<Object>, Long> result = new HashMap<>();
        Map<List<Object>, Long> loneLeft = new HashMap<>(inputs.get(0));
        Map<List<Object>, Long> loneRight = new HashMap<>(inputs.get(1));
        inputs.get(0)
                .forEach((left, leftWeight) -> inputs.get(1).forEach((right, rightWeight) -> {
                    if (key(join, 0, left).equals(key(join, 1, right)) && condition.test(concat(left, right))) {
                        add(result, concat(left, right), leftWeight * rightWeight);
                        loneLeft.remove(left);
                        loneRight.remove(right);
                    }
                }));
        if (join.sides().get(1).optional()) {
            addAll(result, multiply(loneLeft, padding(join, 1)));
        }
        if (join.sides().get(0).optional()) {
            addAll(result, multiply(padding(join, 0), loneRight));
        }
        return result;
    }

    /** A key with a NULL equals no other. */
    private static Object key(PlanNode.Join join, int side, List<Object> row) {
        List<Object> key = join.sides().get(side).key().stream()
                .map(row::get)
                .map(value -> value instanceof Double number ? (Object) (number + 0.0) : value)
                .toList();
        return key.contains(null) ? new Object() : key;
    }

    private static Map<List<Object>, Long> padding(PlanNode.Join join, int side) {
        return Map.of(Collections.nCopies(join.inputs().get(side).types().size(), null), 1L);
    }

    private static Map<List<Object>, Long> multiply(Map<List<Object>, Long> lefts, Map<List<Object>, Long> rights) {
        Map<List<Object>, Long> product = new HashMap<>();
        lefts.forEach((left, leftWeight) ->
                rights.forEach((right, rightWeight) -> add(product, concat(left, right), leftWeight * rightWeight)));
        return product;
    }

    private static List<Object> concat(List<Object> left, List<Object> right) {
        return Stream.concat(left.stream(), right.stream()).toList();
    }

    static void addAll(Map<List<Object>, Long> target, Map<List<Object>, Long> changes) {
        changes.forEach((row, weight) -> add(target, row, weight));
    }

    static void add(Map<List<Object>, Long> target, List<Object> row, long weight) {
        target.merge(row, weight, (first, second) -> first + second == 0 ? null : first + second);
    }
}
