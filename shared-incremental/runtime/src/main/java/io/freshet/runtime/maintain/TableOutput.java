package io.freshet.runtime.maintain;

import static java.util.Objects.requireNonNull;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.plan.Plan;
import io.freshet.iceberg.maintain.Duties;
import io.freshet.iceberg.maintain.Fence;
import io.freshet.iceberg.maintain.MaintainedTable;
import io.freshet.iceberg.maintain.StepWork;
import io.freshet.iceberg.maintain.TableRecord;
import io.freshet.iceberg.maintain.Task;
import io.freshet.iceberg.maintain.WriteSpec;
import io.freshet.runtime.control.EpochRecord.JobRecord;
import io.freshet.runtime.control.OutboxRecord;
import io.freshet.runtime.control.OutputRecord;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.definition.SinkDefinition;
import io.freshet.runtime.deployment.Deployment;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** A job's Iceberg table, written by the job's own steps. It has one background task at a time. */
final class TableOutput implements Output, Rounds.Member {
    private final Workshop workshop;
    private final Trouble trouble;
    private Definition.Maintained definition;
    private OutputRecord saved = OutputRecord.NONE;
    private StageStates states;
    private @Nullable Table iceberg;
    private @Nullable MaintainedTable table;
    private @Nullable Listener listener;
    private int generation;
    private boolean busy;

    private boolean hurried;
    private boolean upkeepsNext;
    private long commitThrough = Long.MAX_VALUE;
    private long recordedEpoch;
    private long lastCommitNanos;

    private record Opened(Table iceberg, MaintainedTable table) {}

    TableOutput(Definition.Maintained definition, Workshop workshop) {
        this.definition = definition;
        this.workshop = workshop;
        trouble = workshop.trouble(definition);
        states = new StageStates(Map.of(), workshop.partitions());
    }

    @Override
    public void reset(JobRecord record) {
        trouble.clear();
        reopenAt(record.output());
    }

    /** Closes the table, which will be opened at this record once any task has ended. */
    void reopenAt(OutputRecord record) {
        saved = record.withOutbox(OutboxRecord.EMPTY);
        states = new StageStates(record.index(), workshop.partitions());
        close(false);
        recordedEpoch = savedEpoch();
        commitSoon();
    }

    @Override
    public void redefine(Definition.Computed newDefinition) {
        definition = (Definition.Maintained) newDefinition;
    }

    @Override
    public void close(boolean dropped) {
        table = null;
        generation++;
    }

    @Override
    public boolean isOpen() {
        return table != null;
    }

    @Override
    public boolean ready() {
        return table != null && table.ready();
    }

    @Override
    public MaintainedTable table() {
        return requireNonNull(table, "The table is not open");
    }

    @Override
    public boolean needsStep() {
        return table().needsStep();
    }

    @Override
    public LastStage beginStep(Turn turn) {
        MaintainedTable open = table();
        StepWork work = open.beginStep(turn.epoch(), turn.caughtUp()).orElse(null);
        LastStage writer = new LastStage(
                definition.id() + "/writer",
                open.writer(),
                2,
                open.partitionKey().orElse(null),
                states,
                work != null || (turn.saves() && open.dirty()),
                work == null ? null : work.command(),
                List.of());
        return work == null
                ? writer
                : writer.with(new LastStage.Side(
                        definition.id() + "/located", 1, open.locatedTypes(), open.locatedRows(), work.splits()));
    }

    @Override
    public void finishStep(Turn turn, List<Serializable> reports) {
        table().finishStep(turn.epoch(), turn.saves(), reports);
        if (turn.checkpoint()) {
            saved = new OutputRecord(table().record(), states.files(), OutboxRecord.EMPTY, saved.rebuilt());
        }
    }

    @Override
    public Set<String> stageIds() {
        return states.stageIds();
    }

    long stateBytes() {
        return states.bytes();
    }

    @Override
    public OutputRecord record() {
        return saved;
    }

    /** The epoch of the writer's last checkpoint, or 0. */
    long savedEpoch() {
        return saved.table() == null ? 0 : saved.table().epoch();
    }

    /** Whether the writer's last checkpoint has yet to become durable. */
    boolean unrecorded() {
        return savedEpoch() > recordedEpoch;
    }

    @Override
    public void recorded(long epoch) {
        if (unrecorded()) {
            table().recorded(requireNonNull(saved.table()));
            recordedEpoch = savedEpoch();
        }
    }

    @Override
    public boolean awaitsCheckpoint() {
        return ready()
                && !busy
                && trouble.message() == null
                && (owes() || (table().vacuuming() && !table().idle()))
                && table().dirty()
                && !table().needsStep();
    }

