package io.freshet.iceberg.schema;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types.NestedField;

/** A field of an Iceberg table, and the type in which it is read. */
public record BoundColumn(Type type, NestedField field) implements Serializable {
    public static BoundColumn of(NestedField field) {
        return new BoundColumn(IcebergTypes.fromField(field), field);
    }

    /** Finds columns by name in the table's current schema. One that is missing or has another type is refused. */
    public static List<BoundColumn> bind(Schema columns, Table table) {
        org.apache.iceberg.Schema stored = table.schema();
        List<BoundColumn> bound = new ArrayList<>();
        for (Field column : columns.fields()) {
            NestedField field = IcebergTypes.bind(column.name(), stored, table.name());
            if (!readable(column.type(), field)) {
                throw new FreshetException(
                        ErrorCode.CONFLICT,
                        "column \"%s\" is %s, but %s in Iceberg table \"%s\""
                                .formatted(column.name(), column.type(), field.type(), table.name()));
            }
            bound.add(new BoundColumn(column.type(), field));
        }
        return bound;
    }

    /** A struct may have gained members since its type was taken. */
    private static boolean readable(Type type, NestedField field) {
        org.apache.iceberg.types.Type stored = field.type();
        return switch (type.kind()) {
            case ARRAY ->
                stored.isListType()
                        && readable(type.element(), stored.asListType().fields().get(0));
            case MAP ->
                stored.isMapType()
                        && readable(
                                type.element().fieldTypes().get(0),
                                stored.asMapType().fields().get(0))
                        && readable(
                                type.element().fieldTypes().get(1),
                                stored.asMapType().fields().get(1));
            case STRUCT ->
                stored.isStructType()
                        && type.fields().stream().allMatch(member -> {
                            NestedField storedMember = stored.asStructType().field(member.name());
                            return storedMember != null && readable(member.type(), storedMember);
                        });
            default -> IcebergTypes.matches(type, stored) || type.equals(IcebergTypes.fromField(field));
        };
    }
}
