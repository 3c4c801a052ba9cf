package io.freshet.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A PostgreSQL server on loopback, with logical decoding on and its files in a folder that it deletes when closed. */
final class ScratchPostgres implements AutoCloseable {
    private static final Pattern RATE = Pattern.compile("tps = ([\\d.]+)");
    private static final String USER = "postgres";

    private final Path programs = programs();
    private final Path folder = Files.createTempDirectory("freshet-bench");
    private final String password = UUID.randomUUID().toString();
    private final List<String> asOwner = new ArrayList<>();
    private final Thread abandon = new Thread(this::stop);
    private final int port;

    ScratchPostgres() throws IOException, InterruptedException {
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        Runtime.getRuntime().addShutdownHook(abandon);
        Path secret = Files.writeString(folder.resolve("password"), password);
        if (System.getProperty("user.name").equals("root")) {
            // PostgreSQL refuses to run as root.
            Files.setOwner(
                    folder,
                    folder.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("nobody"));
            asOwner.addAll(List.of("setpriv", "--reuid=nobody", "--regid=65534", "--clear-groups"));
        }
        run(
                "initdb",
                "--username=" + USER,
                "--pwfile=" + secret,
                "--auth=md5",
                "--encoding=UTF8",
                "--no-locale",
                "--no-sync");
        Files.writeString(folder.resolve("data/postgresql.auto.conf"), """
                listen_addresses = '127.0.0.1'
                unix_socket_directories = ''
                wal_level = logical
                synchronous_commit = off
                shared_buffers = 1GB
                max_wal_size = 4GB
                wal_retrieve_retry_interval = 100ms
                timezone = UTC
                """);
        run("pg_ctl", "start", "--wait", "--log=" + folder.resolve("log"));
    }

    /** Debian keeps the server's programs off the PATH. */
    private static Path programs() throws IOException {
        Path debian = Path.of("/usr/lib/postgresql");
        List<Path> versions = Files.isDirectory(debian) ? MoreFiles.listFiles(debian) : List.of();
        return Stream.concat(
                        Splitter.on(File.pathSeparatorChar)
                                .splitToStream(System.getenv().getOrDefault("PATH", ""))
                                .map(Path::of),
                        versions.stream().sorted(Comparator.reverseOrder()).map(version -> version.resolve("bin")))
                .filter(place -> Stream.of("initdb", "pg_ctl", "pgbench")
                        .allMatch(name -> Files.isExecutable(place.resolve(name))))
                .findFirst()
                .orElseThrow(() ->
                        new IOException("this benchmark needs PostgreSQL's initdb, pg_ctl and pgbench on the PATH"))
                .toAbsolutePath();
    }

    /** Starts one of PostgreSQL's programs, aimed at this server. */
    Process start(String program, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(asOwner);
        command.add(programs.resolve(program).toString());
        command.addAll(List.of(arguments));
        ProcessBuilder builder =
                new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true);
        builder.environment().keySet().removeIf(name -> name.startsWith("PG"));
        builder.environment()
                .putAll(Map.of(
                        "PGDATA",
                        folder + "/data",
                        "PGHOST",
                        "127.0.0.1",
                        "PGPORT",
                        Integer.toString(port),
                        "PGUSER",
                        USER,
                        "PGPASSWORD",
                        password,
                        "LC_ALL",
                        "C"));
        return builder.start();
    }

    String run(String program, String... arguments) throws IOException, InterruptedException {
        return outputOf(start(program, arguments));
    }

    /** Waits for a program, which must succeed. */
    static String outputOf(Process process) throws IOException, InterruptedException {
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (process.waitFor() != 0) {
            throw new IOException("a program of PostgreSQL failed: " + output);
        }
        return output;
    }

    /** Waits for pgbench, and gives its transactions a second. */
    static double rateOf(Process pgbench) throws IOException, InterruptedException {
        String output = outputOf(pgbench);
        return RATE.matcher(output)
                .results()
                .map(rate -> Double.parseDouble(rate.group(1)))
                .findFirst()
                .orElseThrow(() -> new IOException("pgbench gave no rate: " + output));
    }

    Connection connect(String database) throws SQLException {
        return DriverManager.getConnection("jdbc:postgresql://127.0.0.1:" + port + "/" + database, USER, password);
    }

    /** How a subscription reaches a database. */
    String connectionString(String database) {
        return "host=127.0.0.1 port=%s user=%s password=%s dbname=%s".formatted(port, USER, password, database);
    }

    /** How a source does. */
    String sourceOptions(String database) {
        return "connector = 'postgres-cdc', hostname = '127.0.0.1', port = '%s', username = '%s', password = '%s', database.name = '%s'"
                .formatted(port, USER, password, database);
    }

    /** Where others may keep files that are to go with the server's. */
    Path folder() {
        return folder;
    }

    private void stop() {
        try {
            if (Files.exists(folder.resolve("data/postmaster.pid"))) {
                run("pg_ctl", "stop", "--wait", "--mode=immediate");
            }
            MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
        } catch (IOException e) {
            System.err.println("warning: cannot remove the server in " + folder + ": " + e.getMessage());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public void close() {
        Runtime.getRuntime().removeShutdownHook(abandon);
        stop();
    }
}
