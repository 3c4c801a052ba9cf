package io.freshet.benchmarks;

import static io.freshet.benchmarks.FlinkTuning.MINI_BATCH;
import static io.freshet.benchmarks.FlinkTuning.MULTI_JOIN;
import static io.freshet.benchmarks.FlinkTuning.PLAIN;
import static io.freshet.benchmarks.FlinkTuning.SPLIT_DISTINCT;
import static io.freshet.benchmarks.FlinkTuning.TWO_PHASE;

import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * The Nexmark queries that Flink runs: q0 to q22, without q6. They depart from the usual texts where results could not
 * otherwise be compared: q12 goes by event time, q18 and q19 break ties, and q4 averages decimals.
 */
final class Nexmark {
    private static final String TUMBLE = "TUMBLE(%s, date_time, INTERVAL '10' SECOND)";
    private static final String FLINK_TUMBLE = "TABLE(TUMBLE(TABLE %s, DESCRIPTOR(date_time), INTERVAL '10' SECOND))";
    private static final String DAY = "to_char(date_time, 'YYYY-MM-DD')";
    private static final String FLINK_DAY = "DATE_FORMAT(date_time, 'yyyy-MM-dd')";
    private static final String MINUTE = "to_char(date_time, 'HH24:MI')";
    private static final String FLINK_MINUTE = "DATE_FORMAT(date_time, 'HH:mm')";
    private static final String BID = "auction, bidder, price, channel, url, date_time, extra";
    private static final String BID_COUNTS = byPrice("count(*)", "bids");
    private static final String ALL_COUNTS = String.join(
            ", ",
            BID_COUNTS,
            byPrice("count(DISTINCT bidder)", "bidders"),
            byPrice("count(DISTINCT auction)", "auctions"));

    static final Suite SUITE = new Suite("nexmark", NexmarkEvents::topics, queries(), 0.02, 1, 9216);

    private Nexmark() {}

    private static List<Query> queries() {
        return Stream.of(rowByRow(), joins(), windows(), groups())
                .flatMap(List::stream)
                .sorted(Comparator.comparingInt(
                        query -> Integer.parseInt(query.name().substring(1))))
                .toList();
    }

    private static List<Query> rowByRow() {
        return List.of(
                Query.of("q0", "SELECT auction, bidder, price, date_time, extra FROM bid"),
                Query.of("q1", "SELECT auction, bidder, 0.908 * price AS euros, date_time, extra FROM bid"),
                Query.of("q2", "SELECT auction, price FROM bid WHERE mod(auction, 123) = 0"),
                Query.of(
                                "q10",
                                "SELECT auction, bidder, price, date_time, extra, %s AS dt, %s AS hm FROM bid"
                                        .formatted(DAY, MINUTE))
                        .inFlink(DAY, FLINK_DAY)
                        .inFlink(MINUTE, FLINK_MINUTE),
                Query.of("q14", """
                        SELECT auction, bidder, 0.908 * price AS euros,
                          CASE WHEN extract(HOUR FROM date_time) BETWEEN 8 AND 18 THEN 'dayTime'
                            WHEN extract(HOUR FROM date_time) <= 6 OR extract(HOUR FROM date_time) >= 20 THEN 'nightTime'
                            ELSE 'otherTime' END AS time_of_day,
                          date_time, extra, char_length(extra) - char_length(replace(extra, 'c', '')) AS c_count
                        FROM bid WHERE 0.908 * price > 1000000 AND 0.908 * price < 50000000"""),
                Query.of("q21", """
                        SELECT auction, bidder, price, channel,
                          CASE WHEN lower(channel) = 'apple' THEN '0' WHEN lower(channel) = 'google' THEN '1'
                            WHEN lower(channel) = 'facebook' THEN '2' WHEN lower(channel) = 'baidu' THEN '3'
                            ELSE (regexp_match(url, '(&|^)channel_id=([^&]*)'))[2] END AS channel_id
                        FROM bid
                        WHERE (regexp_match(url, '(&|^)channel_id=([^&]*)'))[2] IS NOT NULL
                          OR lower(channel) IN ('apple', 'google', 'facebook', 'baidu')""")
                        .inFlink("(regexp_match(", "REGEXP_EXTRACT(")
                        .inFlink("))[2]", ", 2)"),
                Query.of("q22", """
                        SELECT auction, bidder, price, channel, split_part(url, '/', 4) AS dir1,
                          split_part(url, '/', 5) AS dir2, split_part(url, '/', 6) AS dir3
                        FROM bid""")
                        .inFlink("split_part", "SPLIT_INDEX")
                        .inFlink("4)", "3)")
                        .inFlink("5)", "4)")
                        .inFlink("6)", "5)"));
    }

