package io.freshet.engine.join;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.expression.Functions;
import io.freshet.engine.join.RunningJoin.Change;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.type.Type;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JoinsTest {
    private static final List<Type> TYPES = List.of(Type.BIGINT, Type.BIGINT);
    private static final long AMPLE = 1L << 30;

    @TempDir
    Path directory;

    @ParameterizedTest
    @CsvSource({"7, 0, false", "7, 1, false", "7, 0, true", "7, 1, true", "64, 0, false", "64, 64, true"})
    void aKeyThatArrivesOnAllSidesInOneStepGivesOneRow(int count, int required, boolean appendOnly) {
        List<PlanNode.JoinSide> sides = IntStream.range(0, count)
                .mapToObj(side -> side(side >= required, appendOnly))
                .toList();
        try (RunningJoin join = start(sides, null, List.of(0, 1, 2 * count - 1))) {
            assertThat(join.step(Collections.nCopies(count, List.of(Change.of(1, 5L, 6L)))))
                    .containsExactly(Change.of(1, 5L, 6L, 6L));
        }
    }

    @Test
    void anUpdateOfAllOuterSidesIsOneRemovalAndOneAddition() {
        try (RunningJoin join = start(Collections.nCopies(3, side(true, false)), null, List.of(1, 3, 5))) {
            join.step(Collections.nCopies(3, List.of(Change.of(1, 5L, 6L))));
            assertThat(join.step(Collections.nCopies(3, List.of(Change.of(1, 5L, 7L), Change.of(-1, 5L, 6L)))))
                    .containsExactly(Change.of(-1, 6L, 6L, 6L), Change.of(1, 7L, 7L, 7L));
        }
    }

    @Test
    void anUpdateOfAnUnusedColumnGivesNothing() {
        try (RunningJoin join = start(List.of(side(false, false), side(true, false)), null, List.of(1, 2))) {
            join.step(Collections.nCopies(2, List.of(Change.of(1, 5L, 6L))));
            assertThat(join.step(List.of(List.of(), List.of(Change.of(-1, 5L, 6L), Change.of(1, 5L, 7L)))))
                    .isEmpty();
        }
    }

    @Test
    void eachSideKeepsItsOwnSpellingOfAnEqualKey() {
        PlanNode.JoinSide side = RunningJoin.side(List.of(Type.DOUBLE), List.of(0), false, true);
        try (RunningJoin join = start(List.of(side, side), null, List.of(0, 1))) {
            join.step(List.of(List.of(Change.of(1, -0.0)), List.of()));
            join.restart(1);
            assertThat(join.step(List.of(List.of(), List.of(Change.of(1, 0.0)))))
                    .containsExactly(Change.of(1, -0.0, 0.0));
        }
    }

    @Test
    void aMillionMatchesOfAnUpdatedRowAreMadeOnlyAsTheyArePulled() {
        List<PlanNode.JoinSide> sides = List.of(side(false, false), side(false, true), side(false, true));
        List<Change> thousand = LongStream.range(0, 1000)
                .mapToObj(value -> Change.of(1, 5L, value))
                .toList();
        try (RunningJoin join = start(sides, null, List.of(1, 3, 5))) {
            join.step(List.of(List.of(), thousand, thousand));
            join.stream(onFirstSide(JavaValues.inserts(TYPES, List.of(List.of(5L, 1L)))))
                    .forEach(delta -> {});
            Delta update = new Delta(
                    2,
                    JavaValues.inserts(TYPES, List.of(List.of(5L, 1L), List.of(5L, 2L)))
                            .columns(),
                    new long[] {-1, 1});

            ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
            long allocated = threads.getCurrentThreadAllocatedBytes();
            long[] weightByValue = new long[3];
            try (DeltaStream output = join.stream(onFirstSide(update))) {
                for (Delta delta = output.next(); delta != null; delta = output.next()) {
                    assertThat(threads.getCurrentThreadAllocatedBytes() - allocated)
                            .isLessThan(4 << 20);
                    assertThat(delta.size()).isLessThanOrEqualTo(Delta.BATCH_ROWS);
                    for (int row = 0; row < delta.size(); row++) {
                        weightByValue[(int) ((LongColumn) delta.column(0)).get(row)] += delta.weight(row);
                    }
                    allocated = threads.getCurrentThreadAllocatedBytes();
                }
            }
            assertThat(weightByValue).containsExactly(0, -1_000_000, 1_000_000);
            assertThat(join.partitions().get(0).bytes()).isLessThan(1 << 20);
        }
    }

    @Test
    void wideRowsLeaveInSmallerBatches() {
        List<Type> wide = List.of(Type.BIGINT, Type.VARCHAR);
        List<PlanNode.JoinSide> sides =
                List.of(RunningJoin.side(wide, List.of(0), false, true), side(false, true), side(true, true));
        try (RunningJoin join = start(sides, null, List.of(1, 3))) {
            join.step(List.of(List.of(), Collections.nCopies(50, Change.of(1, 5L, 6L)), List.of()));
            List<Integer> sizes = new ArrayList<>();
            join.stream(onFirstSide(JavaValues.inserts(wide, List.of(List.of(5L, "w".repeat(1 << 20))))))
                    .forEach(delta -> sizes.add(delta.size()));
            assertThat(sizes).allMatch(size -> size <= 4);
            assertThat(sizes.stream().mapToInt(size -> size).sum()).isEqualTo(50);
        }
    }

    @Test
    void aFailingConditionLeavesARowUnmatchedWhenThePairComesAndWhenItGoes() {
        Expression quotient = Functions.call(
                "/", List.of(new Expression.ColumnRef(1, Type.BIGINT), new Expression.ColumnRef(3, Type.BIGINT)));
        Expression condition = Functions.call(">", List.of(quotient, new Expression.Literal("0", Type.BIGINT)));
        try (RunningJoin join = start(List.of(side(false, false), side(true, false)), condition, List.of(1, 3))) {
            assertThat(join.step(List.of(List.of(Change.of(1, 5L, 6L)), List.of(Change.of(1, 5L, 0L)))))
                    .containsExactly(Change.of(1, 6L, null));
            assertThat(join.errors())
                    .singleElement()
                    .satisfies(error -> assertThat(error.reason()).contains("division by zero"));
            assertThat(join.step(List.of(List.of(), List.of(Change.of(-1, 5L, 0L)))))
                    .isEmpty();
            assertThat(join.errors()).hasSize(1);
        }
    }

    @Test
    void aWeightThatOverflowsIsRefused() {
        try (RunningJoin join = start(Collections.nCopies(2, side(false, true)), null, List.of(0))) {
            assertThatThrownBy(() -> join.step(Collections.nCopies(2, List.of(Change.of(1L << 40, 5L, 6L)))))
                    .isInstanceOf(FreshetException.class)
                    .hasMessageContaining("copies of one row");
        }
    }

    @Test
    void tooManyInputsAreRefused() {
        assertThatThrownBy(() -> start(Collections.nCopies(65, side(false, true)), null, List.of(0)))
                .isInstanceOf(FreshetException.class)
                .hasMessage("a join has 65 inputs, and the limit is 64");
    }

    private RunningJoin start(List<PlanNode.JoinSide> sides, Expression condition, List<Integer> outputs) {
        return new RunningJoin(new PlanNode.Join(1, sides, condition, outputs), AMPLE, directory);
    }

    private static PlanNode.JoinSide side(boolean optional, boolean appendOnly) {
        return RunningJoin.side(TYPES, List.of(0), optional, appendOnly);
    }

    private static List<DeltaStream> onFirstSide(Delta delta) {
        return List.of(DeltaStream.of(List.of(delta)), DeltaStream.empty(), DeltaStream.empty());
    }
}
