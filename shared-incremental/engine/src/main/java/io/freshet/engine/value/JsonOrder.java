package io.freshet.engine.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import io.freshet.engine.data.BytesColumn;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Map;

/**
 * PostgreSQL's order of JSON values: null, strings, numbers, booleans, arrays, objects. Arrays and objects go by size and
 * then by member, and an empty array at the top comes before everything.
 */
public final class JsonOrder {
    private static final int NULL = 1;
    private static final int STRING = 2;
    private static final int ZERO = 4;
    private static final int FALSE = 6;
    private static final int ARRAY = 8;
    private static final int OBJECT = 9;

    private JsonOrder() {}

    /** Bytes whose unsigned order is the values' order. None is a prefix of another. */
    public static byte[] key(BytesColumn column, int row) {
        JsonNode value = Jsonb.read(column, row);
        if (value.isArray() && value.isEmpty()) {
            return new byte[1];
        }
        ByteArrayDataOutput out = ByteStreams.newDataOutput();
        write(value, out);
        return out.toByteArray();
    }

    static int compare(BytesColumn left, int leftRow, BytesColumn right, int rightRow) {
        return left.sameBytes(leftRow, right, rightRow)
                ? 0
                : Arrays.compareUnsigned(key(left, leftRow), key(right, rightRow));
    }

    private static void write(JsonNode value, ByteArrayDataOutput out) {
        switch (value.getNodeType()) {
            case STRING -> {
                out.write(STRING);
                writeText(value.textValue(), 0, out);
            }
            case NUMBER -> {
                BigDecimal number = value.decimalValue().stripTrailingZeros();
                int flip = number.signum() < 0 ? -1 : 0;
                out.write(ZERO + number.signum());
                out.writeInt((number.precision() - number.scale()) ^ Integer.MIN_VALUE ^ flip);
                writeText(number.unscaledValue().abs().toString(), flip, out);
            }
            case BOOLEAN -> out.write(FALSE + (value.booleanValue() ? 1 : 0));
            case ARRAY -> {
                out.write(ARRAY);
                out.writeInt(value.size());
                value.forEach(element -> write(element, out));
            }
            case OBJECT -> {
                out.write(OBJECT);
                out.writeInt(value.size());
                for (Map.Entry<String, JsonNode> member : value.properties()) {
                    writeText(member.getKey(), 0, out);
                    write(member.getValue(), out);
                }
            }
            default -> out.write(NULL);
        }
    }

    /** UTF-8 has no byte 255, so adding 1 frees 0 to end the text. */
    private static void writeText(String text, int flip, ByteArrayDataOutput out) {
        for (byte unit : text.getBytes(UTF_8)) {
            out.write((unit + 1) ^ flip);
        }
        out.write(flip);
    }
}
