package io.freshet.testing;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Iterables;
import com.google.common.io.Resources;
import java.io.Closeable;
import java.io.IOException;
import java.net.URI;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A Trino coordinator and one worker, in JVMs of their own, as {@code ./freshet trino} starts them from the built zip.
 * Catalog {@code freshet} is on the embedded catalog, and {@code tpch} has standard column names and decimals.
 *
 * <p>With {@code -Dfreshet.trino=http://127.0.0.1:8080}, a cluster that is already running stands in for it.
 */
public final class TrinoService {
    /** Held by a test that uses the cluster: tests restart it, and a flush waits for every view in it. */
    public static final String LOCK = "trino";

    private static final String USER = "admin";
    private static final String ANNOUNCEMENT = "Trino is listening on ";
    private static final String JVM = "-Xmx1500m -XX:TieredStopAtLevel=1";
    private static final Path LAUNCHER =
            Path.of("..", "freshet").toAbsolutePath().normalize();
    private static final Provider<TrinoService> SHARED = new Provider<>(
            "Trino", new Provider.Policy(Map.of(), () -> false), TrinoService::local, TrinoService::local);

    private final Path home;
    private final ReadWriteLock restarts = new ReentrantReadWriteLock();
    private @Nullable Process process;
    private URI address;

    private TrinoService(Path home, URI address) {
        this.home = home;
        this.address = address;
    }

    /** The cluster of all this JVM's tests, which starts on first use. */
    public static TrinoService shared() {
        return SHARED.get();
    }

    private static TrinoService local() throws IOException {
        String running = System.getProperty("freshet.trino");
        if (running != null) {
            return new TrinoService(Path.of(System.getProperty("freshet.trino.home", ".freshet")), URI.create(running));
        }
        TrinoService trino = new TrinoService(Teardown.temporaryFolder("trino"), URI.create(""));
        Teardown.atExit(trino::kill);
        trino.configure();
        trino.start();
        return trino;
    }

    public Path home() {
        return home;
    }

    public URI address() {
        return address;
    }

    /** A connection in UTC, for a user who may do anything, to a schema of catalog {@code freshet}. */
    public Connection connect(String schema) throws SQLException {
        return connect(USER, "freshet", schema);
    }

    public Connection connect(String user, String catalog, String schema) throws SQLException {
        return DriverManager.getConnection(
                "jdbc:trino://%s/%s/%s?user=%s&timezone=UTC".formatted(address.getAuthority(), catalog, schema, user));
    }

    /** Creates a schema in catalog {@code freshet}, and gives its name. */
    public String createSchema() throws SQLException {
        String schema = Services.uniqueName();
        try (Connection connection = connect("public");
                Statement statement = connection.createStatement()) {
            statement.execute("CREATE SCHEMA " + schema);
        }
        return schema;
    }

    /** Kills every node without warning, and starts the cluster again on the same home and port. */
    public void killAndRestart() throws IOException {
        checkState(process != null, "A cluster that the tests did not start cannot be restarted");
        restarts.writeLock().lock();
        try {
            kill();
            start();
        } finally {
            restarts.writeLock().unlock();
        }
    }

    /** Holds restarts off until it is closed. A test that uses only a catalog of its own then needs no {@link #LOCK}. */
    public Closeable keepUp() {
        restarts.readLock().lock();
        return restarts.readLock()::unlock;
    }

    /** Tests may create catalogs, and SQL may name files under {@code HOME/files}. The rules restrict only some users. */
    private void configure() throws IOException {
        Path etc = Files.createDirectories(home.resolve("trino/etc"));
        Files.writeString(etc.resolve("config.properties"), "catalog.management=dynamic\n");
        Files.writeString(
                etc.resolve("access-control.properties"),
                "access-control.name=file\nsecurity.config-file=etc/rules.json\n");
        Files.write(etc.resolve("rules.json"), Resources.toByteArray(Resources.getResource("trino-rules.json")));
        Files.writeString(
                Files.createDirectories(etc.resolve("catalog")).resolve("freshet.properties"),
                "connector.name=freshet\nfreshet.home=${ENV:FRESHET_HOME}\nfreshet.allowed-local-paths=${ENV:FRESHET_HOME}/files\n"
                        + "iceberg.register-table-procedure.enabled=true\niceberg.add-files-procedure.enabled=true\n");
    }

    private void start() throws IOException {
        List<String> command =
                new ArrayList<>(List.of(LAUNCHER.toString(), "trino", "--home", home.toString(), "--workers", "1"));
        command.addAll(List.of("--port", Integer.toString(Math.max(0, address.getPort()))));
        Path errors = home.resolve("launcher.log");
        process = Programs.builder(
                        command,
                        Map.of(
                                "FRESHET_TRINO_PLUGIN",
                                pluginZip().toString(),
                                "FRESHET_JAVA_OPTS",
                                JVM,
                                "AWS_EC2_METADATA_DISABLED",
                                "true"))
                .redirectError(errors.toFile())
                .start();
        String line = process.inputReader(UTF_8).readLine();
        if (line == null || !line.startsWith(ANNOUNCEMENT)) {
            throw new IOException("./freshet trino did not start: " + Files.readString(errors));
        }
        address = URI.create(line.substring(ANNOUNCEMENT.length()));
    }

    private static Path pluginZip() throws IOException {
        try (DirectoryStream<Path> zips =
                Files.newDirectoryStream(LAUNCHER.resolveSibling("trino-streaming-plugin/target"), "*.zip")) {
            return Iterables.getOnlyElement(zips);
        }
    }

    private void kill() {
        if (process != null) {
            List<ProcessHandle> all = Stream.concat(process.descendants(), Stream.of(process.toHandle()))
                    .toList();
            all.forEach(ProcessHandle::destroyForcibly);
            all.forEach(handle -> handle.onExit().join());
        }
    }
}
