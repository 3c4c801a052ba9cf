package io.freshet.engine.operator;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.data.InputError;
import io.freshet.engine.data.WeightedRow;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.row.Keys;
import io.freshet.engine.row.RowCodec;
import io.freshet.engine.state.OrderedStateMap;
import io.freshet.engine.state.Partitions;
import io.freshet.engine.type.Type;
import java.nio.file.Path;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** An operation on real state in several partitions, with the exchange before it and the result that its output adds up to. */
public final class RunningOperation implements AutoCloseable {
    public static final long AMPLE = 1L << 30;

    private final PlanNode.Operation node;
    private final Partitions partitions;
    private final ZoneId zone;
    private final List<Operator> operators = new ArrayList<>();
    private final Map<List<Object>, Long> result = new HashMap<>();
    private final List<InputError> errors = new ArrayList<>();
    private long epoch;

    public RunningOperation(PlanNode.Operation node, int count, long budget, Path directory) {
        this(node, count, budget, directory, ZoneOffset.UTC);
    }

    public RunningOperation(PlanNode.Operation node, int count, long budget, Path directory, ZoneId zone) {
        this.node = node;
        this.zone = zone;
        partitions = new Partitions(count, budget, directory);
        open();
    }

    public static PlanNode.Operand operand(
            List<Type> types, List<Integer> key, List<Integer> arguments, boolean appendOnly) {
        return new PlanNode.Operand(new PlanNode.Values(List.of(), types), key, arguments, true, appendOnly);
    }

    public Map<List<Object>, Long> step(List<WeightedRow> changes) {
        return step(changes, List.of());
    }

    /** Runs a step, and gives the whole result. */
    public Map<List<Object>, Long> step(List<WeightedRow> first, List<WeightedRow> second) {
        epoch++;
        for (int partition = 0; partition < partitions.count(); partition++) {
            List<DeltaStream> inputs = new ArrayList<>();
            for (PlanNode.Operand operand : node.operands()) {
                List<WeightedRow> changes = inputs.isEmpty() ? first : second;
                List<Type> types = operand.input().types();
                Keys keys = new RowCodec(operand.keyTypes())
                        .keys(WeightedRow.delta(types, changes).columns(operand.key()), changes.size());
                List<WeightedRow> owned = Arrays.stream(partitions.rowsOf(keys, partition))
                        .mapToObj(changes::get)
                        .toList();
                inputs.add(WeightedRow.stream(types, owned, 1 + owned.size() / 3));
            }
            SimpleStep step = new SimpleStep(epoch, epoch == 1, false);
            WeightedRow.read(node.types(), operators.get(partition).step(step, inputs))
                    .forEach(row -> result.merge(row.values(), row.weight(), Long::sum));
            errors.addAll(step.errors());
            partitions.get(partition).trim();
        }
        result.values().removeIf(weight -> weight == 0);
        return result;
    }

    public List<InputError> errors() {
        return errors;
    }

    public long spilledBytes() {
        return partitions.spilledBytes();
    }

    /** The entries in the first partition's ordered table of this name, under the empty key. */
    public int entries(String table) {
        int count = 0;
        try (OrderedStateMap.Cursor cursor = partitions
                .get(0)
                .orderedMap(table)
                .entries(new RowCodec(List.of()).keys(List.of(), 1), 0, null, false)) {
            while (cursor.next()) {
                count++;
            }
        }
        return count;
    }

    /** Checkpoints, and goes on from the files alone with this many partitions. */
    public void restart(int count) {
        partitions.checkpoint();
        operators.forEach(Operator::close);
        partitions.restore(count);
        open();
    }

    private void open() {
        operators.clear();
        for (int index = 0; index < partitions.count(); index++) {
            operators.add(node.spec()
                    .create(
                            node,
                            new OperatorContext(index, partitions.count(), partitions.get(index), partitions.scratch()),
                            zone));
        }
    }

    @Override
    public void close() {
        operators.forEach(Operator::close);
        partitions.close();
        assertThat(partitions.scratch().budget().used()).as("memory still held").isZero();
    }
}
