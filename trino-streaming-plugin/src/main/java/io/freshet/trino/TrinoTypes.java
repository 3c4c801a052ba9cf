package io.freshet.trino;

import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.VarcharType.VARCHAR;

import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.iceberg.schema.IcebergTypes;
import io.trino.plugin.iceberg.TypeConverter;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.BigintType;
import io.trino.spi.type.BooleanType;
import io.trino.spi.type.CharType;
import io.trino.spi.type.DateType;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.DoubleType;
import io.trino.spi.type.IntegerType;
import io.trino.spi.type.MapType;
import io.trino.spi.type.RealType;
import io.trino.spi.type.RowType;
import io.trino.spi.type.SmallintType;
import io.trino.spi.type.TimeType;
import io.trino.spi.type.TimestampType;
import io.trino.spi.type.TimestampWithTimeZoneType;
import io.trino.spi.type.TinyintType;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeManager;
import io.trino.spi.type.UuidType;
import io.trino.spi.type.VarbinaryType;
import io.trino.spi.type.VarcharType;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Types;

/** Freshet's types and Trino's, which meet in Iceberg's. */
record TrinoTypes(TypeManager typeManager) {
    private static final int MICROSECOND_DIGITS = 6;

    /** The type in which Trino reads the column from a table. */
    Type stored(Field field) {
        return TypeConverter.toTrinoType(
                IcebergTypes.toIceberg(Schema.of(field), null)
                        .columns()
                        .getFirst()
                        .type(),
                typeManager);
    }

    /** The type that a column shows in a view, which Trino casts the stored one to. */
    Type shown(Field field) {
        return switch (field.type().kind()) {
            case TINYINT -> TinyintType.TINYINT;
            case SMALLINT -> SmallintType.SMALLINT;
            default -> stored(field);
        };
    }

    List<ColumnMetadata> columns(Schema schema) {
        return schema.fields().stream()
                .map(field -> new ColumnMetadata(field.name(), stored(field)))
                .toList();
    }

    static Schema schemaOf(List<ColumnMetadata> columns) {
        AtomicInteger ids = new AtomicInteger(columns.size() + 1);
        List<Types.NestedField> fields = new ArrayList<>();
        for (ColumnMetadata column : columns) {
            fields.add(Types.NestedField.optional(
                    fields.size() + 1,
                    column.getName(),
                    TypeConverter.toIcebergTypeForNewColumn(column.getType(), ids)));
        }
        return IcebergTypes.fromIceberg(new org.apache.iceberg.Schema(fields));
    }

    /** Whether Trino's cast of a stored value gives exactly a value of the type that it inferred for the query. */
    static boolean holds(Field planned, Type inferred) {
        List<Field> members = planned.type().fields();
        return switch (planned.type().kind()) {
            case BOOLEAN -> inferred instanceof BooleanType;
            case TINYINT -> inferred instanceof TinyintType;
            case SMALLINT -> inferred instanceof SmallintType;
            case INTEGER -> inferred instanceof IntegerType;
            case BIGINT -> inferred instanceof BigintType;
            case REAL -> inferred instanceof RealType;
            case DOUBLE -> inferred instanceof DoubleType;
            case DECIMAL ->
                inferred.equals(DecimalType.createDecimalType(
                        planned.type().precision(), planned.type().scale()));
            case VARCHAR -> inferred instanceof VarcharType || inferred instanceof CharType;
            case VARBINARY -> inferred instanceof VarbinaryType || inferred instanceof UuidType;
            case DATE -> inferred instanceof DateType;
            case TIME -> inferred instanceof TimeType time && time.getPrecision() <= MICROSECOND_DIGITS;
            case TIMESTAMP -> inferred instanceof TimestampType time && time.getPrecision() <= MICROSECOND_DIGITS;
            case TIMESTAMPTZ ->
                inferred instanceof TimestampWithTimeZoneType time && time.getPrecision() <= MICROSECOND_DIGITS;
            case INTERVAL, JSONB -> false;
            case ARRAY -> inferred instanceof ArrayType && holdAll(members, inferred);
            case MAP ->
                inferred instanceof MapType && holdAll(planned.type().element().fields(), inferred);
            case STRUCT -> inferred instanceof RowType && holdAll(members, inferred);
        };
    }

    private static boolean holdAll(List<Field> members, Type inferred) {
        List<Type> parameters = inferred.getTypeParameters();
        return members.size() == parameters.size()
                && IntStream.range(0, members.size())
                        .allMatch(index -> holds(members.get(index), parameters.get(index)));
    }
}
