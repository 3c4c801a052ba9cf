package io.freshet.engine.join;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import io.freshet.engine.data.Delta;
import io.freshet.engine.expression.Functions;
import io.freshet.engine.join.RunningJoin.Change;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.type.Type;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RandomJoinTest {
    private static final List<Type> TYPES = List.of(Type.VARCHAR, Type.DOUBLE, Type.BIGINT, Type.VARCHAR);
    private static final int NUMBER = 2;
    private static final List<List<Integer>> KEYS =
            List.of(List.of(0), List.of(0), List.of(1), List.of(1, 0), List.of());
    private static final List<List<Object>> VALUES = List.of(
            Arrays.asList("a", "a", "a", "b", "b", "", "c", null),
            Arrays.asList(0.0, -0.0, 1.5, Double.NaN, null),
            Arrays.asList(0L, 1L, 2L, 5L, null),
            Arrays.asList("x", "a longer text", null));
    private static final long AMPLE = 1L << 30;

    @TempDir
    Path directory;

    @ParameterizedTest
    @CsvSource({"false, false, 200", "false, true, 12", "true, false, 120", "true, true, 12"})
    void afterEveryStepTheResultEqualsARecomputation(boolean conditional, boolean spilling, int seeds) {
        boolean spilled = false;
        for (int seed = 0; seed < seeds; seed++) {
            Random random = new Random(new SplittableRandom(seed).nextLong());
            PlanNode.Join join = randomJoin(conditional, random);
            RunningJoin running = new RunningJoin(join, spilling ? 0 : AMPLE, directory);
            try (running) {
                List<Map<List<Object>, Long>> inputs = new ArrayList<>();
                join.sides().forEach(side -> inputs.add(new LinkedHashMap<>()));
                Map<List<Object>, Long> before = Map.of();
                for (int step = 0; step < 12; step++) {
                    List<List<Change>> changes = IntStream.range(0, inputs.size())
                            .mapToObj(side -> change(
                                    inputs.get(side), join.sides().get(side).appendOnly(), random))
                            .toList();
                    Map<List<Object>, Long> after =
                            PlainJoin.of(join, inputs, conditional ? RandomJoinTest::holds : null);
                    verify(running.step(changes), before, after, "seed " + seed + ", step " + step + ": " + join);
                    before = after;
                    spilled |= running.partitions().spilledBytes() > 0;
                    if (random.nextInt(6) == 0) {
                        running.restart(1 + random.nextInt(3));
                    }
                }
            }
            assertThat(running.partitions().scratch().budget().used()).isZero();
        }
        assertThat(spilled).isEqualTo(spilling);
        assertThat(directory).isEmptyDirectory();
    }

    /** The sides are R for required and O for optional. */
    @ParameterizedTest
    @CsvSource({
        "RR, true, false", "RO, true, true", "OR, true, false", "OO, true, false",
        "RRR, false, false", "ROO, false, true", "ORO, false, false", "OOO, false, false"
    })
    void aKeyWhoseResultFillsManyBatchesEqualsARecomputation(String shape, boolean conditional, boolean spilling) {
        Random random = new Random(shape.hashCode());
        List<PlanNode.JoinSide> sides = shape.chars()
                .mapToObj(side -> RunningJoin.side(TYPES, List.of(0), side == 'O', false))
                .toList();
        List<Integer> numbers = IntStream.range(0, sides.size())
                .mapToObj(side -> side * TYPES.size() + NUMBER)
                .toList();
        PlanNode.Join join = new PlanNode.Join(7, sides, conditional ? condition() : null, numbers);
        List<Map<List<Object>, Long>> inputs = new ArrayList<>();
        sides.forEach(side -> inputs.add(new LinkedHashMap<>()));
        Map<List<Object>, Long> before = Map.of();
        try (RunningJoin running = new RunningJoin(join, spilling ? 0 : AMPLE, directory)) {
            for (int step = 0; step < 3; step++) {
                List<List<Change>> changes = inputs.stream()
                        .map(input -> crowd(input, conditional ? 170 : 28, random))
                        .toList();
                Map<List<Object>, Long> after = PlainJoin.of(join, inputs, conditional ? RandomJoinTest::holds : null);
                List<Change> output = running.step(changes);
                assertThat(output.size()).isGreaterThan(Delta.BATCH_ROWS);
                verify(output, before, after, "step " + step);
                before = after;
            }
            assertThat(running.partitions().spilledBytes() > 0).isEqualTo(spilling);
        }
    }

    /** Removes most rows of an input, and adds some that nearly all have one key. */
    private static List<Change> crowd(Map<List<Object>, Long> input, int added, Random random) {
        List<Change> changes = new ArrayList<>();
        input.forEach((row, weight) -> {
            if (random.nextInt(8) > 0) {
                changes.add(new Change(row, -weight));
            }
        });
        for (int row = 0; row < added; row++) {
            Object key = random.nextInt(8) > 0
                    ? "a"
                    : VALUES.get(0).get(random.nextInt(VALUES.get(0).size()));
            changes.add(Change.of(1 + random.nextInt(2), key, 0.0, random.nextLong(10_000), "x"));
        }
        changes.forEach(change -> PlainJoin.add(input, change.row(), change.weight()));
        Collections.shuffle(changes, random);
        return changes;
    }

    /** The removals must all come from the old result, which leaves no room for a transient row. */
    private static void verify(
            List<Change> output, Map<List<Object>, Long> before, Map<List<Object>, Long> after, String description) {
        Map<List<Object>, Long> result = new HashMap<>(before);
        output.stream()
                .filter(change -> change.weight() < 0)
                .forEach(change -> PlainJoin.add(result, change.row(), change.weight()));
        assertThat(Maps.filterValues(result, weight -> weight < 0))
                .as(description)
                .isEmpty();
        output.stream()
                .filter(change -> change.weight() >= 0)
                .forEach(change -> PlainJoin.add(result, change.row(), change.weight()));
        assertThat(result).as(description).isEqualTo(after);
    }

    private static PlanNode.Join randomJoin(boolean conditional, Random random) {
        List<Integer> key = KEYS.get(random.nextInt(KEYS.size()));
        int count = conditional ? 2 : 2 + random.nextInt(key.isEmpty() ? 2 : 3);
        int optionalInFour = random.nextInt(5);
        List<PlanNode.JoinSide> sides = Stream.generate(
                        () -> RunningJoin.side(TYPES, key, random.nextInt(4) < optionalInFour, random.nextInt(4) == 0))
                .limit(count)
                .toList();
        int width = count * TYPES.size();
        List<Integer> outputs =
                random.ints(random.nextInt(2 * width), 0, width).boxed().toList();
        return new PlanNode.Join(7, sides, conditional ? condition() : null, outputs);
    }

    /** {@code left.number / right.number >= 1}, which fails on a zero. */
    private static Expression condition() {
        Expression quotient = Functions.call(
                "/",
                List.of(
                        new Expression.ColumnRef(NUMBER, Type.BIGINT),
                        new Expression.ColumnRef(TYPES.size() + NUMBER, Type.BIGINT)));
        return Functions.call(">=", List.of(quotient, new Expression.Literal("1", Type.BIGINT)));
    }

    private static boolean holds(List<Object> pair) {
        return pair.get(NUMBER) instanceof Long left
                && pair.get(TYPES.size() + NUMBER) instanceof Long right
                && right != 0
                && left / right >= 1;
    }

    /** Changes an input, and says how in a shuffled order, with some rows that come and go. */
    private static List<Change> change(Map<List<Object>, Long> input, boolean appendOnly, Random random) {
        List<Change> changes = new ArrayList<>();
        if (!appendOnly) {
            int removedInFour = random.nextInt(5);
            input.forEach((row, weight) -> {
                if (random.nextInt(4) < removedInFour) {
                    changes.add(new Change(row, random.nextBoolean() ? -weight : -1));
                }
            });
        }
        for (int remaining = random.nextInt(appendOnly ? 3 : 7); remaining > 0; remaining--) {
            List<Object> row = VALUES.stream()
                    .map(values -> values.get(random.nextInt(values.size())))
                    .toList();
            long weight = 1 + random.nextInt(2);
            changes.add(new Change(row, weight));
            if (!appendOnly && random.nextInt(4) == 0) {
                changes.add(new Change(row, -weight));
            }
        }
        changes.forEach(change -> PlainJoin.add(input, change.row(), change.weight()));
        Collections.shuffle(changes, random);
        return changes;
    }
}
