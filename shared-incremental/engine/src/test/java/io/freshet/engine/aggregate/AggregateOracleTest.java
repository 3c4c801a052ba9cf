package io.freshet.engine.aggregate;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.memory.MemoryBudget;
import io.freshet.engine.memory.Scratch;
import io.freshet.engine.plan.AggregateCall;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.type.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Feeds random changes to the operator, and compares it with {@link PlainAggregate} after every step. */
class AggregateOracleTest {
    private static final List<Type> TYPES = List.of(
            Type.INTEGER,
            Type.VARCHAR,
            Type.BOOLEAN,
            Type.INTEGER,
            Type.BIGINT,
            Type.decimal(12, 2),
            Type.decimal(38, 4),
            Type.DOUBLE,
            Type.REAL);
    private static final int TEXT = 1;
    private static final int FLAG = 2;
    private static final int FIRST_NUMBER = 3;
    private static final int SEEDS = Integer.getInteger("freshet.aggregate.seeds", 60);

    @TempDir
    Path directory;

    @ParameterizedTest
    @CsvSource({"false, 65536", "false, 2", "true, 65536", "true, 2"})
    void equalsTheOracleAfterEveryStep(boolean appendOnly, int groupsInHand) {
        for (int seed = 0; seed < SEEDS; seed++) {
            check(seed, appendOnly, groupsInHand, new MemoryBudget(1 << 30));
        }
    }

    @Test
    void equalsTheOracleWhenStateSpills() {
        long spilled = 0;
        for (int seed = 0; seed < SEEDS / 10; seed++) {
            spilled += check(seed, false, 2, new MemoryBudget(1));
        }
        assertThat(spilled).isPositive();
    }

    @ParameterizedTest
    @CsvSource({"65536, 1000000000, 1", "2, 1, 1", "2, 1000000000, 22"})
    void distinctCallsOverOneColumnKeepTheirOwnValues(int groupsInHand, long budget, int repeats) {
        for (int seed = 0; seed < 6; seed++) {
            List<Integer> column = List.of(FIRST_NUMBER + seed);
            List<AggregateCall> calls = List.of(
                    RunningAggregate.call(TYPES, "count", column, true, FLAG),
                    RunningAggregate.call(TYPES, "count", column, false, null),
                    RunningAggregate.call(TYPES, "sum", column, true, null),
                    RunningAggregate.call(TYPES, "avg", column, true, FLAG));
            check(
                    seed,
                    true,
                    groupsInHand,
                    new MemoryBudget(budget),
                    random -> Collections.nCopies(repeats, calls).stream()
                            .flatMap(List::stream)
                            .toList());
        }
    }

    private long check(int seed, boolean appendOnly, int groupsInHand, MemoryBudget budget) {
        return check(
                seed,
                appendOnly,
                groupsInHand,
                budget,
                random -> Stream.generate(() -> call(random))
                        .limit(random.nextInt(7))
                        .toList());
    }

    /** Gives the most bytes that were on disk. */
    private long check(
            int seed,
            boolean appendOnly,
            int groupsInHand,
            MemoryBudget budget,
            Function<Random, List<AggregateCall>> choice) {
        Random random = new Random(seed * 0x9E3779B97F4A7C15L);
        List<Integer> key = List.of(0, TEXT).subList(0, seed % 3);
        List<AggregateCall> calls = choice.apply(random);
        PlanNode.Aggregate node = RunningAggregate.node(TYPES, key, calls, appendOnly);
        List<List<Object>> live = new ArrayList<>();
        long spilled = 0;
        try (RunningAggregate running = new RunningAggregate(node, new Scratch(budget, directory), groupsInHand)) {
            for (int step = 0; step < 12; step++) {
                running.run(running.nextStep(), changes(random, live, appendOnly, TYPES, () -> row(random)));
                assertThat(running.result())
                        .as("seed %d, step %d, %s", seed, step, calls)
                        .isEqualTo(PlainAggregate.result(node, live));
                spilled = Math.max(spilled, running.spilledBytes());
                if (random.nextInt(5) == 0) {
                    running.restart();
                }
            }
        }
        assertThat(budget.used()).as("memory held after closing").isZero();
        return spilled;
    }

