package io.freshet.iceberg.metastore;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Strings;
import com.google.common.base.Utf8;
import com.google.common.primitives.Longs;
import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.aws.AwsClientProperties;
import org.apache.iceberg.util.JsonUtil;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.http.ContentStreamProvider;
import software.amazon.awssdk.http.HttpExecuteRequest;
import software.amazon.awssdk.http.HttpExecuteResponse;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.SdkHttpResponse;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.regions.providers.DefaultAwsRegionProviderChain;

/** Calls Glue's JSON API, with the AWS SDK's credentials, signer and HTTP client. */
final class GlueClient {
    private static final int ATTEMPTS = 4;
    private static final int TOO_MANY_REQUESTS = 429;
    private static final int SERVER_ERROR = 500;
    private static final String THROTTLED = "ThrottlingException";
    private static final long THROTTLED_MILLIS = 200;
    private static final SdkHttpClient HTTP = UrlConnectionHttpClient.builder()
            .connectionTimeout(Duration.ofSeconds(3))
            .socketTimeout(Duration.ofSeconds(10))
            .build();

    private final String region;
    private final URI endpoint;
    private final @Nullable String catalogId;
    private final AwsCredentialsProvider credentials;

    /** Glue's answer to a call that it did not carry out. */
    static final class Refusal extends RuntimeException {
        private static final long serialVersionUID = 1L;

        private final String type;

        Refusal(String type, String message) {
            super(type + ": " + message);
            this.type = type;
        }

        boolean is(String name) {
            return type.equals(name);
        }
    }

    GlueClient(Map<String, String> properties) {
        region = Optional.ofNullable(properties.get("glue.region"))
                .or(() -> Optional.ofNullable(properties.get(AwsClientProperties.CLIENT_REGION)))
                .orElseGet(() -> new DefaultAwsRegionProviderChain().getRegion().id());
        endpoint = URI.create(Stream.of(
                        properties.get("glue.endpoint"),
                        System.getenv("AWS_ENDPOINT_URL_GLUE"),
                        System.getenv("AWS_ENDPOINT_URL"))
                .filter(address -> !Strings.isNullOrEmpty(address))
                .findFirst()
                .orElse("https://glue." + region + ".amazonaws.com" + (region.startsWith("cn-") ? ".cn" : ""))
                .replaceFirst("/*$", "/"));
        catalogId = properties.get("glue.id");
        String keys = properties.containsKey("glue.access-key-id") ? "glue" : "s3";
        credentials = new AwsClientProperties()
                .credentialsProvider(
                        properties.get(keys + ".access-key-id"), properties.get(keys + ".secret-access-key"), null);
    }

    ObjectNode request() {
        ObjectNode request = JsonUtil.mapper().createObjectNode();
        return catalogId == null ? request : request.put("CatalogId", catalogId);
    }

    /** A call is sent again if it was throttled, and so had no effect. One that only reads is also repeated once if it fails. */
    JsonNode call(String action, ObjectNode request) {
        for (int attempt = 1; ; attempt++) {
            try {
                return send(action, request.toString());
            } catch (Refusal e) {
                if (!e.is(THROTTLED) || attempt == ATTEMPTS) {
                    throw e;
                }
                Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(THROTTLED_MILLIS << attempt));
            } catch (IOException e) {
                if (!action.startsWith("Get") || attempt > 1) {
                    throw new UncheckedIOException(e);
                }
            }
        }
    }

    private JsonNode send(String action, String json) throws IOException {
        ContentStreamProvider body = ContentStreamProvider.fromUtf8String(json);
        SdkHttpRequest request = SdkHttpRequest.builder()
                .method(SdkHttpMethod.POST)
                .uri(endpoint)
                .putHeader("Content-Type", "application/x-amz-json-1.1")
                // Without a length, the JDK's client silently sends a POST again when its reply is lost.
                .putHeader("Content-Length", Integer.toString(Utf8.encodedLength(json)))
                .putHeader("X-Amz-Target", "AWSGlue." + action)
                .build();
        SdkHttpRequest signed = AwsV4HttpSigner.create()
                .sign(signing -> signing.identity(credentials.resolveCredentials())
                        .request(request)
                        .payload(body)
                        .putProperty(AwsV4HttpSigner.SERVICE_SIGNING_NAME, "glue")
                        .putProperty(AwsV4HttpSigner.REGION_NAME, region))
                .request();
        HttpExecuteResponse response = HTTP.prepareRequest(HttpExecuteRequest.builder()
                        .request(signed)
                        .contentStreamProvider(body)
                        .build())
                .call();
        byte[] content;
        try (InputStream input =
                response.responseBody().map(InputStream.class::cast).orElseGet(InputStream::nullInputStream)) {
            content = input.readAllBytes();
        }
        return answer(response.httpResponse(), content);
    }

    private static JsonNode answer(SdkHttpResponse response, byte[] content) throws IOException {
        int status = response.statusCode();
        // A reply that was cut off must not pass for an empty list.
        if (response.firstMatchingHeader("Content-Length").map(Longs::tryParse).orElse(0L) > content.length) {
            throw new IOException("the reply was cut off");
        }
        JsonNode answer;
        try {
            answer = JsonUtil.mapper().readTree(content);
        } catch (JsonProcessingException e) {
            if (response.isSuccessful()) {
                throw new IOException("the reply is not JSON", e);
            }
            answer = JsonUtil.mapper().missingNode();
        }
        if (response.isSuccessful()) {
            return answer;
        }
        // A type may have a namespace before it and an address after it.
        String type = response.firstMatchingHeader("X-Amzn-ErrorType")
                .orElse(answer.path("__type").asText("HTTP " + status))
                .replaceAll(":.*", "")
                .replaceAll(".*#", "");
        String message = answer.path("Message").asText(answer.path("message").asText());
        if (status >= SERVER_ERROR
                || Set.of("OperationTimeoutException", "InternalServiceException")
                        .contains(type)) {
            throw new IOException(type + ": " + message);
        }
        throw new Refusal(status == TOO_MANY_REQUESTS ? THROTTLED : type, message);
    }
}
