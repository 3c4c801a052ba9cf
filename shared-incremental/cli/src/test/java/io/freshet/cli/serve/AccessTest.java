package io.freshet.cli.serve;

import static io.freshet.cli.serve.Server.run;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.cli.Invocation;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.sql.Connection;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Who may use the server: anyone on loopback, and elsewhere only with a password and a token. */
@Timeout(180)
class AccessTest {
    private static final char[] STORE_PASSWORD = "made-up".toCharArray();

    @TempDir
    Path home;

    @Test
    void beyondLoopbackTheServerNeedsBothSecrets() throws IOException {
        assertThat(refusal("--host", "0.0.0.0")).contains("not a loopback address", "a password", "a token");
        assertThat(refusal("--host", "0.0.0.0", "--token-file", file("token", "t")))
                .contains("a password")
                .doesNotContain("a token");
        assertThat(refusal("--password-file", file("password", "\n"))).contains("the password is empty");
    }

    @Test
    void aBadOptionOrABusyPortIsNamed() throws IOException {
        assertThat(refusal("--tls-cert", file("cert", ""))).contains("--tls-key");
        assertThat(refusal("--tls-cert", file("cert", "x"), "--tls-key", file("key", "x")))
                .contains("cannot set up TLS");
        assertThat(refusal("--query-memory", "lots")).contains("--query-memory");
        try (ServerSocket busy = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Invocation result = Invocation.of(
                    "serve",
                    "--home",
                    home.toString(),
                    "--port",
                    "0",
                    "--http-port",
                    Integer.toString(busy.getLocalPort()));
            assertThat(result.err()).contains("cannot listen", "--http-port");
        }
    }

    @Test
    void withSecretsAndTlsOnlyThoseWhoHaveThemGetIn() throws Exception {
        KeyStore store = selfSigned();
        String certificate = file(
                "cert.pem", pem("CERTIFICATE", store.getCertificate("server").getEncoded()));
        String key = file(
                "key.pem",
                pem("PRIVATE KEY", store.getKey("server", STORE_PASSWORD).getEncoded()));
        try (Server server = new Server(
                home,
                "--host",
                "0.0.0.0",
                "--password-file",
                file("password", "pässword\n"),
                "--token-file",
                file("token", "t0ken\n"),
                "--tls-cert",
                certificate,
                "--tls-key",
                key)) {
            try (Connection sql =
                    server.connect("password=p%C3%A4ssword", "sslmode=verify-full", "sslrootcert=" + certificate)) {
                assertThat(run(sql, "SELECT current_user")).containsExactly("root");
                assertThatThrownBy(() -> run(sql, fileSource(home.resolve("token"))))
                        .hasMessageContaining("--allow-path");
            }
            assertThatThrownBy(() -> server.connect("password=password", "sslmode=require"))
                    .hasMessageContaining("password authentication failed");
            assertThatThrownBy(() -> server.connect("password=p%C3%A4ssword", "sslmode=disable"))
                    .hasMessageContaining("requires TLS");

            HttpClient client = trusting(store);
            String basic = "Basic " + Base64.getEncoder().encodeToString("anyone:t0ken".getBytes(UTF_8));
            for (String path : List.of("/", "/status.json", "/metrics", "/catalog/v1/config")) {
                assertThat(status(client, server.address(path), "")).as(path).isEqualTo(401);
                assertThat(status(client, server.address(path), "Bearer t0ke"))
                        .as(path)
                        .isEqualTo(401);
                assertThat(status(client, server.address(path), "Bearer t0ken"))
                        .as(path)
                        .isEqualTo(200);
                assertThat(status(client, server.address(path), basic)).as(path).isEqualTo(200);
            }
            Server.await(() -> status(client, server.address("/health"), "") == 200);
            HttpRequest withBody = HttpRequest.newBuilder(server.address("/health"))
                    .method("GET", HttpRequest.BodyPublishers.ofString("held"))
                    .build();
            assertThat(client.send(withBody, HttpResponse.BodyHandlers.discarding())
                            .statusCode())
                    .isEqualTo(401);
            assertThat(server.errors()).isEmpty();
        }
    }

