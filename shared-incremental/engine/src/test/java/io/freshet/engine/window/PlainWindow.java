package io.freshet.engine.window;

import io.freshet.engine.operator.RandomChanges;
import io.freshet.engine.operator.TieOrder;
import io.freshet.engine.plan.SortKey;
import io.freshet.engine.type.Type;
import io.freshet.engine.window.Frame.Side;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Window functions by their definitions, over rows of a key, an order, a value, a flag and a text. */
final class PlainWindow {
    static final List<Type> TYPES = List.of(Type.BIGINT, Type.BIGINT, Type.INTEGER, Type.BOOLEAN, Type.VARCHAR);
    static final List<Integer> ARGUMENTS = List.of(1, 2, 3, 4);

    private final WindowFunctions spec;
    private final Comparator<List<Object>> order;

    PlainWindow(WindowFunctions spec) {
        this.spec = spec;
        if (spec.order().isEmpty()) {
            order = (left, right) -> 0;
        } else {
            SortKey key = spec.order().get(0);
            Comparator<Long> values = key.descending() ? Comparator.reverseOrder() : Comparator.naturalOrder();
            order = Comparator.comparing(
                    row -> (Long) row.get(1),
                    key.nullsFirst() ? Comparator.nullsFirst(values) : Comparator.nullsLast(values));
        }
    }

    Map<List<Object>, Long> result(List<List<Object>> table) {
        List<List<Object>> result = new ArrayList<>();
        for (List<List<Object>> rows : table.stream()
                .sorted(order.thenComparing(TieOrder.of(TYPES)))
                .collect(Collectors.groupingBy(row -> row.subList(0, 1)))
                .values()) {
            for (int index = 0; index < rows.size(); index++) {
                List<Object> row = new ArrayList<>(rows.get(index));
                for (WindowCall call : spec.calls()) {
                    row.add(value(call, rows, index));
                }
                result.add(row);
            }
        }
        return RandomChanges.counted(result);
    }

    private Object value(WindowCall call, List<List<Object>> rows, int index) {
        List<Object> row = rows.get(index);
        List<List<Object>> before =
                rows.stream().filter(other -> order.compare(other, row) < 0).toList();
        return switch (call.function()) {
            case "row_number" -> index + 1L;
            case "rank" -> before.size() + 1L;
            case "dense_rank" ->
                before.stream().map(other -> other.get(1)).distinct().count() + 1;
            case "percent_rank" -> rows.size() == 1 ? 0.0 : before.size() / (rows.size() - 1.0);
            case "cume_dist" ->
                rows.stream().filter(other -> order.compare(other, row) <= 0).count() / (double) rows.size();
            case "ntile" ->
                LongStream.range(0, rows.size())
                        .map(dealt -> dealt % call.constant() + 1)
                        .sorted()
                        .toArray()[index];
            case "lag" -> neighbour(call, rows, index, -call.constant());
            case "lead" -> neighbour(call, rows, index, call.constant());
            default -> ofFrame(call, rows, index);
        };
    }

    private static Object neighbour(WindowCall call, List<List<Object>> rows, int index, long offset) {
        long remaining = Math.abs(offset);
        for (int other = index; other >= 0 && other < rows.size(); other += Long.signum(offset)) {
            remaining -=
                    other != index && !(call.ignoreNulls() && rows.get(other).get(2) == null) ? 1 : 0;
            if (remaining == 0) {
                return rows.get(other).get(2);
            }
        }
        return call.arguments().size() > 1 ? rows.get(index).get(2) : null;
    }

    private Object ofFrame(WindowCall call, List<List<Object>> rows, int index) {
        Frame frame = call.frame();
        List<List<Object>> seen = IntStream.range(0, rows.size())
                .filter(other -> side(frame, frame.start(), rows, index, other) >= 0
                        && side(frame, frame.end(), rows, index, other) <= 0)
                .filter(other -> !(frame.excludeCurrentRow() && other == index))
                .mapToObj(rows::get)
                .filter(row -> call.filter() == null || Boolean.TRUE.equals(row.get(3)))
                .toList();
        List<Long> all = seen.stream()
                .map(row -> (Long) row.get(2))
                .filter(value -> value != null || !call.ignoreNulls())
                .toList();
        Stream<Long> present = all.stream().filter(Objects::nonNull);
        Stream<Long> values = call.distinct() ? present.distinct() : present;
        return switch (call.function()) {
            case "first_value" -> all.isEmpty() ? null : all.get(0);
            case "last_value" -> all.isEmpty() ? null : all.get(all.size() - 1);
            case "nth_value" -> all.size() < call.constant() ? null : all.get((int) call.constant() - 1);
            case "count" -> call.arguments().isEmpty() ? seen.size() : values.count();
            case "sum" -> values.reduce(Long::sum).orElse(null);
            case "min" -> values.min(Long::compare).orElse(null);
            case "max" -> values.max(Long::compare).orElse(null);
            case "array_agg" -> all.isEmpty() ? null : all;
            case "string_agg" ->
                seen.stream()
                        .map(row -> (String) row.get(4))
                        .reduce((left, right) -> left + right + right)
                        .orElse(null);
            default -> throw new AssertionError(call);
        };
    }

    /** Whether another row is before an edge of a row's frame, on it, or after it. */
    private int side(Frame frame, Frame.Edge edge, List<List<Object>> rows, int index, int other) {
        if (edge.side() == Side.UNBOUNDED) {
            return 0;
        }
        long offset = edge.offset() == null
                ? 0
                : Long.parseLong(edge.offset().text()) * (edge.side() == Side.PRECEDING ? -1 : 1);
        if (!frame.range()) {
            return Long.compare(other, index + offset);
        }
        Long own = (Long) rows.get(index).get(1);
        return order.compare(
                rows.get(other),
                offset == 0 || own == null
                        ? rows.get(index)
                        : List.of(0, own + (spec.order().get(0).descending() ? -offset : offset)));
    }
}
