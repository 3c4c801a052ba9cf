package io.freshet.spark.bridge;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import java.util.Arrays;
import java.util.Map;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.CharType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.VarcharType;

/** The mapping between Freshet's types and Spark's. Spark has no TIME, so it sees one as text. */
public final class SparkTypes {
    private static final Map<Type, DataType> SIMPLE = ImmutableMap.<Type, DataType>builder()
            .put(Type.BOOLEAN, DataTypes.BooleanType)
            .put(Type.TINYINT, DataTypes.ByteType)
            .put(Type.SMALLINT, DataTypes.ShortType)
            .put(Type.INTEGER, DataTypes.IntegerType)
            .put(Type.BIGINT, DataTypes.LongType)
            .put(Type.REAL, DataTypes.FloatType)
            .put(Type.DOUBLE, DataTypes.DoubleType)
            .put(Type.VARCHAR, DataTypes.StringType)
            .put(Type.VARBINARY, DataTypes.BinaryType)
            .put(Type.DATE, DataTypes.DateType)
            .put(Type.TIME, DataTypes.StringType)
            .put(Type.TIMESTAMP, DataTypes.TimestampNTZType)
            .put(Type.TIMESTAMPTZ, DataTypes.TimestampType)
            .put(Type.INTERVAL, DataTypes.CalendarIntervalType)
            .buildOrThrow();

    private SparkTypes() {}

    public static StructType toSpark(Schema schema) {
        return new StructType(schema.fields().stream()
                .map(field -> DataTypes.createStructField(field.name(), toSpark(field.type()), true))
                .toArray(StructField[]::new));
    }

    public static DataType toSpark(Type type) {
        return switch (type.kind()) {
            case DECIMAL -> DataTypes.createDecimalType(type.precision(), type.scale());
            case ARRAY -> DataTypes.createArrayType(toSpark(type.element()));
            case MAP ->
                DataTypes.createMapType(
                        toSpark(type.element().fieldTypes().get(0)),
                        toSpark(type.element().fieldTypes().get(1)));
            case JSONB -> DataTypes.StringType;
            case STRUCT -> toSpark(new Schema(type.fields()));
            default -> requireNonNull(SIMPLE.get(type));
        };
    }

    public static Schema fromSpark(StructType struct) {
        return new Schema(Arrays.stream(struct.fields())
                .map(field -> new Field(field.name(), fromSpark(field.dataType(), "column \"" + field.name() + "\"")))
                .toList());
    }

    /** A type that Freshet lacks is refused, naming the subject that has it. */
    public static Type fromSpark(DataType type, String subject) {
        if (type instanceof DecimalType decimal) {
            return Type.decimal(decimal.precision(), decimal.scale());
        }
        if (type instanceof ArrayType array) {
            return Type.array(fromSpark(array.elementType(), subject));
        }
        if (type instanceof MapType map) {
            return Type.map(fromSpark(map.keyType(), subject), fromSpark(map.valueType(), subject));
        }
        if (type instanceof StructType struct) {
            return Type.struct(fromSpark(struct).fields());
        }
        if (type instanceof VarcharType || type instanceof CharType) {
            return Type.VARCHAR;
        }
        return SIMPLE.entrySet().stream()
                .filter(entry -> entry.getValue().equals(type))
                .map(Map.Entry::getKey)
                .findFirst()
                .orElseThrow(() -> new FreshetException(
                        ErrorCode.NOT_SUPPORTED,
                        subject + " has the type " + type.sql() + ", which Freshet lacks; cast it to another"));
    }
}
