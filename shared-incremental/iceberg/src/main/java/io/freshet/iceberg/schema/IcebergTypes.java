package io.freshet.iceberg.schema;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Spelling;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * The mapping between Freshet's types and Iceberg's. Columns and struct members bind to Iceberg's fields by name.
 *
 * <p>Iceberg lacks four of our types. TINYINT and SMALLINT are stored as {@code int}, JSONB as {@code string}, and INTERVAL as a struct of
 * {@code months int, days int, micros long}; a reader that is given the Freshet schema gets them back exactly.
 */
public final class IcebergTypes {
    /** The struct that stands for an interval. Its members are NULL only when the interval is. */
    public static final Type INTERVAL_STRUCT = Type.struct(List.of(
            new Field("months", Type.INTEGER), new Field("days", Type.INTEGER), new Field("micros", Type.BIGINT)));

    private IcebergTypes() {}

    /**
     * The schema of a new table, in which every column is optional but the key's.
     *
     * @param key columns that are unique and never NULL; pass null for a key that may hold NULL, such as a group key.
     *     They become required identifier fields, unless Iceberg allows no identifier of one of their types.
     */
    public static org.apache.iceberg.Schema toIceberg(Schema schema, @Nullable List<Integer> key) {
        List<Integer> identifiers = key != null
                        && key.stream()
                                .allMatch(column ->
                                        canIdentify(schema.field(column).type()))
                ? key
                : List.of();
        AtomicInteger ids = new AtomicInteger();
        List<NestedField> fields = new ArrayList<>(toFields(schema.fields(), ids));
        Set<Integer> identifierIds = new HashSet<>();
        for (int column : identifiers) {
            fields.set(column, fields.get(column).asRequired());
            identifierIds.add(fields.get(column).fieldId());
        }
        return TypeUtil.assignIncreasingFreshIds(new org.apache.iceberg.Schema(fields, identifierIds));
    }

    /** The columns of another engine's table; a type that Freshet lacks is refused by name. */
    public static Schema fromIceberg(org.apache.iceberg.Schema schema) {
        return new Schema(fromFields(schema.columns()));
    }

    /** The positions of a schema's identifier fields, if it has some and all are top-level columns. */
    public static Optional<List<Integer>> keyOf(org.apache.iceberg.Schema schema) {
        List<Integer> key = IntStream.range(0, schema.columns().size())
                .filter(column -> schema.identifierFieldIds()
                        .contains(schema.columns().get(column).fieldId()))
                .boxed()
                .toList();
        return key.isEmpty() || key.size() < schema.identifierFieldIds().size() ? Optional.empty() : Optional.of(key);
    }

    /**
     * Checks that rows of this schema can be written to the table: each column is there with its type, and every other
     * column of the table is optional.
     *
     * @param name the table's name, for messages
     */
    public static void checkFits(Schema schema, Table table, String name) {
        org.apache.iceberg.Schema target = table.schema();
        for (Field column : schema.fields()) {
            NestedField field = bind(column.name(), target, name);
            if (!matches(column.type(), field.type())) {
                throw new FreshetException(
                        ErrorCode.INVALID_STATEMENT,
                        "column \"%s\" is %s, but %s in Iceberg table \"%s\"; cast the column, or use another table"
                                .formatted(column.name(), column.type(), field.type(), name));
            }
        }
        for (NestedField field : target.columns()) {
            if (field.isRequired() && schema.indexOf(field.name()) < 0) {
                throw new FreshetException(
                        ErrorCode.INVALID_STATEMENT,
                        "Iceberg table \"%s\" requires column \"%s\"; supply it, or use another table"
                                .formatted(name, field.name()));
            }
        }
    }

    /** The top-level field of exactly this name. */
    public static NestedField bind(String column, org.apache.iceberg.Schema schema, String tableName) {
        NestedField field = schema.asStruct().field(column);
        if (field == null) {
            List<String> names =
                    schema.columns().stream().map(NestedField::name).toList();
            throw new FreshetException(
                    ErrorCode.NOT_FOUND,
                    "column \"%s\" does not exist in Iceberg table \"%s\"%s"
                            .formatted(column, tableName, Spelling.hint(column, names)));
        }
        return field;
    }

