package io.freshet.engine.aggregate;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.memory.Scratch;
import io.freshet.engine.operator.Operator;
import io.freshet.engine.operator.OperatorContext;
import io.freshet.engine.operator.SimpleStep;
import io.freshet.engine.operator.Step;
import io.freshet.engine.plan.AggregateCall;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.row.KeyGroups;
import io.freshet.engine.state.MemoryFileStore;
import io.freshet.engine.state.PartitionState;
import io.freshet.engine.state.StateFile;
import io.freshet.engine.type.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One partition of an aggregate on real state, and the result that its output adds up to. */
final class RunningAggregate implements AutoCloseable {
    private final PlanNode.Aggregate node;
    private final Scratch scratch;
    private final int mostGroups;
    private final MemoryFileStore store = new MemoryFileStore();
    private final Map<List<Object>, Long> result = new HashMap<>();
    private PartitionState state;
    private Operator operator;
    private long epoch;

    RunningAggregate(PlanNode.Aggregate node, Scratch scratch, int mostGroups) {
        this.node = node;
        this.scratch = scratch;
        this.mostGroups = mostGroups;
        open(List.of());
    }

    static PlanNode.Aggregate node(List<Type> types, List<Integer> key, List<AggregateCall> calls, boolean appendOnly) {
        return new PlanNode.Aggregate(1, new PlanNode.Values(List.of(), types), key, calls, appendOnly);
    }

    static AggregateCall call(
            List<Type> types, String function, List<Integer> arguments, boolean distinct, @Nullable Integer filter) {
        return new AggregateCall(
                function,
                arguments,
                distinct,
                filter,
                AggregateFunctions.resultType(
                        function, arguments.stream().map(types::get).toList()));
    }

    SimpleStep nextStep() {
        epoch++;
        return new SimpleStep(epoch, epoch == 1, true);
    }

    /** Runs a step, and checks that each group has at most a retraction and then an addition of another row. */
    void run(Step step, List<Delta> input) {
        Map<List<Object>, List<Long>> weights = new HashMap<>();
        Set<List<Object>> emitted = new HashSet<>();
        operator.step(step, List.of(DeltaStream.of(input))).forEach(delta -> {
            for (int index = 0; index < delta.size(); index++) {
                List<Object> row = JavaValues.row(node.types(), delta.columns(), index);
                assertThat(emitted.add(row)).as("%s is emitted once", row).isTrue();
                weights.computeIfAbsent(row.subList(0, node.key().size()), key -> new ArrayList<>())
                        .add(delta.weight(index));
                result.merge(
                        row, delta.weight(index), (before, change) -> before + change == 0 ? null : before + change);
            }
        });
        assertThat(Set.copyOf(weights.values())).isSubsetOf(Set.of(List.of(-1L), List.of(1L), List.of(-1L, 1L)));
        state.trim();
    }

    Map<List<Object>, Long> result() {
        return result;
    }

    long spilledBytes() {
        return state.spilledBytes();
    }

    void restart() {
        List<StateFile> files = state.checkpoint("state-" + epoch);
        close();
        open(files);
    }

    @Override
    public void close() {
        operator.close();
        state.close();
    }

    private void open(List<StateFile> files) {
        state = PartitionState.open(KeyGroups.ofPartition(0, 1), files, store, scratch);
        operator = new GroupAggregate(node, new OperatorContext(0, 1, state, scratch), mostGroups, null);
    }
}
