package io.freshet.engine.expression;

import static java.util.Objects.requireNonNull;

import io.freshet.engine.data.ArrayColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.StructColumn;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.Ordering;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Builds maps and takes them apart. A key is never NULL; given twice, it keeps its first place and its last value. */
final class MapFunctions {
    private MapFunctions() {}

    /** Adds one row's entries, as keys and values. */
    private interface Entries {
        void addTo(BiConsumer<Elements, Elements> map, Batch in, int row);
    }

    /** A value within a column. */
    private record Cell(Column column, int row) {}

    static List<Overload> functions() {
        return List.of(
                part("map_keys", entry -> entry.fieldTypes().get(0), entries -> entries.field(0)),
                part("map_values", entry -> entry.fieldTypes().get(1), entries -> entries.field(1)),
                part("map_entries", entry -> entry, entries -> entries),
                Overload.of(
                        "map_contains", operands -> typeLookup(operands, map -> Type.BOOLEAN), MapFunctions::contains),
                Overload.of("map_delete", operands -> typeLookup(operands, map -> map), MapFunctions::delete),
                builder(
                        "map_from_key_values",
                        MapFunctions::typeFromArrays,
                        (map, in, row) -> map.accept(Elements.of(in, 0, row), Elements.of(in, 1, row))),
                builder("map_from_entries", MapFunctions::typeFromEntries, MapFunctions::addEach),
                builder("map_cat", MapFunctions::typeJoin, MapFunctions::addEach),
                builder("map_insert", MapFunctions::typeInsert, MapFunctions::insert)
                        .seeingNulls());
    }

    private static Overload part(String name, UnaryOperator<Type> element, UnaryOperator<Elements> part) {
        return Overload.of(
                name,
                operands -> are(operands, 1, Kind.MAP)
                        ? new Signature(
                                operands.types(),
                                Type.array(element.apply(operands.type(0).element())))
                        : null,
                site -> Kernels.values((in, row, out) -> {
                    part.apply(Elements.of(in, 0, row)).appendTo(((ArrayColumn.Builder) out).elements());
                    ((ArrayColumn.Builder) out).closeArray();
                }));
    }

    private static boolean are(Operands operands, int count, Kind kind) {
        return operands.size() == count && operands.types().stream().allMatch(type -> type.kind() == kind);
    }

    /** The map's type, widened to take the key and value that follow it. */
    private static @Nullable Type widened(Operands operands, int count) {
        if (operands.size() != count || operands.type(0).kind() != Kind.MAP) {
            return null;
        }
        List<Type> entry = new ArrayList<>(operands.type(0).element().fieldTypes());
        for (int index = 1; index < count; index++) {
            if (!operands.isUntyped(index)) {
                entry.set(index - 1, operands.type(index));
            }
        }
        return Coercions.common(List.of(operands.type(0), Type.map(entry.get(0), entry.get(1))));
    }

    private static Type key(Type map) {
        return map.element().fieldTypes().get(0);
    }

    private static @Nullable Signature typeLookup(Operands operands, UnaryOperator<Type> result) {
        Type map = widened(operands, 2);
        return map == null ? null : Signature.of(result.apply(map), map, key(map));
    }

    private static @Nullable Signature typeInsert(Operands operands) {
        Type map = widened(operands, 3);
        return map == null
                ? null
                : Signature.of(map, map, key(map), map.element().fieldTypes().get(1));
    }

    private static @Nullable Signature typeJoin(Operands operands) {
        Type map = operands.size() == 2 ? operands.common() : null;
        return map == null || map.kind() != Kind.MAP ? null : Signature.uniform(map, map, 2);
    }

    private static @Nullable Signature typeFromArrays(Operands operands) {
        return are(operands, 2, Kind.ARRAY)
                ? new Signature(
                        operands.types(),
                        Type.map(operands.type(0).element(), operands.type(1).element()))
                : null;
    }

    private static @Nullable Signature typeFromEntries(Operands operands) {
        List<Type> entry =
                are(operands, 1, Kind.ARRAY) ? operands.type(0).element().fieldTypes() : List.of();
        return entry.size() == 2 ? new Signature(operands.types(), Type.map(entry.get(0), entry.get(1))) : null;
    }

    private static Kernel contains(CallSite site) {
        Ordering ordering = Ordering.of(site.parameter(1));
        return Kernels.booleans((in, row) -> Elements.of(in, 0, row)
                .field(0)
                .matching(ordering, in.column(1), row)
                .findAny()
                .isPresent());
    }

    private static Kernel delete(CallSite site) {
        Ordering ordering = Ordering.of(site.parameter(1));
        return Kernels.values((in, row, out) -> {
            Elements entries = Elements.of(in, 0, row);
            Column keys = entries.field(0).column();
            entries.appendTo(
                    ((ArrayColumn.Builder) out).elements(),
                    entries.positions().filter(at -> ordering.compareNullsLast(keys, at, in.column(1), row) != 0));
            ((ArrayColumn.Builder) out).closeArray();
        });
    }

    private static void addEach(BiConsumer<Elements, Elements> map, Batch in, int row) {
        for (int argument = 0; argument < in.arity(); argument++) {
            map.accept(
                    Elements.of(in, argument, row).field(0),
                    Elements.of(in, argument, row).field(1));
        }
    }

    private static void insert(BiConsumer<Elements, Elements> map, Batch in, int row) {
        map.accept(Elements.of(in, 0, row).field(0), Elements.of(in, 0, row).field(1));
        map.accept(new Elements(in.column(1), row, row + 1), new Elements(in.column(2), row, row + 1));
    }

    private static Overload builder(String name, Overload.Typing typing, Entries entries) {
        return Overload.of(name, typing, site -> {
            Ordering ordering = Ordering.of(key(site.result()));
            return Kernels.values((in, row, out) -> {
                if (in.column(0).isNull(row)) {
                    out.appendNull();
                } else {
                    build(entries, in, row, ordering, (ArrayColumn.Builder) out);
                }
            });
        });
    }

    private static void build(Entries entries, Batch in, int row, Ordering ordering, ArrayColumn.Builder out) {
        Map<Cell, Cell> values =
                new TreeMap<>((left, right) -> ordering.compare(left.column, left.row, right.column, right.row));
        List<Cell> keys = new ArrayList<>();
        entries.addTo(
                (newKeys, newValues) -> {
                    if (newKeys.size() != newValues.size()) {
                        throw Failures.invalid("a map needs as many values as keys");
                    }
                    for (int index = 0; index < newKeys.size(); index++) {
                        Cell key = new Cell(newKeys.column(), newKeys.start() + index);
                        if (key.column.isNull(key.row)) {
                            throw Failures.invalid("a map's key cannot be NULL");
                        }
                        if (values.put(key, new Cell(newValues.column(), newValues.start() + index)) == null) {
                            keys.add(key);
                        }
                    }
                },
                in,
                row);
        StructColumn.Builder entry = (StructColumn.Builder) out.elements();
        for (Cell key : keys) {
            Cell value = requireNonNull(values.get(key));
            entry.fields().get(0).appendFrom(key.column, key.row);
            entry.fields().get(1).appendFrom(value.column, value.row);
            entry.closeStruct();
        }
        out.closeArray();
    }
}
