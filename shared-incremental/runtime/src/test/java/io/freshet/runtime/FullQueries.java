package io.freshet.runtime;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Random queries over every operator. Every relation has the columns k, a, d and s, so any nests in any. Where Freshet and
 * DuckDB spell something differently, a query holds both, as {@code <[ours~theirs]>}.
 */
final class FullQueries extends RandomQueries {
    private static final Pattern CHOICE = Pattern.compile("<\\[((?:(?!<\\[|]>).)*?)~((?:(?!<\\[|]>).)*)]>");
    private static final String ALL = "x.k, x.a, x.d, x.s";
    private static final String BASE = "TIMESTAMP '2025-01-01 00:00:00'";
    private static final String TIMED =
            "(SELECT *, " + BASE + " + CAST(a % 7 AS INT) * INTERVAL '1 minute' AS ts FROM #)";

    FullQueries(Random random, List<String> relations) {
        super(random, relations);
    }

    static String spelling(String query, boolean ours) {
        String resolved = CHOICE.matcher(query).replaceAll(ours ? "$1" : "$2");
        return resolved.equals(query) ? query : spelling(resolved, ours);
    }

    @Override
    String query(int depth) {
        return switch (random.nextInt(20)) {
            case 0, 1, 2 -> "SELECT " + ALL + " FROM " + from(depth, "x") + " WHERE " + subqueryCondition(depth);
            case 3 ->
                "SELECT x.k, "
                        + pick(
                                scalar(depth),
                                "CAST(CASE WHEN " + subqueryCondition(depth) + " THEN 1 ELSE 0 END AS BIGINT)")
                        + " AS a, x.d, x.s FROM " + from(depth, "x");
            case 4 ->
                "(SELECT k, a, d, s FROM %s) %s (SELECT k, a, d, s FROM %s)"
                        .formatted(
                                from(depth, "x"),
                                pick("UNION", "INTERSECT", "EXCEPT", "INTERSECT ALL", "EXCEPT ALL"),
                                from(depth, "y"));
            case 5 ->
                "SELECT k, CAST(count(a) * 4 + grouping(k, s) AS BIGINT) AS a, max(d) AS d, s FROM %s GROUP BY %s"
                        .formatted(
                                from(depth, "x"),
                                pick(
                                        "ROLLUP (k, s)",
                                        "CUBE (k, s)",
                                        "GROUPING SETS ((k), (s), (k, s))",
                                        "k, ROLLUP (s)"));
            case 6 -> top(depth);
            case 7, 8, 9 -> "SELECT k, CAST(" + window() + " AS BIGINT) AS a, d, s FROM " + from(depth, "x");
            case 10 -> unnested(depth);
            case 11 -> otherJoin(depth);
            case 12 -> timeWindow(depth);
            case 16 -> windowTotals(depth);
            case 17 -> sharedOrSmall(depth);
            case 14, 15 -> aggregateOverJoin(depth);
            case 13 -> moreAggregates(depth);
            default -> super.query(depth);
        };
    }

    private String correlation() {
        return pick(
                "",
                "",
                " WHERE y.k = x.k",
                " WHERE y.k = x.k AND y.a <> x.a",
                " WHERE y.a < x.a",
                " WHERE y.s IS NOT DISTINCT FROM x.s",
                " WHERE " + condition("y"));
    }

    private String scalar(int depth) {
        return "(SELECT CAST(" + pick("count(*)", "max(y.a)", "sum(y.a)", "coalesce(min(y.k), 2)") + " AS BIGINT) FROM "
                + from(depth, "y") + correlation() + ")";
    }

    private String subqueryCondition(int depth) {
        String rows = "(SELECT y." + pick("a", "k") + " FROM " + from(depth, "y") + correlation() + ")";
        String test =
                switch (random.nextInt(4)) {
                    case 0 -> pick("EXISTS ", "NOT EXISTS ") + rows;
                    case 1 -> "x.a " + pick("IN ", "NOT IN ") + rows;
                    case 2 -> "x.a " + pick("> ", "<= ", "= ", "<> ") + pick("ANY ", "ALL ") + rows;
                    default -> "x.a " + pick("> ", ">= ", "< ", "<= ", "= ") + scalar(depth);
                };
        return pick(test, test, test, "(" + test + " OR " + condition("x") + ")", "NOT (" + test + ")");
    }

    /** An order in which only equal rows tie. */
    private String totalOrder() {
        List<String> columns = new ArrayList<>(List.of("k", "a", "d", "s"));
        Collections.shuffle(columns, random);
        return columns.stream().map(this::direction).collect(Collectors.joining(", "));
    }

    private String direction(String column) {
        return "x." + column + pick(" ASC", " DESC") + pick(" NULLS FIRST", " NULLS LAST");
    }

