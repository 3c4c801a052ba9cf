package io.freshet.sql.rewrite;

import static io.freshet.sql.rewrite.Logical.call;
import static io.freshet.sql.rewrite.Logical.equal;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Maps;
import com.google.common.collect.Multisets;
import io.freshet.engine.plan.Plan;
import io.freshet.engine.plan.PlanNode;
import io.freshet.sql.RelationInfo;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Runs random queries before and after optimizing them. Each query has a seed of its own, which a failure names. */
class RewriteEquivalenceTest {
    private static final int QUERIES = Integer.getInteger("freshet.rewrite.queries", 1500);

    @Test
    void rewritesKeepTheRowsAddNoFailureAndInferOnlyWhatHolds() {
        int compared = 0;
        for (int seed = 0; seed < QUERIES; seed++) {
            Generator generator = new Generator(seed);
            Logical query = generator.query(2 + seed % 4);
            Plan plan = generator.tables.optimize(query);
            String label = "seed " + seed + "\n" + String.join("\n", PlanPrinter.print(plan, generator.tables));
            assertThat(plan.root().types()).as(label).isEqualTo(query.node().types());
            assertThat(Plan.nodes(plan.root()).distinct().flatMap(RewriteEquivalenceTest::id))
                    .as(label)
                    .doesNotHaveDuplicates()
                    .doesNotContain(0);
            for (int round = 0; round < 3; round++) {
                compared += compare(query, plan, generator.data(), label) ? 1 : 0;
            }
        }
        assertThat(compared).as("comparisons that had rows").isGreaterThan(QUERIES);
    }

    private static boolean compare(Logical query, Plan plan, Map<String, List<List<Long>>> data, String label) {
        List<List<Long>> expected;
        try {
            expected = new PlainEvaluation(data).rows(query.node());
        } catch (ArithmeticException failsAsWritten) {
            return false;
        }
        List<List<Long>> actual = run(plan, data, label);
        assertThat((Object) HashMultiset.create(actual)).as(label).isEqualTo(HashMultiset.create(expected));
        if (plan.key() != null) {
            assertThat(actual.stream().map(row -> PlainEvaluation.pick(row, plan.key())))
                    .as(label)
                    .doesNotHaveDuplicates();
        }
        if (plan.appendOnly()) {
            Map<String, List<List<Long>>> earlier =
                    Maps.transformValues(data, rows -> rows.subList(0, rows.size() / 2));
            assertThat(Multisets.containsOccurrences(
                            HashMultiset.create(actual), HashMultiset.create(run(plan, earlier, label))))
                    .as(label)
                    .isTrue();
        }
        return !expected.isEmpty();
    }

    private static List<List<Long>> run(Plan plan, Map<String, List<List<Long>>> data, String label) {
        try {
            return new PlainEvaluation(data).rows(plan.root());
        } catch (ArithmeticException failure) {
            throw new AssertionError("Only the rewritten plan fails: " + label, failure);
        }
    }

    private static Stream<Integer> id(PlanNode node) {
        return node instanceof PlanNode.Stateful stateful ? Stream.of(stateful.id()) : Stream.empty();
    }

    private static final class Generator {
        final Tables tables = new Tables();
        private final Random random;

        /** A key with arithmetic is computed for every row, with its guards, so a query has such keys or divisions. */
        private final boolean divides;

        private int names;

        Generator(int seed) {
            random = new Random(seed * 0x9E3779B97F4A7C15L);
            divides = random.nextBoolean();
        }

        Logical query(int inputs) {
            Logical query = inputs == 1 ? scan() : join(inputs);
            while (random.nextInt(3) == 0) {
                query = wrap(query);
            }
            return query;
        }

        Map<String, List<List<Long>>> data() {
            Map<String, List<List<Long>>> data = new HashMap<>();
            for (RelationInfo relation : tables.all()) {
                Map<Object, List<Long>> rows = new LinkedHashMap<>();
                for (int left = random.nextInt(6); left > 0; left--) {
                    List<Long> row = Stream.generate(
                                    () -> random.nextInt(6) == 0 ? null : Long.valueOf(random.nextInt(3)))
                            .limit(3)
                            .toList();
                    rows.put(relation.key() == null ? new Object() : row.get(0), row);
                }
                data.put(relation.id(), List.copyOf(rows.values()));
            }
            return data;
        }

        private Logical scan() {
            String name = "t" + names++;
            return switch (random.nextInt(4)) {
                case 0 -> tables.table(name, "k", "x", "big");
                case 1 -> tables.view(name, "k", "x", "big");
                default -> tables.stream(name, "k", "x", "big");
            };
        }

        private Logical join(int inputs) {
            int leftInputs = random.nextInt(3) > 0 ? inputs - 1 : 1 + random.nextInt(inputs - 1);
            Logical left = query(leftInputs);
            Logical right = query(inputs - leftInputs);
            List<Object> on = new ArrayList<>();
            for (int count = random.nextInt(8) == 0 ? 0 : 1 + random.nextInt(5) / 4; count > 0; count--) {
                on.add(equal(key(left), key(right)));
            }
            if (random.nextInt(4) == 0) {
                on.add(random.nextInt(on.size() + 1), condition(left.cross(right)));
            }
            int kind = random.nextInt(7);
            return left.join(kind >= 5, right, kind >= 3 && kind <= 5, on.isEmpty() ? null : Logical.and(on.toArray()));
        }

        private Logical wrap(Logical input) {
            return switch (random.nextInt(6)) {
                case 0, 1 -> input.where(condition(input));
                case 2, 3 -> rename(input.select(key(input), value(input), column(input)));
                case 4 ->
                    rename(input.group(
                            Stream.generate(() -> column(input))
                                    .limit(random.nextInt(3))
                                    .toList(),
                            "count " + column(input)));
                default -> input.where(condition(input)).unionAll(input);
            };
        }

        private Logical rename(Logical input) {
            return input.named(input.names().stream().map(name -> "c" + names++).toList());
        }

        private Object key(Logical input) {
            List<String> keys =
                    input.names().stream().filter(name -> name.endsWith(".k")).toList();
            int choice = random.nextInt(10);
            if (choice == 0 && !divides) {
                return call("+", column(input), 1);
            }
            if (choice == 1 && keys.size() > 1) {
                return call("coalesce", keys.toArray());
            }
            return choice < 4 || keys.isEmpty() ? column(input) : keys.get(random.nextInt(keys.size()));
        }

        private Object condition(Logical input) {
            return switch (random.nextInt(9)) {
                case 0 -> call("is_null", value(input));
                case 1 -> call("not", condition(input));
                case 2 -> call("or", condition(input), condition(input));
                case 3 -> call("and", condition(input), condition(input));
                case 4, 5 -> equal(column(input), column(input));
                default -> call("<", value(input), value(input));
            };
        }

        private Object value(Logical input) {
            return switch (random.nextInt(8)) {
                case 0 -> random.nextInt(3);
                case 1 -> call("coalesce", column(input), 1);
                case 2 -> call(divides ? "/" : "+", 2, column(input));
                default -> column(input);
            };
        }

        private String column(Logical input) {
            return input.names().get(random.nextInt(input.names().size()));
        }
    }
}
