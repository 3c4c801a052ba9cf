package io.freshet.connectors.avro;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Splitter;
import com.google.common.net.UrlEscapers;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Options;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** A client of Confluent's schema registry protocol. It tries each address in turn, follows no redirect and caches nothing. */
final class SchemaRegistry implements Serializable {
    private static final long serialVersionUID = 1L;
    private static final String ADDRESSES = "schema.registry";
    private static final String USER = "schema.registry.username";
    private static final String PASSWORD = "schema.registry.password";
    private static final int TIMEOUT_MILLIS = 10_000;
    private static final int LARGEST_ANSWER = 16 << 20;

    /** The codes for a subject, a version and a schema that do not exist. Any other 404 comes from something else. */
    private static final Set<Integer> NOT_FOUND = Set.of(40401, 40402, 40403);

    private static final ObjectMapper JSON = new ObjectMapper();

    static final Set<String> OPTION_NAMES = Set.of(ADDRESSES, USER, PASSWORD);

    private final String subject;
    private final List<String> addresses;
    private final @Nullable String authorization;

    /** A schema and its id. */
    record Registered(int id, Schema schema) {}

    SchemaRegistry(String subject, Options options) {
        this.subject = subject;
        addresses = Splitter.on(',')
                .trimResults()
                .splitToStream(options.require(ADDRESSES))
                .map(address -> address.replaceFirst("/+$", ""))
                .toList();
        if (!addresses.stream().allMatch(SchemaRegistry::isAddress)) {
            throw new FreshetException(
                    ErrorCode.INVALID_OPTION,
                    "option \"" + ADDRESSES + "\" of " + subject
                            + " must be http or https URLs with no user or password in them");
        }
        authorization = options.get(USER).isEmpty() && options.get(PASSWORD).isEmpty()
                ? null
                : "Basic "
                        + Base64.getEncoder()
                                .encodeToString(
                                        (options.require(USER) + ":" + options.require(PASSWORD)).getBytes(UTF_8));
    }

    Optional<Registered> latest(String name) {
        return get(versionPath(name, "latest"))
                .map(found -> new Registered(found.path("id").asInt(), parse(found)));
    }

    /**
     * The schema with an id.
     *
     * @throws FreshetException with {@link ErrorCode#NOT_SUPPORTED} if it is no Avro schema
     */
    Optional<Schema> byId(int id) {
        return get("/schemas/ids/" + id).map(this::parse);
    }

    FreshetException failure(ErrorCode code, String reason, @Nullable Throwable cause) {
        return new FreshetException(
                code,
                subject + " cannot use the schema registry at " + String.join(",", addresses) + ": " + reason,
                cause);
    }

    /** The error for schemas that do not fit each other. */
    FreshetException incompatible(String reason) {
        return new FreshetException(ErrorCode.INVALID_VALUE, subject + " cannot go on: " + reason);
    }

    private Schema parse(JsonNode entry) {
        String type = entry.path("schemaType").asText("AVRO");
        if (!type.equals("AVRO")) {
            throw failure(ErrorCode.NOT_SUPPORTED, "the schema is " + type + ", not Avro", null);
        }
        try {
            return parse(
                    entry, new Schema.Parser(NameValidator.NO_VALIDATION).setValidateDefaults(false), new HashSet<>());
        } catch (AvroRuntimeException e) {
            throw failure(ErrorCode.NOT_SUPPORTED, "the schema is not valid Avro: " + FreshetException.describe(e), e);
        }
    }

    /** The parser learns the named types that a schema refers to before it meets the schema. */
    private Schema parse(JsonNode entry, Schema.Parser parser, Set<String> seen) {
        for (JsonNode reference : entry.path("references")) {
            String name = reference.path("subject").asText();
            if (seen.add(name)) {
                JsonNode found = get(versionPath(name, reference.path("version").asText()) + "?deleted=true")
                        .orElseThrow(() -> failure(
                                ErrorCode.NOT_FOUND,
                                "a schema refers to subject \"" + name + "\", which it does not have",
                                null));
                parse(found, parser, seen);
            }
        }
        return parser.parse(entry.path("schema").asText());
    }

    private Optional<JsonNode> get(String path) {
        IOException last = null;
        for (String address : addresses) {
            try {
                return get(URI.create(address + path));
            } catch (IOException e) {
                last = e;
            }
        }
        throw failure(ErrorCode.UNAVAILABLE, FreshetException.describe(requireNonNull(last)), last);
    }

    private Optional<JsonNode> get(URI uri) throws IOException {
        HttpURLConnection connection = (HttpURLConnection) uri.toURL().openConnection();
        connection.setConnectTimeout(TIMEOUT_MILLIS);
        connection.setReadTimeout(TIMEOUT_MILLIS);
        connection.setInstanceFollowRedirects(false);
        connection.setRequestProperty("Accept", "application/vnd.schemaregistry.v1+json, application/json");
        if (authorization != null) {
            connection.setRequestProperty("Authorization", authorization);
        }
        int status = connection.getResponseCode();
        JsonNode answer =
                body(status == HttpURLConnection.HTTP_OK ? connection.getInputStream() : connection.getErrorStream());
        if (status == HttpURLConnection.HTTP_OK && answer.path("schema").isTextual()) {
            return Optional.of(answer);
        }
        if (status == HttpURLConnection.HTTP_NOT_FOUND
                && NOT_FOUND.contains(answer.path("error_code").asInt())) {
            return Optional.empty();
        }
        if (status == HttpURLConnection.HTTP_UNAUTHORIZED || status == HttpURLConnection.HTTP_FORBIDDEN) {
            throw failure(
                    ErrorCode.ACCESS_DENIED,
                    "it refused access (HTTP " + status + "); check " + USER + " and " + PASSWORD,
                    null);
        }
        throw new IOException("it answered " + uri.getPath() + " with HTTP " + status + " and no schema");
    }

    /** What is not JSON counts as empty, so that no other server's answer finds its way into an error. */
    private static JsonNode body(@Nullable InputStream stream) throws IOException {
        try (stream) {
            return stream == null ? JSON.missingNode() : JSON.readTree(stream.readNBytes(LARGEST_ANSWER));
        } catch (com.fasterxml.jackson.core.JsonProcessingException e) {
            return JSON.missingNode();
        }
    }

    private static String versionPath(String name, String version) {
        return "/subjects/" + UrlEscapers.urlPathSegmentEscaper().escape(name) + "/versions/"
                + UrlEscapers.urlPathSegmentEscaper().escape(version);
    }

    private static boolean isAddress(String text) {
        try {
            URI uri = new URI(text);
            return text.matches("https?://[^@?#]+") && uri.getRawAuthority() != null;
        } catch (URISyntaxException e) {
            return false;
        }
    }
}
