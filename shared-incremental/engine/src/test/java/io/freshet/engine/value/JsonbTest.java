package io.freshet.engine.value;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.type.Type;
import java.math.BigDecimal;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Random values full of the characters that delimit JSON, with Jackson's trees as the oracle. */
class JsonbTest {
    private static final List<String> TEXTS =
            List.of("", "a", "ab", "\"", "\\", "\\\"", ", ", "]", "}", "{\"a\": [", "\n", "é", "😀");

    private final Random random = new Random(7);

    @Test
    void aCursorFindsWhatTheTreeHolds() {
        for (int round = 0; round < 3000; round++) {
            JsonNode tree = value(3);
            BytesColumn stored = stored(tree);
            assertThat(Jsonb.read(stored, 0)).isEqualTo(Jsonb.read(tree.toString()));
            JsonCursor cursor = new JsonCursor(stored, 0);
            for (JsonNode at = tree; at != null; ) {
                BytesColumn.Builder found = new BytesColumn.Builder(1);
                cursor.appendJson(found);
                assertThat(found.build().string(0)).isEqualTo(Jsonb.text(at));
                String key = text();
                int index = random.nextInt(-4, 4);
                boolean byIndex = at.isArray() != (random.nextInt(10) == 0);
                boolean entered = byIndex
                        ? cursor.enter(index)
                        : cursor.enter(key.getBytes(UTF_8), 0, key.getBytes(UTF_8).length);
                at = byIndex ? at.get(index < 0 ? index + at.size() : index) : at.get(key);
                assertThat(entered).as("%s or %s in %s", key, index, tree).isEqualTo(at != null);
            }
        }
    }

    @Test
    void numbersSortByValueAndOnlyEqualValuesTie() {
        for (int round = 0; round < 3000; round++) {
            JsonNode left = round % 2 == 0 ? number() : value(1);
            JsonNode right = round % 2 == 0 ? number() : value(1);
            int order = Arrays.compareUnsigned(JsonOrder.key(stored(left), 0), JsonOrder.key(stored(right), 0));
            assertThat(order == 0).isEqualTo(left.equals(right));
            if (left.isNumber() && right.isNumber()) {
                assertThat(Integer.signum(order)).isEqualTo(left.decimalValue().compareTo(right.decimalValue()));
            }
        }
    }

    private static BytesColumn stored(JsonNode tree) {
        BytesColumn.Builder builder = new BytesColumn.Builder(1);
        TextForms.parse(Type.JSONB, tree.toPrettyString(), ZoneOffset.UTC, builder);
        return builder.build();
    }

    private JsonNode value(int depth) {
        JsonNodeFactory nodes = JsonNodeFactory.instance;
        ArrayNode array = nodes.arrayNode();
        ObjectNode object = nodes.objectNode();
        for (int left = depth == 0 ? 0 : random.nextInt(6); left > 0; left--) {
            JsonNode member = value(depth - 1);
            array.add(member);
            object.set(text(), member);
        }
        return List.of(
                        array,
                        array,
                        object,
                        object,
                        nodes.textNode(text()),
                        number(),
                        nodes.booleanNode(random.nextBoolean()),
                        nodes.nullNode())
                .get(random.nextInt(8));
    }

    private JsonNode number() {
        BigDecimal value = BigDecimal.valueOf(random.nextInt(-120, 120), random.nextInt(-2, 3))
                .stripTrailingZeros();
        return JsonNodeFactory.instance.numberNode(new BigDecimal(value.toPlainString()));
    }

    private String text() {
        return TEXTS.get(random.nextInt(TEXTS.size()));
    }
}
