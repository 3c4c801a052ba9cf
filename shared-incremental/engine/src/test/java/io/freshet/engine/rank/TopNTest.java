package io.freshet.engine.rank;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.engine.data.WeightedRow;
import io.freshet.engine.operator.RandomChanges;
import io.freshet.engine.operator.RunningOperation;
import io.freshet.engine.operator.TieOrder;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.plan.SortKey;
import io.freshet.engine.rank.TopN.Ranking;
import io.freshet.engine.type.Type;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TopNTest {
    private static final List<Type> TYPES = List.of(Type.BIGINT, Type.BIGINT, Type.VARCHAR);

    @TempDir
    Path directory;

    @Test
    void equalsARecomputationAfterEveryStep() {
        for (int seed = 0; seed < 120; seed++) {
            Random random = new Random(seed);
            Ranking ranking = Ranking.values()[seed % 4];
            List<SortKey> order = new ArrayList<>();
            if (random.nextInt(10) > 0) {
                order.add(new SortKey(0, random.nextBoolean(), random.nextBoolean()));
            }
            TopN spec = new TopN(
                    order,
                    ranking,
                    random.nextBoolean() ? 0 : random.nextInt(5),
                    random.nextInt(10) == 0 ? TopN.NO_LIMIT : random.nextInt(7),
                    ranking != Ranking.WITH_TIES && random.nextBoolean());
            boolean appendOnly = random.nextInt(3) == 0;
            boolean grouped = random.nextBoolean();
            RandomChanges table = new RandomChanges(
                    random,
                    appendOnly,
                    () -> Arrays.asList(
                            grouped ? RandomChanges.number(random, 3) : null,
                            RandomChanges.number(random, 9),
                            "t" + random.nextInt(3)));
            try (RunningOperation running = start(spec, grouped, appendOnly, RunningOperation.AMPLE)) {
                for (int step = 0; step < 20; step++) {
                    assertThat(running.step(table.next(random.nextInt(12))))
                            .as("seed %d, step %d, %s", seed, step, spec)
                            .isEqualTo(expected(spec, table.rows()));
                    if (step % 7 == 6) {
                        running.restart(random.nextBoolean() ? 1 : 3);
                    }
                }
            }
        }
    }

    @Test
    void equalsARecomputationWhenSpilled() {
        Random random = new Random(1);
        TopN spec = new TopN(List.of(new SortKey(0, true, false)), Ranking.WITH_TIES, 40, 300, false);
        RandomChanges table = new RandomChanges(
                random,
                false,
                () -> Arrays.asList(
                        RandomChanges.number(random, 2),
                        RandomChanges.number(random, 500),
                        "t".repeat(100) + random.nextInt(10)));
        try (RunningOperation running = start(spec, true, false, 1)) {
            for (int step = 0; step < 4; step++) {
                assertThat(running.step(table.next(4000))).isEqualTo(expected(spec, table.rows()));
                running.restart(step % 2 == 0 ? 3 : 1);
            }
            assertThat(running.spilledBytes()).isPositive();
            assertThat(running.step(table.removeAll())).isEmpty();
        }
    }

    @Test
    void storesOnlyTheTopOfAnAppendOnlyInput() {
        for (Ranking ranking : Ranking.values()) {
            try (RunningOperation running = start(
                    new TopN(List.of(new SortKey(0, true, false)), ranking, 2, 3, false),
                    false,
                    true,
                    RunningOperation.AMPLE)) {
                running.step(LongStream.range(0, 13_000)
                        .mapToObj(value -> WeightedRow.of(1, null, value, ""))
                        .toList());
                assertThat(running.entries("top.rows")).isEqualTo(5);
                assertThat(running.entries("top.peers")).isEqualTo(ranking == Ranking.ROW_NUMBER ? 0 : 5);
            }
        }
    }

    private RunningOperation start(TopN spec, boolean grouped, boolean appendOnly, long budget) {
        return new RunningOperation(
                new PlanNode.Operation(
                        spec,
                        RunningOperation.operand(TYPES, grouped ? List.of(0) : List.of(), List.of(1), appendOnly)),
                1,
                budget,
                directory);
    }

    private static Map<List<Object>, Long> expected(TopN spec, List<List<Object>> rows) {
        Comparator<List<Object>> order = (left, right) -> 0;
        for (SortKey key : spec.order()) {
            Comparator<Long> values = key.descending() ? Comparator.reverseOrder() : Comparator.naturalOrder();
            order = Comparator.comparing(
                    row -> (Long) row.get(1),
                    key.nullsFirst() ? Comparator.nullsFirst(values) : Comparator.nullsLast(values));
        }
        List<List<Object>> kept = new ArrayList<>();
        List<List<Object>> sorted =
                rows.stream().sorted(order.thenComparing(TieOrder.of(TYPES))).toList();
        for (List<List<Object>> group : sorted.stream()
                .collect(Collectors.groupingBy(row -> row.subList(0, 1)))
                .values()) {
            long rank = 0;
            long dense = 0;
            for (int index = 0; index < group.size(); index++) {
                if (index == 0 || order.compare(group.get(index - 1), group.get(index)) != 0) {
                    rank = index + 1;
                    dense++;
                }
                long own =
                        switch (spec.ranking()) {
                            case ROW_NUMBER -> index + 1;
                            case RANK, WITH_TIES -> rank;
                            case DENSE_RANK -> dense;
                        };
                if (spec.limit() > 0
                        && (spec.ranking() == Ranking.WITH_TIES ? index + 1 : own) > spec.offset()
                        && own - spec.offset() <= spec.limit()) {
                    List<Object> row = new ArrayList<>(group.get(index));
                    if (spec.numbered()) {
                        row.add(own);
                    }
                    kept.add(row);
                }
            }
        }
        return RandomChanges.counted(kept);
    }
}