    /** Whether this is the Iceberg type that stores the Freshet type, ids and optionality aside. */
    public static boolean matches(Type type, org.apache.iceberg.types.Type stored) {
        return switch (type.kind()) {
            case ARRAY ->
                stored.isListType()
                        && matches(type.element(), stored.asListType().elementType());
            case MAP ->
                stored.isMapType()
                        && matches(
                                type.element().fieldTypes().get(0),
                                stored.asMapType().keyType())
                        && matches(
                                type.element().fieldTypes().get(1),
                                stored.asMapType().valueType());
            case INTERVAL -> matches(INTERVAL_STRUCT, stored);
            case STRUCT ->
                stored.isStructType()
                        && membersMatch(type.fields(), stored.asStructType().fields());
            default -> toType(type, new AtomicInteger()).equals(stored);
        };
    }

    /** The Freshet type in which a field's values are read. */
    public static Type fromField(NestedField field) {
        return fromType(field.type(), field.name());
    }

    private static boolean membersMatch(List<Field> members, List<NestedField> stored) {
        return members.size() == stored.size()
                && IntStream.range(0, members.size())
                        .allMatch(i -> members.get(i)
                                        .name()
                                        .equals(stored.get(i).name())
                                && matches(members.get(i).type(), stored.get(i).type()));
    }

    private static boolean canIdentify(Type type) {
        return !type.isFloating() && type.fields().isEmpty() && type.kind() != Kind.INTERVAL;
    }

    private static List<NestedField> toFields(List<Field> fields, AtomicInteger ids) {
        Set<String> names = new HashSet<>();
        List<NestedField> converted = new ArrayList<>();
        for (Field field : fields) {
            if (!names.add(field.name())) {
                throw new FreshetException(
                        ErrorCode.INVALID_STATEMENT,
                        "column \"" + field.name() + "\" specified more than once; give each column its own name");
            }
            converted.add(NestedField.optional(ids.incrementAndGet(), field.name(), toType(field.type(), ids)));
        }
        return converted;
    }

    private static org.apache.iceberg.types.Type toType(Type type, AtomicInteger ids) {
        return switch (type.kind()) {
            case BOOLEAN -> Types.BooleanType.get();
            case TINYINT, SMALLINT, INTEGER -> Types.IntegerType.get();
            case BIGINT -> Types.LongType.get();
            case REAL -> Types.FloatType.get();
            case DOUBLE -> Types.DoubleType.get();
            case DECIMAL -> Types.DecimalType.of(type.precision(), type.scale());
            case VARCHAR, JSONB -> Types.StringType.get();
            case VARBINARY -> Types.BinaryType.get();
            case DATE -> Types.DateType.get();
            case TIME -> Types.TimeType.get();
            case TIMESTAMP -> Types.TimestampType.withoutZone();
            case TIMESTAMPTZ -> Types.TimestampType.withZone();
            case INTERVAL -> toType(INTERVAL_STRUCT, ids);
            case ARRAY -> Types.ListType.ofOptional(ids.incrementAndGet(), toType(type.element(), ids));
            case MAP ->
                Types.MapType.ofOptional(
                        ids.incrementAndGet(),
                        ids.incrementAndGet(),
                        toType(type.element().fieldTypes().get(0), ids),
                        toType(type.element().fieldTypes().get(1), ids));
            case STRUCT -> Types.StructType.of(toFields(type.fields(), ids));
        };
    }

    private static List<Field> fromFields(List<NestedField> fields) {
        return fields.stream()
                .map(field -> new Field(field.name(), fromField(field)))
                .toList();
    }

    private static Type fromType(org.apache.iceberg.types.Type type, String column) {
        return switch (type.typeId()) {
            case BOOLEAN -> Type.BOOLEAN;
            case INTEGER -> Type.INTEGER;
            case LONG -> Type.BIGINT;
            case FLOAT -> Type.REAL;
            case DOUBLE -> Type.DOUBLE;
            case DECIMAL -> Type.decimal(((Types.DecimalType) type).precision(), ((Types.DecimalType) type).scale());
            case STRING -> Type.VARCHAR;
            case BINARY, FIXED, UUID -> Type.VARBINARY;
            case DATE -> Type.DATE;
            case TIME -> Type.TIME;
            case TIMESTAMP -> ((Types.TimestampType) type).shouldAdjustToUTC() ? Type.TIMESTAMPTZ : Type.TIMESTAMP;
            case LIST -> Type.array(fromType(type.asListType().elementType(), column));
            case MAP ->
                Type.map(
                        fromType(type.asMapType().keyType(), column),
                        fromType(type.asMapType().valueType(), column));
            case STRUCT -> Type.struct(fromFields(type.asStructType().fields()));
            default ->
                throw new FreshetException(
                        ErrorCode.NOT_SUPPORTED,
                        "column \"%s\" has the Iceberg type %s, which is not supported".formatted(column, type));
        };
    }
}
