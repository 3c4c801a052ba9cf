package io.freshet.testing;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.wait.strategy.Wait;

/** PostgreSQL on loopback, with logical decoding on. Each test makes a database of its own. */
public final class PostgresService {
    public static final String USER = "postgres";
    public static final String PASSWORD = "made-up-secret";

    private static final int CONTAINER_PORT = 5432;
    private static final Duration LIMIT = Duration.ofMinutes(2);
    private static final List<String> SETTINGS = List.of(
            "-c", "wal_level=logical", "-c", "max_replication_slots=40", "-c", "max_wal_senders=40", "-c", "fsync=off");
    private static final List<String> STOCK_SETTINGS = List.of("-c", "fsync=off");
    private static final Provider.Policy POLICY = new Provider.Policy(
            System.getenv(), () -> DockerClientFactory.instance().isDockerAvailable());
    private static final Provider<PostgresService> SHARED =
            new Provider<>("PostgreSQL", POLICY, () -> local(SETTINGS), () -> container(SETTINGS));
    private static final Provider<PostgresService> STOCK =
            new Provider<>("PostgreSQL", POLICY, () -> local(STOCK_SETTINGS), () -> container(STOCK_SETTINGS));

    private final String host;
    private final int port;

    private PostgresService(String host, int port) {
        this.host = host;
        this.port = port;
    }

    public static PostgresService shared() {
        return SHARED.get();
    }

    /** A server that has not been set up for logical decoding. */
    public static PostgresService stock() {
        return STOCK.get();
    }

    private static PostgresService local(List<String> settings) throws IOException, MissingServiceException {
        Path programs = programs();
        Path folder = Teardown.temporaryFolder("postgres");
        Path password = Files.writeString(folder.resolve("password"), PASSWORD);
        List<String> asOwner = List.of();
        if (System.getProperty("user.name").equals("root")) {
            // PostgreSQL refuses to run as root.
            Files.setOwner(
                    folder,
                    folder.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("nobody"));
            asOwner = List.of("setpriv", "--reuid=nobody", "--regid=65534", "--clear-groups");
        }
        String data = folder.resolve("data").toString();
        Programs.run(
                concat(
                        asOwner,
                        List.of(
                                programs + "/initdb",
                                "-D",
                                data,
                                "-U",
                                USER,
                                "--pwfile=" + password,
                                "-A",
                                "md5",
                                "-E",
                                "UTF8",
                                "--no-locale",
                                "--no-sync")),
                Map.of(),
                LIMIT);
        int port;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        List<String> control = concat(asOwner, List.of(programs + "/pg_ctl", "-D", data, "-l", folder + "/log", "-w"));
        String options = "-p " + port + " -h 127.0.0.1 -c unix_socket_directories= " + String.join(" ", settings);
        Programs.run(concat(control, List.of("-o", options, "start")), Map.of(), LIMIT);
        Teardown.<AutoCloseable>atExit(
                () -> Programs.run(concat(control, List.of("-m", "immediate", "stop")), Map.of(), LIMIT));
        return new PostgresService("127.0.0.1", port);
    }

    /** The folder of the server's programs, which Debian keeps off the PATH. */
    private static Path programs() throws IOException, MissingServiceException {
        Path debian = Path.of("/usr/lib/postgresql");
        if (Files.isDirectory(debian)) {
            try (Stream<Path> versions = Files.list(debian)) {
                Optional<Path> newest = versions.map(version -> version.resolve("bin"))
                        .filter(folder -> Files.isExecutable(folder.resolve("initdb")))
                        .max(Comparator.naturalOrder());
                if (newest.isPresent()) {
                    return newest.get();
                }
            }
        }
        return Programs.findOrInstall("initdb", List.of("--version"), "postgresql", "postgresql")
                .toRealPath()
                .getParent();
    }

    private static List<String> concat(List<String> first, List<String> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }

    private static PostgresService container(List<String> settings) {
        GenericContainer<?> container = Teardown.atExit(new GenericContainer<>("postgres:15"));
        container
                .withEnv("POSTGRES_PASSWORD", PASSWORD)
                .withCommand(settings.toArray(String[]::new))
                .withExposedPorts(CONTAINER_PORT)
                .waitingFor(Wait.forLogMessage(".*ready to accept connections.*", 2))
                .start();
        return new PostgresService(container.getHost(), container.getMappedPort(CONTAINER_PORT));
    }

    public String host() {
        return host;
    }

    public int port() {
        return port;
    }

    /** A JDBC URL, without credentials. */
    public String url(String database) {
        return "jdbc:postgresql://" + host + ":" + port + "/" + database;
    }

    public Connection connect(String database) throws SQLException {
        return DriverManager.getConnection(url(database), USER, PASSWORD);
    }

    /** Creates a database, and gives its name. */
    public String createDatabase() throws SQLException {
        String name = Services.uniqueName();
        try (Connection connection = connect("postgres");
                java.sql.Statement statement = connection.createStatement()) {
            statement.execute("CREATE DATABASE " + name);
        }
        return name;
    }
}
