package io.freshet.benchmarks;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import com.google.common.math.Quantiles;
import io.freshet.engine.FreshetException;
import io.freshet.runtime.Freshet;
import io.freshet.runtime.Session;
import io.freshet.runtime.Settings;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Follows pgbench's database: its first copy and a backlog of changes, each beside PostgreSQL's own logical replication, and
 * then its live traffic. Freshet's times end when its Iceberg tables are committed.
 */
final class CdcBenchmark {
    private static final int BRANCHES = 20;
    private static final int BACKLOG_SECONDS = 15;
    private static final int LIVE_SECONDS = 30;
    private static final int CHANGES_PER_TRANSACTION = 4;
    private static final double WARM_UP_SHARE = 0.2;
    private static final long SAMPLE_MILLIS = 250;
    private static final Duration PATIENCE = Duration.ofHours(1);
    private static final String HISTORY_ROWS = "SELECT count(*) FROM pgbench_history";

    /** By table, a column to whose sum each transaction adds the same amount. */
    private static final Map<String, String> AMOUNTS =
            ImmutableMap.of("accounts", "abalance", "tellers", "tbalance", "branches", "bbalance", "history", "delta");

    private final ScratchPostgres server;
    private final Session freshet;
    private final String database;
    private final String replica;
    private final double scale;

    /** Something to be timed. */
    private interface Work {
        void run() throws IOException, SQLException, InterruptedException;
    }

    private CdcBenchmark(ScratchPostgres server, Session freshet, String database, double scale) {
        this.server = server;
        this.freshet = freshet;
        this.database = database;
        this.scale = scale;
        replica = database + "_replica";
    }

    static String run(BenchmarkOptions options) throws IOException, InterruptedException {
        List<String> reports = new ArrayList<>();
        try (ScratchPostgres server = new ScratchPostgres()) {
            for (int run = 0; run < options.warmUps + options.runsOr(1); run++) {
                boolean timed = run >= options.warmUps;
                System.err.println(timed ? "Timed run" : "Warm-up");
                try (Freshet freshet =
                        Freshet.open(Settings.of(server.folder().resolve("home" + run), options.freshetSettings))) {
                    String report = new CdcBenchmark(
                                    server,
                                    freshet.newSession(),
                                    "run" + run,
                                    options.scale * (timed ? 1 : WARM_UP_SHARE))
                            .measure();
                    if (timed) {
                        reports.add(report);
                    }
                }
            }
        } catch (SQLException | FreshetException e) {
            throw new IOException(e.getMessage(), e);
        }
        return String.join(System.lineSeparator(), reports);
    }

    private String measure() throws IOException, SQLException, InterruptedException {
        String branches = Long.toString(scaled(BRANCHES));
        prepare(database, "dtgvp", branches);
        prepare(replica, "dtp", branches);
        String report =
                String.format(Locale.ROOT, "pgbench at scale %s, beside a subscription in the same server%n", branches)
                        + copy()
                        + backlog()
                        + live();
        verify();
        freshet.execute("DROP SOURCE bank CASCADE");
        return report;
    }

    private long scaled(int amount) {
        return Math.max(1, Math.round(amount * scale));
    }

    /** The history gets a primary key, which pgbench leaves out. */
    private void prepare(String name, String steps, String branches)
            throws IOException, SQLException, InterruptedException {
        execute("postgres", "CREATE DATABASE " + name);
        server.run("pgbench", "--initialize", "--quiet", "--init-steps=" + steps, "--scale=" + branches, name);
        execute(name, "ALTER TABLE pgbench_history ADD id bigserial PRIMARY KEY", "CHECKPOINT");
    }

    private String copy() throws IOException, SQLException, InterruptedException {
        execute(
                database,
                "CREATE PUBLICATION everything FOR ALL TABLES",
                "SELECT pg_create_logical_replication_slot('peer', 'pgoutput')");
        double theirs = seconds(() -> {
            execute(
                    replica,
                    "CREATE SUBSCRIPTION peer CONNECTION '%s' PUBLICATION everything WITH (create_slot = false)"
                            .formatted(server.connectionString(database)));
            awaitInReplica("SELECT bool_and(srsubstate IN ('f', 's', 'r')) FROM pg_subscription_rel");
        });
        awaitInReplica("SELECT bool_and(srsubstate = 'r') FROM pg_subscription_rel");
        execute(replica, "ALTER SUBSCRIPTION peer DISABLE");
        freshet.execute("CREATE SOURCE bank WITH (" + server.sourceOptions(database) + ")");
        double ours = seconds(() -> AMOUNTS.keySet()
                .forEach(table -> freshet.execute(
                        "CREATE TABLE pgbench_%1$s (*) FROM bank TABLE 'pgbench_%1$s'".formatted(table))));
        AMOUNTS.forEach((table, amount) -> freshet.execute(
                "CREATE MATERIALIZED VIEW %1$s AS SELECT coalesce(sum(%2$s), 0) AS total FROM pgbench_%1$s"
                        .formatted(table, amount)));
        freshet.execute("CREATE MATERIALIZED VIEW newest AS SELECT max(mtime) AS written FROM pgbench_history");
        return compared("First copy", count("SELECT count(*) FROM pgbench_accounts"), "rows", ours, theirs);
    }

