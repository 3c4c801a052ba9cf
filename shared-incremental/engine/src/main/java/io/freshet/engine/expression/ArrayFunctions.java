package io.freshet.engine.expression;

import static io.freshet.engine.type.Type.BIGINT;
import static io.freshet.engine.type.Type.BOOLEAN;
import static io.freshet.engine.type.Type.INTEGER;
import static io.freshet.engine.type.Type.VARCHAR;

import io.freshet.engine.data.ArrayColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.Ordering;
import io.freshet.engine.value.TextForms;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.StringJoiner;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Searches, joins and rearranges arrays of any element type. Positions count from 1. */
final class ArrayFunctions {
    private ArrayFunctions() {}

    /** What a parameter takes. Arrays and elements share one element type. */
    private enum Takes {
        ARRAY,
        ELEMENT,
        NUMBER,
        TEXT
    }

    /** A function of one row, given the order of the elements. */
    private interface Body {
        void append(Batch in, int row, Ordering ordering, ColumnBuilder out);
    }

    static List<Overload> functions() {
        Overload.Typing one = typing(Type::array, Takes.ARRAY);
        Overload.Typing withElement = typing(Type::array, Takes.ARRAY, Takes.ELEMENT);
        Overload.Typing ofTwo = typing(element -> BOOLEAN, Takes.ARRAY, Takes.ARRAY);
        Overload cat = Overload.of("array_cat", typing(Type::array, Takes.ARRAY, Takes.ARRAY), ArrayFunctions::join)
                .seeingNulls();
        Overload append =
                Overload.of("array_append", withElement, ArrayFunctions::join).seeingNulls();
        Overload prepend = Overload.of(
                        "array_prepend", typing(Type::array, Takes.ELEMENT, Takes.ARRAY), ArrayFunctions::join)
                .seeingNulls();
        return List.of(
                cat,
                append,
                prepend,
                operator("||", cat),
                operator("||", append),
                operator("||", prepend),
                operator(
                        "@>",
                        function(
                                "@>",
                                ofTwo,
                                (in, row, ordering, out) ->
                                        truth(found(in, 1, row, ordering).allMatch(is -> is), out))),
                operator(
                        "<@",
                        function(
                                "<@",
                                ofTwo,
                                (in, row, ordering, out) ->
                                        truth(found(in, 0, row, ordering).allMatch(is -> is), out))),
                operator(
                        "&&",
                        function(
                                "&&",
                                ofTwo,
                                (in, row, ordering, out) ->
                                        truth(found(in, 0, row, ordering).anyMatch(is -> is), out))),
                function("array_has", typing(element -> BOOLEAN, Takes.ARRAY, Takes.ELEMENT), ArrayFunctions::has)
                        .seeingNulls(),
                function(
                                "array_position",
                                typing(element -> INTEGER, Takes.ARRAY, Takes.ELEMENT),
                                ArrayFunctions::position)
                        .seeingNulls(),
                function(
                                "array_positions",
                                typing(element -> Type.array(INTEGER), Takes.ARRAY, Takes.ELEMENT),
                                array(ArrayFunctions::positions))
                        .seeingNulls(),
                function("array_remove", withElement, array(ArrayFunctions::replace))
                        .seeingNulls(),
                function(
                                "array_replace",
                                typing(Type::array, Takes.ARRAY, Takes.ELEMENT, Takes.ELEMENT),
                                array(ArrayFunctions::replace))
                        .seeingNulls(),
                function(
                        "array_slice",
                        typing(Type::array, Takes.ARRAY, Takes.NUMBER, Takes.NUMBER),
                        array(ArrayFunctions::slice)),
                function("trim_array", typing(Type::array, Takes.ARRAY, Takes.NUMBER), array(ArrayFunctions::trim)),
                function(
                        "array_sort",
                        one,
                        choosing((all, order) -> all.positions().boxed().sorted(order))),
                function(
                        "array_reverse",
                        one,
                        choosing((all, order) -> all.positions().mapToObj(at -> all.end() - 1 - (at - all.start())))),
                function(
                        "array_distinct",
                        one,
                        choosing((all, order) -> all.positions().boxed().filter(new TreeSet<>(order)::add))),
                function("array_min", typing(element -> element, Takes.ARRAY), extreme(false)),
                function("array_max", typing(element -> element, Takes.ARRAY), extreme(true)),
                function("array_lower", typing(element -> INTEGER, Takes.ARRAY, Takes.NUMBER), bound(false)),
                function("array_upper", typing(element -> INTEGER, Takes.ARRAY, Takes.NUMBER), bound(true)),
                Overload.of(
                        "array_to_string", typing(element -> VARCHAR, Takes.ARRAY, Takes.TEXT), ArrayFunctions::toText),
                Overload.of(
                                "array_to_string",
                                typing(element -> VARCHAR, Takes.ARRAY, Takes.TEXT, Takes.TEXT),
                                ArrayFunctions::toText)
                        .seeingNulls());
    }