    @Override
    public void tend(Leave leave, Listener newListener) {
        listener = newListener;
        if (busy || !trouble.mayTry()) {
            return;
        }
        if (table == null) {
            TableRecord record = saved.table();
            Definition.Maintained current = definition;
            boolean rebuilt = saved.rebuilt();
            run(() -> open(current, record, rebuilt), newListener::broken, opened -> {
                iceberg = opened.iceberg();
                table = opened.table();
            });
        } else if (!mayCommit() || upkeepsNext) {
            // Upkeep has one chance after each commit, or a steady flow of commits would starve it.
            upkeepsNext = false;
            table.nextTask(new Duties(false, leave.upkeep(), leave.deleteFiles(), workshop.nowMillis()))
                    .ifPresent(task -> start(task, false));
        }
    }

    private Opened open(Definition.Maintained definition, @Nullable TableRecord record, boolean rebuilt) {
        Deployment deployment = workshop.deployment();
        Plan plan = definition.plan();
        WriteSpec spec = new WriteSpec(
                definition.place().toString(),
                deployment.settings().deployment(),
                definition.id(),
                plan.schema(),
                plan.key(),
                plan.appendOnly(),
                definition instanceof SinkDefinition sink && sink.history(),
                !rebuilt && definition instanceof SinkDefinition sink && sink.appends());
        Table loaded = deployment.tables().load(definition);
        if (record == null) {
            Fence.raise(loaded, spec, definition.revision(), rebuilt);
        }
        return new Opened(
                loaded,
                MaintainedTable.open(loaded, spec, record, deployment.host().offload()));
    }

    @Override
    public void commitSoon() {
        hurried = true;
    }

    @Override
    public boolean hurried() {
        return hurried || (table != null && table.tailFull());
    }

    @Override
    public void beginRound() {
        hurried = false;
        commitThrough = recordedEpoch;
    }

    /** Makes the round include an epoch that the writer may have yet to reach. */
    void owe(long epoch) {
        commitThrough = epoch;
    }

    @Override
    public boolean owes() {
        return ready() && !hasCommitted(commitThrough);
    }

    @Override
    public boolean mayCommit() {
        return owes() && !busy && trouble.mayTry() && table().idle();
    }

    @Override
    public Task commit() {
        return table().nextTask(new Duties(true, false, false, workshop.nowMillis()))
                .orElseThrow();
    }

    @Override
    public void start(Task commit) {
        start(commit, true);
    }

    private void start(Task task, boolean commit) {
        MaintainedTable open = table();
        long before = open.publishedEpoch();
        long startNanos = System.nanoTime();
        run(task::run, failure -> taskFailed(open, failure), completion -> {
            completion.run();
            trouble.clear();
            if (commit && open.publishedEpoch() > before) {
                upkeepsNext = true;
                lastCommitNanos = System.nanoTime();
                workshop.tally().committed(definition.id(), startNanos);
                requireNonNull(listener).committed();
            }
        });
    }

    private void taskFailed(MaintainedTable open, Throwable failure) {
        open.taskFailed();
        if (!open.ready() || open.tailFull() || Trouble.is(failure, ErrorCode.CONFLICT)) {
            requireNonNull(listener).broken(failure);
        } else {
            trouble.failed(failure);
        }
    }

    /** Runs a task, whose outcome is dropped if the table has been closed meanwhile. */
    private <T> void run(Supplier<T> work, Consumer<Throwable> onFailure, Consumer<T> onSuccess) {
        busy = true;
        int started = generation;
        workshop.mailbox()
                .inBackground(
                        work,
                        result -> {
                            busy = false;
                            if (generation == started) {
                                onSuccess.accept(result);
                            }
                        },
                        failure -> {
                            busy = false;
                            if (generation == started) {
                                onFailure.accept(failure);
                            }
                        });
    }

    @Override
    public boolean behind() {
        return table == null || table.unpublished();
    }

    @Override
    public long committedEpoch() {
        return table == null ? -1 : table.publishedEpoch();
    }

    @Override
    public Optional<TableOutput> tableOutput() {
        return Optional.of(this);
    }

    @Override
    public Optional<Rounds.Member> committer() {
        return Optional.of(this);
    }

    @Override
    public @Nullable Table iceberg() {
        return iceberg;
    }

    @Override
    public Trouble trouble() {
        return trouble;
    }

    @Override
    public boolean busy() {
        return busy;
    }

    @Override
    public long lastCommitNanos() {
        return lastCommitNanos;
    }
}
