package io.freshet.connectors;

import static io.freshet.connectors.Changes.row;
import static io.freshet.engine.sink.Op.INSERT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.cli.kafka.LocalBroker;
import io.freshet.connectors.kafka.KafkaSinkConnector;
import io.freshet.engine.sink.Sink;
import io.freshet.engine.sink.SinkSpec;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.testing.Patience;
import io.freshet.testing.Services;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Against a broker of its own, with a listener for SASL over TLS and one that wants a client's certificate. */
@Timeout(300)
class KafkaSecurityIT {
    private static final Schema SCHEMA = Schema.of(new Field("n", Type.BIGINT));
    private static final String STORE_PASSWORD = "made-up-secret";
    private static final String PASSWORD = "a\"; b\\ ${c:d}";

    private static LocalBroker broker;
    private static String sasl;
    private static String mutual;
    private static Path certificate;
    private static String key;

    @BeforeAll
    static void start(@TempDir Path folder) throws Exception {
        Path store = makeCertificate(folder);
        try (ServerSocket first = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                ServerSocket second = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            sasl = "127.0.0.1:" + first.getLocalPort();
            mutual = "127.0.0.1:" + second.getLocalPort();
        }
        broker = LocalBroker.start(folder.resolve("broker"), 0, usual -> secured(usual, store));
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", broker.address()))) {
            admin.alterUserScramCredentials(List.of(new UserScramCredentialUpsertion(
                            "ann", new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_512, 4096), PASSWORD)))
                    .all()
                    .get();
            admin.createTopics(List.of(new NewTopic("empty", 1, (short) 1)))
                    .all()
                    .get();
        }
    }

    @AfterAll
    static void stop() {
        broker.close();
    }

    @ParameterizedTest
    @CsvSource({"PLAIN, plain-secret", "SCRAM-SHA-512,"})
    void writesAndReadsWithAPassword(String mechanism, String password) {
        assertRoundTrip(sasl, login(mechanism, password == null ? PASSWORD : password));
    }

    @Test
    void writesAndReadsWithACertificate() throws IOException {
        assertRoundTrip(
                mutual,
                Map.of(
                        "properties.security.protocol",
                        "SSL",
                        "properties.ssl.ca.pem",
                        Files.readString(certificate),
                        "properties.ssl.certificate.location",
                        certificate.toString(),
                        "properties.ssl.key.pem",
                        key));
    }

    @Test
    void aWrongPasswordAnUnknownAuthorityAndAWrongHostNameAreRefused() {
        assertRefused(sasl, login("PLAIN", "wrong-secret"), "Invalid username or password");
        Map<String, String> options = login("PLAIN", "plain-secret");
        String otherName = sasl.replace("127.0.0.1", "localhost");
        assertRefused(otherName, options, "localhost found");
        options.put("properties.ssl.endpoint.identification.algorithm", "none");
        try (TopicFollower lenient = new TopicFollower(otherName, "empty", options)) {
            assertThat(lenient.start().drain(1)).isEmpty();
        }
        options.remove("properties.ssl.ca.location");
        assertRefused(sasl, options, "certification path");
    }

    private static void assertRefused(String address, Map<String, String> options, String reason) {
        try (TopicFollower follower = new TopicFollower(address, "empty", options)) {
            assertThatThrownBy(follower::start)
                    .hasMessageContainingAll(address, reason)
                    .hasMessageNotContaining("-secret");
        }
    }

    private static void assertRoundTrip(String address, Map<String, String> security) {
        String topic = Services.uniqueName();
        Map<String, String> options = new HashMap<>(security);
        options.put("properties.sync.call.timeout", "30s");
        try (TopicFollower follower = new TopicFollower(address, topic, options)) {
            options.putAll(Map.of("topic", topic, "properties.bootstrap.server", address));
            try (Sink sink = new KafkaSinkConnector()
                    .open(new SinkSpec("s", topic, SCHEMA, null, true, options, "PLAIN", "JSON"))) {
                sink.resume();
                sink.deliver(1, Changes.of(SCHEMA, row(INSERT, 7)));
            }
            Patience.eventually(() -> assertThat(follower.start().drain(10)).containsExactly(7L));
        }
    }

    private static Map<String, String> login(String mechanism, String password) {
        return new HashMap<>(Map.of(
                "properties.security.protocol",
                "SASL_SSL",
                "properties.sync.call.timeout",
                "30s",
                "properties.ssl.ca.location",
                certificate.toString(),
                "properties.sasl.mechanism",
                mechanism,
                "properties.sasl.username",
                "ann",
                "properties.sasl.password",
                password));
    }

    private static Map<String, String> secured(Map<String, String> usual, Path store) {
        Map<String, String> settings = new HashMap<>(usual);
        String listeners = ",SASL_SSL://" + sasl + ",SSL://" + mutual;
        settings.merge("listeners", listeners, String::concat);
        settings.merge("advertised.listeners", listeners, String::concat);
        settings.merge("listener.security.protocol.map", ",SASL_SSL:SASL_SSL,SSL:SSL", String::concat);
        settings.put("sasl.enabled.mechanisms", "PLAIN,SCRAM-SHA-512");
        settings.put(
                "listener.name.sasl_ssl.plain.sasl.jaas.config",
                "org.apache.kafka.common.security.plain.PlainLoginModule required user_ann=\"plain-secret\";");
        settings.put(
                "listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config",
                "org.apache.kafka.common.security.scram.ScramLoginModule required;");
        settings.put("listener.name.ssl.ssl.client.auth", "required");
        for (String kind : List.of("keystore", "truststore")) {
            settings.put("ssl." + kind + ".location", store.toString());
            settings.put("ssl." + kind + ".password", STORE_PASSWORD);
        }
        return settings;
    }

    /** One certificate serves the broker, the client and both their authorities. */
    private static Path makeCertificate(Path folder) throws Exception {
        Path store = folder.resolve("store.p12");
        Process keytool = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "keytool")
                                .toString(),
                        "-J-XX:TieredStopAtLevel=1",
                        "-genkeypair",
                        "-alias",
                        "own",
                        "-keyalg",
                        "EC",
                        "-dname",
                        "CN=test",
                        "-ext",
                        "san=ip:127.0.0.1",
                        "-keystore",
                        store.toString(),
                        "-storepass",
                        STORE_PASSWORD)
                .redirectErrorStream(true)
                .start();
        String output = new String(keytool.getInputStream().readAllBytes(), UTF_8);
        assertThat(keytool.waitFor()).as(output).isZero();
        KeyStore keys = KeyStore.getInstance(store.toFile(), STORE_PASSWORD.toCharArray());
        certificate = Files.writeString(
                folder.resolve("certificate.pem"),
                pem("CERTIFICATE", keys.getCertificate("own").getEncoded()));
        key = pem(
                "PRIVATE KEY", keys.getKey("own", STORE_PASSWORD.toCharArray()).getEncoded());
        return store;
    }

    private static String pem(String label, byte[] content) {
        return "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n"
                .formatted(label, Base64.getMimeEncoder().encodeToString(content));
    }
}
