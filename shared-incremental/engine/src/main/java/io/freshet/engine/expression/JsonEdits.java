package io.freshet.engine.expression;

import static io.freshet.engine.type.Type.BIGINT;
import static io.freshet.engine.type.Type.BOOLEAN;
import static io.freshet.engine.type.Type.JSONB;
import static io.freshet.engine.type.Type.VARCHAR;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterables;
import com.google.common.primitives.Ints;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.Jsonb;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Makes JSON values from others, by adding, replacing and removing members. */
final class JsonEdits {
    private JsonEdits() {}

    private interface Edit {
        JsonNode apply(JsonNode value, Batch in, int row);
    }

    static List<Overload> functions() {
        return List.of(
                edit("||", (value, in, row) -> join(value, JsonAccess.tree(in, 1, row)), JSONB, JSONB),
                edit(
                        "-",
                        (value, in, row) ->
                                withoutKeys(value, List.of(in.bytes(1).string(row))),
                        JSONB,
                        VARCHAR),
                edit("-", (value, in, row) -> withoutKeys(value, JsonAccess.texts(in, 1, row)), JSONB, JsonAccess.PATH),
                edit("-", (value, in, row) -> withoutElement(value, in.longs(1)[row]), JSONB, BIGINT),
                edit("#-", (value, in, row) -> atPath(value, in, row, JsonEdits::remove), JSONB, JsonAccess.PATH),
                edit("jsonb_set", JsonEdits::set, JSONB, JsonAccess.PATH, JSONB),
                edit("jsonb_set", JsonEdits::set, JSONB, JsonAccess.PATH, JSONB, BOOLEAN),
                edit("jsonb_strip_nulls", (value, in, row) -> stripNulls(value), JSONB));
    }

    private static Overload edit(String name, Edit edit, Type... parameters) {
        return Overload.fixed(
                name,
                Kernels.bytes(
                        (in, row, out) -> out.append(Jsonb.text(edit.apply(JsonAccess.tree(in, 0, row), in, row)))),
                JSONB,
                parameters);
    }

    private static JsonNode join(JsonNode left, JsonNode right) {
        return left instanceof ObjectNode first && right instanceof ObjectNode second
                ? first.setAll(second)
                : asArray(left).addAll(asArray(right));
    }

    private static ArrayNode asArray(JsonNode value) {
        return value instanceof ArrayNode array
                ? array
                : JsonNodeFactory.instance.arrayNode().add(value);
    }

    private static JsonNode withoutKeys(JsonNode value, List<@Nullable String> keys) {
        if (container(value) instanceof ObjectNode object) {
            return object.remove(keys);
        }
        Iterables.removeIf(value, element -> element.isTextual() && keys.contains(element.textValue()));
        return value;
    }

    private static JsonNode withoutElement(JsonNode value, long index) {
        ((ArrayNode) JsonAccess.expect("array", value))
                .remove(Ints.saturatedCast(index < 0 ? index + value.size() : index));
        return value;
    }

    private static void remove(JsonNode parent, String step) {
        if (parent instanceof ObjectNode object) {
            object.remove(step);
        } else {
            ((ArrayNode) parent).remove(position(parent, step));
        }
    }

    private static JsonNode set(JsonNode value, Batch in, int row) {
        JsonNode member = JsonAccess.tree(in, 2, row);
        boolean create = in.arity() < 4 || in.longs(3)[row] != 0;
        return atPath(value, in, row, (parent, step) -> {
            if (parent instanceof ArrayNode array) {
                int position = position(array, step);
                if (array.has(position)) {
                    array.set(position, member);
                } else if (create) {
                    array.insert(position, member);
                }
            } else if (create || parent.has(step)) {
                ((ObjectNode) parent).set(step, member);
            }
        });
    }

    /** Hands the last step of the path in argument 1 to the array or object that the others lead to, if there is one. */
    private static JsonNode atPath(JsonNode value, Batch in, int row, BiConsumer<JsonNode, String> change) {
        List<@Nullable String> path = JsonAccess.texts(in, 1, row);
        JsonNode parent = container(value);
        for (int index = 0; index < path.size() && parent.isContainerNode(); index++) {
            String step = path.get(index);
            if (step == null) {
                throw Failures.invalid("path element at position " + (index + 1) + " is null");
            }
            if (index == path.size() - 1) {
                change.accept(parent, step);
            } else {
                parent = parent.isArray() ? parent.path(position(parent, step)) : parent.path(step);
            }
        }
        return value;
    }

    private static int position(JsonNode array, String step) {
        Integer index = Ints.tryParse(step);
        if (index == null) {
            throw Failures.invalid("path element \"" + step + "\" is not an integer");
        }
        return index < 0 ? index + array.size() : index;
    }

    private static JsonNode container(JsonNode value) {
        if (!value.isContainerNode()) {
            throw Failures.invalid("a JSON " + JsonAccess.kind(value) + " has no members to change");
        }
        return value;
    }

    private static JsonNode stripNulls(JsonNode value) {
        if (value.isObject()) {
            Iterables.removeIf(value, JsonNode::isNull);
        }
        value.forEach(JsonEdits::stripNulls);
        return value;
    }
}
