package io.freshet.runtime.maintain;

import static java.util.Objects.requireNonNull;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.expression.HostEvaluator;
import io.freshet.engine.plan.Plan;
import io.freshet.iceberg.maintain.Duties;
import io.freshet.iceberg.maintain.MaintainedTable;
import io.freshet.iceberg.maintain.TableRecord;
import io.freshet.iceberg.maintain.WriteSpec;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.deployment.Deployment;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** A job's Iceberg table: opening it, and deciding when it is committed. It has one background task at a time. */
final class Output {

    private final Deployment deployment;
    private final Trouble trouble;
    private Definition.Maintained definition;
    private @Nullable TableRecord start;
    private @Nullable Table iceberg;
    private @Nullable MaintainedTable table;
    private int generation;
    private boolean busy;
    private boolean first;
    private long commitSlot = -1;
    private long commitThrough = Long.MAX_VALUE;
    private long recordedEpoch;
    private long lastCommitNanos;

    /** What the coordinator does when the table can no longer be written, and when it has been committed. */
    interface Listener {
        void broken(Throwable failure);

        void committed();
    }

    private record Opened(Table iceberg, MaintainedTable table) {}

    Output(Definition.Maintained definition, Deployment deployment, Tickets tickets) {
        this.definition = definition;
        this.deployment = deployment;
        trouble = new Trouble(definition.title(), tickets, deployment::nowMillis);
    }

    /** Closes the table, which will be opened at this record once any task has ended. */
    void reset(@Nullable TableRecord record, boolean neverCaughtUp) {
        start = record;
        first = neverCaughtUp;
        table = null;
        generation++;
        recordedEpoch = record == null ? 0 : record.epoch();
        trouble.clear();
        commitSoon();
    }

    void redefine(Definition.Maintained newDefinition) {
        definition = newDefinition;
    }

    boolean isOpen() {
        return table != null;
    }

    /** Whether the job may be stepped. */
    boolean ready() {
        return table != null && table.ready();
    }

    MaintainedTable table() {
        return requireNonNull(table, "The table is not open");
    }

    /** The table as last opened, for reading. */
    @Nullable
    Table iceberg() {
        return iceberg;
    }

    /** The failure of the last task, which does not stop the job. */
    Trouble trouble() {
        return trouble;
    }

    boolean busy() {
        return busy;
    }

    long lastCommitNanos() {
        return lastCommitNanos;
    }

    void recorded(TableRecord record) {
        table().recorded(record);
        recordedEpoch = record.epoch();
    }

    /** Makes the interval count as over. */
    void commitSoon() {
        commitSlot = -1;
    }

    /** Asks for all that is recorded to be committed, whatever the interval. */
    void commitRecorded() {
        commitThrough = recordedEpoch;
    }

    boolean hasCommitted(long epoch) {
        return !table().unpublished() || table().publishedEpoch() >= epoch;
    }

    /** Whether a commit is due, but cannot start before the next checkpoint. */
    boolean awaitsCheckpoint() {
        return ready()
                && !busy
                && trouble.message() == null
                && !hasCommitted(commitThrough)
                && table().dirty()
                && !table().needsStep();
    }

    /** Starts whatever is due in the background. */
    void tend(Mailbox mailbox, boolean upkeep, boolean mayDeleteFiles, Listener listener) {
        if (busy || !trouble.mayTry()) {
            return;
        }
        if (table == null) {
            TableRecord record = start;
            Definition.Maintained current = definition;
            boolean keepsRows = first && definition instanceof Definition.SinkDefinition sink && sink.appends();
            run(mailbox, () -> open(current, record, keepsRows), listener::broken, opened -> {
                iceberg = opened.iceberg();
                table = opened.table();
            });
            return;
        }
        MaintainedTable open = table;
        long now = deployment.nowMillis();
        Long seconds = definition.commitSeconds();
        long slot = seconds == null ? commitSlot + 1 : now / (seconds * 1000);
        if (slot > commitSlot || open.tailFull()) {
            commitSlot = slot;
            commitRecorded();
        }
        boolean commit = !hasCommitted(commitThrough);
        long before = open.publishedEpoch();
        open.nextTask(new Duties(commit, upkeep, mayDeleteFiles, now))
                .ifPresent(task ->
                        run(mailbox, task::run, failure -> taskFailed(open, failure, listener), completion -> {
                            completion.run();
                            trouble.clear();
                            if (commit && open.publishedEpoch() > before) {
                                lastCommitNanos = System.nanoTime();
                                listener.committed();
                            }
                        }));
    }

    private Opened open(Definition.Maintained definition, @Nullable TableRecord record, boolean keepsRows) {
        Plan plan = definition.plan();
        plan.requiredHost().filter(host -> !HostEvaluator.isAvailable(host)).ifPresent(host -> {
            throw new FreshetException(
                    ErrorCode.NOT_SUPPORTED,
                    "it calls a function that only " + host + " can evaluate, so " + host + " must maintain it");
        });
        WriteSpec spec = new WriteSpec(
                definition.place().toString(),
                deployment.settings().deployment(),
                definition.id(),
                plan.schema(),
                plan.key(),
                plan.appendOnly(),
                definition instanceof Definition.SinkDefinition sink && sink.history(),
                keepsRows);
        Table loaded = deployment.tables().load(definition);
        return new Opened(
                loaded,
                MaintainedTable.open(loaded, spec, record, deployment.host().offload()));
    }

    private void taskFailed(MaintainedTable open, Throwable failure, Listener listener) {
        open.taskFailed();
        if (!open.ready() || open.tailFull() || Trouble.is(failure, ErrorCode.CONFLICT)) {
            listener.broken(failure);
        } else {
            trouble.failed(failure);
        }
    }

    /** Runs a task, whose outcome is dropped if the table has been reset meanwhile. */
    private <T> void run(Mailbox mailbox, Supplier<T> work, Consumer<Throwable> onFailure, Consumer<T> onSuccess) {
        busy = true;
        int started = generation;
        mailbox.inBackground(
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
}
