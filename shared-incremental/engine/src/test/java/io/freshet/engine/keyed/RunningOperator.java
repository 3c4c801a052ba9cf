package io.freshet.engine.keyed;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.data.WeightedRow;
import io.freshet.engine.operator.Operator;
import io.freshet.engine.operator.OperatorContext;
import io.freshet.engine.operator.SimpleStep;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.row.Keys;
import io.freshet.engine.row.RowCodec;
import io.freshet.engine.state.Partitions;
import io.freshet.engine.type.Type;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/** An operator over rows of a key and a text, on all partitions, with the exchange before it. */
final class RunningOperator implements AutoCloseable {
    static final List<Type> TYPES = List.of(Type.BIGINT, Type.VARCHAR);
    static final PlanNode INPUT = new PlanNode.Scan("input", List.of(0, 1), TYPES);
    static final List<Integer> KEY = List.of(0);
    static final long AMPLE = 1L << 30;

    final Partitions partitions;
    private final PlanNode.Stateful node;
    private final Function<OperatorContext, Operator> factory;
    private long epoch;

    RunningOperator(PlanNode.Stateful node, Function<OperatorContext, Operator> factory, long budget, Path directory) {
        this.node = node;
        this.factory = factory;
        partitions = new Partitions(2, budget, directory);
    }

    List<WeightedRow> step(WeightedRow... changes) {
        return step(List.of(changes));
    }

    List<WeightedRow> step(List<WeightedRow> changes) {
        epoch++;
        List<Integer> key = node.partitionKey(0);
        Keys keys = new RowCodec(Lists.transform(key, TYPES::get))
                .keys(WeightedRow.delta(TYPES, changes).columns(key), changes.size());
        List<WeightedRow> output = new ArrayList<>();
        for (int index = 0; index < partitions.count(); index++) {
            List<WeightedRow> owned = Arrays.stream(partitions.rowsOf(keys, index))
                    .mapToObj(changes::get)
                    .toList();
            try (Operator operator = factory.apply(
                    new OperatorContext(index, partitions.count(), partitions.get(index), partitions.scratch()))) {
                DeltaStream input = WeightedRow.stream(TYPES, owned, 1 + owned.size() / 4);
                output.addAll(WeightedRow.read(
                        node.types(), operator.step(new SimpleStep(epoch, epoch == 1, false), List.of(input))));
            }
        }
        return output;
    }

    /** Checkpoints, and goes on from the files alone with this many partitions. */
    void restart(int count) {
        partitions.checkpoint();
        partitions.restore(count);
    }

    @Override
    public void close() {
        partitions.close();
        assertThat(partitions.scratch().budget().used()).as("memory still held").isZero();
    }
}