    @Test
    void statementsNameOnlyTheAllowedFolders() throws Exception {
        Path events = Files.createDirectory(home.resolve("events"));
        Files.writeString(events.resolve("1.jsonl"), "{\"n\": 1}\n");
        Path other = Path.of(file("events.jsonl", "{\"n\": 2}\n"));
        Path link = Files.createSymbolicLink(events.resolve("link"), other);
        try (Server server = new Server(home, "--allow-path", events.toString());
                Connection sql = server.connect()) {
            for (Path outside : List.of(other, link, events.resolve("../events.jsonl"))) {
                assertThatThrownBy(() -> run(sql, fileSource(outside))).hasMessageContaining("--allow-path");
            }
            run(sql, fileSource(events.resolve("*.jsonl")));
            assertThat(run(sql, "SELECT * FROM s")).containsExactly("1");
        }
    }

    private static String fileSource(Path path) {
        return "CREATE SOURCE s (n INT) WITH (connector = 'file', path = '" + path + "') FORMAT PLAIN ENCODE JSON";
    }

    @Test
    void anotherSitesPageCannotUseAnOpenServer() throws Exception {
        try (Server server = new Server(home);
                Socket socket = new Socket(
                        InetAddress.getLoopbackAddress(), server.address("/").getPort())) {
            HttpRequest.Builder form = HttpRequest.newBuilder(server.address("/catalog/v1/namespaces"))
                    .header("Origin", "https://site.example")
                    .POST(HttpRequest.BodyPublishers.ofString("{\"namespace\":[\"planted\"]}"));
            assertThat(server.send(form).statusCode()).isEqualTo(403);
            socket.getOutputStream().write("GET /status.json HTTP/1.1\r\nHost: site.example\r\n\r\n".getBytes(UTF_8));
            assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
                    .startsWith("HTTP/1.1 403");
        }
    }

    private String refusal(String... options) {
        Invocation result = Invocation.of(Stream.concat(
                        Stream.of("serve", "--home", home.toString(), "--port", "0", "--http-port", "0"),
                        Stream.of(options))
                .toArray(String[]::new));
        assertThat(result.status()).isEqualTo(1);
        return result.err();
    }

    private String file(String name, String content) throws IOException {
        return Files.writeString(home.resolve(name), content).toString();
    }

    private static String pem(String label, byte[] content) {
        return "-----BEGIN " + label + "-----\n" + Base64.getMimeEncoder().encodeToString(content) + "\n-----END "
                + label + "-----\n";
    }

    private KeyStore selfSigned() throws Exception {
        Path store = home.resolve("store.p12");
        Process keytool = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "keytool")
                                .toString(),
                        "-J-XX:TieredStopAtLevel=1",
                        "-genkeypair",
                        "-keyalg",
                        "EC",
                        "-alias",
                        "server",
                        "-dname",
                        "CN=localhost",
                        "-ext",
                        "san=ip:127.0.0.1",
                        "-keystore",
                        store.toString(),
                        "-storepass",
                        String.valueOf(STORE_PASSWORD))
                .start();
        assertThat(keytool.waitFor()).isZero();
        return KeyStore.getInstance(store.toFile(), STORE_PASSWORD);
    }

    private static HttpClient trusting(KeyStore store) throws Exception {
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(store);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, trust.getTrustManagers(), null);
        return HttpClient.newBuilder()
                .sslContext(context)
                .proxy(HttpClient.Builder.NO_PROXY)
                .build();
    }

    private static int status(HttpClient client, URI address, String authorization)
            throws IOException, InterruptedException {
        HttpRequest.Builder request = HttpRequest.newBuilder(address);
        if (!authorization.isEmpty()) {
            request.header("Authorization", authorization);
        }
        return client.send(request.build(), HttpResponse.BodyHandlers.discarding())
                .statusCode();
    }
}