    private static Overload.Typing typing(UnaryOperator<Type> result, Takes... parameters) {
        return operands -> {
            if (operands.size() != parameters.length) {
                return null;
            }
            List<Type> elements = new ArrayList<>();
            for (int index = 0; index < parameters.length; index++) {
                Type type = operands.type(index);
                if (parameters[index] == Takes.ARRAY && type.kind() == Kind.ARRAY) {
                    elements.add(type.element());
                } else if (parameters[index] == Takes.ELEMENT && !operands.isUntyped(index)) {
                    elements.add(type);
                }
            }
            Type element = elements.isEmpty() ? VARCHAR : Coercions.common(elements);
            return element == null
                    ? null
                    : new Signature(
                            Arrays.stream(parameters)
                                    .map(takes -> switch (takes) {
                                        case ARRAY -> Type.array(element);
                                        case ELEMENT -> element;
                                        case NUMBER -> BIGINT;
                                        case TEXT -> VARCHAR;
                                    })
                                    .toList(),
                            result.apply(element));
        };
    }

    /** An operator has other meanings, so it takes this one only beside something that is known to be an array. */
    private static Overload operator(String name, Overload function) {
        return new Overload(
                name,
                operands -> operands.types().stream().anyMatch(type -> type.kind() == Kind.ARRAY)
                        ? function.resolve(operands)
                        : null,
                function.binder(),
                function.isStrict(),
                true,
                Trend.UNKNOWN);
    }

    /** It is NULL if the first argument, an array, is. */
    private static Overload function(String name, Overload.Typing typing, Body body) {
        return Overload.of(name, typing, site -> {
            Ordering ordering = Ordering.of(site.parameter(0).element());
            return Kernels.values((in, row, out) -> {
                if (in.column(0).isNull(row)) {
                    out.appendNull();
                } else {
                    body.append(in, row, ordering, out);
                }
            });
        });
    }

    private static Body array(Body elements) {
        return (in, row, ordering, out) -> {
            elements.append(in, row, ordering, ((ArrayColumn.Builder) out).elements());
            ((ArrayColumn.Builder) out).closeArray();
        };
    }

    private static Body choosing(BiFunction<Elements, Comparator<Integer>, Stream<Integer>> choice) {
        return array((in, row, ordering, out) -> {
            Elements all = Elements.of(in, 0, row);
            all.appendTo(out, choice.apply(all, all.comparator(ordering)).mapToInt(Integer::intValue));
        });
    }

    private static Kernel join(CallSite site) {
        boolean[] arrays = {
            site.parameter(0).equals(site.result()), site.parameter(1).equals(site.result())
        };
        return Kernels.values((in, row, out) -> {
            if (arrays[0]
                    && arrays[1]
                    && in.column(0).isNull(row)
                    && in.column(1).isNull(row)) {
                out.appendNull();
                return;
            }
            ArrayColumn.Builder array = (ArrayColumn.Builder) out;
            for (int side = 0; side < 2; side++) {
                if (arrays[side]) {
                    Elements.of(in, side, row).appendTo(array.elements());
                } else {
                    array.elements().appendFrom(in.column(side), row);
                }
            }
            array.closeArray();
        });
    }

    /** For each element of one argument, whether the other has it. A NULL is never found. */
    private static Stream<Boolean> found(Batch in, int argument, int row, Ordering ordering) {
        Elements wanted = Elements.of(in, argument, row);
        Elements others = Elements.of(in, 1 - argument, row);
        return wanted.positions()
                .mapToObj(at -> !wanted.column().isNull(at)
                        && others.matching(ordering, wanted.column(), at)
                                .findAny()
                                .isPresent());
    }

