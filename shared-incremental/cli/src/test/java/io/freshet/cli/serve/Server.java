package io.freshet.cli.serve;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.cli.Main;
import io.freshet.cli.process.Lifetime;
import io.freshet.cli.process.Streams;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** {@code freshet serve} inside this JVM, on free ports. */
final class Server implements AutoCloseable {
    private static final Pattern PORTS = Pattern.compile("(?s)-p (\\d+) .*Status +(\\w+)://.*:(\\d+)/\\R");
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final HttpClient HTTP = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();

    private final Lifetime lifetime = new Lifetime();
    private final StringWriter errors = new StringWriter();
    private final CompletableFuture<Integer> status;
    private final int port;
    private final URI site;

    Server(Path home, String... options) throws Exception {
        StringWriter out = new StringWriter();
        Streams streams = new Streams(
                new ByteArrayInputStream(new byte[0]), new PrintWriter(out), new PrintWriter(errors), false);
        String[] arguments = Stream.concat(
                        Stream.of("serve", "--home", home.toString(), "--port", "0", "--http-port", "0"),
                        Stream.of(options))
                .toArray(String[]::new);
        status = CompletableFuture.supplyAsync(
                () -> Main.run(streams, lifetime, arguments), work -> new Thread(work).start());
        await(() -> status.isDone() || PORTS.matcher(out.toString()).find());
        Matcher ports = PORTS.matcher(out.toString());
        assertThat(ports.find()).as(errors.toString()).isTrue();
        port = Integer.parseInt(ports.group(1));
        site = URI.create(ports.group(2) + "://127.0.0.1:" + ports.group(3));
    }

    static void await(Callable<Boolean> condition) throws Exception {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (!condition.call()) {
            assertThat(deadline - System.nanoTime()).as("the time left to wait").isPositive();
            Thread.sleep(20);
        }
    }

    /** Runs statements, and gives the rows of the first with spaces between their values. */
    static List<String> run(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            return statement.execute(sql) ? rows(statement.getResultSet()) : List.of();
        }
    }

    /** The named columns of all rows, or with no names all their columns. */
    static List<String> rows(ResultSet result, String... columns) throws SQLException {
        try (result) {
            List<String> rows = new ArrayList<>();
            while (result.next()) {
                List<String> values = new ArrayList<>();
                int count = columns.length == 0 ? result.getMetaData().getColumnCount() : columns.length;
                for (int index = 0; index < count; index++) {
                    values.add(String.valueOf(
                            columns.length == 0 ? result.getString(index + 1) : result.getString(columns[index])));
                }
                rows.add(String.join(" ", values));
            }
            return rows;
        }
    }

    int port() {
        return port;
    }

    URI address(String path) {
        return site.resolve(path);
    }

    String errors() {
        return errors.toString();
    }

    /** A connection with these options of pgjdbc, such as {@code password=x}. */
    Connection connect(String... options) throws SQLException {
        return java.sql.DriverManager.getConnection(
                "jdbc:postgresql://127.0.0.1:" + port + "/dev?user=root&" + String.join("&", options));
    }

    HttpResponse<String> get(String path) throws IOException, InterruptedException {
        return send(HttpRequest.newBuilder(address(path)));
    }

    HttpResponse<String> send(HttpRequest.Builder request) throws IOException, InterruptedException {
        return HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
    }

    /** The value of the one series whose line starts so; NaN if there is none. */
    double metric(String series) throws IOException, InterruptedException {
        return get("/metrics")
                .body()
                .lines()
                .filter(line -> line.startsWith(series + " "))
                .mapToDouble(line -> Double.parseDouble(line.substring(series.length())))
                .findFirst()
                .orElse(Double.NaN);
    }

    @Override
    public void close() {
        lifetime.requestStop();
        assertThat(status.orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS).join())
                .as(errors.toString())
                .isZero();
    }
}
