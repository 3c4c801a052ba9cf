package io.freshet.benchmarks;

import com.google.common.math.Quantiles;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.IntFunction;

/**
 * The time to bring a four-way join and aggregate up to date after a MERGE changes 0.1% of TPC-H's line items, beside the
 * time that Trino takes to run the query.
 *
 * <p>Maintenance starts by itself, so the clock starts at the timestamp of the MERGE's snapshot, which is before its
 * commit. It stops when REFRESH returns.
 */
final class TrinoRefresh {
    private static final int ROUNDS_PER_RUN = 3;
    private static final int SMALL_CHANGES = 100;
    private static final int SLICES = 1000;
    private static final long ORDER_KEYS = 6_000_000;
    private static final String QUERY = """
            SELECT n_name, c_mktsegment, year(o_orderdate) AS order_year,
              sum(l_extendedprice * (1 - l_discount)) AS revenue, count(*) AS items
            FROM lineitem
            JOIN orders ON l_orderkey = o_orderkey
            JOIN customer ON o_custkey = c_custkey
            JOIN nation ON c_nationkey = n_nationkey
            GROUP BY 1, 2, 3""";

    /** Of the chosen rows, a third are deleted, a third updated, and a third inserted again under a new number. */
    private static final String MERGE = """
            MERGE INTO lineitem l
            USING (SELECT *, l_partkey %% 3 AS fate FROM lineitem WHERE %s) s
            ON l.l_orderkey = s.l_orderkey AND l.l_linenumber = s.l_linenumber AND s.fate <> 2
            WHEN MATCHED AND s.fate = 0 THEN DELETE
            WHEN MATCHED THEN UPDATE SET l_extendedprice = s.l_extendedprice + 1
            WHEN NOT MATCHED THEN INSERT VALUES (s.l_orderkey, s.l_partkey, s.l_suppkey, s.l_linenumber + %s, s.l_quantity,
              s.l_extendedprice, s.l_discount, s.l_tax, s.l_returnflag, s.l_linestatus, s.l_shipdate, s.l_commitdate,
              s.l_receiptdate, s.l_shipinstruct, s.l_shipmode, s.l_comment)""";

    private final TrinoCluster trino;
    private final BenchmarkOptions options;
    private int merges;

    private TrinoRefresh(TrinoCluster trino, BenchmarkOptions options) {
        this.trino = trino;
        this.options = options;
    }

    static String run(TrinoCluster trino, BenchmarkOptions options) throws IOException, SQLException {
        for (String table : List.of("nation", "customer", "orders", "lineitem")) {
            trino.load(table, options.scale);
        }
        System.err.println("Creating the view");
        long start = System.nanoTime();
        trino.run("CREATE MATERIALIZED VIEW revenue AS " + QUERY);
        String creation = String.format(
                Locale.ROOT, "CREATE MATERIALIZED VIEW: %,.1f s%n", TrinoBenchmark.millisSince(start) / 1000);
        // A running coordinator has compiled its commit and refresh paths; three large changes alone would not do that.
        for (int change = 0; change < options.warmUps * SMALL_CHANGES; change++) {
            trino.run(
                    "UPDATE nation SET n_comment = 'change " + change + "' WHERE n_nationkey = 0",
                    "REFRESH MATERIALIZED VIEW revenue");
        }
        long width = (long) Math.ceil(ORDER_KEYS * options.scale / SLICES);
        TrinoRefresh refresh = new TrinoRefresh(trino, options);
        return creation
                + refresh.measure("of adjacent orders", round -> {
                    long first = (round * 37L % SLICES) * width;
                    return "l_orderkey >= " + first + " AND l_orderkey < " + (first + width);
                })
                + refresh.measure("all over the table", round -> "l_orderkey % " + (SLICES + 1) + " = " + round);
    }

    private String measure(String spread, IntFunction<String> chosen) throws IOException, SQLException {
        List<Double> refreshes = new ArrayList<>();
        List<Double> recomputations = new ArrayList<>();
        long changed = 0;
        for (int round = -options.warmUps * ROUNDS_PER_RUN; round < options.runs * ROUNDS_PER_RUN; round++) {
            merges++;
            changed = trino.update(MERGE.formatted(chosen.apply(merges), merges * 1000));
            trino.run("REFRESH MATERIALIZED VIEW revenue");
            long refreshed = System.currentTimeMillis();
            double refresh = (double)
                    (refreshed
                            - trino.number(
                                    "SELECT CAST(to_unixtime(max(committed_at)) * 1000 AS bigint) FROM \"lineitem$snapshots\""));
            List<String> actual = trino.rows("SELECT * FROM revenue");
            long start = System.nanoTime();
            List<String> expected = trino.rows(QUERY);
            double recomputation = TrinoBenchmark.millisSince(start);
            TrinoBenchmark.requireEqual("the view", actual, expected);
            System.err.printf(
                    Locale.ROOT,
                    "%,d rows %s: refreshed in %,.0f ms, recomputed in %,.0f ms%n",
                    changed,
                    spread,
                    refresh,
                    recomputation);
            if (round >= 0) {
                refreshes.add(refresh);
                recomputations.add(recomputation);
            }
        }
        return String.format(
                Locale.ROOT,
                "Refresh after a change of about %,d rows %s: %,.0f ms; Trino's query: %,.0f ms; %.1f times faster%n",
                changed,
                spread,
                Quantiles.median().compute(refreshes),
                Quantiles.median().compute(recomputations),
                Quantiles.median().compute(recomputations) / Quantiles.median().compute(refreshes));
    }
}
