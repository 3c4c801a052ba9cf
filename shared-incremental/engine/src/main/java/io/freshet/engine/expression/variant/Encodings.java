package io.freshet.engine.expression.variant;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.expression.Overload;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLDecoder;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Digests, the text forms of bytes, and values within JSON and URLs. */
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
                Row.function(
                        "trino.url_part",
                        row -> url(row).map(url -> part(url, row.text(1))).orElse(null)),
                Row.function(
                        "trino.url_parameter",
                        row -> url(row).map(URI::getRawQuery)
                                .flatMap(query -> parameter(query, row.text(1)))
                                .orElse(null)),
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

    private static Optional<URI> url(Row row) {
        try {
            return Optional.of(new URI(row.text(0)));
        } catch (URISyntaxException e) {
            return Optional.empty();
        }
    }

    private static String part(URI url, String name) {
        return Strings.nullToEmpty(
                switch (name) {
                    case "protocol" -> url.getScheme();
                    case "host" -> url.getHost();
                    case "path" -> url.getPath();
                    case "query" -> url.getQuery();
                    default -> url.getFragment();
                });
    }

    private static Optional<String> parameter(String query, String name) {
        return Splitter.on('&')
                .splitToStream(query)
                .map(Splitter.on('=').limit(2)::splitToList)
                .filter(pair -> pair.get(0).equals(name))
                .findFirst()
                .map(pair -> pair.size() == 1 ? "" : URLDecoder.decode(pair.get(1), UTF_8));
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
