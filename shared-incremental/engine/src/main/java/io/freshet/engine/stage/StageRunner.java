package io.freshet.engine.stage;

import static java.util.Objects.requireNonNull;

import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.data.InputError;
import io.freshet.engine.io.FileStore;
import io.freshet.engine.memory.Scratch;
import io.freshet.engine.operator.Operator;
import io.freshet.engine.operator.OperatorContext;
import io.freshet.engine.row.KeyGroups;
import io.freshet.engine.state.PartitionState;
import io.freshet.engine.state.StateFile;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One partition of a stage, as it lives in a process from step to step. */
final class StageRunner implements AutoCloseable {
    private final int partition;
    private final PartitionState state;
    private final Operator operator;
    private String version;
    private List<Route> routes = List.of();
    private List<Router> routers = List.of();

    StageRunner(StepFacts facts, StageWork work, int partition, Scratch scratch) {
        this.partition = partition;
        StateVersion start = work.versions().get(partition);
        version = start.id();
        FileStore store = facts.store();
        state = store == null || work.stage().source()
                ? PartitionState.transientState(scratch)
                : PartitionState.open(
                        KeyGroups.ofPartition(partition, work.partitions()), start.files(), store, scratch);
        try {
            operator = work.stage().head().create(new OperatorContext(partition, work.partitions(), state, scratch));
        } catch (RuntimeException e) {
            state.close();
            throw e;
        }
        try {
            state.seal();
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    String version() {
        return version;
    }

    /** Starts a task, which hands this runner to {@code onFinish} if it finishes and closes it otherwise. */
    TaskOutput run(StepFacts facts, StageWork work, List<DeltaStream> inputs, Consumer<StageRunner> onFinish) {
        return new Task(facts, work, inputs, onFinish);
    }

    @Override
    public void close() {
        // The state goes first, as that takes it back from any thread that is making it spill.
        try (operator) {
            state.close();
        }
    }

    private final class Task implements TaskOutput {
        private final StepFacts facts;
        private final StageWork work;
        private final List<DeltaStream> inputs;
        private final Consumer<StageRunner> onFinish;
        private final String attempt = UUID.randomUUID().toString();
        private final Map<String, TaskStep> steps = new HashMap<>();
        private final Deque<Parcel> pending = new ArrayDeque<>();
        private @Nullable DeltaStream head;
        private long rows;
        private long takenRows;
        private boolean finished;

        Task(StepFacts facts, StageWork work, List<DeltaStream> inputs, Consumer<StageRunner> onFinish) {
            this.facts = facts;
            this.work = work;
            this.inputs = new ArrayList<>(inputs);
            if (!inputs.isEmpty()) {
                this.inputs.set(0, inputs.get(0).map(delta -> {
                    takenRows += delta.size();
                    return delta;
                }));
            }
            this.onFinish = onFinish;
        }

        private TaskStep stepOf(String owner) {
            return steps.computeIfAbsent(owner, unused -> new TaskStep(facts, work, partition, attempt));
        }

        private DeltaStream start() {
            state.resume();
            if (!routes.equals(work.stage().routes())) {
                routes = work.stage().routes();
                routers = routes.stream()
                        .map(route -> new Router(route, partition, work.partitions()))
                        .toList();
            }
            return operator.step(stepOf(work.stage().owner()), inputs);
        }

        @Override
        public @Nullable Parcel next() {
            if (head == null) {
                head = start();
            }
            while (pending.isEmpty()) {
                Delta delta = head.next();
                if (delta == null) {
                    return null;
                }
                rows += delta.size();
                for (Router router : routers) {
                    router.send(delta, stepOf(router.owner()), pending::add);
                }
            }
            return pending.poll();
        }

        @Override
        public TaskReport finish() {
            requireNonNull(head, "The task has not run").close();
            boolean durable = facts.checkpoint() && !work.stage().source();
            String location = facts.filePrefix() + attempt + ".state";
            List<StateFile> files = work.versions().get(partition).files();
            if (durable) {
                files = state.checkpoint(location);
            } else {
                state.writeAhead(location);
            }
            state.trim();
            version = attempt;
            Map<String, List<InputError>> errors = new HashMap<>();
            steps.forEach((owner, step) -> errors.put(owner, step.errors()));
            TaskReport report = new TaskReport(
                    partition,
                    new StateVersion(attempt, files, durable),
                    rows,
                    takenRows,
                    state.bytes(),
                    errors,
                    stepOf(work.stage().owner()).reported());
            finished = true;
            state.pause();
            onFinish.accept(StageRunner.this);
            return report;
        }

        @Override
        public void close() {
            if (finished) {
                return;
            }
            try {
                if (head != null) {
                    head.close();
                }
            } finally {
                StageRunner.this.close();
            }
        }
    }
}
