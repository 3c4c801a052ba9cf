package io.freshet.engine.expression;

import static java.util.Objects.requireNonNull;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Spelling;
import io.freshet.engine.data.ArrayColumn;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.data.StructColumn;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Layout;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.Ordering;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds arrays and structs, and takes them and maps apart. */
final class NestedValues {
    private NestedValues() {}

    static List<Overload> functions() {
        Kernel cardinality = Kernels.longs((in, row) -> length(in, row));
        Kernel arrayLength = Kernels.values((in, row, out) -> {
            if (length(in, row) == 0 || in.longs(1)[row] < 1) {
                out.appendNull();
            } else if (in.longs(1)[row] == 1) {
                ((LongColumn.Builder) out).append(length(in, row));
            } else {
                throw Failures.invalid("array_length measures only dimension 1");
            }
        });
        return List.of(
                Overload.of("array", NestedValues::typeArray, site -> Kernels.values(NestedValues::array))
                        .seeingNulls(),
                Overload.of("row", NestedValues::typeRow, site -> NestedValues::row)
                        .seeingNulls(),
                Overload.of("field", NestedValues::typeField, NestedValues::field),
                Overload.of("element", NestedValues::typeElement, NestedValues::element),
                Overload.of("cardinality", operands -> typeMeasure(operands, List.of()), site -> cardinality),
                Overload.of("array_length", operands -> typeMeasure(operands, List.of()), site -> cardinality),
                Overload.of(
                        "array_length", operands -> typeMeasure(operands, List.of(Type.BIGINT)), site -> arrayLength));
    }

    private static @Nullable Signature typeArray(Operands operands) {
        Type common = operands.common();
        return common == null ? null : Signature.uniform(Type.array(common), common, operands.size());
    }

    private static void array(Batch in, int row, ColumnBuilder out) {
        ArrayColumn.Builder array = (ArrayColumn.Builder) out;
        for (int index = 0; index < in.arity(); index++) {
            array.elements().appendFrom(in.column(index), row);
        }
        array.closeArray();
    }

    private static Signature typeRow(Operands operands) {
        List<Field> fields = IntStream.range(0, operands.size())
                .mapToObj(index -> new Field("f" + (index + 1), operands.type(index)))
                .toList();
        return new Signature(operands.types(), Type.struct(fields));
    }

    private static Column row(Batch in) {
        return new StructColumn(
                in.size(),
                null,
                IntStream.range(0, in.arity()).mapToObj(in::column).toList());
    }

    private static @Nullable Signature typeField(Operands operands) {
        String name = operands.size() == 2 && operands.type(0).kind() == Kind.STRUCT ? operands.literal(1) : null;
        if (name == null) {
            return null;
        }
        Type struct = operands.type(0);
        return Signature.of(struct.fields().get(position(struct, name)).type(), struct, Type.VARCHAR);
    }

    private static Kernel field(CallSite site) {
        int position = position(site.parameter(0), ((BytesColumn) requireNonNull(site.constant(1))).string(0));
        return in -> ((StructColumn) in.column(0)).fields().get(position);
    }

    private static int position(Type struct, String name) {
        List<String> names = struct.fields().stream().map(Field::name).toList();
        if (!names.contains(name)) {
            throw new FreshetException(
                    ErrorCode.NOT_FOUND,
                    "field \"%s\" does not exist in %s%s".formatted(name, struct, Spelling.hint(name, names)));
        }
        return names.indexOf(name);
    }

    private static @Nullable Signature typeElement(Operands operands) {
        if (operands.size() != 2 || operands.type(0).layout() != Layout.ARRAY) {
            return null;
        }
        Type container = operands.type(0);
        if (container.kind() == Kind.ARRAY) {
            return Signature.of(container.element(), container, Type.BIGINT);
        }
        Type key = container.element().fields().get(0).type();
        Type value = container.element().fields().get(1).type();
        Type common = operands.isUntyped(1) ? key : Coercions.common(List.of(key, operands.type(1)));
        return common == null ? null : Signature.of(value, Type.map(common, value), common);
    }

    /** An array counts from 1. A position or key that is not there gives NULL. */
    private static Kernel element(CallSite site) {
        boolean map = site.parameter(0).kind() == Kind.MAP;
        Ordering keys = Ordering.of(site.parameter(1));
        return in -> {
            ArrayColumn container = (ArrayColumn) in.column(0);
            int[] found = new int[in.size()];
            for (int row = 0; row < found.length; row++) {
                if (in.skips(row)) {
                    found[row] = -1;
                } else if (map) {
                    found[row] = findKey(container, in.column(1), row, keys);
                } else {
                    long position = in.longs(1)[row];
                    found[row] =
                            position < 1 || position > length(in, row) ? -1 : container.start(row) + (int) position - 1;
                }
            }
            Column values = map ? ((StructColumn) container.elements()).fields().get(1) : container.elements();
            return values.take(found, found.length);
        };
    }

    private static int findKey(ArrayColumn maps, Column wanted, int row, Ordering ordering) {
        Column keys = ((StructColumn) maps.elements()).fields().get(0);
        for (int at = maps.end(row) - 1; at >= maps.start(row); at--) {
            if (ordering.compareNullsLast(keys, at, wanted, row) == 0) {
                return at;
            }
        }
        return -1;
    }

    private static @Nullable Signature typeMeasure(Operands operands, List<Type> further) {
        if (operands.size() == 0 || operands.type(0).layout() != Layout.ARRAY) {
            return null;
        }
        return new Signature(
                Stream.concat(Stream.of(operands.type(0)), further.stream()).toList(), Type.INTEGER);
    }

    private static int length(Batch in, int row) {
        ArrayColumn array = (ArrayColumn) in.column(0);
        return array.end(row) - array.start(row);
    }
}