    private static List<Query> joins() {
        return List.of(
                Query.of("q3", """
                        SELECT p.name, p.city, p.us_state, a.id FROM auction a JOIN person p ON a.seller = p.id
                        WHERE a.category = 10 AND p.us_state IN ('OR', 'ID', 'CA')""").tuned(PLAIN, MULTI_JOIN, MINI_BATCH),
                Query.of("q4", """
                        SELECT category, avg(CAST(final_price AS DECIMAL(18, 2))) AS mean_price
                        FROM (SELECT a.category, max(b.price) AS final_price
                          FROM auction a JOIN bid b ON a.id = b.auction WHERE b.date_time BETWEEN a.date_time AND a.expires
                          GROUP BY a.id, a.category) won
                        GROUP BY category""").tuned(TWO_PHASE, MINI_BATCH, PLAIN),
                Query.of("q9", """
                        SELECT id, item_name, description, initial_bid, reserve, date_time, expires, seller, category, extra,
                          auction, bidder, price, bid_time, bid_extra
                        FROM (SELECT a.id, a.item_name, a.description, a.initial_bid, a.reserve, a.date_time, a.expires,
                            a.seller, a.category, a.extra, b.auction, b.bidder, b.price, b.date_time AS bid_time,
                            b.extra AS bid_extra, row_number() OVER (PARTITION BY a.id ORDER BY b.price DESC, b.date_time) AS place
                          FROM auction a JOIN bid b ON a.id = b.auction WHERE b.date_time BETWEEN a.date_time AND a.expires) ranked
                        WHERE place <= 1""").tuned(PLAIN, MINI_BATCH).checkedInMiniBatches(),
                Query.of("q13", """
                        SELECT b.auction, b.bidder, b.price, b.date_time, s.label
                        FROM bid b JOIN side_input FOR SYSTEM_TIME AS OF PROCTIME() AS s ON mod(b.auction, 10000) = s.code""")
                        .inFlink("PROCTIME()", "b.seen")
                        .inFlink("FROM bid b", "FROM (SELECT *, PROCTIME() AS seen FROM bid) b"),
                Query.of("q20", """
                        SELECT b.auction, b.bidder, b.price, b.channel, b.url, b.date_time, b.extra, a.item_name, a.description,
                          a.initial_bid, a.reserve, a.date_time AS opened, a.expires, a.seller, a.category, a.extra AS auction_extra
                        FROM bid b JOIN auction a ON b.auction = a.id WHERE a.category = 10""").tuned(PLAIN, MULTI_JOIN, MINI_BATCH));
    }

