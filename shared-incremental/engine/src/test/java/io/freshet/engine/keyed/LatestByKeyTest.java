package io.freshet.engine.keyed;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.engine.data.WeightedRow;
import io.freshet.engine.plan.PlanNode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LatestByKeyTest {
    @TempDir
    Path directory;

    private RunningOperator start(boolean appendOnly, long budget) {
        PlanNode.LatestByKey node = new PlanNode.LatestByKey(1, RunningOperator.INPUT, RunningOperator.KEY, appendOnly);
        return new RunningOperator(node, context -> new LatestByKey(node, context), budget, directory);
    }

    @Test
    void retractingTheNewestRowBringsBackTheOneBefore() {
        try (RunningOperator latest = start(false, RunningOperator.AMPLE)) {
            assertThat(latest.step(row(1, "a"), row(2, "b"))).containsExactly(row(1, "b"));
            assertThat(latest.step(row(-1, "b"))).isEmpty();
            assertThat(latest.step(row(-1, "b"))).containsExactly(row(-1, "b"), row(1, "a"));
            assertThat(latest.step(row(-1, "c"), row(1, "c"))).isEmpty();
            assertThat(latest.step(row(-1, "a"))).containsExactly(row(-1, "a"));
            assertThat(latest.partitions.checkpoint()).isEmpty();
        }
    }

    private static WeightedRow row(long weight, String text) {
        return WeightedRow.of(weight, 1L, text);
    }

    /** The large steps are cut into buckets. */
    @ParameterizedTest
    @CsvSource({
        "false, false, 6, 400",
        "true, false, 6, 400",
        "false, true, 6, 40",
        "true, true, 6, 40",
        "false, true, 12000, 3",
        "true, true, 12000, 3"
    })
    void afterEveryStepEachKeyShowsItsNewestLiveRow(boolean appendOnly, boolean spilling, int added, int steps) {
        Random random = new Random(added);
        Map<List<Object>, Long> liveInOrderOfArrival = new LinkedHashMap<>();
        List<WeightedRow> output = new ArrayList<>();
        boolean spilled = false;
        try (RunningOperator latest = start(appendOnly, spilling ? 0 : RunningOperator.AMPLE)) {
            for (int step = 0; step < steps; step++) {
                List<WeightedRow> changes = new ArrayList<>();
                liveInOrderOfArrival.forEach((row, weight) -> {
                    if (!appendOnly && random.nextInt(3) == 0) {
                        changes.add(new WeightedRow(row, random.nextBoolean() ? -weight : -1));
                    }
                });
                for (int count = 0; count < added; count++) {
                    long key = random.nextInt(added / 2);
                    changes.add(WeightedRow.of(1 + random.nextInt(2), key == 0 ? null : key, "v" + random.nextInt(4)));
                }
                Collections.shuffle(changes, random);
                apply(changes, liveInOrderOfArrival);
                output.addAll(latest.step(changes));

                Map<Object, List<Object>> newest = new HashMap<>();
                liveInOrderOfArrival.keySet().forEach(row -> newest.put(row.get(0), row));
                assertThat(WeightedRow.net(output))
                        .as("step %s", step)
                        .isEqualTo(newest.values().stream().collect(Collectors.toMap(row -> row, row -> 1L)));
                spilled |= latest.partitions.spilledBytes() > 0;
                if (step % 10 == 1) {
                    latest.restart(1 + random.nextInt(3));
                }
            }
        }
        assertThat(spilled).isEqualTo(spilling);
    }

    /** Only a row that has more copies after the step than before moves to the end. */
    private static void apply(List<WeightedRow> changes, Map<List<Object>, Long> live) {
        Map<List<Object>, Long> net = WeightedRow.net(changes);
        net.forEach((row, weight) -> live.merge(row, weight, Long::sum));
        live.values().removeIf(weight -> weight == 0);
        for (WeightedRow change : changes) {
            if (change.weight() > 0 && net.getOrDefault(change.values(), 0L) > 0) {
                live.put(change.values(), live.remove(change.values()));
            }
        }
    }
}
