package io.freshet.iceberg.read;

import static java.util.Objects.requireNonNull;

import io.freshet.engine.type.Field;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import io.freshet.iceberg.schema.BoundColumn;
import io.freshet.iceberg.schema.IcebergTypes;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** Tells whether a column, down to the members that are read of it, is the same field in two schemas of a table. */
final class FieldIdentity {
    private FieldIdentity() {}

    /**
     * Whether files written under an older schema give the same values for the column as they did then. A field that has
     * been added since does; one that has taken over the name of another, or been renamed, may not.
     */
    static boolean continues(org.apache.iceberg.Schema older, BoundColumn column) {
        return continues(older, older.asStruct().field(column.field().name()), column.field(), column.type());
    }

    private static boolean continues(
            org.apache.iceberg.Schema older, @Nullable NestedField then, NestedField now, Type read) {
        if (then == null) {
            return older.findField(now.fieldId()) == null;
        }
        if (then.fieldId() != now.fieldId()) {
            return false;
        }
        if (now.type().isPrimitiveType()) {
            // Replacing a table keeps the id of a name, whatever becomes of its type.
            return then.type().isPrimitiveType()
                    && TypeUtil.isPromotionAllowed(then.type(), now.type().asPrimitiveType());
        }
        if (then.type().typeId() != now.type().typeId()) {
            return false;
        }
        List<NestedField> thenParts = then.type().asNestedType().fields();
        List<NestedField> nowParts = now.type().asNestedType().fields();
        if (!now.type().isStructType()) {
            List<Type> parts = now.type().isMapType() ? read.element().fieldTypes() : List.of(read.element());
            return IntStream.range(0, parts.size())
                    .allMatch(part -> continues(older, thenParts.get(part), nowParts.get(part), parts.get(part)));
        }
        List<Field> members = (read.kind() == Kind.INTERVAL ? IcebergTypes.INTERVAL_STRUCT : read).fields();
        return members.stream()
                .allMatch(member -> continues(
                        older,
                        then.type().asStructType().field(member.name()),
                        requireNonNull(now.type().asStructType().field(member.name())),
                        member.type()));
    }
}
