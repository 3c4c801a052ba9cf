package io.freshet.iceberg.maintain;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.engine.Json;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.memory.Scratch;
import io.freshet.engine.operator.Operator;
import io.freshet.engine.operator.OperatorContext;
import io.freshet.engine.operator.SimpleStep;
import io.freshet.engine.row.KeyGroups;
import io.freshet.engine.row.Keys;
import io.freshet.engine.row.RowCodec;
import io.freshet.engine.source.SplitReader;
import io.freshet.engine.state.PartitionState;
import io.freshet.engine.state.StateFile;
import io.freshet.iceberg.catalog.WarehouseFileStore;
import io.freshet.iceberg.read.LocatedRows;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.SerializationUtil;

/** Drives a table as a coordinator does, with real state, and serializes all that a cluster would send. */
final class Pipeline implements AutoCloseable {
    static final Duties PUBLISH = new Duties(true, false, false, 0);
    static final Duties NOTHING = new Duties(false, false, false, 0);

    private final Table table;
    private final WriteSpec spec;
    private final Scratch scratch;
    private final MaintainedTable maintained;
    private final List<PartitionState> states = new ArrayList<>();
    private final List<Operator> writers = new ArrayList<>();
    private long epoch;
    private Saved checkpoint;

    /** What an epoch record holds. */
    record Saved(long epoch, String json, List<StateFile> state) {
        TableRecord record() {
            return Json.read(json, TableRecord.class);
        }
    }

    Pipeline(Table table, WriteSpec spec, Scratch scratch, int partitions, Saved saved) {
        this.table = table;
        this.spec = spec;
        this.scratch = scratch;
        maintained = MaintainedTable.open(table, spec, saved == null ? null : saved.record());
        epoch = saved == null ? 0 : saved.epoch();
        for (int partition = 0; partition < partitions; partition++) {
            PartitionState state = PartitionState.open(
                    KeyGroups.ofPartition(partition, partitions),
                    saved == null ? List.of() : saved.state(),
                    new WarehouseFileStore(table.io()),
                    scratch);
            states.add(state);
            writers.add(sent(maintained.writer()).create(new OperatorContext(partition, partitions, state, scratch)));
        }
    }

    MaintainedTable maintained() {
        return maintained;
    }

    long epoch() {
        return epoch;
    }

    /** Runs one step, and returns the writer's output. */
    List<Delta> step(List<Delta> changes, boolean caughtUp, boolean withCheckpoint) {
        if (!maintained.ready()) {
            runTask(NOTHING);
        }
        epoch++;
        StepWork work = maintained.beginStep(epoch, caughtUp).orElse(new StepWork(List.of(), null));
        List<Delta> located;
        try (SplitReader reader = sent(maintained.locatedRows()).create()) {
            located = reader.read(work.splits().stream().map(Pipeline::sent).toList(), error -> {})
                    .toList();
        }
        List<Delta> output = new ArrayList<>();
        List<Serializable> reports = new ArrayList<>();
        List<StateFile> stateFiles = new ArrayList<>();
        for (int partition = 0; partition < writers.size(); partition++) {
            SimpleStep step = new SimpleStep(epoch, epoch == 1, withCheckpoint).withCommand(sent(work.command()));
            writers.get(partition)
                    .step(step, List.of(share(changes, partition), share(located, partition)))
                    .forEach(output::add);
            if (step.report() != null) {
                reports.add(sent(step.report()));
            }
            if (withCheckpoint) {
                stateFiles.addAll(states.get(partition)
                        .checkpoint(scratch.directory()
                                .resolve(UUID.randomUUID() + ".state")
                                .toString()));
            }
        }
        maintained.finishStep(epoch, withCheckpoint, reports);
        if (withCheckpoint) {
            checkpoint = new Saved(epoch, Json.write(maintained.record()), stateFiles);
        }
        return output;
    }

    /** The last checkpoint, durable or not. */
    Saved checkpoint() {
        return checkpoint;
    }

    /** Steps with a checkpoint, and makes it durable. */
    Saved record(List<Delta> changes) {
        step(changes, true, true);
        maintained.recorded(checkpoint.record());
        return checkpoint;
    }

    /** Applies changes and goes on until the table has them. */
    Saved flush(List<Delta> changes) {
        record(changes);
        for (int round = 0; maintained.unpublished() || maintained.needsStep(); round++) {
            assertThat(round).as("rounds of publishing").isLessThan(5);
            runTask(PUBLISH);
            if (maintained.needsStep()) {
                record(List.of());
            }
        }
        return checkpoint;
    }

    /** Runs the next task, and says whether there was one. */
    boolean runTask(Duties duties) {
        Optional<Task> task = maintained.nextTask(duties);
        try {
            task.ifPresent(work -> work.run().run());
        } catch (RuntimeException e) {
            maintained.taskFailed();
            throw e;
        }
        return task.isPresent();
    }

    /** The rows that a reader in the maintaining process sees, with their counts. */
    Map<List<Object>, Long> rows() {
        List<Delta> deltas = new ArrayList<>(maintained.memoryRows());
        LocatedRows.read(table, spec.schema(), maintained.image(), file -> true)
                .forEach(delta -> deltas.add(delta.withColumns(
                        delta.columns().subList(0, spec.schema().size()))));
        return JavaValues.weights(spec.schema().types(), deltas);
    }

    @Override
    public void close() {
        writers.forEach(Operator::close);
        states.forEach(PartitionState::close);
    }

    private DeltaStream share(List<Delta> deltas, int partition) {
        return DeltaStream.of(deltas).map(delta -> {
            IntPredicate mine = row -> row % writers.size() == partition;
            if (maintained.partitionKey().isPresent()) {
                List<Integer> key = maintained.partitionKey().get();
                Keys keys = new RowCodec(spec.schema().select(key).types()).keys(delta.columns(key), delta.size());
                mine = row -> KeyGroups.partitionOf(keys.group(row), writers.size()) == partition;
            }
            int[] rows = IntStream.range(0, delta.size()).filter(mine).toArray();
            return delta.take(rows, rows.length);
        });
    }

    private static <T> T sent(T value) {
        return SerializationUtil.deserializeFromBytes(SerializationUtil.serializeToBytes(value));
    }
}
