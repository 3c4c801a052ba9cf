package io.freshet.engine.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.type.Type;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/**
 * JSON values as trees, and as the text that a JSONB column holds.
 *
 * <p>That text is canonical, so equal values have equal bytes. It is what PostgreSQL prints: keys are unique, shorter
 * ones first, and a space follows each colon and comma. A number has no exponent and no zeros ending its fraction.
 */
public final class Jsonb {
    private static final int MOST_DEPTH = 200;
    private static final int MOST_DIGITS = 1000;
    private static final String ESCAPED = "\"\\\b\f\n\r\t";
    private static final String ESCAPES = "\"\\bfnrt";
    private static final Comparator<String> KEY_ORDER = Comparator.comparing(
            key -> key.getBytes(UTF_8),
            Comparator.<byte[]>comparingInt(bytes -> bytes.length).thenComparing(Arrays::compareUnsigned));
    private static final ObjectReader READER = JsonMapper.builder(JsonFactory.builder()
                    .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxNestingDepth(MOST_DEPTH)
                            .maxNumberLength(2 * MOST_DIGITS)
                            .maxNameLength(Integer.MAX_VALUE)
                            .maxStringLength(Integer.MAX_VALUE)
                            .build())
                    .build())
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS, DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build()
            .reader();

    private Jsonb() {}

    /** A new tree, which the caller may change. */
    public static JsonNode read(BytesColumn column, int row) {
        return read(column.string(row));
    }

    /** The tree of any JSON text; other text is refused. */
    public static JsonNode read(String text) {
        try {
            JsonNode value = READER.readTree(text);
            if (!value.isMissingNode()) {
                return value;
            }
            throw invalid(text);
        } catch (JsonProcessingException | NumberFormatException | ArithmeticException e) {
            throw invalid(text);
        }
    }

    /** Appends the canonical form of a JSON text if it is one, and otherwise nothing. */
    public static boolean parse(byte[] bytes, int start, int end, BytesColumn.Builder builder) {
        try {
            builder.append(text(read(new String(bytes, start, end - start, UTF_8))));
            return true;
        } catch (FreshetException e) {
            return false;
        }
    }

    /** The canonical text. A value past the limits is refused. */
    public static String text(JsonNode value) {
        return write(value, 0, "", new StringBuilder()).toString();
    }

    /** The text with each member on an indented line. */
    public static String pretty(JsonNode value) {
        return write(value, 0, "    ", new StringBuilder()).toString();
    }

    /** An object's keys, in the order in which they are stored. */
    public static List<String> keys(JsonNode object) {
        return object.properties().stream()
                .map(Map.Entry::getKey)
                .sorted(KEY_ORDER)
                .toList();
    }

    private static StringBuilder write(JsonNode value, int depth, String indent, StringBuilder out) {
        if (value.isTextual()) {
            return quote(value.textValue(), out);
        }
        if (value.isNumber()) {
            return out.append(value.isInt() || value.isLong() ? value.asText() : plain(value.decimalValue()));
        }
        if (!value.isContainerNode()) {
            return out.append(value.asText());
        }
        if (depth == MOST_DEPTH) {
            throw new FreshetException(
                    ErrorCode.LIMIT_EXCEEDED, "JSON may nest at most " + MOST_DEPTH + " levels deep");
        }
        List<String> keys = keys(value);
        out.append(value.isArray() ? '[' : '{');
        for (int index = 0; index < value.size(); index++) {
            out.append(index == 0 ? "" : indent.isEmpty() ? ", " : ",");
            breakLine(indent, depth + 1, out);
            if (value.isObject()) {
                quote(keys.get(index), out).append(": ");
            }
            write(value.isArray() ? value.get(index) : value.get(keys.get(index)), depth + 1, indent, out);
        }
        breakLine(indent, depth, out);
        return out.append(value.isArray() ? ']' : '}');
    }

    private static void breakLine(String indent, int depth, StringBuilder out) {
        if (!indent.isEmpty()) {
            out.append('\n').append(indent.repeat(depth));
        }
    }

    private static String plain(BigDecimal number) {
        if (number.signum() == 0) {
            return "0";
        }
        if ((long) number.precision() - number.scale() > MOST_DIGITS || number.scale() > MOST_DIGITS) {
            throw new FreshetException(
                    ErrorCode.OUT_OF_RANGE,
                    "a JSON number has at most " + MOST_DIGITS + " digits on each side of its point");
        }
        return number.stripTrailingZeros().toPlainString();
    }

    private static StringBuilder quote(String text, StringBuilder out) {
        out.append('"');
        for (int at = 0; at < text.length(); ) {
            int character = text.codePointAt(at);
            at += Character.charCount(character);
            if (character >= Character.MIN_SURROGATE && character <= Character.MAX_SURROGATE) {
                throw invalid(text);
            } else if (character >= ' ' && character != '"' && character != '\\') {
                out.appendCodePoint(character);
            } else {
                int escape = ESCAPED.indexOf(character);
                out.append('\\')
                        .append(escape < 0 ? "u%04x".formatted(character) : ESCAPES.substring(escape, escape + 1));
            }
        }
        return out.append('"');
    }

    private static FreshetException invalid(String text) {
        return new FreshetException(ErrorCode.INVALID_VALUE, TextForms.refusal(Type.JSONB, text, false));
    }
}
