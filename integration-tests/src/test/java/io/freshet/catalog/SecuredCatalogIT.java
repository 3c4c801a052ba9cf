package io.freshet.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.freshet.engine.Options;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.iceberg.catalog.CatalogSpec;
import io.freshet.iceberg.catalog.Lake;
import io.freshet.iceberg.edit.TableEditor;
import io.freshet.iceberg.read.TableImage;
import io.freshet.testing.Services;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.sts.StsClient;
import software.amazon.awssdk.services.sts.model.Credentials;

/**
 * The reference REST catalog behind a gate that wants OAuth2 tokens and vends MinIO's temporary credentials, as Polaris and
 * Lakekeeper do. Both really expire, within seconds.
 */
class SecuredCatalogIT {
    private static final Schema IDS = Schema.of(new Field("id", Type.BIGINT));
    private static final int LIFE_SECONDS = 3;
    private static final String SECRET = "made-up-client-secret";

    private final ObjectMapper json = new ObjectMapper();
    private final HttpClient http = HttpClient.newHttpClient();
    private final Map<String, Instant> tokens = new ConcurrentHashMap<>();
    private final Map<String, String> s3 = Services.s3().options();
    private final AtomicInteger refreshes = new AtomicInteger();
    private volatile boolean loginIsDown;
    private HttpServer gate;

    @BeforeEach
    void openGate() throws IOException {
        gate = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        gate.createContext("/login", this::login);
        gate.createContext("/v1/", this::forward);
        gate.start();
    }

    @AfterEach
    void closeGate() {
        gate.stop(0);
    }

    @Test
    void aTableOutlivesItsTokenItsCredentialsAndAnOutageOfTheLogin() {
        try (Lake lake = open(SECRET)) {
            String namespace = Services.uniqueName();
            List<Table> tables = Stream.of("reloaded", "refreshed")
                    .map(name -> lake.create(TableIdentifier.of(namespace, name), IDS, null, 2, Map.of()))
                    .toList();
            tables.forEach(table -> insert(table, 1));

            loginIsDown = true;
            Uninterruptibles.sleepUninterruptibly(Duration.ofSeconds(LIFE_SECONDS + 1));
            assertThatThrownBy(tables.get(0)::refresh).hasMessageContaining("cannot read table");
            loginIsDown = false;

            for (Table table : tables) {
                insert(table, 2);
                assertThat(IcebergGenerics.read(table).build()).hasSize(2);
            }
            assertThat(refreshes).hasPositiveValue();
        }
    }

    @Test
    void aWrongSecretIsRefusedWithoutBeingShown() {
        assertThatThrownBy(() -> open("not-the-secret"))
                .hasMessageContaining("invalid_client")
                .satisfies(e -> assertThat(Throwables.getStackTraceAsString(e)).doesNotContain("not-the-secret"));
    }

    private Lake open(String secret) {
        String address = "http://127.0.0.1:" + gate.getAddress().getPort();
        return Lake.open(CatalogSpec.fromOptions(new Options(
                "the catalog",
                Map.of(
                        "catalog.uri",
                        address,
                        "catalog.credential",
                        "freshet:" + secret,
                        "catalog.oauth2_server_uri",
                        address + "/login",
                        "catalog.scope",
                        "PRINCIPAL_ROLE:ALL",
                        "s3.endpoint",
                        s3.get("s3.endpoint"),
                        "s3.region",
                        s3.get("s3.region")))));
    }

    private static void insert(Table table, long id) {
        Delta row = JavaValues.inserts(IDS.types(), List.of(List.of(id)));
        assertThat(TableEditor.apply(table, IDS, null, TableImage.of(table), List.of(row)))
                .isTrue();
    }

