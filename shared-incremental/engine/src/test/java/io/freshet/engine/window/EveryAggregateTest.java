package io.freshet.engine.window;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import io.freshet.engine.FreshetException;
import io.freshet.engine.aggregate.AggregateFunctions;
import io.freshet.engine.aggregate.Aggregations;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.WeightedRow;
import io.freshet.engine.memory.MemoryBudget;
import io.freshet.engine.memory.Scratch;
import io.freshet.engine.operator.Operator;
import io.freshet.engine.operator.OperatorContext;
import io.freshet.engine.operator.RandomChanges;
import io.freshet.engine.operator.RunningOperation;
import io.freshet.engine.operator.SimpleStep;
import io.freshet.engine.plan.AggregateCall;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.plan.SortKey;
import io.freshet.engine.state.PartitionState;
import io.freshet.engine.type.Type;
import io.freshet.engine.window.Frame.Edge;
import io.freshet.engine.window.Frame.Side;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each aggregate gives over a frame what GROUP BY gives for the frame's rows. Those that follow the window's order are tested apart. */
class EveryAggregateTest {
    private static final List<Type> TYPES = List.of(Type.BIGINT, Type.DOUBLE, Type.INTEGER, Type.BOOLEAN);
    private static final List<List<Integer>> SIGNATURES = List.of(List.of(1), List.of(2), List.of(3), List.of(1, 2));
    private static final Set<String> ORDERED = Set.of("first_value", "last_value", "array_agg", "string_agg");
    private static final int WIDTH = 2;

    @TempDir
    Path directory;

    @Test
    void equalsGroupByOverTheRowsOfEachFrame() {
        List<AggregateCall> calls = calls();
        assertThat(calls.stream().map(AggregateCall::function))
                .containsAll(Sets.difference(AggregateFunctions.names(), ORDERED));
        Expression.Literal width = new Expression.Literal(String.valueOf(WIDTH), Type.BIGINT);
        for (int seed = 0; seed < 8; seed++) {
            Frame frame = new Frame(
                    false,
                    seed % 2 == 0 ? Edge.UNBOUNDED : new Edge(Side.PRECEDING, width),
                    seed % 4 < 2 ? Edge.UNBOUNDED : new Edge(Side.FOLLOWING, width),
                    seed >= 4);
            WindowFunctions spec = new WindowFunctions(
                    List.of(new SortKey(0, false, false)),
                    calls.stream()
                            .map(call -> new WindowCall(
                                    call.function(),
                                    call.arguments(),
                                    0,
                                    call.filter(),
                                    call.distinct(),
                                    false,
                                    frame,
                                    call.type()))
                            .toList());
            Random random = new Random(seed);
            RandomChanges table = new RandomChanges(
                    random,
                    false,
                    () -> Arrays.asList(
                            random.nextLong(),
                            random.nextInt(5) == 0 ? null : random.nextInt(9) / 10.0,
                            RandomChanges.number(random, 6),
                            random.nextInt(4) > 0));
            try (RunningOperation running = new RunningOperation(
                    new PlanNode.Operation(
                            spec, RunningOperation.operand(TYPES, List.of(), List.of(0, 1, 2, 3), false)),
                    1,
                    RunningOperation.AMPLE,
                    directory)) {
                for (int step = 0; step < 6; step++) {
                    assertThat(running.step(table.next(step == 0 ? 20 : 2)))
                            .as("step %d of %s", step, frame)
                            .isEqualTo(grouped(calls, frame, table.rows()));
                }
            }
        }
    }

    private static List<AggregateCall> calls() {
        List<AggregateCall> calls = new ArrayList<>();
        for (String name : Sets.difference(AggregateFunctions.names(), ORDERED)) {
            for (List<Integer> arguments : SIGNATURES) {
                resultType(name, arguments).ifPresent(type -> {
                    calls.add(new AggregateCall(name, arguments, false, null, type));
                    calls.add(new AggregateCall(name, arguments, true, 3, type));
                });
            }
        }
        return calls;
    }

    private static Optional<Type> resultType(String name, List<Integer> arguments) {
        try {
            return Optional.of(AggregateFunctions.resultType(name, Lists.transform(arguments, TYPES::get)));
        } catch (FreshetException refused) {
            return Optional.empty();
        }
    }

    private Map<List<Object>, Long> grouped(List<AggregateCall> calls, Frame frame, List<List<Object>> table) {
        List<List<Object>> rows = table.stream()
                .sorted(Comparator.comparing(row -> (Long) row.get(0)))
                .toList();
        List<WeightedRow> members = new ArrayList<>();
        for (int current = 0; current < rows.size(); current++) {
            for (int other = 0; other < rows.size(); other++) {
                if ((frame.start().offset() == null || other >= current - WIDTH)
                        && (frame.end().offset() == null || other <= current + WIDTH)
                        && !(frame.excludeCurrentRow() && other == current)) {
                    members.add(WeightedRow.of(
                            1,
                            (long) current,
                            rows.get(other).get(1),
                            rows.get(other).get(2),
                            rows.get(other).get(3)));
                }
            }
        }
        PlanNode.Aggregate node =
                new PlanNode.Aggregate(1, new PlanNode.Values(List.of(), TYPES), List.of(0), calls, true);
        Scratch scratch = new Scratch(new MemoryBudget(RunningOperation.AMPLE), directory);
        try (PartitionState state = PartitionState.transientState(scratch);
                Operator operator = Aggregations.operator(node, new OperatorContext(0, 1, state, scratch))) {
            return RandomChanges.counted(WeightedRow.read(
                            node.types(),
                            operator.step(
                                    new SimpleStep(1, true, false),
                                    List.of(WeightedRow.stream(TYPES, members, Delta.BATCH_ROWS))))
                    .stream()
                    .map(group -> Stream.concat(
                                    rows.get(((Long) group.values().get(0)).intValue()).stream(),
                                    group.values().stream().skip(1))
                            .toList())
                    .toList());
        }
    }
}
