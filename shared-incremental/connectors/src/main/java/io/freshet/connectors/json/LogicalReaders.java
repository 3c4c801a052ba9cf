package io.freshet.connectors.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Ints;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.Jsonb;
import io.freshet.engine.value.TextParser;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Readers for Kafka Connect's encodings of values. Each leaves any other form of value to the plain reader. */
record LogicalReaders(Type type, ValueReader plain) {
    private static final List<Field> VARIABLE_SCALE =
            List.of(new Field("scale", Type.INTEGER), new Field("value", Type.VARCHAR));

    ValueReader number(LogicalType logical) {
        Kind kind = type.kind() == Kind.TIMESTAMPTZ ? Kind.TIMESTAMP : type.kind();
        boolean direct = kind == logical.type().kind() && kind != Kind.INTERVAL;
        TextParser parser = new TextParser();
        return (token, bytes, start, end, builder) -> {
            if (token != Token.INTEGER && token != Token.NUMBER) {
                return plain.read(token, bytes, start, end, builder);
            }
            if (!parser.parseWholeNumber(bytes, start, end)) {
                return ValueReader.refuse(type, token, bytes, start, end, parser.outOfRange(), builder);
            }
            long value = logical.scaled(parser.value());
            if (direct && logical.isInRange(value)) {
                ((LongColumn.Builder) builder).append(value);
                return null;
            }
            return readText(logical.text(parser.value()), builder);
        };
    }

    /** With no scale, a string is a number as people write it. */
    ValueReader decimal(@Nullable Integer scale) {
        JsonScanner scanner = new JsonScanner();
        ObjectScanner members = new ObjectScanner(VARIABLE_SCALE, List.of(0, 1));
        Unescaper unescaper = new Unescaper();
        return (token, bytes, start, end, builder) -> {
            Integer declared = scale;
            byte[] unscaled = null;
            if (token == Token.OBJECT) {
                scanner.open(bytes, start, end);
                members.scan(scanner);
                declared = members.token(0) == Token.INTEGER
                        ? Ints.tryParse(new String(bytes, members.start(0), members.end(0) - members.start(0), UTF_8))
                        : null;
                unscaled = decode(unescaper, members.token(1), bytes, members.start(1), members.end(1));
            } else if (Token.isString(token)) {
                unscaled = decode(unescaper, token, bytes, start, end);
            }
            if (declared != null && unscaled != null) {
                return readText(LogicalType.decimalText(unscaled, declared), builder);
            }
            String fault = plain.read(token, bytes, start, end, builder);
            return fault != null && unscaled != null && Token.isString(token)
                    ? fault + "; if it is in base 64, at the column's scale, set decimal.handling.mode = 'precise'"
                    : fault;
        };
    }

    ValueReader base64() {
        Unescaper unescaper = new Unescaper();
        return (token, bytes, start, end, builder) -> {
            byte[] value = decode(unescaper, token, bytes, start, end);
            if (value != null) {
                ((BytesColumn.Builder) builder).append(value);
                return null;
            }
            builder.appendNull();
            return token == Token.NULL ? null : "the value is not bytes in base 64";
        };
    }

    ValueReader jsonInString() {
        Unescaper unescaper = new Unescaper();
        return (token, bytes, start, end, builder) -> Token.isString(token)
                        && unescaper.unescape(bytes, start + 1, end - 1)
                        && Jsonb.parse(unescaper.bytes(), 0, unescaper.length(), (BytesColumn.Builder) builder)
                ? null
                : plain.read(token, bytes, start, end, builder);
    }

    private @Nullable String readText(String text, ColumnBuilder builder) {
        byte[] quoted = ('"' + text + '"').getBytes(UTF_8);
        return plain.read(Token.STRING, quoted, 0, quoted.length, builder);
    }

    private static byte @Nullable [] decode(Unescaper unescaper, byte token, byte[] bytes, int start, int end) {
        try {
            return Token.isString(token) && unescaper.unescape(bytes, start + 1, end - 1)
                    ? Base64.getDecoder().decode(Arrays.copyOf(unescaper.bytes(), unescaper.length()))
                    : null;
        } catch (IllegalArgumentException notBase64) {
            return null;
        }
    }
}
