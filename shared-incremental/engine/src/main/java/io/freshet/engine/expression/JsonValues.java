package io.freshet.engine.expression;

import static io.freshet.engine.type.Type.BOOLEAN;
import static io.freshet.engine.type.Type.JSONB;
import static io.freshet.engine.type.Type.TIMESTAMP;
import static io.freshet.engine.type.Type.TIMESTAMPTZ;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.freshet.engine.data.ArrayColumn;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.data.StructColumn;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.Jsonb;
import io.freshet.engine.value.TextForms;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.ZoneId;
import java.util.List;
import java.util.function.IntPredicate;

/** Turns SQL values into JSON, and JSON's numbers and booleans back. */
final class JsonValues {
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

    private JsonValues() {}

    private interface Builder {
        JsonNode build(CallSite site, Batch in, int row);
    }

    static List<Overload> functions() {
        return List.of(
                builder("to_jsonb", count -> count == 1, (site, in, row) -> argument(site, in, 0, row)),
                builder("jsonb_build_array", count -> true, JsonValues::array).seeingNulls(),
                builder("jsonb_build_object", count -> count % 2 == 0, JsonValues::object)
                        .seeingNulls());
    }

    /** The cast to a boolean or a number, for which JSON's null is NULL. */
    static Casts.Conversion conversion(Type to, ZoneId zone) {
        return (in, row, out) -> {
            JsonNode value = Jsonb.read((BytesColumn) in, row);
            if (value.isNull()) {
                out.appendNull();
            } else if (to.isNumeric() ? value.isNumber() : value.isBoolean()) {
                String text = to.isInteger()
                        ? value.decimalValue().setScale(0, RoundingMode.HALF_UP).toPlainString()
                        : Jsonb.text(value);
                TextForms.parse(to, text, zone, out);
            } else {
                throw Failures.invalid("cannot cast a JSON " + JsonAccess.kind(value) + " to " + to);
            }
        };
    }

    private static Overload builder(String name, IntPredicate arity, Builder builder) {
        return Overload.of(
                name,
                operands -> arity.test(operands.size()) ? new Signature(operands.types(), JSONB) : null,
                site -> Kernels.bytes((in, row, out) -> out.append(Jsonb.text(builder.build(site, in, row)))));
    }

    private static JsonNode array(CallSite site, Batch in, int row) {
        ArrayNode array = NODES.arrayNode();
        for (int index = 0; index < in.arity(); index++) {
            array.add(argument(site, in, index, row));
        }
        return array;
    }

    private static JsonNode object(CallSite site, Batch in, int row) {
        ObjectNode object = NODES.objectNode();
        for (int index = 0; index < in.arity(); index += 2) {
            object.set(key(argument(site, in, index, row)), argument(site, in, index + 1, row));
        }
        return object;
    }

    private static String key(JsonNode key) {
        if (key.isNull() || key.isContainerNode()) {
            throw Failures.invalid("the key of a JSON object must be a scalar, but found " + JsonAccess.kind(key));
        }
        return key.isTextual() ? key.textValue() : Jsonb.text(key);
    }

    private static JsonNode argument(CallSite site, Batch in, int index, int row) {
        return of(site.parameter(index), in.column(index), row, site.zone());
    }

    private static JsonNode of(Type type, Column column, int row, ZoneId zone) {
        if (column.isNull(row)) {
            return NODES.nullNode();
        }
        if (column instanceof StructColumn struct) {
            ObjectNode object = NODES.objectNode();
            for (int index = 0; index < type.fields().size(); index++) {
                Field field = type.fields().get(index);
                object.set(field.name(), of(field.type(), struct.fields().get(index), row, zone));
            }
            return object;
        }
        if (column instanceof ArrayColumn elements) {
            ArrayNode array = NODES.arrayNode();
            for (int at = elements.start(row); at < elements.end(row); at++) {
                array.add(of(type.element(), elements.elements(), at, zone));
            }
            return type.kind() == Kind.MAP ? fromEntries(array) : array;
        }
        String text = TextForms.formatValue(type, column, row, zone);
        return switch (type.kind()) {
            case JSONB -> Jsonb.read(text);
            case BOOLEAN -> NODES.booleanNode(((LongColumn) column).get(row) != 0);
            case TIMESTAMP, TIMESTAMPTZ ->
                NODES.textNode(text.replaceFirst(" ", "T").replaceFirst("([+-]\\d\\d)( BC)?$", "$1:00$2"));
            default ->
                type.isNumeric() && Character.isDigit(text.charAt(text.length() - 1))
                        ? NODES.numberNode(new BigDecimal(text))
                        : NODES.textNode(text);
        };
    }

    private static JsonNode fromEntries(ArrayNode entries) {
        ObjectNode object = NODES.objectNode();
        entries.forEach(entry -> object.set(key(entry.get("key")), entry.get("value")));
        return object;
    }
}