    private String top(int depth) {
        int count = 1 + random.nextInt(4);
        return switch (random.nextInt(3)) {
            case 0 ->
                "SELECT %s FROM %s ORDER BY %s LIMIT %d%s"
                        .formatted(ALL, from(depth, "x"), totalOrder(), count, pick("", " OFFSET 2"));
            case 1 ->
                "SELECT DISTINCT ON (x.s) %s FROM %s ORDER BY x.s, %s".formatted(ALL, from(depth, "x"), totalOrder());
            default ->
                "SELECT k, %s AS a, d, s FROM (SELECT %s, %s AS place FROM %s) ranked WHERE place %s %d"
                        .formatted(
                                pick("a", "place"),
                                ALL,
                                ranking(pick("", "PARTITION BY x.k ")),
                                from(depth, "x"),
                                pick("<=", "<", "="),
                                count);
        };
    }

    private String ranking(String partition) {
        return random.nextBoolean()
                ? "row_number() OVER (" + partition + "ORDER BY " + totalOrder() + ")"
                : pick("rank", "dense_rank") + "() OVER (" + partition + "ORDER BY " + direction("a") + ")";
    }

    private String window() {
        String partition = pick("", "PARTITION BY x.k ", "PARTITION BY x.s ");
        String aggregate = pick("sum(x.a)", "count(x.d)", "min(x.a)", "max(x.k)", "count(*) FILTER (WHERE x.a > 1)");
        String frame = " BETWEEN " + pick("UNBOUNDED PRECEDING", "2 PRECEDING", "1 PRECEDING", "CURRENT ROW") + " AND "
                + pick("CURRENT ROW", "1 FOLLOWING", "UNBOUNDED FOLLOWING");
        String total = " OVER (" + partition + "ORDER BY " + totalOrder();
        return switch (random.nextInt(6)) {
            case 0 -> ranking(partition);
            case 1 -> pick("lag(x.a)", "lead(x.a, 2)", "lag(x.k, 1, -1)", "ntile(3)") + total + ")";
            case 2 -> pick("first_value(x.a)", "last_value(x.a)", "nth_value(x.k, 2)") + total + " ROWS" + frame + ")";
            case 3 -> aggregate + total + " ROWS" + frame + ")";
            case 4 ->
                aggregate + " OVER (" + partition + "ORDER BY " + direction("a") + pick("", " RANGE" + frame) + ")";
            default -> aggregate + " OVER (" + partition + ")";
        };
    }

    private String unnested(int depth) {
        return pick(
                "SELECT x.k, u.n AS a, x.d, x.s FROM " + from(depth, "x") + ", UNNEST(ARRAY[x.a, x.k]) u(n)",
                "SELECT k, unnest(ARRAY[a, k + 1]) AS a, d, s FROM " + from(depth, "x"),
                "SELECT x.k, CAST(g.n AS BIGINT) AS a, x.d, x.s FROM " + from(depth, "x")
                        + ", generate_series(1, x.a % 3) g(n)",
                "SELECT x.k, CAST(v.n AS BIGINT) AS a, x.d, x.s FROM " + from(depth, "x")
                        + " LEFT JOIN (VALUES (1), (3), (3), (NULL)) v(n) ON v.n = x.k");
    }

    private String otherJoin(int depth) {
        String outer = pick(" JOIN ", " LEFT JOIN ", " RIGHT JOIN ", " FULL JOIN ");
        List<String> join =
                switch (random.nextInt(5)) {
                    case 0 -> List.of(" CROSS JOIN ", "");
                    case 1 -> List.of(outer, " ON x.k IS NOT DISTINCT FROM y.k");
                    case 2 -> List.of(outer, " ON " + pick("x.a < y.a - 1", "x.k >= y.a + 2", "x.s < y.s"));
                    case 3 -> List.of(outer, " ON x.k = y.k AND y.a BETWEEN x.a - 1 AND x.a + 2");
                    default ->
                        List.of(
                                pick(" ASOF JOIN ", " ASOF LEFT JOIN "),
                                " ON x.k = y.k AND x.a " + pick(">=", ">", "<=", "<") + " y.a");
                };
        return "SELECT x.k, y.a, x.d, x.s FROM " + from(depth, "x") + join.get(0) + from(0, "y") + join.get(1);
    }

    /** One subquery under two readers of different columns, or a join with a small input and no key. */
    private String sharedOrSmall(int depth) {
        String shared = pick(
                "SELECT k, count(*) AS a, max(d) AS d, min(s) AS s FROM %s GROUP BY k".formatted(from(depth, "x")),
                "SELECT x.k, y.a, x.d, y.s FROM %s JOIN %s ON x.k = y.k".formatted(from(depth, "x"), from(depth, "y")));
        String small = pick(
                "(SELECT max(a) AS a FROM w)",
                "(SELECT a FROM w ORDER BY a NULLS LAST LIMIT 2)",
                "(SELECT CAST(n AS BIGINT) AS a FROM (VALUES (1), (3)) v(n))");
        return "SELECT * FROM (WITH w AS (%s) SELECT p.k, q.a, p.d, p.s FROM w p %s JOIN %s q ON %s) u"
                .formatted(
                        shared,
                        pick("", "LEFT", "RIGHT"),
                        pick("w", small, small),
                        pick("p.k = q.a", "p.k <> q.a", "true"));
    }

