package io.freshet.connectors.avro;

import com.google.common.base.Strings;
import io.freshet.connectors.json.LogicalType;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Type;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;

/** The SQL types of Avro's. What has none, a union of several types or a record within itself, is JSONB. */
final class AvroTypes {
    private static final Type ANY_DECIMAL = Type.decimal(Type.MAX_PRECISION, 10);

    private final boolean debezium;
    private final Set<String> enclosing = new HashSet<>();

    AvroTypes(boolean debezium) {
        this.debezium = debezium;
    }

    /** The one type of a union with null, or else the schema itself. */
    static Schema withoutNull(Schema schema) {
        List<Schema> branches = schema.isUnion()
                ? schema.getTypes().stream()
                        .filter(branch -> branch.getType() != Schema.Type.NULL)
                        .toList()
                : List.of();
        return branches.size() == 1 ? branches.get(0) : schema;
    }

    /** Avro's name for what a value stands for, or else Kafka Connect's; empty if there is neither. */
    static String meaning(Schema schema) {
        String name = schema.getProp("logicalType");
        return name != null ? name : LogicalType.shortName(Strings.nullToEmpty(schema.getProp("connect.name")));
    }

    List<Field> fields(Schema record) {
        enclosing.add(record.getFullName());
        List<Field> fields = record.getFields().stream()
                .map(field -> new Field(field.name(), of(field.schema())))
                .toList();
        enclosing.remove(record.getFullName());
        return fields;
    }

    private Type of(Schema declared) {
        Schema schema = withoutNull(declared);
        String meaning = meaning(schema);
        return switch (schema.getType()) {
            case BOOLEAN -> Type.BOOLEAN;
            case INT -> number(meaning, Type.INTEGER);
            case LONG -> number(meaning, Type.BIGINT);
            case FLOAT -> Type.REAL;
            case DOUBLE -> Type.DOUBLE;
            case NULL, ENUM -> Type.VARCHAR;
            case STRING ->
                switch (meaning) {
                    case "ZonedTimestamp" -> Type.TIMESTAMPTZ;
                    case "Interval" -> Type.INTERVAL;
                    case "Json" -> debezium ? Type.JSONB : Type.VARCHAR;
                    default -> Type.VARCHAR;
                };
            case BYTES, FIXED -> binary(schema);
            case ARRAY -> Type.array(of(schema.getElementType()));
            case MAP -> Type.map(Type.VARCHAR, of(schema.getValueType()));
            case RECORD -> {
                if (meaning.equals("VariableScaleDecimal")) {
                    yield ANY_DECIMAL;
                }
                yield enclosing.contains(schema.getFullName())
                                || schema.getFields().isEmpty()
                        ? Type.JSONB
                        : Type.struct(fields(schema));
            }
            case UNION -> Type.JSONB;
        };
    }

    private static Type number(String meaning, Type plain) {
        LogicalType logical = LogicalType.named(meaning);
        return logical == null ? plain : meaning.startsWith("timestamp-") ? Type.TIMESTAMPTZ : logical.type();
    }

    /** A decimal with more digits than SQL's keeps its scale, so a value that is too large is reported and not rounded. */
    private static Type binary(Schema schema) {
        if (schema.getLogicalType() instanceof LogicalTypes.Decimal decimal) {
            return decimal.getScale() > Type.MAX_PRECISION
                    ? Type.VARCHAR
                    : Type.decimal(Math.min(Type.MAX_PRECISION, decimal.getPrecision()), decimal.getScale());
        }
        if (schema.getLogicalType() instanceof LogicalTypes.Duration) {
            return Type.INTERVAL;
        }
        return schema.getLogicalType() instanceof LogicalTypes.Uuid ? Type.VARCHAR : Type.VARBINARY;
    }
}
