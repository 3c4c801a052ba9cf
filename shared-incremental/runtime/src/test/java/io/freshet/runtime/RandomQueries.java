package io.freshet.runtime;

import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Random queries that Freshet and DuckDB read alike. Every relation has the columns k, a, d and s, so any nests in any. */
class RandomQueries {
    final Random random;
    private final List<String> relations;
    private int aliases;

    RandomQueries(Random random, List<String> relations) {
        this.random = random;
        this.relations = relations;
    }

    String query(int depth) {
        return switch (random.nextInt(10)) {
            case 0 -> "SELECT k, a, d, s FROM " + from(depth, "x") + " WHERE " + condition("x");
            case 1 ->
                "SELECT %s AS k, %s AS a, d, %s AS s FROM %s"
                        .formatted(
                                pick("k", "a % 3", "coalesce(k, 1)"),
                                pick("a + k", "-a", "nullif(a, 1)"),
                                pick("s", "upper(s)"),
                                from(depth, "x"));
            case 2 ->
                "SELECT k, a, d, s FROM %s UNION ALL SELECT k, a, d, s FROM %s"
                        .formatted(from(depth, "x"), from(depth, "y"));
            case 3 -> "SELECT DISTINCT k, a % 2 AS a, CAST(1 AS DECIMAL(18,2)) AS d, s FROM " + from(depth, "x");
            case 4, 5 -> aggregate(depth);
            case 6 -> {
                String name = "c" + aliases++;
                yield "WITH %s AS (%s) SELECT x.k, y.a, x.d, y.s FROM %s x LEFT JOIN %s y ON x.k = y.a"
                        .formatted(name, aggregate(depth), name, name);
            }
            default -> join(depth);
        };
    }

    String from(int depth, String alias) {
        return (depth == 0 || random.nextInt(3) == 0
                        ? relations.get(random.nextInt(relations.size()))
                        : "(" + query(depth - 1) + ")")
                + " " + alias;
    }

    private String aggregate(int depth) {
        boolean byKey = random.nextInt(5) > 0;
        boolean byText = random.nextInt(3) == 0;
        List<String> groups = Stream.of(byKey ? "k" : null, byText ? "s" : null)
                .filter(Objects::nonNull)
                .toList();
        String whole = pick(
                        "count(*)",
                        "count(a)",
                        "count(DISTINCT a)",
                        "sum(a)",
                        "sum(DISTINCT a)",
                        "min(a)",
                        "max(a)",
                        "avg(a)")
                + filter();
        return "SELECT %s AS k, CAST(floor(%s * 7 + 0.0001) AS BIGINT) AS a, CAST(%s AS DECIMAL(18,2)) AS d, %s AS s FROM %s%s%s"
                .formatted(
                        byKey ? "k" : "count(DISTINCT k)",
                        whole,
                        pick("sum(d)", "min(d)", "max(d)") + filter(),
                        byText ? "s" : pick("min(s)", "max(s)"),
                        from(depth, "x"),
                        groups.isEmpty() ? "" : " GROUP BY " + String.join(", ", groups),
                        random.nextInt(6) == 0 ? " HAVING count(*) > 1" : "");
    }

    private String filter() {
        return random.nextInt(4) == 0 ? " FILTER (WHERE " + condition("x") + ")" : "";
    }

    private String join(int depth) {
        int sides = depth == 0 ? 2 + random.nextInt(3) : 2;
        StringBuilder from = new StringBuilder(from(depth, "j0"));
        for (int side = 1; side < sides; side++) {
            String left = "j" + random.nextInt(side);
            String right = "j" + side;
            from.append(pick(" JOIN ", " LEFT JOIN ", " LEFT JOIN ", " RIGHT JOIN ", " FULL JOIN "))
                    .append(from(depth, right))
                    .append(" ON ")
                    .append(pick(
                                    "L.k = R.k",
                                    "L.k = R.k",
                                    "L.k = R.k",
                                    "L.a = R.k",
                                    "L.k = R.k AND L.s = R.s",
                                    "L.k + 1 = R.k")
                            .replace("L", left)
                            .replace("R", right))
                    .append(pick(
                            "",
                            "",
                            "",
                            " AND " + left + ".a < " + right + ".a",
                            " AND " + condition(right),
                            " AND " + condition(left)));
        }
        Supplier<String> any = () -> "j" + random.nextInt(sides);
        return "SELECT %s AS k, %s.a, %s.d, %s.s FROM %s%s"
                .formatted(
                        random.nextBoolean() ? any.get() + ".k" : "coalesce(j0.k, j1.k)",
                        any.get(),
                        any.get(),
                        any.get(),
                        from,
                        random.nextInt(4) == 0 ? " WHERE " + condition(any.get()) : "");
    }

    String condition(String alias) {
        return pick(
                        "@.a > 1",
                        "@.k IS NOT NULL",
                        "@.s <> 'b'",
                        "(@.a IS NULL OR @.d < 2)",
                        "@.k IN (0, 1, 3)",
                        "NOT (@.a = @.k)")
                .replace("@", alias);
    }

    String pick(String... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
