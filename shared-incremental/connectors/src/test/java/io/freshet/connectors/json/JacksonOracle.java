package io.freshet.connectors.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** The rules of JSON input stated plainly, on the JDK's UTF-8 decoder, Jackson's parser and BigDecimal. */
final class JacksonOracle {
    private static final JsonFactory JSON = new JsonFactory();
    private static final Pattern NUMBER =
            Pattern.compile("\\s*([+-]?(?:\\d+\\.?\\d*|\\.\\d+))(?:[eE]([+-]?\\d+))?\\s*");

    final List<List<Object>> rows = new ArrayList<>();
    /** The origin and the column of each error. */
    final List<String> errors = new ArrayList<>();

    private boolean bad;

    JacksonOracle(Schema schema, List<Integer> columns, List<byte[]> messages) {
        for (int index = 0; index < messages.size(); index++) {
            try {
                Node root = parse(messages.get(index));
                if (root != null) {
                    rows.add(row(schema, columns, root, index));
                }
            } catch (IOException e) {
                errors.add(index + " null");
            }
        }
    }

    private List<Object> row(Schema schema, List<Integer> columns, Node root, int origin) {
        Map<Integer, Object> values = new HashMap<>();
        for (int column : new LinkedHashSet<>(columns)) {
            bad = false;
            values.put(column, convert(schema.field(column).type(), member(root, schema.fields(), column)));
            if (bad) {
                errors.add(origin + " " + schema.field(column).name());
            }
        }
        return columns.stream().map(values::get).toList();
    }

    private static Node parse(byte[] message) throws IOException {
        String text =
                UTF_8.newDecoder().decode(ByteBuffer.wrap(message)).toString().replaceFirst("^\uFEFF", "");
        try (JsonParser parser = JSON.createParser(text)) {
            if (parser.nextToken() == null) {
                return null;
            }
            Node root = node(parser);
            if (root.token != JsonToken.START_OBJECT || parser.nextToken() != null) {
                throw new IOException("not one object");
            }
            return root;
        }
    }

    private static Node node(JsonParser parser) throws IOException {
        Node node = new Node(parser.currentToken(), parser.getText(), new ArrayList<>(), new ArrayList<>());
        while (node.token.isStructStart() && !parser.nextToken().isStructEnd()) {
            if (parser.currentToken() == JsonToken.FIELD_NAME) {
                node.keys.add(parser.currentName());
            } else {
                node.items.add(node(parser));
            }
        }
        return node;
    }

    private static Node member(Node object, List<Field> fields, int index) {
        List<String> names = fields.stream().map(Field::name).toList();
        int found = object.keys.lastIndexOf(names.get(index));
        for (int at = object.keys.size() - 1; found < 0 && at >= 0; at--) {
            String key = object.keys.get(at);
            if (!names.contains(key)
                    && names.stream().filter(key::equalsIgnoreCase).limit(1).anyMatch(names.get(index)::equals)) {
                found = at;
            }
        }
        return found < 0 ? null : object.items.get(found);
    }

    private Object convert(Type type, Node node) {
        if (node == null || node.token == JsonToken.VALUE_NULL) {
            return null;
        }
        if (type.kind() == Kind.ARRAY && node.token == JsonToken.START_ARRAY) {
            return node.items.stream()
                    .map(item -> convert(type.element(), item))
                    .toList();
        }
        if (type.kind() == Kind.STRUCT && node.token == JsonToken.START_OBJECT) {
            return IntStream.range(0, type.fields().size())
                    .mapToObj(index -> convert(type.fieldTypes().get(index), member(node, type.fields(), index)))
                    .toList();
        }
        Object value = node.token.isScalarValue() ? scalar(type, node.text) : null;
        bad |= value == null;
        return value;
    }

    private static Object scalar(Type type, String text) {
        if (type.kind() == Kind.VARCHAR) {
            return UTF_8.newEncoder().canEncode(text) ? text : null;
        }
        Matcher parts = NUMBER.matcher(text);
        if (!parts.matches()) {
            return null;
        }
        double exponent = parts.group(2) == null ? 0 : Double.parseDouble(parts.group(2));
        BigDecimal number =
                new BigDecimal(parts.group(1)).scaleByPowerOfTen((int) Math.max(-999, Math.min(999, exponent)));
        try {
            return switch (type.kind()) {
                case INTEGER -> (Object) (long) number.intValueExact();
                case BIGINT -> (Object) number.longValueExact();
                case DECIMAL -> {
                    BigDecimal rounded = number.setScale(type.scale(), RoundingMode.HALF_UP);
                    yield rounded.precision() <= type.precision() ? rounded : null;
                }
                case DOUBLE -> {
                    Double nearest = Double.valueOf(text);
                    yield nearest.isInfinite() || (nearest == 0 && number.signum() != 0) ? null : nearest;
                }
                default -> null;
            };
        } catch (ArithmeticException e) {
            return null;
        }
    }

    private record Node(JsonToken token, String text, List<String> keys, List<Node> items) {}
}
