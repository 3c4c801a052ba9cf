package io.freshet.engine.aggregate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.engine.FreshetException;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.data.InputError;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.memory.MemoryBudget;
import io.freshet.engine.memory.Scratch;
import io.freshet.engine.operator.Operator;
import io.freshet.engine.operator.OperatorContext;
import io.freshet.engine.operator.SimpleStep;
import io.freshet.engine.plan.AggregateCall;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.state.PartitionState;
import io.freshet.engine.type.Interval;
import io.freshet.engine.type.Type;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GroupAggregateTest {
    @TempDir
    Path directory;

    @Test
    void removingAHugeValueRestoresTheSmallSum() {
        try (RunningAggregate sum = total("sum", Type.DOUBLE)) {
            sum.run(sum.nextStep(), List.of(values(Type.DOUBLE, 1e300, 0.1, Double.NaN)));
            sum.run(
                    sum.nextStep(),
                    List.of(values(Type.DOUBLE, 1e300, Double.NaN).negate()));

            assertThat(sum.result()).containsOnlyKeys(List.of(List.of(0.1)));
        }
    }

    @Test
    void anOverflowIsNullAndReportedUntilItIsUndone() {
        Type type = Type.decimal(38, 0);
        BigDecimal largest = new BigDecimal("9".repeat(38));
        try (RunningAggregate sum = total("sum", type)) {
            SimpleStep overflowing = sum.nextStep();
            sum.run(overflowing, List.of(values(type, largest, largest)));
            assertThat(sum.result()).containsOnlyKeys(List.of(Collections.singletonList(null)));
            assertThat(overflowing.errors())
                    .map(InputError::reason)
                    .containsExactly("the result of sum is out of range for type DECIMAL(38,0)");

            SimpleStep undoing = sum.nextStep();
            sum.run(undoing, List.of(values(type, largest).negate()));
            assertThat(sum.result()).containsOnlyKeys(List.of(List.of(largest)));
            assertThat(undoing.errors()).isEmpty();
        }
    }

    @Test
    void anOverflowFailsAOneOffQuery() {
        try (RunningAggregate sum = total("sum", Type.DOUBLE)) {
            List<Delta> input = List.of(values(Type.DOUBLE, Double.MAX_VALUE, Double.MAX_VALUE));

            assertThatThrownBy(() -> sum.run(sum.nextStep().strictly(), input))
                    .isInstanceOf(FreshetException.class)
                    .hasMessageContaining("out of range");
        }
    }

    @Test
    void anAverageOfIntervalsCarriesMonthsIntoDaysAndDaysIntoTime() {
        try (RunningAggregate average = total("avg", Type.INTERVAL)) {
            average.run(
                    average.nextStep(), List.of(values(Type.INTERVAL, new Interval(1, 0, 0), new Interval(0, 1, 0))));

            assertThat(average.result()).containsOnlyKeys(List.of(List.of(new Interval(0, 15, 43_200_000_000L))));
        }
    }

    @Test
    void equalKeysOfDifferentFormAreOneGroupThatShowsALiveForm() {
        List<Type> types = List.of(Type.INTERVAL);
        Interval day = new Interval(0, 1, 0);
        Interval hours = new Interval(0, 0, 86_400_000_000L);
        try (RunningAggregate counts = start(RunningAggregate.node(types, List.of(0), List.of(count()), false))) {
            counts.run(counts.nextStep(), List.of(values(Type.INTERVAL, day)));
            counts.run(counts.nextStep(), List.of(values(Type.INTERVAL, hours)));
            assertThat(counts.result().keySet()).map(row -> row.get(1)).containsExactly(2L);

            counts.run(counts.nextStep(), List.of(values(Type.INTERVAL, day).negate()));
            assertThat(counts.result()).containsOnlyKeys(List.of(List.of(hours, 1L)));
        }
    }

    @Test
    void rowsWithNoColumnsAreCounted() {
        try (RunningAggregate count = start(RunningAggregate.node(List.of(), List.of(), List.of(count()), true))) {
            count.run(count.nextStep(), List.of(Delta.inserts(10_000, List.of())));

            assertThat(count.result()).containsOnlyKeys(List.of(List.of(10_000L)));
        }
    }

    @Test
    void aStepMayTouchMoreGroupsThanItHolds() {
        Delta keys = values(Type.BIGINT, LongStream.range(0, 12_000).boxed().toArray());
        PlanNode.Aggregate node = RunningAggregate.node(List.of(Type.BIGINT), List.of(0), List.of(count()), false);
        try (RunningAggregate counts = new RunningAggregate(node, scratch(), 5_000)) {
            counts.run(counts.nextStep(), List.of(keys, keys));

            assertThat(counts.result().keySet())
                    .hasSize(12_000)
                    .allMatch(row -> row.get(1).equals(2L));
        }
    }

    @Test
    void onlyOnePartitionGivesTheRowOfAnEmptyInput() {
        PlanNode.Aggregate node = RunningAggregate.node(List.of(), List.of(), List.of(count()), false);
        Scratch scratch = scratch();
        try (PartitionState state = PartitionState.transientState(scratch);
                Operator other = Aggregations.operator(node, new OperatorContext(1, 2, state, scratch))) {
            assertThat(other.step(new SimpleStep(1, true, false), List.of(DeltaStream.empty()))
                            .toList())
                    .isEmpty();
        }
    }

    @Test
    void wrongNamesAndArgumentsAreRefused() {
        assertThatThrownBy(() -> AggregateFunctions.resultType("sum", List.of(Type.VARCHAR)))
                .hasMessageContaining("sum(VARCHAR)");
        assertThatThrownBy(() -> AggregateFunctions.resultType("cont", List.of()))
                .hasMessageContaining("\"count\"");
    }

    private RunningAggregate total(String function, Type type) {
        List<Type> types = List.of(type);
        return start(RunningAggregate.node(
                types, List.of(), List.of(RunningAggregate.call(types, function, List.of(0), false, null)), false));
    }

    private RunningAggregate start(PlanNode.Aggregate node) {
        return new RunningAggregate(node, scratch(), GroupAggregate.MOST_GROUPS_IN_HAND);
    }

    private Scratch scratch() {
        return new Scratch(new MemoryBudget(1 << 30), directory);
    }

    private static AggregateCall count() {
        return RunningAggregate.call(List.of(), "count", List.of(), false, null);
    }

    private static Delta values(Type type, Object... values) {
        return JavaValues.inserts(List.of(type), Stream.of(values).map(List::of).toList());
    }
}
