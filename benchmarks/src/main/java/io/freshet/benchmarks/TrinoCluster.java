package io.freshet.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Joiner;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/** A coordinator and one worker, as {@code ./freshet trino} starts them on a new home, and one connection to them. */
final class TrinoCluster implements AutoCloseable {
    private static final String ANNOUNCEMENT = "Trino is listening on http://";
    private static final String JVM = "-Xmx6g -Xms2g";

    private final Path home;
    private final Process process;
    private final Connection connection;

    private TrinoCluster(Path home, Process process, Connection connection) {
        this.home = home;
        this.process = process;
        this.connection = connection;
    }

    static TrinoCluster start(BenchmarkOptions options) throws IOException, SQLException {
        Path home = Files.createTempDirectory("freshet-bench-trino");
        Map<String, String> settings = new HashMap<>(Map.of("memory", "2GB"));
        settings.putAll(options.freshetSettings);
        Files.writeString(
                home.resolve("freshet.properties"),
                Joiner.on('\n').withKeyValueSeparator('=').join(settings));
        ProcessBuilder builder = new ProcessBuilder(
                        System.getProperty("freshet.launcher", "./freshet"),
                        "trino",
                        "--home",
                        home.toString(),
                        "--port",
                        "0",
                        "--workers",
                        "1")
                .redirectError(ProcessBuilder.Redirect.INHERIT);
        builder.environment().put("FRESHET_JAVA_OPTS", JVM + " " + String.join(" ", options.jvmOptions));
        Process process = builder.start();
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroy));
        String line = process.inputReader(UTF_8).readLine();
        if (line == null || !line.startsWith(ANNOUNCEMENT)) {
            throw new IOException("./freshet trino did not start");
        }
        return new TrinoCluster(
                home,
                process,
                DriverManager.getConnection(
                        "jdbc:trino://" + line.substring(ANNOUNCEMENT.length()) + "/freshet/public?user=bench"));
    }

    Path home() {
        return home;
    }

    void run(String... statements) throws SQLException {
        for (String text : statements) {
            try (Statement statement = connection.createStatement()) {
                statement.execute(text);
            }
        }
    }

    long update(String text) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            return statement.executeLargeUpdate(text);
        }
    }

    /** The rows as text, sorted. */
    List<String> rows(String query) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(query)) {
            List<String> rows = new ArrayList<>();
            while (result.next()) {
                StringJoiner row = new StringJoiner(" ");
                for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                    row.add(result.getString(column));
                }
                rows.add(row.toString());
            }
            Collections.sort(rows);
            return rows;
        }
    }

    long number(String query) throws SQLException {
        return Long.parseLong(rows(query).get(0));
    }

    /** Copies a TPC-H table into an Iceberg table, unless that is there. */
    void load(String table, double scale) throws SQLException {
        System.err.println("Loading " + table);
        run("CREATE TABLE IF NOT EXISTS %s AS SELECT * FROM tpch.\"sf%s\".%s"
                .formatted(table, BigDecimal.valueOf(scale).stripTrailingZeros().toPlainString(), table));
    }

    @Override
    public void close() throws IOException, SQLException {
        try (connection) {
            process.destroy();
            process.onExit().join();
        } finally {
            MoreFiles.deleteRecursively(home, RecursiveDeleteOption.ALLOW_INSECURE);
        }
    }
}
