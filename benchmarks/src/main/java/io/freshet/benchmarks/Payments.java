package io.freshet.benchmarks;

import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.stream.IntStream;

/** A day of payments, nearly in order: 5,000 merchants by Zipf's law, 200,000 customers and 8 regions. */
final class Payments {
    private static final int EVENTS = 3_000_000;
    private static final int MERCHANTS = 5_000;
    private static final int CUSTOMERS = 200_000;
    private static final int DISORDER_MILLIS = 5_000;
    private static final int HEAP_MEGABYTES = 8192;
    private static final long DAY_MILLIS = 86_400_000;
    private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");
    private static final List<String> METHODS = List.of("card", "wallet", "transfer");
    private static final double[] POPULARITY = popularity();

    static final Query HOURLY = Query.of("hourly", """
            SELECT merchant, region, date_trunc('hour', paid_at) AS paid_in, count(*) AS payments, sum(amount) AS volume,
              avg(amount) AS mean_amount, sum(CASE WHEN outcome = 'failed' THEN 1 ELSE 0 END) AS failures,
              count(DISTINCT customer) AS customers
            FROM payment GROUP BY merchant, region, date_trunc('hour', paid_at)""")
            .inFlink("date_trunc('hour', paid_at)", "floor(paid_at TO HOUR)")
            .tuned(FlinkTuning.MINI_BATCH, FlinkTuning.TWO_PHASE, FlinkTuning.PLAIN);

    static final Suite SUITE = new Suite("payments", Payments::topics, List.of(HOURLY), 1, 3, HEAP_MEGABYTES);

    /** It gives every column, so that none can be skipped. */
    private static final Query FILTER = Query.of("filter", """
            SELECT payment_code, merchant, customer, amount, currency, outcome, paid_by, region, paid_at
            FROM payment WHERE outcome = 'failed' AND amount > 100""");

    private Payments() {}

    /** A filter, beside a program that only consumes and parses. Flink checks the result. */
    static String filter(BenchmarkOptions options) throws IOException, InterruptedException, ExecutionException {
        return Series.besideFlink(new Suite("filter", Payments::topics, List.of(FILTER), 1, 5, HEAP_MEGABYTES), options)
                .withoutTimingFlink()
                .beside(new JacksonContender(options.heapOr(HEAP_MEGABYTES)))
                .run()
                .text();
    }

    /** At scale 1 there are three million events. An event's code ends in its index. */
    static List<Topic> topics(double scale) {
        int size = Math.max(2, Math.toIntExact(Math.round(EVENTS * scale)));
        Schema schema = Schema.of(
                text("payment_code"),
                text("merchant"),
                text("customer"),
                new Field("amount", Type.decimal(12, 2)),
                text("currency"),
                text("outcome"),
                text("paid_by"),
                text("region"),
                new Field("paid_at", Type.TIMESTAMPTZ));
        return List.of(new Topic(
                "payment",
                schema,
                size,
                (index, random) -> List.of(
                        "PAY-" + index,
                        "M-" + Math.abs(Arrays.binarySearch(POPULARITY, random.nextDouble(POPULARITY[MERCHANTS - 1]))),
                        "C-" + random.nextInt(CUSTOMERS),
                        BigDecimal.valueOf(random.nextInt(100, 50_000), 2),
                        random.nextBoolean() ? "EUR" : "USD",
                        random.nextInt(20) == 0 ? "failed" : "settled",
                        METHODS.get(random.nextInt(METHODS.size())),
                        "region-" + random.nextInt(8),
                        START.plusMillis(DAY_MILLIS * index / size + random.nextInt(DISORDER_MILLIS))),
                "paid_at"));
    }

    /** The running sum of the merchants' weights. */
    private static double[] popularity() {
        double[] weights = IntStream.rangeClosed(1, MERCHANTS)
                .mapToDouble(rank -> 1.0 / rank)
                .toArray();
        Arrays.parallelPrefix(weights, Double::sum);
        return weights;
    }

    private static Field text(String name) {
        return new Field(name, Type.VARCHAR);
    }
}
