package io.freshet.benchmarks;

import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ExecutionException;

/**
 * An overview of 2,000 trucks. Each has a driver, a trip, 100 loads, 100 refuels and 20 repairs. The costs are summed
 * over a join of refuels with repairs, whose size is the product of the two.
 */
final class Fleet {
    private static final int TRUCKS = 2_000;
    private static final int HEAP_MEGABYTES = 8192;
    private static final String QUERY = """
            WITH carried AS (
              SELECT t.truck, sum(l.weight_kg) AS weight_kg, t.payload_tons * 1000 AS payload_kg
              FROM trucks t LEFT JOIN loads l ON t.truck = l.truck GROUP BY t.truck, t.payload_tons),
            spent AS (
              SELECT t.truck, sum(f.litres * 1.2) AS on_fuel, sum(m.price) AS on_repairs
              FROM trucks t LEFT JOIN refuels f ON t.truck = f.truck LEFT JOIN repairs m ON t.truck = m.truck
              GROUP BY t.truck)
            SELECT t.truck, t.model, c.weight_kg, c.payload_kg, round(c.weight_kg * 100.0 / c.payload_kg, 2) AS percent_full,
              s.on_fuel, s.on_repairs, s.on_fuel + s.on_repairs AS on_both,
              r.trip_code, r.leaves_at, r.arrives_at, r.length_km, d.full_name, d.licence
            FROM carried c
            JOIN spent s ON c.truck = s.truck
            JOIN trips r ON c.truck = r.truck
            JOIN drivers d ON r.driver = d.driver
            JOIN trucks t ON c.truck = t.truck""";

    private Fleet() {}

    /** Flink is not timed on the tenfold history, where its join has a hundred times the rows. */
    static String run(BenchmarkOptions options) throws IOException, InterruptedException, ExecutionException {
        Scoreboard usual = Series.besideFlink(suite("fleet", 1, 1), options).run();
        Series longer =
                Series.besideFlink(suite("fleet-x10", 10, 0.005), options).withoutTimingFlink();
        if (longer.timed().isEmpty()) {
            return usual.text();
        }
        Scoreboard tenfold = longer.run();
        return String.format(
                Locale.ROOT,
                "%s%nWith ten times the history: %s%nFreshet's time for an event is then %.2f times the usual%n",
                usual.text(),
                tenfold.text(),
                usual.eventsPerSecond("overview") / tenfold.eventsPerSecond("overview"));
    }

    static Suite suite(String name, int history, double checked) {
        Query query = Query.of("overview", QUERY).tuned(FlinkTuning.TWO_PHASE, FlinkTuning.MINI_BATCH);
        return new Suite(
                name,
                scale -> new Logistics(
                                Math.max(1, (int) Math.round(TRUCKS * scale)),
                                100 * history,
                                100 * history,
                                20 * history)
                        .topics().stream()
                                .filter(topic -> query.reads(topic.name()))
                                .toList(),
                List.of(query),
                checked,
                3,
                HEAP_MEGABYTES);
    }
}
