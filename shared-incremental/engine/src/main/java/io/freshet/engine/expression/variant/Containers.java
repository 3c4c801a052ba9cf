package io.freshet.engine.expression.variant;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import io.freshet.engine.data.ArrayColumn;
import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.data.StructColumn;
import io.freshet.engine.expression.CallSite;
import io.freshet.engine.expression.Failures;
import io.freshet.engine.expression.Kernel;
import io.freshet.engine.expression.Kernels;
import io.freshet.engine.expression.Overload;
import io.freshet.engine.type.Kind;
import io.freshet.engine.value.Ordering;
import java.time.LocalDate;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Reads arrays and maps. */
final class Containers {
    private static final int LONGEST_SEQUENCE = 10_000;

    private Containers() {}

    static List<Overload> functions() {
        return List.of(
                Overload.variant("array.element_at", site -> element(true, false)),
                Overload.variant("array.required_element_at", site -> element(true, true)),
                Overload.variant("array.required_element", site -> element(false, true)),
                Overload.variant("array.contains", Containers::contains),
                Row.function(
                        "array.join",
                        row -> ((List<?>) requireNonNull(row.value(0)))
                                .stream()
                                        .map(element -> element != null
                                                ? element.toString()
                                                : row.count() == 3 ? row.text(2) : null)
                                        .filter(Objects::nonNull)
                                        .collect(Collectors.joining(row.text(1)))),
                Row.function("trino.require", row -> {
                    checkArgument(row.whole(0) != 0, row.text(1));
                    return true;
                }),
                Row.function("trino.sequence", Containers::sequence),
                rearranging(
                        "array.sort",
                        (elements, order) -> elements.stream().sorted(order).toList()),
                rearranging("array.distinct", (elements, order) -> {
                    Set<Integer> seen = new TreeSet<>(order);
                    return elements.stream().filter(seen::add).toList();
                }),
                Overload.variant(
                        "array.compact",
                        site -> Kernels.values((in, row, out) -> {
                            ArrayColumn array = (ArrayColumn) in.column(0);
                            append(
                                    array,
                                    IntStream.range(array.start(row), array.end(row))
                                            .filter(at -> !array.elements().isNull(at))
                                            .boxed()
                                            .toList(),
                                    out);
                        })),
                Row.function(
                        "array.position", row -> ((List<?>) requireNonNull(row.value(0))).indexOf(row.value(1)) + 1),
                Row.function("array.slice", Containers::slice),
                Overload.variant("map.keys", site -> member(0)),
                Overload.variant("map.values", site -> member(1)));
    }

    private static Kernel element(boolean fromEitherEnd, boolean required) {
        return Kernels.values((in, row, out) -> {
            ArrayColumn array = (ArrayColumn) in.column(0);
            long position = in.longs(1)[row];
            long at = position < 0 && fromEitherEnd ? array.end(row) + position : array.start(row) + position - 1;
            if (at >= array.start(row) && at < array.end(row)) {
                out.appendFrom(array.elements(), (int) at);
            } else if (required || position == 0) {
                throw Failures.invalid("the array has no such element");
            } else {
                out.appendNull();
            }
        });
    }

    /** As IN: unknown if only a NULL element might be the value. */
    private static Kernel contains(CallSite site) {
        Ordering ordering = Ordering.of(site.parameter(1));
        return Kernels.values((in, row, out) -> {
            ArrayColumn array = (ArrayColumn) in.column(0);
            boolean found = false;
            boolean unknown = false;
            for (int at = array.start(row); at < array.end(row) && !found; at++) {
                unknown |= array.elements().isNull(at);
                found = ordering.compareNullsLast(array.elements(), at, in.column(1), row) == 0;
            }
            if (unknown && !found) {
                out.appendNull();
            } else {
                ((LongColumn.Builder) out).append(found ? 1 : 0);
            }
        });
    }

    /** A function that picks among an array's elements, given as their positions and an order in which NULL is last. */
    private static Overload rearranging(
            String name, BiFunction<List<Integer>, Comparator<Integer>, List<Integer>> choice) {
        return Overload.variant(name, site -> {
            Ordering ordering = Ordering.of(site.result().element());
            return Kernels.values((in, row, out) -> {
                ArrayColumn array = (ArrayColumn) in.column(0);
                List<Integer> all = IntStream.range(array.start(row), array.end(row))
                        .boxed()
                        .toList();
                append(
                        array,
                        choice.apply(
                                all,
                                (left, right) ->
                                        ordering.compareNullsLast(array.elements(), left, array.elements(), right)),
                        out);
            });
        });
    }

    private static void append(ArrayColumn source, List<Integer> chosen, ColumnBuilder out) {
        ArrayColumn.Builder result = (ArrayColumn.Builder) out;
        chosen.forEach(at -> result.elements().appendFrom(source.elements(), at));
        result.closeArray();
    }

    /** Integers or dates from a start up or down to a stop. */
    private static List<?> sequence(Row row) {
        long span = Math.subtractExact(row.whole(1), row.whole(0));
        long step = row.count() == 3 ? row.whole(2) : span < 0 ? -1 : 1;
        checkArgument(
                step != 0 && (span == 0 || (span > 0) == (step > 0)),
                "the step of a sequence must lead from its start to its stop");
        checkArgument(
                span / step >= 0 && span / step < LONGEST_SEQUENCE,
                "a sequence has at most %s elements",
                LONGEST_SEQUENCE);
        LongStream values = LongStream.rangeClosed(0, span / step).map(index -> row.whole(0) + index * step);
        return row.type(0).kind() == Kind.DATE
                ? values.mapToObj(LocalDate::ofEpochDay).toList()
                : values.boxed().toList();
    }

    private static List<?> slice(Row row) {
        List<?> elements = (List<?>) requireNonNull(row.value(0));
        checkArgument(
                row.whole(1) != 0 && row.whole(2) >= 0, "a slice starts at 1 or -1, and its length is not negative");
        long start = row.whole(1) < 0 ? elements.size() + row.whole(1) : row.whole(1) - 1;
        return start < 0
                ? List.of()
                : elements.stream().skip(start).limit(row.whole(2)).toList();
    }

    private static Kernel member(int index) {
        return in -> {
            ArrayColumn map = (ArrayColumn) in.column(0);
            return new ArrayColumn(
                    in.size(),
                    in.skipped(),
                    map.offsets(),
                    ((StructColumn) map.elements()).fields().get(index));
        };
    }
}
