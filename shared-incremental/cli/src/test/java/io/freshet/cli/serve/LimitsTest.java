package io.freshet.cli.serve;

import static io.freshet.cli.serve.Server.run;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.FutureTask;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No client takes more than its share, and none stops the server or its maintenance. */
@Timeout(180)
class LimitsTest {
    private static final String CONNECTIONS = "freshet_client_connections";

    private static Server server;
    private static Connection sql;

    @BeforeAll
    static void start(@TempDir Path home) throws Exception {
        Files.writeString(home.resolve("freshet.properties"), "parallelism=1");
        server = new Server(home, "--max-connections", "3", "--query-memory", "1MB", "--send-timeout", "2s");
        sql = server.connect();
        run(sql, """
                CREATE TABLE t (n INT);
                INSERT INTO t SELECT * FROM generate_series(1, 20000);
                CREATE MATERIALIZED VIEW wide AS SELECT n, repeat('x', 100) || n AS padding FROM t;
                CREATE MATERIALIZED VIEW total AS SELECT count(*) FROM t;
                FLUSH""");
    }

    @AfterAll
    static void stop() throws SQLException {
        sql.close();
        server.close();
    }

    @BeforeEach
    void awaitOtherClientsEnd() throws Exception {
        Server.await(() -> server.metric(CONNECTIONS) == 1);
    }

    @Test
    void aConnectionPastTheLimitIsToldWhy() throws Exception {
        try (Connection second = server.connect();
                Connection third = server.connect()) {
            assertThatThrownBy(server::connect).hasMessageContaining("--max-connections");
            assertThat(second.isValid(60) && third.isValid(60)).isTrue();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT * FROM wide ORDER BY n",
                "SELECT * FROM generate_series(1, 1000000000000)",
                "SELECT sum(length(repeat(n::varchar, 3000000))) FROM t",
                "INSERT INTO t SELECT length(repeat(n::varchar, 3000000)) FROM t",
                "SELECT repeat(padding, 100000) FROM wide",
                "SELECT repeat(padding, 100000) FROM wide WHERE n < 1000",
                "SELECT padding || repeat('x', 10000000) FROM wide"
            })
    void aQueryThatWouldHoldTooMuchIsRefused(String query) {
        assertThatThrownBy(() -> run(sql, query)).hasMessageContaining("the limit for one query");
    }

    @Test
    void aScanOfMoreThanTheLimitIsStreamed() throws SQLException {
        assertThat(run(sql, "SELECT * FROM wide WHERE n % 20001 > 0")).hasSize(20_000);
    }

    @Test
    void matchesTooLargeToHoldAreScanned() throws SQLException {
        run(sql, "CREATE MATERIALIZED VIEW wider AS SELECT n, repeat('x', 2500) || n AS padding FROM t WHERE n > 4000");
        assertThat(run(sql, "SELECT length(padding) FROM wider WHERE n > 5000")).hasSize(15_000);
    }

    @Test
    void aStatementIsLimitedWithItsParametersInPlace() throws SQLException {
        try (PreparedStatement query = sql.prepareStatement("SELECT ?" + ", $1".repeat(4000))) {
            query.setString(1, "x".repeat(4 << 20));
            assertThatThrownBy(query::execute).hasMessageContaining("16 MiB");
        }
    }

    @Test
    void aSessionsSettingsAreLimited() throws SQLException {
        try (Connection connection = server.connect()) {
            String many = IntStream.range(0, 300)
                    .mapToObj(n -> "SET rw_" + n + " = 1;")
                    .collect(Collectors.joining());
            assertThatThrownBy(() -> run(connection, many)).hasMessageContaining("at most 256 settings");
        }
    }

    @Test
    void anEndlessQueryStopsNoOtherClients() throws Exception {
        try (Connection busy = server.connect();
                Statement endless = busy.createStatement()) {
            FutureTask<Boolean> result =
                    new FutureTask<>(() -> endless.execute("SELECT count(*) FROM generate_series(1, 1000000000000)"));
            new Thread(result).start();
            Server.await(() -> Thread.getAllStackTraces().keySet().stream()
                    .anyMatch(thread -> thread.getName().startsWith("freshet-query")
                            && thread.getState() == Thread.State.RUNNABLE));

            assertThat(run(sql, "SELECT max(n) FROM wide")).containsExactly("20000");
            endless.cancel();
            assertThatThrownBy(result::get).hasMessageContaining("cancelled");
        }
    }

    @Test
    void aClientThatReadsNothingHoldsNoViewBackAndIsDropped() throws Exception {
        try (Socket stuck = started()) {
            byte[] query = "SELECT repeat(padding, 20) FROM wide\0".getBytes(UTF_8);
            stuck.getOutputStream()
                    .write(ByteBuffer.allocate(5 + query.length)
                            .put((byte) 'Q')
                            .putInt(4 + query.length)
                            .put(query)
                            .array());
            Server.await(() -> stuck.getInputStream().available() > 1000);

            run(sql, "INSERT INTO t VALUES (0); FLUSH");
            assertThat(run(sql, "SELECT * FROM total")).containsExactly("20001");
            Server.await(() -> server.metric(CONNECTIONS) == 1);
        }
    }

    @Test
    void aMessagePastTheLimitIsRefusedByItsLength() throws IOException {
        try (Socket client = started()) {
            client.getOutputStream()
                    .write(ByteBuffer.allocate(5)
                            .put((byte) 'Q')
                            .putInt(17 << 20)
                            .array());
            assertThat(new String(client.getInputStream().readAllBytes(), UTF_8))
                    .contains("54000", "16 MiB");
        }
    }

    @Test
    void aClientOfAnotherProtocolIsToldSo() throws IOException {
        try (Socket client = new Socket(InetAddress.getLoopbackAddress(), server.port())) {
            client.getOutputStream().write("GET / HTTP/1.1\r\n\r\n".getBytes(UTF_8));
            assertThat(new String(client.getInputStream().readAllBytes(), UTF_8))
                    .contains("not a message of PostgreSQL's protocol");
        }
    }

    @Test
    void anHttpBodyPastTheLimitIsRefusedByItsLength() throws IOException {
        try (Socket client =
                new Socket(InetAddress.getLoopbackAddress(), server.address("/").getPort())) {
            client.getOutputStream()
                    .write(
                            "POST /catalog/v1/namespaces HTTP/1.1\r\nContent-Length: 20000000\r\nConnection: close\r\n\r\n"
                                    .getBytes(UTF_8));
            assertThat(new String(client.getInputStream().readAllBytes(), UTF_8))
                    .startsWith("HTTP/1.1 413");
        }
    }

    /** A client that has sent its startup message. */
    private static Socket started() throws IOException {
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), server.port());
        byte[] names = "user\0root\0\0".getBytes(UTF_8);
        socket.getOutputStream()
                .write(ByteBuffer.allocate(8 + names.length)
                        .putInt(8 + names.length)
                        .putInt(3 << 16)
                        .put(names)
                        .array());
        return socket;
    }
}
