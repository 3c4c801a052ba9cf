package io.freshet.benchmarks;

import io.freshet.runtime.Freshet;
import io.freshet.runtime.Session;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The bytes that Trino reads for 1% of the customers, from sinks of the same commits with and without a sort order. */
final class SortedScan {
    private static final int ROWS = 3_000_000;
    private static final int COMMITS = 45;
    private static final int FIRST = LakeEvents.CUSTOMERS / 2;
    private static final int LAST = FIRST + LakeEvents.CUSTOMERS / 100 - 1;
    private static final Pattern INPUT = Pattern.compile("Physical input: ([\\d.]+)([kMG]?)B");

    private SortedScan() {}

    static Lakehouse.Written write(Path folder, BenchmarkOptions options) throws IOException {
        System.err.println("Writing a sorted and an unsorted table");
        int batch = Math.max(LakeEvents.CUSTOMERS / 100, (int) (ROWS * options.scale / COMMITS));
        LakeEvents events = new LakeEvents(folder.resolve("events.jsonl"), batch * COMMITS);
        Map<String, String> tables = new LinkedHashMap<>();
        try (Freshet freshet = Lakehouse.open(folder, options)) {
            Session session = freshet.newSession();
            session.execute(LakeEvents.source(events.file()));
            session.execute(LakeEvents.sink("unsorted", "SELECT * FROM events", "type = 'append-only'"));
            session.execute(
                    LakeEvents.sink("sorted", "SELECT * FROM events", "type = 'append-only', sorted_by = 'customer'"));
            for (int commit = 0; commit < COMMITS; commit++) {
                events.insert(batch);
                session.execute("FLUSH");
            }
            tables.put("unsorted", Lakehouse.metadata(folder, "unsorted"));
            tables.put("sorted_unattended", Lakehouse.metadata(folder, "sorted"));
            session.execute("VACUUM sorted_sink");
            tables.put("sorted_vacuumed", Lakehouse.metadata(folder, "sorted"));
        }
        String expected = events.sums(customer -> customer >= FIRST && customer <= LAST);
        return new Lakehouse.Written(tables, trino -> {
            StringBuilder report = new StringBuilder(String.format(
                    Locale.ROOT, "Bytes read for 1%% of %,d rows, after %d commits:%n", batch * COMMITS, COMMITS));
            double unsorted = bytesRead(trino, "unsorted", expected);
            for (String table : tables.keySet()) {
                double bytes = bytesRead(trino, table, expected);
                report.append(String.format(
                        Locale.ROOT,
                        "  %-24s %8.1f MB, %6.1f times fewer%n",
                        table.replace("_", ", "),
                        bytes / 1e6,
                        unsorted / bytes));
            }
            return report.toString();
        });
    }

    private static double bytesRead(TrinoCluster trino, String table, String expected)
            throws IOException, SQLException {
        String query = LakeEvents.SUMS + table + " WHERE customer BETWEEN " + FIRST + " AND " + LAST;
        TrinoBenchmark.requireEqual("table " + table, trino.rows(query), List.of(expected));
        Matcher input = INPUT.matcher(trino.rows("EXPLAIN ANALYZE " + query).get(0));
        if (!input.find()) {
            throw new IOException("Trino did not report its physical input");
        }
        int unit = input.group(2).isEmpty() ? 0 : "kMG".indexOf(input.group(2)) + 1;
        return Double.parseDouble(input.group(1)) * (1L << (10 * unit));
    }
}
