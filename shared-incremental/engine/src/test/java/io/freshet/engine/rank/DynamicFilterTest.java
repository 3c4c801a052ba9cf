package io.freshet.engine.rank;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.engine.data.WeightedRow;
import io.freshet.engine.operator.RandomChanges;
import io.freshet.engine.operator.RunningOperation;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.rank.DynamicFilter.Comparison;
import io.freshet.engine.type.Type;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DynamicFilterTest {
    private static final List<Type> TYPES = List.of(Type.BIGINT, Type.BIGINT, Type.VARCHAR);

    @TempDir
    Path directory;

    @Test
    void equalsARecomputationAfterEveryStep() {
        for (int seed = 0; seed < 40; seed++) {
            check(seed, 10, "", RunningOperation.AMPLE);
        }
    }

    @Test
    void equalsARecomputationWhenSpilled() {
        assertThat(check(1, 500, "x".repeat(400), 1)).isPositive();
    }

    @Test
    void reportsASecondRightRowAndPassesNothingUntilItGoes() {
        try (RunningOperation running = start(Comparison.LESS, List.of(), RunningOperation.AMPLE)) {
            WeightedRow left = WeightedRow.of(1, null, 1L, "");
            assertThat(running.step(List.of(left), List.of(WeightedRow.of(2, null, 5L, ""))))
                    .isEmpty();
            assertThat(running.errors()).singleElement().asString().contains("more than one row");
            assertThat(running.step(List.of(), List.of(WeightedRow.of(-1, null, 5L, ""))))
                    .containsOnlyKeys(List.of(left.values()));
        }
    }

    private long check(int seed, int changes, String padding, long budget) {
        Random random = new Random(seed);
        Comparison comparison = Comparison.values()[seed % 4];
        boolean keyed = seed % 3 == 0;
        Supplier<List<Object>> newRow = () -> Arrays.asList(
                keyed ? RandomChanges.number(random, 3) : null,
                RandomChanges.number(random, 12),
                padding + random.nextInt(changes));
        RandomChanges table = new RandomChanges(random, false, newRow);
        Map<Object, List<Object>> right = new HashMap<>();
        try (RunningOperation running = start(comparison, keyed ? List.of(0) : List.of(), budget)) {
            for (int step = 0; step < 20; step++) {
                List<WeightedRow> moves = new ArrayList<>();
                for (int move = random.nextInt(4); move > 0; move--) {
                    List<Object> row = newRow.get();
                    Optional.ofNullable(right.remove(row.get(0))).ifPresent(old -> moves.add(new WeightedRow(old, -1)));
                    if (random.nextInt(6) > 0) {
                        right.put(row.get(0), row);
                        moves.add(new WeightedRow(row, 1));
                    }
                }
                Collections.shuffle(moves, random);
                assertThat(running.step(table.next(changes), moves))
                        .as("seed %d, step %d", seed, step)
                        .isEqualTo(RandomChanges.counted(table.rows().stream()
                                .filter(row -> passes(comparison, row, right.get(row.get(0))))
                                .toList()));
                if (step % 8 == 7) {
                    running.restart(step == 7 ? 3 : 1);
                }
            }
            assertThat(running.errors()).isEmpty();
            return running.spilledBytes();
        }
    }

    private static boolean passes(Comparison comparison, List<Object> left, List<Object> right) {
        if (right == null || !(left.get(1) instanceof Long value) || !(right.get(1) instanceof Long limit)) {
            return false;
        }
        return switch (comparison) {
            case LESS -> value < limit;
            case LESS_OR_EQUAL -> value <= limit;
            case GREATER -> value > limit;
            case GREATER_OR_EQUAL -> value >= limit;
        };
    }

    private RunningOperation start(Comparison comparison, List<Integer> key, long budget) {
        PlanNode.Operand left = RunningOperation.operand(TYPES, key, List.of(1), false);
        return new RunningOperation(
                new PlanNode.Operation(
                        new DynamicFilter(comparison),
                        left,
                        new PlanNode.Operand(left.input(), key, List.of(1), false)),
                1,
                budget,
                directory);
    }
}