    private String timeWindow(int depth) {
        String rows = TIMED.replace("#", from(depth, "x") + " WHERE a IS NOT NULL");
        return "SELECT k, CAST(extract(minute FROM window_start) AS BIGINT) AS a, d, s FROM " + windows(rows);
    }

    /** Over the append-only relation, these are combined by panes or merged as sessions. */
    private String windowTotals(int depth) {
        String rows =
                TIMED.replace("#", (random.nextInt(4) > 0 ? "events x" : from(depth, "x")) + " WHERE a IS NOT NULL");
        return "SELECT k, CAST(extract(minute FROM window_start) * 100 + %s AS BIGINT) AS a, CAST(%s AS DECIMAL(18,2)) AS d, max(s) AS s FROM %s GROUP BY k, window_start"
                .formatted(
                        pick("count(*)", "count(d)", "sum(a)", "count(*) FILTER (WHERE a > 2)"),
                        pick("sum(d)", "min(d)", "avg(a * 60)"),
                        windows(rows));
    }

    private String windows(String rows) {
        if (random.nextInt(3) == 0) {
            return "<[SESSION(" + rows
                    + ", ts, INTERVAL '2 minutes', k)~(SELECT *, max(opening) OVER (PARTITION BY k ORDER BY ts) AS window_start FROM"
                    + " (SELECT *, CASE WHEN ts < lag(ts) OVER (PARTITION BY k ORDER BY ts) + INTERVAL 2 minutes THEN NULL ELSE ts END AS opening FROM "
                    + rows + "))]> w";
        }
        int slide = 2 + random.nextInt(2);
        int size = slide + random.nextInt(4);
        String function =
                size == slide ? "TUMBLE(" + rows + ", ts" : "HOP(" + rows + ", ts, INTERVAL '" + slide + " minutes'";
        return "<[" + function + ", INTERVAL '" + size + " minutes')~(SELECT t.*, " + BASE
                + " + to_minutes(m) AS window_start FROM " + rows + " t, range(-18, 9, " + slide
                + ") r(m) WHERE ts >= window_start AND ts < window_start + INTERVAL " + size + " minutes)]> w";
    }

    private String aggregateOverJoin(int depth) {
        List<String> sides = List.of("x", "y", "z").subList(0, 2 + random.nextInt(2));
        StringBuilder from = new StringBuilder(from(depth, "x"));
        sides.stream()
                .skip(1)
                .forEach(
                        side -> from.append(pick(" JOIN ", " LEFT JOIN ", " LEFT JOIN ", " RIGHT JOIN ", " FULL JOIN "))
                                .append(from(0, side))
                                .append(pick(
                                                " ON x.k = @.k",
                                                " ON x.k = @.k",
                                                " ON x.a = @.k",
                                                " ON x.k = @.k AND x.s = @.s",
                                                " ON x.k = @.k AND x.a < @.a",
                                                " ON true")
                                        .replace("@", side)));
        UnaryOperator<String> anySide = text -> text.replace("@", sides.get(random.nextInt(sides.size())));
        String key = anySide.apply(pick("@.k", "@.k", "@.a", "@.k % 2"));
        boolean grouped = random.nextInt(5) > 0;
        return "SELECT %s AS k, CAST(%s AS BIGINT) AS a, CAST(%s AS DECIMAL(18,2)) AS d, %s AS s FROM %s%s"
                .formatted(
                        grouped ? key : "count(*)",
                        anySide.apply(pick(
                                "count(*)",
                                "count(@.a)",
                                "sum(@.a)",
                                "sum(coalesce(@.a, 1))",
                                "count(*) FILTER (WHERE @.a > 1)",
                                "sum(@.a) FILTER (WHERE @.s IS NULL)",
                                "sum(2)")),
                        anySide.apply(pick("sum(@.d * 3)", "min(@.d)", "sum(@.d)", "avg(@.k) * 0 + sum(@.d)")),
                        anySide.apply("max(@.s)"),
                        from,
                        grouped ? " GROUP BY " + key : "");
    }

    private String moreAggregates(int depth) {
        String number = pick(
                "bit_or(a)",
                "bit_and(a)",
                "bit_xor(a)",
                "CASE WHEN bool_and(a > 1) THEN 1 WHEN bool_or(a > 1) THEN 2 END",
                "floor(var_pop(a) * 7 + 0.0001)",
                "floor(stddev_samp(a) * 7 + 0.0001)",
                "min_by(a + 1, a)",
                "(array_agg(a ORDER BY a DESC NULLS LAST))[2]");
        return "SELECT k, CAST(%s AS BIGINT) AS a, min(d) AS d, %s AS s FROM %s GROUP BY k"
                .formatted(
                        number,
                        pick(
                                "string_agg(s, '' ORDER BY s DESC)",
                                "string_agg(DISTINCT s, ',' ORDER BY s)",
                                "max_by(s, s)"),
                        from(depth, "x"));
    }
}
