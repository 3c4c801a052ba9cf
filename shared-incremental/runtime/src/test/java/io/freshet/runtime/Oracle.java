package io.freshet.runtime;

import com.google.common.collect.Lists;
import com.google.common.collect.MoreCollectors;
import io.freshet.runtime.Inflow.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Makes random queries, and answers them from scratch in plain Java at any moment of the past. A moment is a version of
 * each inflow.
 */
final class Oracle {
    private final Random random;
    private final List<Inflow> inflows;
    private final List<Query> relations = new ArrayList<>();

    /** A query with the columns k and v. If it is {@code keyed}, k is unique. */
    record Query(String sql, boolean keyed, Function<List<Integer>, List<Row>> rows) {
        List<String> at(List<Integer> moment) {
            return lines(rows.apply(moment));
        }
    }

    Oracle(Random random, List<Inflow> inflows) {
        this.random = random;
        this.inflows = inflows;
        for (Inflow inflow : inflows) {
            int index = inflows.indexOf(inflow);
            for (String name : inflow.relations()) {
                define(name, new Query("", !(inflow instanceof Tape), moment -> inflow.rows(name, moment.get(index))));
            }
        }
    }

    static List<String> lines(List<Row> rows) {
        return rows.stream().map(Row::toString).sorted().toList();
    }

    /** Lets later queries read this one by a name. */
    void define(String name, Query query) {
        relations.add(new Query("SELECT k, v FROM " + name, query.keyed(), query.rows()));
    }

    Query relation(String name) {
        return relations.stream()
                .filter(relation -> relation.sql().endsWith(" " + name))
                .collect(MoreCollectors.onlyElement());
    }

    Query newQuery() {
        return switch (random.nextInt(6)) {
            case 0 -> any();
            case 1, 2 -> grouped(any());
            case 3 -> grouped(union(any(), any()));
            case 4 -> union(any(), any());
            default -> join(any(), keyed(any()));
        };
    }

    Query keyed(Query query) {
        return query.keyed() ? query : grouped(query);
    }

    private Query any() {
        return relations.get(random.nextInt(relations.size()));
    }

    Query grouped(Query input) {
        boolean sums = random.nextInt(3) > 0;
        return new Query(
                "SELECT k %% 3 AS k, CAST(%s(v) AS BIGINT) AS v FROM (%s) AS x GROUP BY k %% 3"
                        .formatted(sums ? "sum" : "max", input.sql()),
                true,
                input.rows()
                        .andThen(rows -> rows.stream()
                                .collect(Collectors.toMap(row -> row.k() % 3, Row::v, sums ? Long::sum : Long::max))
                                .entrySet()
                                .stream()
                                .map(group -> new Row(group.getKey(), group.getValue()))
                                .toList()));
    }

    static Query union(Query one, Query other) {
        return new Query(
                one.sql() + " UNION ALL " + other.sql(),
                false,
                moment -> Stream.of(one, other)
                        .flatMap(input -> input.rows().apply(moment).stream())
                        .toList());
    }

    /** A left join with a keyed query. */
    private static Query join(Query left, Query right) {
        return new Query(
                "SELECT a.k, 2 * a.v + coalesce(b.v, 0) AS v FROM (%s) AS a LEFT JOIN (%s) AS b ON a.k = b.k"
                        .formatted(left.sql(), right.sql()),
                left.keyed(),
                moment -> {
                    Map<Long, Long> matches =
                            right.rows().apply(moment).stream().collect(Collectors.toMap(Row::k, Row::v));
                    return left.rows().apply(moment).stream()
                            .map(row -> new Row(row.k(), 2 * row.v() + matches.getOrDefault(row.k(), 0L)))
                            .toList();
                });
    }

    List<Integer> now() {
        return inflows.stream().map(Inflow::version).toList();
    }

    /** Every moment up to now. */
    List<List<Integer>> moments() {
        return Lists.cartesianProduct(inflows.stream()
                .map(inflow ->
                        IntStream.rangeClosed(0, inflow.version()).boxed().toList())
                .toList());
    }

    /** Those of these moments at which a query had exactly these rows. */
    static List<List<Integer>> when(Query query, List<String> rows, List<List<Integer>> moments) {
        return moments.stream().filter(moment -> query.at(moment).equals(rows)).toList();
    }

    /** The moments that are nowhere earlier than one of these. */
    List<List<Integer>> since(List<List<Integer>> starts) {
        return moments().stream()
                .filter(moment -> starts.stream()
                        .anyMatch(start -> IntStream.range(0, inflows.size())
                                .allMatch(inflow -> start.get(inflow) <= moment.get(inflow))))
                .toList();
    }
}
