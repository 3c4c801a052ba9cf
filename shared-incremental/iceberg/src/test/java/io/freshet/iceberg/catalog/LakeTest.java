package io.freshet.iceberg.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import com.google.common.base.Throwables;
import com.sun.net.httpserver.HttpServer;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Json;
import io.freshet.engine.Options;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.iceberg.catalog.CatalogSpec.Flavor;
import io.freshet.iceberg.schema.IcebergTypes;
import io.freshet.iceberg.write.GenericRows;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NamespaceNotEmptyException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.hadoop.HadoopCatalog;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class LakeTest {
    private static final TableIdentifier NAME = TableIdentifier.of("shop", "orders");
    private static final Schema IDS = Schema.of(new Field("id", Type.BIGINT));
    private static final String SECRET = "open-sesame-4711";

    @TempDir
    Path home;

    @Test
    void s3ClientsDoNotPileUpWhenEachLoadVendsOtherCredentials() {
        IntFunction<Object> client = load -> S3Files.io(
                new S3Files.Access(Map.of("s3.session-token", "token " + load), List.of()), "s3://bucket/file");
        Object first = client.apply(0);
        assertThat(client.apply(0)).isSameAs(first);

        IntStream.rangeClosed(1, 2 * S3Files.CLIENTS_KEPT).forEach(client::apply);

        assertThat(client.apply(0)).isNotSameAs(first);
    }

    static CatalogSpec local(Flavor flavor, Path home) {
        Path folder = home.resolve("a b%20c");
        return flavor == Flavor.EMBEDDED
                ? CatalogSpec.embedded(folder)
                : spec(Map.of("warehouse.path", folder.toString()));
    }

    private static CatalogSpec spec(Map<String, String> options) {
        return CatalogSpec.fromOptions(new Options("the catalog", options));
    }

    @ParameterizedTest
    @EnumSource(names = {"EMBEDDED", "STORAGE"})
    void aTableOutlivesItsProcessAndGoesWithItsFiles(Flavor flavor) throws IOException {
        try (Lake lake = Lake.open(local(flavor, home))) {
            lake.check();
            assertThat(lake.load(NAME)).isEmpty();
            GenericRows.append(lake.create(NAME, IDS, List.of(0), 2, Map.of()), IDS, List.of(List.of(7L)));
            assertThatThrownBy(() -> lake.create(NAME, IDS, null, 2, Map.of()))
                    .hasMessageContaining("\"shop.orders\" already exists");
        }
        try (Lake lake = Lake.open(local(flavor, home))) {
            Table table = lake.load(NAME).orElseThrow();
            assertThat(GenericRows.read(table, IDS)).containsExactly(List.of(7L));
            assertThat(lake.catalog().listTables(Namespace.of("shop"))).containsExactly(NAME);
            assertThat(lake.load(TableIdentifier.of("shop", "orders", "files"))).isEmpty();

            lake.drop(NAME);
            try (Stream<Path> files = Files.walk(home)) {
                assertThat(files.filter(Files::isRegularFile))
                        .allMatch(
                                file -> file.toString().contains("catalog.db") || file.endsWith(".freshet-namespace"));
            }
            assertThat(GenericRows.read(lake.create(NAME, IDS, null, 3, Map.of()), IDS))
                    .isEmpty();
            assertThatThrownBy(table::refresh).isInstanceOf(NoSuchTableException.class);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"EMBEDDED", "STORAGE"})
    void aSchemaExistsFromItsCreationUntilItIsDroppedEmpty(Flavor flavor) {
        try (Lake lake = Lake.open(local(flavor, home))) {
            SupportsNamespaces namespaces = (SupportsNamespaces) lake.catalog();
            assertThat(lake.hasSchema("shop")).isFalse();
            lake.createSchema("shop");
            lake.createSchema("shop");
            lake.createSchema("empty");
            lake.create(NAME, IDS, null, 2, Map.of());

            assertThat(lake.hasSchema("empty")).isTrue();
            assertThat(lake.hasSchema("sho")).isFalse();
            assertThat(namespaces.listNamespaces()).containsExactlyInAnyOrder(Namespace.of("empty"), NAME.namespace());
            assertThat(namespaces.listNamespaces(NAME.namespace())).isEmpty();
            assertThatThrownBy(() -> namespaces.dropNamespace(NAME.namespace()))
                    .isInstanceOf(NamespaceNotEmptyException.class);

            lake.drop(NAME);
            assertThat(namespaces.dropNamespace(NAME.namespace())).isTrue();
            assertThat(namespaces.listNamespaces()).containsExactly(Namespace.of("empty"));
        }
    }

    @Test
    void aStorageCatalogSeesTheSchemaOfAnotherWritersTable() throws IOException {
        try (Lake lake = Lake.open(spec(Map.of("warehouse.path", home.toString())));
                HadoopCatalog hadoop = new HadoopCatalog(new Configuration(), home.toString())) {
            hadoop.createTable(NAME, IcebergTypes.toIceberg(IDS, null));

            assertThat(lake.hasSchema("shop")).isTrue();
        }
    }

    @Test
    void icebergsHadoopCatalogSharesAStorageCatalogsTables() throws IOException {
        try (Lake lake = Lake.open(spec(Map.of("warehouse.path", home.toString())));
                HadoopCatalog hadoop = new HadoopCatalog(new Configuration(), home.toString())) {
            Table ours = lake.create(NAME, IDS, null, 2, Map.of());
            GenericRows.append(ours, IDS, List.of(List.of(1L)));
            Table theirs = hadoop.loadTable(NAME);
            GenericRows.append(theirs, IDS, List.of(List.of(2L)));
            GenericRows.append(ours, IDS, List.of(List.of(3L)));
            theirs.refresh();
            assertThat(GenericRows.read(theirs, IDS)).containsExactlyInAnyOrder(List.of(1L), List.of(2L), List.of(3L));
        }
    }

    @Test
    @Timeout(60)
    void aDeadCatalogOrStoreIsNamedByItsAddress() throws IOException {
        // A socket that is bound and does not listen refuses every connection.
        try (Socket dead = new Socket()) {
            dead.bind(new InetSocketAddress(InetAddress.getByName("127.0.0.1"), 0));
            String address = "http://127.0.0.1:" + dead.getLocalPort();
            assertFailsWithoutSecret(Map.of("catalog.uri", address, "catalog.token", SECRET), address);
            assertFailsWithoutSecret(
                    Map.of(
                            "warehouse.path",
                            "s3://bucket/lake",
                            "s3.endpoint",
                            address,
                            "s3.region",
                            "us-east-1",
                            "s3.access.key",
                            "someone",
                            "s3.secret.key",
                            SECRET),
                    address);
        }
    }

    @Test
    void aSecretThatTheServerEchoesIsHidden() throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        server.createContext("/", exchange -> {
            String echo = exchange.getRequestHeaders().getFirst("Authorization")
                    + new String(exchange.getRequestBody().readAllBytes(), UTF_8);
            byte[] body = Json.write(Map.of(
                            "error", Map.of("message", "bad " + echo, "type", "NotAuthorizedException", "code", 401)))
                    .getBytes(UTF_8);
            exchange.sendResponseHeaders(401, body.length);
            exchange.getResponseBody().write(body);
            exchange.close();
        });
        server.start();
        try {
            String address = "http://127.0.0.1:" + server.getAddress().getPort();
            assertFailsWithoutSecret(Map.of("catalog.uri", address, "catalog.token", SECRET), address);
            assertFailsWithoutSecret(
                    Map.of(
                            "catalog.uri",
                            address,
                            "catalog.oauth2_server_uri",
                            address + "/token",
                            "catalog.credential",
                            "me:" + SECRET + "/+="),
                    address);
        } finally {
            server.stop(0);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            catalog.type=nessie                              | one of storage, rest
            catalog.uri=jdbc:postgresql://me:pw@db/c         | must hold no password
            catalog.type=hive,catalog.uri=http://metastore   | thrift://host:port
            catalog.type=glue,glue.access.key=me             | needs the option "glue.secret.key"
            catalog.type=rest                                | needs the option "catalog.uri"
            catalog.type=storage                             | needs the option "warehouse.path"
            catalog.uri=localhost:8181                       | an http:// or https:// address
            catalog.uri=http://me:open-sesame-4711@localhost | no user or password
            warehouse.path=gs://bucket                       | a local folder or an s3:// location
            warehouse.path=s3://b,s3.access.key=me           | needs the option "s3.secret.key"
            warehouse.path=lake,catalog.token=t              | needs catalog.type = 'rest'
            """)
    void badOptionsAreRefusedByName(String options, String message) {
        assertThatThrownBy(
                        () -> spec(Splitter.on(',').withKeyValueSeparator('=').split(options)))
                .hasMessageContaining(message)
                .hasMessageNotContaining(SECRET);
    }

    @Test
    void aTokenCannotAddAHeader() {
        assertThatThrownBy(() -> spec(
                        Map.of("catalog.uri", "http://127.0.0.1:1", "catalog.token", SECRET + "\r\nX-Role: admin")))
                .hasMessage("option \"catalog.token\" cannot hold a line break");
    }

    @Test
    void aWarehouseOrNameThatCannotBeAFolderIsRefused() throws IOException {
        Path file = Files.createFile(home.resolve("file"));
        try (Lake lake = Lake.open(spec(Map.of("warehouse.path", file + "/lake")))) {
            assertThatThrownBy(lake::check).hasMessageContaining(file + " is not a folder");
            assertThatThrownBy(() -> lake.load(TableIdentifier.of("shop", "..")))
                    .hasMessageContaining("\"..\" cannot name a table");
        }
    }

    @Test
    void theEnvironmentFillsOnlyTheMissingS3Settings() {
        Map<String, String> environment = Map.of("AWS_ENDPOINT_URL", "http://127.0.0.1:1", "AWS_REGION", "eu-west-1");
        assertThat(S3Files.complete(Map.of("client.region", "us-west-2"), environment))
                .containsEntry("client.region", "us-west-2")
                .containsEntry("s3.endpoint", "http://127.0.0.1:1")
                .containsEntry("s3.path-style-access", "true");
    }

    private static void assertFailsWithoutSecret(Map<String, String> options, String address) {
        assertThatThrownBy(() -> {
                    try (Lake lake = Lake.open(spec(options))) {
                        lake.check();
                    }
                })
                .isInstanceOfSatisfying(FreshetException.class, e -> {
                    assertThat(e.code()).isEqualTo(ErrorCode.UNAVAILABLE);
                    assertThat(e.getMessage()).contains(address);
                    assertThat(Throwables.getStackTraceAsString(e)).doesNotContain(SECRET);
                });
    }
}
