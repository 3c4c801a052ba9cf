package io.freshet.runtime.query;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.math.LongMath;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.BatchLimit;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.data.InputError;
import io.freshet.engine.memory.DeltaBuffer;
import io.freshet.engine.memory.Scratch;
import io.freshet.engine.operator.Consolidation;
import io.freshet.engine.plan.Plan;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.source.Split;
import io.freshet.engine.source.SplitReader;
import io.freshet.engine.stage.Channel;
import io.freshet.engine.stage.Dataflow;
import io.freshet.engine.stage.StageWork;
import io.freshet.engine.stage.StepFacts;
import io.freshet.engine.type.Type;
import io.freshet.runtime.deployment.Deployment;
import io.freshet.runtime.deployment.QueryTasks;
import io.freshet.runtime.execute.LocalExecutor;
import io.freshet.runtime.execute.StageExecutor;
import io.freshet.sql.Selection;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs plans as a single step with no lasting state, in which a failing expression fails the query. */
public final class OneOff {
    private static final String OWNER = "query";
    private static final String RESULT = "result";

    /** The rows that pass between a query's stages spill to disk, so they may take this many times as much as its result. */
    private static final int SPILL_FACTOR = 16;

    private final Deployment deployment;
    private final BooleanSupplier cancelled;
    private final Consumer<InputError> badInput;
    private final long resultBytes;
    private final long clockMicros;

    /** A runner that tells {@code badInput} of the messages and values that a source could not decode. */
    public OneOff(Deployment deployment, BooleanSupplier cancelled, Consumer<InputError> badInput, long resultBytes) {
        this.deployment = deployment;
        this.resultBytes = resultBytes;
        clockMicros = deployment.nowMillis() * 1000;
        this.cancelled = cancelled;
        this.badInput = badInput;
    }

    /** The time that its queries take for the present. */
    public long clockMicros() {
        return clockMicros;
    }

    /** The selected rows, in order, each with weight 1. */
    public List<Delta> run(Selection selection, Map<String, FixedInput> inputs) {
        Long limit = selection.limit();
        if (limit == null
                || !selection.order().isEmpty()
                || !isRowByRow(selection.plan().root())) {
            return run(selection, inputs, new Quota(Long.MAX_VALUE));
        }
        // Any rows will do, so it reads a few, and starts again with more for as long as that gives too few.
        for (long rows = Delta.BATCH_ROWS; ; rows = LongMath.saturatedMultiply(rows, 16)) {
            Quota quota = new Quota(rows);
            List<Delta> result = run(selection, inputs, quota);
            if (!quota.reached() || result.stream().mapToLong(Delta::size).sum() >= limit) {
                return result;
            }
        }
    }

    private static boolean isRowByRow(PlanNode node) {
        return !(node instanceof PlanNode.Stateful) && node.inputs().stream().allMatch(OneOff::isRowByRow);
    }

    private List<Delta> run(Selection selection, Map<String, FixedInput> inputs, Quota quota) {
        List<Type> types = selection.plan().schema().types();
        Scratch scratch = deployment.scratch();
        try (DeltaBuffer buffer = new DeltaBuffer(types, scratch)) {
            AtomicBoolean retracts = new AtomicBoolean();
            execute(selection.plan(), inputs, quota, delta -> {
                if (Arrays.stream(delta.weights(), 0, delta.size()).anyMatch(weight -> weight < 0)) {
                    retracts.set(true);
                }
                buffer.add(delta);
            });
            ResultRows result = new ResultRows(selection, resultBytes);
            (retracts.get() ? Consolidation.of(buffer.drain(), types, scratch) : buffer.drain()).forEach(result::add);
            return result.finish();
        }
    }

    private void execute(Plan plan, Map<String, FixedInput> inputs, Quota quota, Consumer<Delta> receiver) {
        Dataflow dataflow = new Dataflow();
        Map<String, Dataflow.Feed> feeds = new HashMap<>();
        Map<String, List<Split>> splits = new HashMap<>();
        Dataflow.columnsRead(List.of(plan)).forEach((id, columns) -> {
            FixedInput input = requireNonNull(inputs.get(id), id);
            feeds.put(id, new Dataflow.Feed(id, columns));
            List<Split> all = new ArrayList<>(input.splits());
            all.add(new MemorySplit());
            splits.put(id, all);
            dataflow.addSource(id, id, () -> new FixedReader(input, columns, quota));
        });
        dataflow.addPlan(
                OWNER, plan, feeds, new Channel(RESULT, 0, plan.schema().types(), List.of()));
        dataflow.addStage(
                RESULT,
                OWNER,
                context -> (step, rows) -> {
                    rows.get(0).forEach(receiver);
                    return DeltaStream.empty();
                },
                1);
        int partitions = deployment.settings().parallelism();
        List<StageWork> stages = dataflow.stages().stream()
                .map(stage ->
                        StageWork.fresh(stage, splits.getOrDefault(stage.id(), List.of()), !stage.source(), partitions))
                .toList();
        QueryTasks tasks = deployment.threads().newQuery();
        BooleanSupplier betweenBatches = () -> {
            tasks.giveWay();
            return cancelled.getAsBoolean();
        };
        Executor threads = task -> tasks.execute(() -> BatchLimit.within(resultBytes, () -> {
            task.run();
            return true;
        }));
        try (LocalExecutor executor = new LocalExecutor(
                partitions,
                threads,
                deployment.scratch(),
                betweenBatches,
                LongMath.saturatedMultiply(resultBytes, SPILL_FACTOR))) {
            StageExecutor.Outcome outcome = executor.run(StepFacts.oneOff(clockMicros), stages);
            for (Throwable failure : outcome.failures().values()) {
                Throwables.throwIfInstanceOf(failure, FreshetException.class);
                throw new FreshetException(ErrorCode.UNAVAILABLE, FreshetException.describe(failure), failure);
            }
            outcome.reports().values().stream()
                    .flatMap(List::stream)
                    .flatMap(report -> report.errors().values().stream())
                    .forEach(errors -> errors.forEach(badInput));
        }
    }

    /** Stands for an input's rows in memory. */
    private record MemorySplit() implements Split {
        @Override
        public int lane() {
            return 0;
        }
    }

    private static final class FixedReader implements SplitReader {
        private final FixedInput input;
        private final List<Integer> columns;
        private final Quota quota;
        private @Nullable SplitReader reader;

        FixedReader(FixedInput input, List<Integer> columns, Quota quota) {
            this.quota = quota;
            this.input = input;
            this.columns = columns;
        }

        @Override
        public DeltaStream read(List<Split> splits, Consumer<InputError> errors) {
            List<Split> stored = splits.stream()
                    .filter(split -> !(split instanceof MemorySplit))
                    .toList();
            List<DeltaStream> streams = new ArrayList<>();
            if (!stored.isEmpty()) {
                reader = input.readers().apply(columns).create();
                streams.add(quota.limit(reader.read(stored, errors)));
            }
            if (stored.size() < splits.size()) {
                streams.add(DeltaStream.of(input.memory()).map(delta -> delta.withColumns(delta.columns(columns))));
            }
            return DeltaStream.concat(streams, stream -> stream);
        }

        @Override
        public void close() {
            if (reader != null) {
                reader.close();
            }
        }
    }
}
