package io.freshet.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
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
import io.freshet.runtime.Freshet;
import io.freshet.runtime.Session;
import io.freshet.runtime.Settings;
import io.freshet.testing.HttpGate;
import io.freshet.testing.Services;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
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
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.sts.StsClient;
import software.amazon.awssdk.services.sts.model.Credentials;

/**
 * The reference REST catalog behind a gate that wants OAuth2 tokens and vends MinIO's temporary credentials, as Polaris and
 * Lakekeeper do. Both really expire, and the credentials reach only their table's folder.
 */
class SecuredCatalogIT {
    private static final Schema IDS = Schema.of(new Field("id", Type.BIGINT));
    private static final String SECRET = "made-up-client-secret";

    private final ObjectMapper json = new ObjectMapper();
    private final Map<String, Instant> tokens = new ConcurrentHashMap<>();
    private final Map<String, String> s3 = Services.s3().options();
    private final AtomicInteger refreshes = new AtomicInteger();
    private volatile int lifeSeconds = 900;
    private volatile boolean loginIsDown;
    private HttpGate gate;

    @BeforeEach
    void openGate() throws IOException {
        gate = new HttpGate(Services.restCatalog().uri(), request -> {
            if (request.path().equals("/login")) {
                login(request);
            } else {
                forward(request);
            }
        });
    }

    @AfterEach
    void closeGate() {
        gate.close();
    }

    @Test
    void aTableOutlivesItsTokenItsCredentialsAndAnOutageOfTheLogin() {
        lifeSeconds = 3;
        try (Lake lake = open(SECRET)) {
            String namespace = Services.uniqueName();
            List<Table> tables = Stream.of("reloaded", "refreshed")
                    .map(name -> lake.create(TableIdentifier.of(namespace, name), IDS, null, 2, Map.of()))
                    .toList();
            tables.forEach(table -> insert(table, 1));

            loginIsDown = true;
            Uninterruptibles.sleepUninterruptibly(Duration.ofSeconds(lifeSeconds + 1));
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

    @Test
    void aDeploymentNeedsNoMoreThanCredentialsForEachTablesFolder(@TempDir Path home) {
        String schema = Services.uniqueName();
        Map<String, String> settings = new HashMap<>(options(SECRET));
        settings.putAll(Map.of("deployment", schema, "maintain", "true", "parallelism", "1"));
        try (Freshet freshet = Freshet.open(Settings.of(home, settings))) {
            Stream.of(
                            "CREATE SCHEMA %s",
                            "CREATE TABLE %s.t (n INT)",
                            "INSERT INTO %s.t VALUES (1), (2)",
                            "CREATE MATERIALIZED VIEW %1$s.total AS SELECT sum(n) FROM %1$s.t")
                    .forEach(statement -> freshet.newSession().execute(statement.formatted(schema)));
        }

        // A process with keys of its own finds the same state.
        settings.putAll(s3);
        try (Freshet freshet = Freshet.open(Settings.of(home, settings))) {
            Session session = freshet.newSession();
            session.execute("INSERT INTO " + schema + ".t VALUES (4)");
            assertThat(session.execute("SELECT * FROM " + schema + ".total").text(session.timeZone()))
                    .containsExactly(List.of("7"));
        }
    }

    @Test
    void aDroppedTablesFilesAreDeletedWithItsVendedCredentials() {
        try (Lake lake = open(SECRET)) {
            TableIdentifier name = TableIdentifier.of(Services.uniqueName(), "dropped");
            Table table = lake.create(name, IDS, null, 2, Map.of());
            insert(table, 1);

            lake.drop(name);

            assertThat(table.io()
                            .newInputFile(table.currentSnapshot().manifestListLocation())
                            .exists())
                    .isFalse();
        }
    }

    private Lake open(String secret) {
        return Lake.open(CatalogSpec.fromOptions(new Options("the catalog", options(secret))));
    }

    private Map<String, String> options(String secret) {
        return Map.of(
                "catalog.uri",
                gate.address(),
                "catalog.credential",
                "freshet:" + secret,
                "catalog.oauth2_server_uri",
                gate.address() + "/login",
                "catalog.scope",
                "PRINCIPAL_ROLE:ALL",
                "s3.endpoint",
                s3.get("s3.endpoint"),
                "s3.region",
                s3.get("s3.region"));
    }

    private static void insert(Table table, long id) {
        Delta row = JavaValues.inserts(IDS.types(), List.of(List.of(id)));
        assertThat(TableEditor.apply(table, IDS, null, TableImage.of(table), List.of(row)))
                .isTrue();
    }

    private void login(HttpGate.Request request) throws IOException {
        String form = request.body();
        if (loginIsDown) {
            request.answer(500, "{\"error\":\"server_error\"}");
        } else if (form.contains("grant_type=client_credentials")
                && form.contains("client_secret=" + SECRET)
                && form.contains("scope=PRINCIPAL_ROLE")) {
            String token = UUID.randomUUID().toString();
            tokens.put("Bearer " + token, Instant.now().plusSeconds(lifeSeconds));
            request.answer(
                    200,
                    "{\"access_token\":\"%s\",\"token_type\":\"bearer\",\"expires_in\":%d}"
                            .formatted(token, lifeSeconds));
        } else {
            request.answer(401, "{\"error\":\"invalid_client\",\"error_description\":\"%s\"}".formatted(form));
        }
    }

    private void forward(HttpGate.Request request) throws IOException {
        String bearer = request.header("Authorization");
        if (tokens.getOrDefault(bearer, Instant.MIN).isBefore(Instant.now())) {
            request.answer(
                    401, "{\"error\":{\"message\":\"bad token\",\"type\":\"NotAuthorizedException\",\"code\":401}}");
            return;
        }
        if (request.path().startsWith("/v1/credentials/")) {
            refreshes.incrementAndGet();
            request.answer(
                    200,
                    vend(json.createObjectNode(), "s3://" + request.path().substring("/v1/credentials/".length()))
                            .toString());
            return;
        }
        HttpResponse<String> response = request.forward();
        String body = response.body();
        if (body.contains("\"table-uuid\"")
                && request.header("X-Iceberg-Access-Delegation").equals("vended-credentials")) {
            ObjectNode table = (ObjectNode) json.readTree(body);
            String folder = table.path("metadata").path("location").asText();
            if (folder.contains("/refreshed")) {
                table.putObject("config")
                        .put("client.refresh-credentials-endpoint", folder.replace("s3://", "v1/credentials/"));
            }
            body = vend(table, folder).toString();
        }
        request.answer(response.statusCode(), body);
    }

    private ObjectNode vend(ObjectNode response, String folder) {
        Instant end = Instant.now().plusSeconds(lifeSeconds).truncatedTo(ChronoUnit.SECONDS);
        String policy = """
                {"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": ["s3:*"], "Resource": ["arn:aws:s3:::%s/*", "arn:aws:s3:::%s"],
                 "Condition": {"DateLessThanEquals": {"aws:CurrentTime": "%s"}}}]}""".formatted(
                        folder.substring("s3://".length()), URI.create(folder).getHost(), end);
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
                    .put("prefix", folder)
                    .putObject("config")
                    .put("s3.access-key-id", keys.accessKeyId())
                    .put("s3.secret-access-key", keys.secretAccessKey())
                    .put("s3.session-token", keys.sessionToken())
                    .put("s3.session-token-expires-at-ms", Long.toString(end.toEpochMilli()));
            return response;
        }
    }
}
