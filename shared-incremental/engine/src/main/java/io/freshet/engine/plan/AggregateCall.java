package io.freshet.engine.plan;

import io.freshet.engine.type.Type;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One aggregate function over columns of the input.
 *
 * @param filter a boolean column; only the rows where it is true count
 * @param order the ORDER BY within the call, as columns of the input
 */
public record AggregateCall(
        String function,
        List<Integer> arguments,
        boolean distinct,
        @Nullable Integer filter,
        Type type,
        List<SortKey> order)
        implements Serializable {
    public AggregateCall {
        arguments = List.copyOf(arguments);
        order = List.copyOf(Objects.requireNonNullElse(order, List.of()));
    }

    public AggregateCall(
            String function, List<Integer> arguments, boolean distinct, @Nullable Integer filter, Type type) {
        this(function, arguments, distinct, filter, type, List.of());
    }

    /** Every column that it reads. */
    public List<Integer> columns() {
        return Stream.of(arguments.stream(), order.stream().map(SortKey::column), Stream.ofNullable(filter))
                .flatMap(columns -> columns)
                .toList();
    }

    /** The same call over columns that have moved. */
    public AggregateCall renumbered(IntUnaryOperator position) {
        return new AggregateCall(
                function,
                arguments.stream().map(position::applyAsInt).toList(),
                distinct,
                filter == null ? null : Integer.valueOf(position.applyAsInt(filter)),
                type,
                order.stream()
                        .map(key -> new SortKey(position.applyAsInt(key.column()), key.descending(), key.nullsFirst()))
                        .toList());
    }

    /** How EXPLAIN shows it, given the names of the input's columns. */
    public String text(List<String> names) {
        String operands =
                arguments.isEmpty() ? "*" : arguments.stream().map(names::get).collect(Collectors.joining(", "));
        return function + "(" + (distinct ? "DISTINCT " : "") + operands + ")"
                + (filter == null ? "" : " FILTER (WHERE " + names.get(filter) + ")");
    }
}
