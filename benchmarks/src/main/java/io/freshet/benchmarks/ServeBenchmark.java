package io.freshet.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.math.Quantiles;
import io.freshet.cli.Main;
import io.freshet.cli.kafka.LocalBroker;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * Has pgbench look up a view's rows by key through {@code freshet serve}, and the same rows in a table of PostgreSQL.
 *
 * <p>Events change random rows of the view while it is read. PostgreSQL is read with nothing else running.
 */
final class ServeBenchmark {
    private static final int ACCOUNTS = 1_000_000;
    private static final int EVENTS_PER_SECOND = 5000;
    private static final int CLIENTS = 16;
    private static final int RUN_SECONDS = 10;
    private static final int WARM_UP_SECONDS = 10;
    private static final int HEAP_MEGABYTES = 2048;
    private static final long PAUSE_MILLIS = 10;
    private static final List<String> MODES = List.of("prepared", "simple");
    private static final String TOPIC = "payments";
    private static final Pattern PORT = Pattern.compile(" -p (\\d+) ");

    private final ScratchPostgres postgres;
    private final KafkaProducer<String, String> producer;
    private final Connection freshet;
    private final String port;
    private final long[] balances;
    private final SplittableRandom random = new SplittableRandom(1);
    private long sent;

    private ServeBenchmark(
            ScratchPostgres postgres,
            KafkaProducer<String, String> producer,
            Connection freshet,
            String port,
            int accounts) {
        this.postgres = postgres;
        this.producer = producer;
        this.freshet = freshet;
        this.port = port;
        balances = new long[accounts];
    }

    static String run(BenchmarkOptions options) throws IOException, InterruptedException {
        try (ScratchPostgres postgres = new ScratchPostgres();
                LocalBroker broker = LocalBroker.start(postgres.folder().resolve("broker"), 0);
                KafkaProducer<String, String> producer = new KafkaProducer<>(
                        Map.of(
                                "bootstrap.servers",
                                broker.address(),
                                "max.in.flight.requests.per.connection",
                                1,
                                "batch.size",
                                256 << 10),
                        new StringSerializer(),
                        new StringSerializer())) {
            Process server = startServer(postgres.folder().resolve("home"), options);
            Thread killer = new Thread(server::destroyForcibly);
            Runtime.getRuntime().addShutdownHook(killer);
            try {
                Matcher port =
                        PORT.matcher(String.valueOf(server.inputReader(UTF_8).readLine()));
                if (!port.find()) {
                    throw new IOException("freshet serve did not start");
                }
                try (Connection freshet = DriverManager.getConnection(
                        "jdbc:postgresql://127.0.0.1:" + port.group(1) + "/dev?user=root")) {
                    ServeBenchmark benchmark = new ServeBenchmark(
                            postgres, producer, freshet, port.group(1), (int) Math.ceil(ACCOUNTS * options.scale));
                    benchmark.load(broker.address());
                    return benchmark.measure(options);
                }
            } finally {
                server.toHandle().destroy();
                server.waitFor();
                Runtime.getRuntime().removeShutdownHook(killer);
            }
        } catch (SQLException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    private static Process startServer(Path home, BenchmarkOptions options) throws IOException {
        Files.write(
                Files.createDirectories(home).resolve("freshet.properties"),
                options.freshetSettings.entrySet().stream()
                        .map(Object::toString)
                        .toList());
        int heap = options.heapOr(HEAP_MEGABYTES);
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+UseParallelGC",
                "-Xms" + heap + "m",
                "-Xmx" + heap + "m"));
        command.addAll(options.jvmOptions);
        command.addAll(List.of(
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName(),
                "serve",
                "--home",
                home.toString(),
                "--port",
                "0",
                "--http-port",
                "0"));
        ProcessBuilder builder = new ProcessBuilder(command).redirectError(Redirect.INHERIT);
        builder.environment().keySet().removeAll(Set.of("FRESHET_PASSWORD", "FRESHET_TOKEN"));
        return builder.start();
    }

    private void load(String broker) throws SQLException {
        System.err.printf(Locale.ROOT, "Loading %,d accounts%n", balances.length);
        for (int account = 0; account < balances.length; account++) {
            send(account, account % 1000);
        }
        producer.flush();
        execute(freshet, """
                CREATE SOURCE payments (account BIGINT, amount INT) WITH (connector = 'kafka', topic = '%s',
                  properties.bootstrap.server = '%s', scan.startup.mode = 'earliest') FORMAT PLAIN ENCODE JSON;
                CREATE MATERIALIZED VIEW balances AS
                  SELECT account, count(*) AS events, sum(amount) AS balance FROM payments GROUP BY account;
                FLUSH""".formatted(TOPIC, broker));
        try (Connection peer = postgres.connect("postgres")) {
            execute(peer, """
                    CREATE TABLE balances AS SELECT account::bigint, 1::bigint AS events, account::bigint %% 1000 AS balance
                      FROM generate_series(0, %d) account;
                    ALTER TABLE balances ADD PRIMARY KEY (account)""".formatted(balances.length - 1));
            execute(peer, "VACUUM (FREEZE, ANALYZE) balances");
            execute(peer, "CHECKPOINT");
        }
    }

