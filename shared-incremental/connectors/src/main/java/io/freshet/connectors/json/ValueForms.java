package io.freshet.connectors.json;

import com.fasterxml.jackson.databind.JsonNode;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a producer writes the values that JSON has no type for.
 *
 * @param base64 whether bytes are in base 64, and not in PostgreSQL's text form
 * @param debezium whether JSON comes inside strings, intervals as microseconds, and decimals of any scale as objects
 * @param unscaledDecimals whether a string in a decimal column is the unscaled value, in base 64
 * @param schema the value's Kafka Connect schema, which overrides the rest
 */
record ValueForms(
        EpochUnit unit,
        boolean base64,
        boolean debezium,
        boolean unscaledDecimals,
        @Nullable JsonNode schema) implements Serializable {
    ValueForms declaredBy(@Nullable JsonNode newSchema) {
        return new ValueForms(unit, base64, debezium, unscaledDecimals, newSchema);
    }

    /** The forms of a struct's member, which is found as keys are. */
    ValueForms field(String name) {
        JsonNode found = null;
        for (JsonNode field : schema == null ? List.<JsonNode>of() : schema.path("fields")) {
            String declared = field.path("field").asText();
            if (declared.equals(name) || (found == null && declared.equalsIgnoreCase(name))) {
                found = field;
            }
        }
        return declaredBy(found);
    }

    /** The forms of the {@code items}, {@code keys} or {@code values} of an array or map. */
    ValueForms part(String name) {
        return declaredBy(schema == null ? null : schema.get(name));
    }

    ValueReader reader(Type type) {
        ValueReader plain =
                switch (type.kind()) {
                    case ARRAY, MAP, STRUCT -> NestedReader.of(type, this);
                    case JSONB -> ValueReader::readJson;
                    default -> new ScalarReader(type, unit);
                };
        return schema == null ? undeclared(type, plain) : declared(type, plain, schema);
    }

    private ValueReader undeclared(Type type, ValueReader plain) {
        LogicalReaders readers = new LogicalReaders(type, plain);
        return switch (type.kind()) {
            case VARBINARY -> base64 ? readers.base64() : plain;
            case DECIMAL -> unscaledDecimals ? readers.decimal(type.scale()) : debezium ? readers.decimal(null) : plain;
            case INTERVAL -> debezium ? readers.number(LogicalType.DURATION_MICROS) : plain;
            case JSONB -> debezium ? readers.jsonInString() : plain;
            default -> plain;
        };
    }

    private static ValueReader declared(Type type, ValueReader plain, JsonNode declaration) {
        LogicalReaders readers = new LogicalReaders(type, plain);
        String name = LogicalType.shortName(declaration.path("name").asText());
        LogicalType logical = LogicalType.named(name);
        if (logical != null && !type.isNumeric()) {
            return readers.number(logical);
        }
        if (name.equals("Decimal") || (name.equals("VariableScaleDecimal") && type.kind() != Kind.STRUCT)) {
            return readers.decimal(declaration.path("parameters").path("scale").asInt());
        }
        if (name.equals("Json") && type.kind() == Kind.JSONB) {
            return readers.jsonInString();
        }
        return type.kind() == Kind.VARBINARY
                        && declaration.path("type").asText().equals("bytes")
                ? readers.base64()
                : plain;
    }
}
