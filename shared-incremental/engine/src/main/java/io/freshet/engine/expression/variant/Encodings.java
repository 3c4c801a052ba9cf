package io.freshet.engine.expression.variant;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.expression.Overload;
import java.io.IOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Digests, the text forms of bytes, and values within JSON. */
final class Encodings {
    private static final JsonFactory JSON = new JsonFactory();

    private Encodings() {}

    static List<Overload> functions() {
        return List.of(
                digest("bytes.md5", "MD5"),
                digest("bytes.sha1", "SHA-1"),
                digest("bytes.sha256", "SHA-256"),
                digest("bytes.sha512", "SHA-512"),
                Row.function(
                        "bytes.to_hex", row -> HexFormat.of().withUpperCase().formatHex(row.bytes(0))),
                Row.function("bytes.from_hex", row -> HexFormat.of().parseHex(row.text(0))),
                Row.function("bytes.to_base64", row -> Base64.getEncoder().encodeToString(row.bytes(0))),
                Row.function("bytes.from_base64", row -> Base64.getDecoder().decode(row.text(0))),
                Row.function("trino.json_array_length", Encodings::arrayLength),
                Row.function("trino.json_extract_scalar", Encodings::scalar));
    }

    private static Overload digest(String name, String algorithm) {
        return Overload.variant(name, site -> {
            try {
                MessageDigest digest = MessageDigest.getInstance(algorithm);
                return Row.kernel(site, row -> digest.digest(row.bytes(0)));
            } catch (NoSuchAlgorithmException e) {
                throw new FreshetException(ErrorCode.NOT_SUPPORTED, "this Java runtime does not offer " + algorithm, e);
            }
        });
    }

    /** Follows the keys and indexes after the first argument. What lies beyond the value is not read. */
    private static @Nullable String scalar(Row row) {
        try (JsonParser parser = JSON.createParser(row.text(0))) {
            parser.nextToken();
            for (int step = 1; step < row.count(); step++) {
                if (!enter(parser, row.text(step))) {
                    return null;
                }
            }
            JsonToken token = parser.currentToken();
            return token == null || !token.isScalarValue() || token == JsonToken.VALUE_NULL ? null : parser.getText();
        } catch (IOException e) {
            return null;
        }
    }

    private static @Nullable Long arrayLength(Row row) {
        try (JsonParser parser = JSON.createParser(row.text(0))) {
            if (parser.nextToken() != JsonToken.START_ARRAY) {
                return null;
            }
            long length = 0;
            for (; parser.nextToken() != JsonToken.END_ARRAY; length++) {
                parser.skipChildren();
            }
            return length;
        } catch (IOException e) {
            return null;
        }
    }

    private static boolean enter(JsonParser parser, String step) throws IOException {
        boolean object = parser.hasToken(JsonToken.START_OBJECT);
        if (!object && !parser.hasToken(JsonToken.START_ARRAY)) {
            return false;
        }
        for (int index = 0; parser.nextValue() != null && !parser.currentToken().isStructEnd(); index++) {
            if (step.equals(object ? parser.currentName() : Integer.toString(index))) {
                return true;
            }
            parser.skipChildren();
        }
        return false;
    }
}
