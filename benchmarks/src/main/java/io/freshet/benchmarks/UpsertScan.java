package io.freshet.benchmarks;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.math.Quantiles;
import io.freshet.runtime.Freshet;
import io.freshet.runtime.Session;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * A scan of an upsert sink's table straight after its last commit, beside scans of the same rows fully compacted, and of
 * the table that Flink's writer makes of the same commits.
 */
final class UpsertScan {
    private static final int KEYS = 2_000_000;
    private static final int COMMITS = 1_000;
    private static final int UPDATES = 500;
    private static final int SCANS_PER_RUN = 5;

    private UpsertScan() {}

    static Lakehouse.Written write(Path folder, BenchmarkOptions options) throws IOException, InterruptedException {
        int keys = Math.max(UPDATES, (int) (KEYS * options.scale));
        int commits = (int) Math.ceil(COMMITS * Math.min(1, options.scale));
        System.err.println("Writing " + commits + " upsert commits with Freshet and with Flink");
        LakeEvents all = new LakeEvents(folder.resolve("all.jsonl"), keys);
        all.insert(keys);
        all.update(commits * UPDATES);
        Process flink = startFlink(all.file(), folder.resolve("flink"), keys, options);

        Map<String, String> tables = new HashMap<>();
        LakeEvents events = new LakeEvents(folder.resolve("events.jsonl"), keys);
        try (Freshet freshet = Lakehouse.open(folder, options)) {
            Session session = freshet.newSession();
            events.insert(keys);
            session.execute(LakeEvents.source(events.file()));
            session.execute(LakeEvents.sink("upserted", "SELECT * FROM events", "type = 'upsert', primary_key = 'id'"));
            long start = System.nanoTime();
            for (int commit = 0; commit < commits; commit++) {
                events.update(UPDATES);
                session.execute("FLUSH");
            }
            System.err.printf(
                    Locale.ROOT, "Freshet took %.0f ms a commit%n", TrinoBenchmark.millisSince(start) / commits);
            tables.put("upserted", Lakehouse.metadata(folder, "upserted"));
            session.execute("VACUUM FULL upserted_sink");
            tables.put("vacuumed", Lakehouse.metadata(folder, "upserted"));
        }
        tables.put("flink", Lakehouse.answer(flink, "Flink's writer"));
        String expected = events.sums(customer -> true);
        String title = String.format(
                Locale.ROOT, "Scan of %,d rows after %,d commits of %,d upserts:%n", keys, commits, UPDATES);
        return new Lakehouse.Written(tables, trino -> title + compare(trino, options, expected));
    }

    private static Process startFlink(Path input, Path table, int keys, BenchmarkOptions options)
            throws IOException, InterruptedException {
        List<String> launch = new FlinkContender(options.flinkHeapMegabytes, Map.of()).launchArguments();
        return Lakehouse.java(
                launch.subList(0, launch.size() - 1),
                List.of(
                        "io.freshet.benchmarks.flink.UpsertCommits",
                        input.toString(),
                        "file://" + table,
                        Integer.toString(keys),
                        Integer.toString(UPDATES)));
    }

    private static String compare(TrinoCluster trino, BenchmarkOptions options, String expected)
            throws IOException, SQLException {
        System.err.println("Scanning the upserted tables");
        trino.run("CREATE TABLE copied AS SELECT * FROM vacuumed");
        ListMultimap<String, Double> millis = ArrayListMultimap.create();
        for (int scan = -options.warmUps * 2 * SCANS_PER_RUN; scan < options.runs * SCANS_PER_RUN; scan++) {
            for (String table : List.of("upserted", "vacuumed", "copied")) {
                double time = scan(trino, table, expected);
                if (scan >= 0) {
                    millis.put(table, time);
                }
            }
        }
        // It is slow enough to need fewer scans, and its quickest counts.
        double flink = Double.MAX_VALUE;
        for (int scan = 0; scan < Math.min(2, options.warmUps + options.runs); scan++) {
            flink = Math.min(flink, scan(trino, "flink", expected));
        }
        millis.put("flink", flink);
        double compacted = Math.min(
                Quantiles.median().compute(millis.get("vacuumed")),
                Quantiles.median().compute(millis.get("copied")));
        StringBuilder report = new StringBuilder();
        for (Map.Entry<String, String> table : List.of(
                Map.entry("upserted", "Freshet, unattended"),
                Map.entry("vacuumed", "after VACUUM FULL"),
                Map.entry("copied", "Trino's own copy"),
                Map.entry("flink", "Flink, equality deletes"))) {
            double median = Quantiles.median().compute(millis.get(table.getKey()));
            report.append(String.format(
                    Locale.ROOT,
                    "  %-24s %,8.0f ms, %6.2f times the quicker compacted table; %s%n",
                    table.getValue(),
                    median,
                    median / compacted,
                    trino.rows("""
                            SELECT count_if(content = 0), 'data and', count_if(content > 0), 'delete files' FROM "%s$files"
                            """.formatted(table.getKey())).get(0)));
        }
        return report.toString();
    }

    private static double scan(TrinoCluster trino, String table, String expected) throws IOException, SQLException {
        long start = System.nanoTime();
        List<String> sums = trino.rows(LakeEvents.SUMS + table);
        double millis = TrinoBenchmark.millisSince(start);
        TrinoBenchmark.requireEqual("table " + table, sums, List.of(expected));
        return millis;
    }
}
