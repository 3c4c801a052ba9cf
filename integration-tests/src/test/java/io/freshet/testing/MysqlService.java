package io.freshet.testing;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableList;
import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.GenericContainer;

/** MySQL or MariaDB on loopback, with its binary log on. Each test makes a database of its own. */
public final class MysqlService {
    public static final String USER = "freshet";
    public static final String PASSWORD = "made-up-secret";

    private static final int CONTAINER_PORT = 3306;
    private static final Duration LIMIT = Duration.ofMinutes(2);
    private static final List<String> SETTINGS = List.of(
            "--log-bin=binlog",
            "--server-id=1",
            "--binlog-format=ROW",
            "--sync-binlog=0",
            "--innodb-flush-log-at-trx-commit=0",
            "--innodb-doublewrite=OFF",
            "--innodb-use-native-aio=0",
            "--performance-schema=OFF",
            "--skip-name-resolve",
            "--character-set-server=utf8mb4");
    private static final String ACCOUNT =
            "CREATE USER %1$s IDENTIFIED BY '%2$s';\nGRANT ALL ON *.* TO %1$s WITH GRANT OPTION;\n"
                    .formatted(USER, PASSWORD);

    private static final Supplier<MysqlService> SHARED = Suppliers.memoize(MysqlService::startMariaDb);

    private final String host;
    private final int port;

    private MysqlService(String host, int port) {
        this.host = host;
        this.port = port;
    }

    /** A new server, whose settings and log the caller may change. It stops with the JVM. */
    public static MysqlService startMysql() {
        return start("MySQL", MysqlService::localMysql, "mysql:8.4");
    }

    /** As {@link #startMysql}. */
    public static MysqlService startMariaDb() {
        return start("MariaDB", MysqlService::localMariaDb, "mariadb:10.11");
    }

    /** The MariaDB of the tests that change none of its settings. */
    public static MysqlService shared() {
        return SHARED.get();
    }

    private static MysqlService start(String name, Callable<MysqlService> local, String image) {
        Provider.Policy policy = new Provider.Policy(
                System.getenv(), () -> DockerClientFactory.instance().isDockerAvailable());
        return new Provider<>(name, policy, local, () -> container(image)).get();
    }

    private static MysqlService localMysql() throws IOException, MissingServiceException {
        // MariaDB's server is on the PATH under the same name, and does not know this option.
        Path server = Programs.findOrInstall(
                "mysqld", List.of("--no-defaults", "--validate-config"), "mysql", "mysql-server");
        Path folder = Teardown.temporaryFolder("mysql");
        Programs.run(command(server, folder, List.of("--initialize-insecure")), Map.of(), LIMIT);
        return launch(server, folder, "--mysqlx=OFF");
    }

    private static MysqlService localMariaDb() throws IOException, MissingServiceException {
        Path server = Path.of("/usr/sbin/mariadbd");
        if (!Files.isExecutable(server)) {
            throw new MissingServiceException("install the package mariadb-server");
        }
        Path folder = Teardown.temporaryFolder("mariadb");
        Programs.run(command(Path.of("mariadb-install-db"), folder, List.of("--skip-test-db")), Map.of(), LIMIT);
        return launch(server, folder, "--loose-feedback=OFF");
    }

    private static List<String> command(Path program, Path folder, List<String> arguments) {
        return ImmutableList.<String>builder()
                .add(
                        program.toString(),
                        "--no-defaults",
                        "--datadir=" + folder + "/data",
                        "--user=" + System.getProperty("user.name"))
                .addAll(SETTINGS)
                .addAll(arguments)
                .build();
    }

    private static MysqlService launch(Path server, Path folder, String option) throws IOException {
        int port;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        Path account = Files.writeString(folder.resolve("account.sql"), ACCOUNT);
        Path log = folder.resolve("log");
        List<String> arguments = List.of(
                option,
                "--bind-address=127.0.0.1",
                "--port=" + port,
                "--socket=" + folder + "/socket",
                "--init-file=" + account);
        Process process = Programs.builder(command(server, folder, arguments), Map.of())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        Teardown.<AutoCloseable>atExit(() -> process.destroyForcibly().waitFor());
        long deadline = System.nanoTime() + LIMIT.toNanos();
        while (!Files.readString(log).contains("ready for connections")) {
            if (!process.isAlive() || System.nanoTime() > deadline) {
                throw new IOException("it did not come up: " + Files.readString(log));
            }
            Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(50));
        }
        return new MysqlService("127.0.0.1", port);
    }

    private static MysqlService container(String image) {
        GenericContainer<?> container = Teardown.atExit(new GenericContainer<>(image));
        container
                .withEnv("MYSQL_ROOT_PASSWORD", PASSWORD)
                .withCopyToContainer(
                        org.testcontainers.images.builder.Transferable.of(ACCOUNT),
                        "/docker-entrypoint-initdb.d/account.sql")
                .withCommand(SETTINGS.toArray(String[]::new))
                .withExposedPorts(CONTAINER_PORT)
                .waitingFor(org.testcontainers.containers.wait.strategy.Wait.forLogMessage(".*port: 3306 .*", 1)
                        .withStartupTimeout(LIMIT))
                .start();
        return new MysqlService(container.getHost(), container.getMappedPort(CONTAINER_PORT));
    }

    public String host() {
        return host;
    }

    public int port() {
        return port;
    }

    public Connection connect(String database) throws SQLException {
        return DriverManager.getConnection(
                "jdbc:mariadb://%s:%d/%s?allowPublicKeyRetrieval=true&tinyInt1isBit=false"
                        .formatted(host, port, database),
                USER,
                PASSWORD);
    }

    /** Creates a database, and gives its name. */
    public String createDatabase() throws SQLException {
        String name = Services.uniqueName();
        try (Connection connection = connect("");
                java.sql.Statement statement = connection.createStatement()) {
            statement.execute("CREATE DATABASE " + name);
        }
        return name;
    }
}
