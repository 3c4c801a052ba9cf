package io.freshet.connectors.encode;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Type;
import java.util.List;

/** Kafka Connect's schemas, in the form that its JSON converter reads, for values written in {@link JsonStyle#DECLARED}. */
final class ConnectSchemas {
    /** In parts, because the shading of the Spark jar rewrites any literal that looks like a class of Kafka's. */
    private static final String DECIMAL = String.join(".", "org", "apache", "kafka", "connect", "data", "Decimal");

    private ConnectSchemas() {}

    static String row(String name, List<Field> columns) {
        return struct(columns).put("optional", false).put("name", name).toString();
    }

    static String envelope(String name, List<Field> columns) {
        ObjectNode envelope = node("struct").put("optional", false).put("name", name + ".Envelope");
        ObjectNode source = struct(List.of(
                new Field("connector", Type.VARCHAR),
                new Field("table", Type.VARCHAR),
                new Field("epoch", Type.BIGINT)));
        envelope.putArray("fields")
                .add(struct(columns).put("name", name + ".Value").put("field", "before"))
                .add(struct(columns).put("name", name + ".Value").put("field", "after"))
                .add(source.put("field", "source"))
                .add(node("string").put("optional", false).put("field", "op"))
                .add(node("int64").put("field", "ts_ms"));
        return envelope.toString();
    }

    private static ObjectNode of(Type type) {
        return switch (type.kind()) {
            case BOOLEAN -> node("boolean");
            case TINYINT -> node("int8");
            case SMALLINT -> node("int16");
            case INTEGER -> node("int32");
            case BIGINT -> node("int64");
            case REAL -> node("float");
            case DOUBLE -> node("double");
            case VARCHAR -> node("string");
            case VARBINARY -> node("bytes");
            case DECIMAL -> {
                ObjectNode decimal = logical("bytes", DECIMAL);
                decimal.putObject("parameters")
                        .put("scale", String.valueOf(type.scale()))
                        .put("connect.decimal.precision", String.valueOf(type.precision()));
                yield decimal;
            }
            case DATE -> logical("int32", "io.debezium.time.Date");
            case TIME -> logical("int64", "io.debezium.time.MicroTime");
            case TIMESTAMP -> logical("int64", "io.debezium.time.MicroTimestamp");
            case TIMESTAMPTZ -> logical("string", "io.debezium.time.ZonedTimestamp");
            case INTERVAL -> logical("string", "io.debezium.time.Interval");
            case JSONB -> logical("string", "io.debezium.data.Json");
            case ARRAY -> node("array").set("items", of(type.element()));
            case MAP ->
                node("map")
                        .<ObjectNode>set("keys", node("string").put("optional", false))
                        .set("values", of(type.element().fieldTypes().get(1)));
            case STRUCT -> struct(type.fields());
        };
    }

    private static ObjectNode struct(List<Field> fields) {
        ObjectNode struct = node("struct");
        ArrayNode members = struct.putArray("fields");
        fields.forEach(field -> members.add(of(field.type()).put("field", field.name())));
        return struct;
    }

    private static ObjectNode logical(String type, String name) {
        return node(type).put("name", name).put("version", 1);
    }

    private static ObjectNode node(String type) {
        return JsonNodeFactory.instance.objectNode().put("type", type).put("optional", true);
    }
}