    private String backlog() throws IOException, SQLException, InterruptedException {
        freshet.execute("ALTER SOURCE bank PAUSE");
        double alone = ScratchPostgres.rateOf(pgbench(BACKLOG_SECONDS));
        long transactions = count(HISTORY_ROWS);
        long last = count("SELECT max(id) FROM pgbench_history");
        double ours = seconds(() -> {
            freshet.execute("ALTER SOURCE bank RESUME");
            freshet.execute("FLUSH");
        });
        double theirs = seconds(() -> {
            execute(replica, "ALTER SUBSCRIPTION peer ENABLE");
            awaitInReplica("SELECT max(id) = " + last + " FROM pgbench_history");
        });
        execute(replica, "DROP SUBSCRIPTION peer");
        return compared("Backlog", CHANGES_PER_TRANSACTION * transactions, "changes", ours, theirs)
                + String.format(
                        Locale.ROOT,
                        "pgbench by itself wrote %,.0f transactions/s; Freshet read them %.2f times as fast%n",
                        alone,
                        transactions / ours / alone);
    }

    /** Each sample also checks that no transaction shows in part. */
    private String live() throws IOException, SQLException, InterruptedException {
        List<Double> lags = new ArrayList<>();
        Process pgbench = pgbench(LIVE_SECONDS);
        for (long start = System.currentTimeMillis(); !pgbench.waitFor(SAMPLE_MILLIS, TimeUnit.MILLISECONDS); ) {
            List<String> row =
                    rows("SELECT CAST(extract(epoch FROM written) * 1000 AS BIGINT), a.total, t.total, b.total, h.total FROM newest, accounts a, tellers t, branches b, history h")
                            .get(0);
            lags.add((double) (System.currentTimeMillis() - Math.max(start, Long.parseLong(row.get(0)))));
            if (Set.copyOf(row.subList(1, row.size())).size() > 1) {
                throw new IOException("a query saw part of a transaction: " + row);
            }
        }
        double drain = seconds(() -> freshet.execute("FLUSH"));
        double rate = ScratchPostgres.rateOf(pgbench);
        double[] sorted =
                lags.stream().mapToDouble(Double::doubleValue).sorted().toArray();
        return String.format(
                Locale.ROOT,
                "Live for %d s: %,.0f transactions/s (%,.0f changes/s); the views were %,.0f ms behind at the median and %,.0f ms at most; all was committed %.1f s after the end%n",
                scaled(LIVE_SECONDS),
                rate,
                CHANGES_PER_TRANSACTION * rate,
                Quantiles.median().compute(sorted),
                sorted[sorted.length - 1],
                drain);
    }

    private void verify() throws IOException, SQLException {
        for (Map.Entry<String, String> table : AMOUNTS.entrySet()) {
            String key =
                    table.getKey().equals("history") ? "id" : table.getKey().charAt(0) + "id";
            for (String figure : List.of("count(*)", "sum(%s * (%s %% 1009))".formatted(table.getValue(), key))) {
                String query = "SELECT " + figure + " FROM pgbench_" + table.getKey();
                if (Long.parseLong(rows(query).get(0).get(0)) != count(query)) {
                    throw new IOException("Freshet and PostgreSQL disagree on " + query);
                }
            }
        }
    }

    private Process pgbench(int seconds) throws IOException {
        return server.start(
                "pgbench",
                "--no-vacuum",
                "--protocol=prepared",
                "--client=4",
                "--jobs=2",
                "--time=" + scaled(seconds),
                database);
    }

    private static String compared(String phase, long count, String unit, double ours, double theirs) {
        return String.format(
                Locale.ROOT,
                "%1$s of %2$,d %3$s: Freshet %4$,.0f %3$s/s, PostgreSQL %5$,.0f %3$s/s, ratio %6$.2f%n",
                phase,
                count,
                unit,
                count / ours,
                count / theirs,
                theirs / ours);
    }

    private static double seconds(Work work) throws IOException, SQLException, InterruptedException {
        long start = System.nanoTime();
        work.run();
        return (System.nanoTime() - start) / 1e9;
    }

    private List<List<String>> rows(String query) {
        return freshet.execute(query).text(freshet.timeZone());
    }

    private void execute(String name, String... statements) throws SQLException {
        try (Connection connection = server.connect(name);
                java.sql.Statement statement = connection.createStatement()) {
            for (String sql : statements) {
                statement.execute(sql);
            }
        }
    }

    private long count(String query) throws SQLException {
        try (Connection connection = server.connect(database)) {
            return Long.parseLong(requireNonNull(valueOf(connection, query)));
        }
    }

    private void awaitInReplica(String condition) throws IOException, SQLException, InterruptedException {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        try (Connection connection = server.connect(replica)) {
            while (!"t".equals(valueOf(connection, condition))) {
                if (System.nanoTime() - deadline > 0) {
                    throw new IOException("the subscription has not caught up");
                }
                Thread.sleep(20);
            }
        }
    }

    private static @Nullable String valueOf(Connection connection, String query) throws SQLException {
        try (java.sql.Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(query)) {
            return result.next() ? result.getString(1) : null;
        }
    }
}