    private void login(HttpExchange exchange) throws IOException {
        String form = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
        if (loginIsDown) {
            answer(exchange, 500, "{\"error\":\"server_error\"}");
        } else if (form.contains("grant_type=client_credentials")
                && form.contains("client_secret=" + SECRET)
                && form.contains("scope=PRINCIPAL_ROLE")) {
            String token = UUID.randomUUID().toString();
            tokens.put("Bearer " + token, Instant.now().plusSeconds(LIFE_SECONDS));
            answer(
                    exchange,
                    200,
                    "{\"access_token\":\"%s\",\"token_type\":\"bearer\",\"expires_in\":%d}"
                            .formatted(token, LIFE_SECONDS));
        } else {
            answer(exchange, 401, "{\"error\":\"invalid_client\",\"error_description\":\"%s\"}".formatted(form));
        }
    }

    private void forward(HttpExchange exchange) throws IOException {
        String bearer = String.valueOf(exchange.getRequestHeaders().getFirst("Authorization"));
        if (tokens.getOrDefault(bearer, Instant.MIN).isBefore(Instant.now())) {
            answer(
                    exchange,
                    401,
                    "{\"error\":{\"message\":\"bad token\",\"type\":\"NotAuthorizedException\",\"code\":401}}");
            return;
        }
        if (exchange.getRequestURI().getPath().equals("/v1/credentials")) {
            refreshes.incrementAndGet();
            answer(exchange, 200, vend(json.createObjectNode()).toString());
            return;
        }
        HttpRequest request = HttpRequest.newBuilder(
                        URI.create(Services.restCatalog().uri() + exchange.getRequestURI()))
                .method(
                        exchange.getRequestMethod(),
                        HttpRequest.BodyPublishers.ofByteArray(
                                exchange.getRequestBody().readAllBytes()))
                .header("Content-Type", "application/json")
                .build();
        HttpResponse<String> response =
                http.sendAsync(request, HttpResponse.BodyHandlers.ofString()).join();
        String body = response.body();
        if (body.contains("\"table-uuid\"")
                && "vended-credentials".equals(exchange.getRequestHeaders().getFirst("X-Iceberg-Access-Delegation"))) {
            ObjectNode table = vend((ObjectNode) json.readTree(body));
            if (body.contains("/refreshed")) {
                table.putObject("config").put("client.refresh-credentials-endpoint", "v1/credentials");
            }
            body = table.toString();
        }
        answer(exchange, response.statusCode(), body);
    }

    private ObjectNode vend(ObjectNode response) {
        Instant end = Instant.now().plusSeconds(LIFE_SECONDS).truncatedTo(ChronoUnit.SECONDS);
        String policy = """
                {"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": ["s3:*"], "Resource": ["arn:aws:s3:::*"],
                 "Condition": {"DateLessThanEquals": {"aws:CurrentTime": "%s"}}}]}""".formatted(end);
        try (StsClient sts = StsClient.builder()
                .endpointOverride(URI.create(s3.get("s3.endpoint")))
                .region(Region.of(s3.get("s3.region")))
                .credentialsProvider(StaticCredentialsProvider.create(
                        AwsBasicCredentials.create(s3.get("s3.access.key"), s3.get("s3.secret.key"))))
                .httpClientBuilder(UrlConnectionHttpClient.builder())
                .build()) {
            Credentials keys = sts.assumeRole(role -> role.policy(policy).roleSessionName("freshet"))
                    .credentials();
            response.putArray("storage-credentials")
                    .addObject()
                    .put("prefix", Services.restCatalog().warehouse())
                    .putObject("config")
                    .put("s3.access-key-id", keys.accessKeyId())
                    .put("s3.secret-access-key", keys.secretAccessKey())
                    .put("s3.session-token", keys.sessionToken())
                    .put("s3.session-token-expires-at-ms", Long.toString(end.toEpochMilli()));
            return response;
        }
    }

    private static void answer(HttpExchange exchange, int status, String body) throws IOException {
        byte[] bytes = body.getBytes(UTF_8);
        exchange.sendResponseHeaders(status, bytes.length == 0 ? -1 : bytes.length);
        exchange.getResponseBody().write(bytes);
        exchange.close();
    }
}