    private String measure(BenchmarkOptions options) throws IOException, InterruptedException, SQLException {
        // With \gset, pgbench fails unless a lookup gives exactly one row.
        Files.writeString(postgres.folder().resolve("lookup.sql"), """
                \\set account random(0, %d)
                SELECT events, balance FROM balances WHERE account = :account \\gset
                """.formatted(balances.length - 1));
        StringBuilder report = new StringBuilder(String.format(
                Locale.ROOT,
                "%,d rows, %d clients, %,d events/s into Freshet, median of %d runs of %d s, %d cores%n%-10s %12s %14s %7s %24s%n",
                balances.length,
                CLIENTS,
                EVENTS_PER_SECOND,
                options.runs,
                RUN_SECONDS,
                Runtime.getRuntime().availableProcessors(),
                "lookups/s",
                "Freshet",
                "PostgreSQL",
                "ratio",
                "largest lag at the end"));
        for (String mode : options.chosen(MODES, name -> name)) {
            for (int run = 0; run < options.warmUps; run++) {
                readFreshet(mode, WARM_UP_SECONDS, new ArrayList<>());
                ScratchPostgres.rateOf(pgbench(mode, 2, "postgres"));
            }
            List<Double> ours = new ArrayList<>();
            List<Double> theirs = new ArrayList<>();
            List<Double> lags = new ArrayList<>();
            for (int run = 0; run < options.runs; run++) {
                ours.add(readFreshet(mode, RUN_SECONDS, lags));
                theirs.add(ScratchPostgres.rateOf(pgbench(mode, RUN_SECONDS, "postgres")));
                System.err.printf(
                        Locale.ROOT, "%-8s Freshet %,.0f, PostgreSQL %,.0f%n", mode, ours.get(run), theirs.get(run));
            }
            double rate = Quantiles.median().compute(ours);
            double peerRate = Quantiles.median().compute(theirs);
            report.append(String.format(
                    Locale.ROOT,
                    "%-10s %,12.0f %,14.0f %7.2f %22.2f s%n",
                    mode,
                    rate,
                    peerRate,
                    rate / peerRate,
                    Collections.max(lags)));
        }
        return report.toString();
    }

    /** Gives the rate of lookups, and adds how many seconds of events the view lacked when they ended. */
    private double readFreshet(String mode, int seconds, List<Double> lags)
            throws IOException, InterruptedException, SQLException {
        Process pgbench = pgbench(mode, seconds, "port=" + port + " dbname=dev");
        long start = System.nanoTime();
        for (long due = 0; !pgbench.waitFor(PAUSE_MILLIS, TimeUnit.MILLISECONDS); ) {
            for (; due < (System.nanoTime() - start) / 1e9 * EVENTS_PER_SECOND; due++) {
                send(random.nextInt(balances.length), random.nextInt(1000));
            }
        }
        lags.add((double) (sent - number("SELECT sum(events) FROM balances")) / EVENTS_PER_SECOND);
        producer.flush();
        verify();
        return ScratchPostgres.rateOf(pgbench);
    }

    /** Checks the total, and some lookups. */
    private void verify() throws IOException, SQLException {
        execute(freshet, "FLUSH");
        TrinoBenchmark.requireEqual("the count of events", number("SELECT sum(events) FROM balances"), sent);
        for (int account : random.ints(1000, 0, balances.length).toArray()) {
            TrinoBenchmark.requireEqual(
                    "account " + account,
                    number("SELECT balance FROM balances WHERE account = " + account),
                    balances[account]);
        }
    }

    private void send(int account, int amount) {
        balances[account] += amount;
        sent++;
        Future<?> unused =
                producer.send(new ProducerRecord<>(TOPIC, "{\"account\":" + account + ",\"amount\":" + amount + "}"));
    }

    private Process pgbench(String mode, int seconds, String database) throws IOException {
        return postgres.start(
                "pgbench",
                "--no-vacuum",
                "--client=" + CLIENTS,
                "--protocol=" + mode,
                "--time=" + seconds,
                "--file=lookup.sql",
                database);
    }

    private long number(String query) throws SQLException {
        try (Statement statement = freshet.createStatement();
                ResultSet result = statement.executeQuery(query)) {
            return result.next() ? result.getLong(1) : -1;
        }
    }

    private static void execute(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }
}