    private static List<Query> windows() {
        String hop = "HOP(bid, date_time, INTERVAL '2' SECOND, INTERVAL '10' SECOND)";
        String session = "SESSION(bid, date_time, INTERVAL '10' SECOND, bidder)";
        return Stream.of(
                        Query.of("q5", """
                                WITH counts AS (
                                  SELECT auction, count(*) AS bids, window_start, window_end FROM %s
                                  GROUP BY auction, window_start, window_end)
                                SELECT c.auction, c.bids FROM counts c
                                JOIN (SELECT max(bids) AS most, window_start, window_end FROM counts GROUP BY window_start, window_end) m
                                  ON c.window_start = m.window_start AND c.window_end = m.window_end AND c.bids >= m.most""".formatted(hop))
                                .inFlink(
                                        hop,
                                        "TABLE(HOP(TABLE bid, DESCRIPTOR(date_time), INTERVAL '2' SECOND, INTERVAL '10' SECOND))"),
                        // By window_time, Flink makes an interval join, and does not keep every bid.
                        tumbling("bid", Query.of("q7", """
                                SELECT b.auction, b.price, b.bidder, b.date_time, b.extra FROM bid b
                                JOIN (SELECT max(price) AS highest, window_end AS closed FROM %s GROUP BY window_start, window_end) m
                                  ON b.price = m.highest
                                WHERE b.date_time BETWEEN m.closed - INTERVAL '10' SECOND AND m.closed""".formatted(TUMBLE.formatted("bid"))))
                                .inFlink("window_end AS", "window_time AS")
                                .inFlink("window_end)", "window_end, window_time)")
                                .inFlink(
                                        "'10' SECOND AND m.closed",
                                        "'9.999' SECOND AND m.closed + INTERVAL '0.001' SECOND"),
                        tumbling("person", tumbling("auction", Query.of("q8", """
                                SELECT p.id, p.name, p.window_start
                                FROM (SELECT id, name, window_start, window_end FROM %s GROUP BY id, name, window_start, window_end) p
                                JOIN (SELECT seller, window_start, window_end FROM %s GROUP BY seller, window_start, window_end) a
                                  ON p.id = a.seller AND p.window_start = a.window_start AND p.window_end = a.window_end""".formatted(
                                        TUMBLE.formatted("person"), TUMBLE.formatted("auction"))))),
                        // Flink's older syntax for sessions aggregates as rows come, where its table function keeps
                        // them.
                        Query.of(
                                        "q11",
                                        "SELECT bidder, count(*) AS bids, window_start, window_end FROM %s GROUP BY bidder, window_start, window_end"
                                                .formatted(session))
                                .inFlink(
                                        "window_start, window_end FROM " + session,
                                        "SESSION_START(date_time, INTERVAL '10' SECOND) AS opened, SESSION_END(date_time, INTERVAL '10' SECOND) AS closed FROM bid")
                                .inFlink("window_start, window_end", "SESSION(date_time, INTERVAL '10' SECOND)"),
                        tumbling(
                                "bid",
                                Query.of(
                                        "q12",
                                        "SELECT bidder, count(*) AS bids, window_start, window_end FROM %s GROUP BY bidder, window_start, window_end"
                                                .formatted(TUMBLE.formatted("bid")))))
                .map(Query::withWatermarks)
                .toList();
    }

    private static List<Query> groups() {
        return List.of(
                Query.of("q15", "SELECT %1$s AS dt, %2$s FROM bid GROUP BY %1$s".formatted(DAY, ALL_COUNTS))
                        .inFlink(DAY, FLINK_DAY)
                        .tuned(TWO_PHASE, MINI_BATCH, SPLIT_DISTINCT, PLAIN),
                Query.of(
                                "q16",
                                "SELECT channel, %1$s AS dt, max(%2$s) AS hm, %3$s FROM bid GROUP BY channel, %1$s"
                                        .formatted(DAY, MINUTE, ALL_COUNTS))
                        .inFlink(DAY, FLINK_DAY)
                        .inFlink(MINUTE, FLINK_MINUTE)
                        .tuned(MINI_BATCH, TWO_PHASE, SPLIT_DISTINCT, PLAIN),
                Query.of("q17", """
                        SELECT auction, %1$s AS dt, %2$s, min(price) AS lowest, max(price) AS highest,
                          CAST(sum(price) AS BIGINT) / count(price) AS mean_price, sum(price) AS total
                        FROM bid GROUP BY auction, %1$s""".formatted(DAY, BID_COUNTS))
                        .inFlink(DAY, FLINK_DAY)
                        .tuned(TWO_PHASE, MINI_BATCH, PLAIN),
                Query.of("q18", """
                        SELECT %1$s FROM (SELECT %1$s,
                          row_number() OVER (PARTITION BY bidder, auction ORDER BY date_time DESC, price DESC) AS place FROM bid) ranked
                        WHERE place <= 1""".formatted(BID)).checkedInMiniBatches(),
                Query.of("q19", """
                        SELECT %1$s, place FROM (SELECT %1$s,
                          row_number() OVER (PARTITION BY auction ORDER BY price DESC, date_time) AS place FROM bid) ranked
                        WHERE place <= 10""".formatted(BID)));
    }

    private static Query tumbling(String relation, Query query) {
        return query.inFlink(TUMBLE.formatted(relation), FLINK_TUMBLE.formatted(relation));
    }

    /** An aggregate over all bids, and over those in each of three ranges of price. */
    private static String byPrice(String call, String name) {
        return """
                %1$s AS %2$s, %1$s FILTER (WHERE price < 10000) AS low_%2$s,
                %1$s FILTER (WHERE price >= 10000 AND price < 1000000) AS middle_%2$s,
                %1$s FILTER (WHERE price >= 1000000) AS high_%2$s""".formatted(call, name);
    }
}