    /** As {@code x = ANY(array)}: NULL if only a NULL could make it true. */
    private static void has(Batch in, int row, Ordering ordering, ColumnBuilder out) {
        Elements all = Elements.of(in, 0, row);
        boolean unknown = in.column(1).isNull(row);
        if (!unknown && all.matching(ordering, in.column(1), row).findAny().isPresent()) {
            truth(true, out);
        } else if (all.positions().anyMatch(at -> unknown || all.column().isNull(at))) {
            out.appendNull();
        } else {
            truth(false, out);
        }
    }

    private static void truth(boolean value, ColumnBuilder out) {
        ((LongColumn.Builder) out).append(value ? 1 : 0);
    }

    private static void position(Batch in, int row, Ordering ordering, ColumnBuilder out) {
        Elements all = Elements.of(in, 0, row);
        all.matching(ordering, in.column(1), row)
                .findFirst()
                .ifPresentOrElse(at -> ((LongColumn.Builder) out).append(at + 1L - all.start()), out::appendNull);
    }

    private static void positions(Batch in, int row, Ordering ordering, ColumnBuilder out) {
        Elements all = Elements.of(in, 0, row);
        all.matching(ordering, in.column(1), row)
                .forEachOrdered(at -> ((LongColumn.Builder) out).append(at + 1L - all.start()));
    }

    /** With no third argument, the matches are left out. */
    private static void replace(Batch in, int row, Ordering ordering, ColumnBuilder out) {
        Elements all = Elements.of(in, 0, row);
        for (int at = all.start(); at < all.end(); at++) {
            if (ordering.compareNullsLast(all.column(), at, in.column(1), row) != 0) {
                out.appendFrom(all.column(), at);
            } else if (in.arity() == 3) {
                out.appendFrom(in.column(2), row);
            }
        }
    }

    private static void slice(Batch in, int row, Ordering ordering, ColumnBuilder out) {
        Elements all = Elements.of(in, 0, row);
        all.appendTo(out, all.positions().limit(Math.max(0, in.longs(2)[row])).skip(Math.max(1, in.longs(1)[row]) - 1));
    }

    private static void trim(Batch in, int row, Ordering ordering, ColumnBuilder out) {
        Elements all = Elements.of(in, 0, row);
        long count = in.longs(1)[row];
        if (count < 0 || count > all.size()) {
            throw Failures.invalid("the number of elements to trim must be between 0 and " + all.size());
        }
        all.appendTo(out, all.positions().limit(all.size() - count));
    }

    private static Body extreme(boolean greatest) {
        return (in, row, ordering, out) -> {
            Elements all = Elements.of(in, 0, row);
            Comparator<Integer> order = all.comparator(ordering);
            all.positions()
                    .filter(at -> !all.column().isNull(at))
                    .boxed()
                    .min(greatest ? order.reversed() : order)
                    .ifPresentOrElse(at -> out.appendFrom(all.column(), at), out::appendNull);
        };
    }

    private static Body bound(boolean upper) {
        return (in, row, ordering, out) -> {
            int size = Elements.of(in, 0, row).size();
            if (size == 0 || in.longs(1)[row] < 1) {
                out.appendNull();
            } else if (in.longs(1)[row] == 1) {
                ((LongColumn.Builder) out).append(upper ? size : 1);
            } else {
                throw Failures.invalid("an array has bounds only in dimension 1");
            }
        };
    }

    private static Kernel toText(CallSite site) {
        return Kernels.bytes((in, row, out) -> {
            if (in.column(0).isNull(row) || in.column(1).isNull(row)) {
                out.appendNull();
                return;
            }
            StringJoiner joined = new StringJoiner(in.bytes(1).string(row));
            String forNull = in.arity() < 3 || in.column(2).isNull(row)
                    ? null
                    : in.bytes(2).string(row);
            addLeaves(site.parameter(0), in.column(0), row, forNull, site.zone(), joined);
            out.append(joined.toString());
        });
    }

    private static void addLeaves(
            Type type, Column column, int row, @Nullable String forNull, ZoneId zone, StringJoiner joined) {
        if (column.isNull(row)) {
            if (forNull != null) {
                joined.add(forNull);
            }
        } else if (type.kind() == Kind.ARRAY && column instanceof ArrayColumn array) {
            for (int at = array.start(row); at < array.end(row); at++) {
                addLeaves(type.element(), array.elements(), at, forNull, zone, joined);
            }
        } else {
            joined.add(TextForms.formatValue(type, column, row, zone));
        }
    }
}
