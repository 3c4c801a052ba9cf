package io.freshet.engine.aggregate;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.engine.plan.AggregateCall;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The oracle: an aggregate's result, computed from all live rows with exact arithmetic. */
final class PlainAggregate {
    private PlainAggregate() {}

    static Map<List<Object>, Long> result(PlanNode.Aggregate node, List<List<Object>> rows) {
        Map<List<Object>, List<List<Object>>> groups = new HashMap<>();
        if (node.key().isEmpty()) {
            groups.put(List.of(), new ArrayList<>());
        }
        rows.forEach(
                row -> groups.computeIfAbsent(node.key().stream().map(row::get).toList(), key -> new ArrayList<>())
                        .add(row));
        Map<List<Object>, Long> result = new HashMap<>();
        groups.forEach((key, members) -> {
            List<Object> row = new ArrayList<>(key);
            node.calls().forEach(call -> row.add(value(call, members)));
            result.put(row, 1L);
        });
        return result;
    }

    private static @Nullable Object value(AggregateCall call, List<List<Object>> rows) {
        Stream<Object> arguments = rows.stream()
                .filter(row -> call.filter() == null || Boolean.TRUE.equals(row.get(call.filter())))
                .map(row -> call.arguments().isEmpty()
                        ? row
                        : row.get(call.arguments().get(0)))
                .filter(Objects::nonNull);
        List<Object> values = (call.distinct() ? arguments.distinct() : arguments).toList();
        if (call.function().equals("count")) {
            return (long) values.size();
        }
        if (values.isEmpty()) {
            return null;
        }
        return switch (call.function()) {
            case "min" -> Collections.min(values, PlainAggregate::compare);
            case "max" -> Collections.max(values, PlainAggregate::compare);
            default -> quotient(values, call.function().equals("avg") ? values.size() : 1, call.type());
        };
    }

    private static int compare(Object left, Object right) {
        if (left instanceof String text) {
            return Arrays.compareUnsigned(text.getBytes(UTF_8), ((String) right).getBytes(UTF_8));
        }
        return left instanceof Double number
                ? number.compareTo((Double) right)
                : exact(left).compareTo(exact(right));
    }

    private static @Nullable Object quotient(List<Object> values, int divisor, Type type) {
        Optional<Double> special = values.stream()
                .filter(value -> value instanceof Double number && !Double.isFinite(number))
                .map(Double.class::cast)
                .reduce(Double::sum);
        if (special.isPresent()) {
            return special.get();
        }
        BigDecimal sum = values.stream().map(PlainAggregate::exact).reduce(BigDecimal.ZERO, BigDecimal::add);
        if (type.isFloating()) {
            double rounded =
                    type.kind() == Kind.REAL ? Float.parseFloat(sum.toString()) : Double.parseDouble(sum.toString());
            return Double.isInfinite(rounded) ? null : rounded / divisor;
        }
        if (type.isInteger()) {
            return sum.longValueExact();
        }
        BigDecimal quotient = sum.divide(BigDecimal.valueOf(divisor), type.scale(), RoundingMode.HALF_UP);
        return quotient.precision() > type.precision() ? null : quotient;
    }

    private static BigDecimal exact(Object value) {
        return value instanceof Double number ? new BigDecimal(number) : new BigDecimal(value.toString());
    }
}
