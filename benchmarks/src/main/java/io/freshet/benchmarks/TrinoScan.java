package io.freshet.benchmarks;

import com.google.common.math.Quantiles;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** A scan of every column of a view of TPC-H's orders, beside one of a table that Trino wrote with the same rows. */
final class TrinoScan {
    private static final int SCANS_PER_RUN = 7;
    private static final String SCAN = """
            SELECT count(*), sum(o_orderkey), sum(o_custkey), max(o_orderstatus), sum(o_totalprice), max(o_orderdate),
              max(o_orderpriority), max(o_clerk), sum(o_shippriority), max(o_comment) FROM\s""";

    private TrinoScan() {}

    static String run(TrinoCluster trino, BenchmarkOptions options) throws IOException, SQLException {
        trino.load("orders", options.scale);
        trino.run(
                "CREATE TABLE changing AS SELECT * FROM orders",
                "CREATE MATERIALIZED VIEW mirror WITH (commit_checkpoint_interval = 3600) AS SELECT * FROM changing",
                "CALL system.flush()");
        String committed = compare(trino, options, "all committed", "orders");
        trino.run(
                "UPDATE changing SET o_totalprice = o_totalprice + 1 WHERE o_orderkey % 1001 = 0",
                "CREATE TABLE changed AS SELECT * FROM changing");
        String withTail = compare(trino, options, "0.1% updated in its tail", "changed");
        trino.run("DROP MATERIALIZED VIEW mirror", "DROP TABLE changing", "DROP TABLE changed");
        return committed + withTail;
    }

    private static String compare(TrinoCluster trino, BenchmarkOptions options, String state, String plain)
            throws IOException, SQLException {
        System.err.println("Scanning a view with " + state);
        List<Double> view = new ArrayList<>();
        List<Double> table = new ArrayList<>();
        for (int scan = -options.warmUps * SCANS_PER_RUN; scan < options.runs * SCANS_PER_RUN; scan++) {
            long start = System.nanoTime();
            List<String> actual = trino.rows(SCAN + "mirror");
            double viewMillis = TrinoBenchmark.millisSince(start);
            start = System.nanoTime();
            List<String> expected = trino.rows(SCAN + plain);
            if (scan >= 0) {
                table.add(TrinoBenchmark.millisSince(start));
                view.add(viewMillis);
            }
            TrinoBenchmark.requireEqual("the view", actual, expected);
        }
        return String.format(
                Locale.ROOT,
                "Scan of a view, %s: %,.0f ms; of a plain table: %,.0f ms; %.2f times%n",
                state,
                Quantiles.median().compute(view),
                Quantiles.median().compute(table),
                Quantiles.median().compute(view) / Quantiles.median().compute(table));
    }
}