    private static AggregateCall call(Random random) {
        String function = List.of("count", "sum", "avg", "min", "max").get(random.nextInt(5));
        Integer filter = random.nextInt(4) == 0 ? FLAG : null;
        if (function.equals("count") && random.nextBoolean()) {
            return RunningAggregate.call(TYPES, function, List.of(), false, filter);
        }
        boolean text = !Set.of("sum", "avg").contains(function) && random.nextInt(4) == 0;
        int column = text ? TEXT : random.nextInt(FIRST_NUMBER, TYPES.size());
        return RunningAggregate.call(TYPES, function, List.of(column), random.nextInt(3) == 0, filter);
    }

    /** Changes the live rows, and gives the changes shuffled, so that a row may be taken away before it is added. */
    static List<Delta> changes(
            Random random, List<List<Object>> live, boolean appendOnly, List<Type> types, Supplier<List<Object>> rows) {
        List<Map.Entry<List<Object>, Long>> changes = new ArrayList<>();
        for (int left = random.nextInt(20); left > 0; left--) {
            List<Object> row = rows.get();
            int copies = 1 + random.nextInt(2);
            live.addAll(Collections.nCopies(copies, row));
            changes.add(Map.entry(row, (long) copies));
        }
        int removals = random.nextInt(6) == 0 ? live.size() : random.nextInt(live.size() / 2 + 1);
        for (int left = appendOnly ? 0 : removals; left > 0; left--) {
            changes.add(Map.entry(live.remove(random.nextInt(live.size())), -1L));
        }
        Collections.shuffle(changes, random);
        return Lists.partition(changes, 1 + random.nextInt(12)).stream()
                .map(batch -> new Delta(
                        batch.size(),
                        JavaValues.inserts(
                                        types,
                                        batch.stream().map(Map.Entry::getKey).toList())
                                .columns(),
                        batch.stream().mapToLong(Map.Entry::getValue).toArray()))
                .toList();
    }

    private static List<Object> row(Random random) {
        double anyDouble = Math.scalb(random.nextDouble() - 0.5, random.nextInt(-80, 80));
        BigDecimal wide = new BigDecimal(new BigInteger(random.nextInt(1, 127), random), 4);
        BigDecimal widest = new BigDecimal("9".repeat(34) + ".9999");
        return Arrays.asList(
                oneOf(random, 1L, 2L, (long) random.nextInt(12)),
                oneOf(random, "", "a", "ab", "a\0", "é", "z".repeat(300)),
                oneOf(random, true, true, false),
                oneOf(random, 0L, (long) Integer.MIN_VALUE, (long) Integer.MAX_VALUE, (long) random.nextInt(-5, 5)),
                oneOf(random, Long.MIN_VALUE, Long.MAX_VALUE, random.nextLong(), 1L),
                oneOf(random, BigDecimal.valueOf(random.nextInt(-500, 500), 2), new BigDecimal("9999999999.99")),
                oneOf(random, wide, wide.negate(), wide, random.nextBoolean() ? widest : widest.negate()),
                random.nextInt(40) == 0
                        ? oneOf(
                                random,
                                Double.NaN,
                                Double.POSITIVE_INFINITY,
                                Double.NEGATIVE_INFINITY,
                                Double.MAX_VALUE)
                        : oneOf(random, anyDouble, 0.1, 1e20, -1e20, Double.MIN_VALUE),
                oneOf(random, (double) (float) anyDouble, (double) 0.1f, 16777216.0, -1.0));
    }

    /** One of these values, or now and then NULL. */
    private static @Nullable Object oneOf(Random random, Object... values) {
        return random.nextInt(6) == 0 ? null : values[random.nextInt(values.length)];
    }
}
