package io.freshet.engine.join;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.data.InputError;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.operator.Operator;
import io.freshet.engine.operator.OperatorContext;
import io.freshet.engine.operator.SimpleStep;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.row.RowCodec;
import io.freshet.engine.state.Partitions;
import io.freshet.engine.type.Type;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** A join's operators on all partitions, with the exchange before them. */
final class RunningJoin implements AutoCloseable {
    private final PlanNode.Join join;
    private final Partitions partitions;
    private final List<Operator> operators = new ArrayList<>();
    private final List<InputError> errors = new ArrayList<>();
    private long epoch;

    /** A row and its weight. */
    record Change(List<Object> row, long weight) {
        static Change of(long weight, Object... values) {
            return new Change(Arrays.asList(values), weight);
        }
    }

    RunningJoin(PlanNode.Join join, long budget, Path directory) {
        this.join = join;
        partitions = new Partitions(1, budget, directory);
        start();
    }

    static PlanNode.JoinSide side(List<Type> types, List<Integer> key, boolean optional, boolean appendOnly) {
        PlanNode scan = new PlanNode.Scan(
                "input", IntStream.range(0, types.size()).boxed().toList(), types);
        return new PlanNode.JoinSide(scan, key, optional, appendOnly);
    }

    private void start() {
        for (int index = 0; index < partitions.count(); index++) {
            OperatorContext context =
                    new OperatorContext(index, partitions.count(), partitions.get(index), partitions.scratch());
            operators.add(Joins.operator(join, context, ZoneOffset.UTC));
        }
    }

    Partitions partitions() {
        return partitions;
    }

    List<InputError> errors() {
        return errors;
    }

    /** Runs a step of the only partition, and leaves its output to be pulled. */
    DeltaStream stream(List<DeltaStream> inputs) {
        return Iterables.getOnlyElement(operators).step(new SimpleStep(++epoch, epoch == 1, false), inputs);
    }

    /** Runs a step on each side's changes, a few rows to a batch, and gives every change that comes out. */
    List<Change> step(List<List<Change>> changes) {
        epoch++;
        List<Change> output = new ArrayList<>();
        List<Type> types = join.types();
        for (int partition = 0; partition < operators.size(); partition++) {
            List<DeltaStream> inputs = new ArrayList<>();
            for (int side = 0; side < changes.size(); side++) {
                inputs.add(input(side, changes.get(side), partition));
            }
            SimpleStep step = new SimpleStep(epoch, epoch == 1, false);
            operators.get(partition).step(step, inputs).forEach(delta -> {
                assertThat(delta.size()).as("rows in a batch").isLessThanOrEqualTo(Delta.BATCH_ROWS);
                for (int row = 0; row < delta.size(); row++) {
                    output.add(new Change(JavaValues.row(types, delta.columns(), row), delta.weight(row)));
                }
            });
            inputs.forEach(input -> assertThat(input.next()).as("unread input").isNull());
            errors.addAll(step.errors());
        }
        return output;
    }

    private DeltaStream input(int side, List<Change> changes, int partition) {
        List<Type> types = join.inputs().get(side).types();
        List<Integer> key = join.partitionKey(side);
        RowCodec codec = new RowCodec(key.stream().map(types::get).toList());
        List<Delta> deltas = new ArrayList<>();
        for (List<Change> batch : Lists.partition(changes, 5)) {
            Delta rows = JavaValues.inserts(types, Lists.transform(batch, Change::row));
            Delta delta = new Delta(
                    rows.size(),
                    rows.columns(),
                    batch.stream().mapToLong(Change::weight).toArray());
            int[] owned = partitions.rowsOf(codec.keys(delta.columns(key), delta.size()), partition);
            deltas.add(delta.take(owned, owned.length));
        }
        return DeltaStream.of(deltas);
    }

    /** Checkpoints, and goes on from the files alone with this many partitions. */
    void restart(int count) {
        partitions.checkpoint();
        close();
        partitions.restore(count);
        start();
    }

    @Override
    public void close() {
        operators.forEach(Operator::close);
        operators.clear();
        partitions.close();
    }
}
