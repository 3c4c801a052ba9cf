package io.freshet.runtime.maintain;

import com.google.common.collect.Streams;
import io.freshet.iceberg.maintain.Task;
import io.freshet.runtime.control.EpochRecord.JobRecord;
import io.freshet.runtime.control.OutboxRecord;
import io.freshet.runtime.control.OutputRecord;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.definition.SinkDefinition;
import io.freshet.runtime.outbox.ChangeFile;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

/**
 * The output of an Iceberg sink, which goes one of two ways.
 *
 * <p>Directly, the job's steps write the table's files, as a view's do. Relayed, they write the outbox, and steps of the
 * writer's own, in the background, take its durable entries to the table. A sink is relayed while it is paused or failing,
 * and always if its table is in another catalog or bucket than the warehouse, which could hang by itself. The way changes only where
 * a record is durable, so the table's record and the outbox's later entries are always the whole result.
 */
final class Relay implements Output, Rounds.Member {
    private static final long DRAIN_MILLIS = 10_000;

    private final Workshop workshop;
    private final TableOutput table;
    private final Outbox outbox;
    private final Ferry ferry;
    private SinkDefinition definition;
    private OutputRecord durable = OutputRecord.NONE;
    private boolean direct;
    private boolean open;
    private boolean used;
    private boolean reopened;
    /** Whether the job has been stepped since the last record. */
    private boolean stepped;
    /** Whether its last step left it at the common epoch. Direct steps behind that would commit rows that it never had. */
    private boolean common;

    private long owedEpoch;
    private long recordedEpoch;
    private OptionalLong stagedSinceMillis = OptionalLong.empty();
    /** Until when a sink that has just been paused may still commit its staged files. */
    private long drainUntilMillis;

    Relay(SinkDefinition definition, Workshop workshop) {
        this.definition = definition;
        this.workshop = workshop;
        table = new TableOutput(definition, workshop);
        outbox = new Outbox(definition.id(), workshop, false);
        ferry = new Ferry(this, workshop);
    }

    @Override
    public void reset(JobRecord record) {
        durable = record.output();
        table.reset(record);
        outbox.reset(durable.outbox());
        ferry.stop();
        direct = !used && record.imageEpoch() == 0 && durable.outbox().loose().isEmpty();
        used = true;
        open = false;
        stepped = false;
        owedEpoch = 0;
        recordedEpoch = record.positions() == null ? record.imageEpoch() : 0;
    }

    @Override
    public void redefine(Definition.Computed newDefinition) {
        boolean pausing = !paused() && newDefinition.header().paused();
        drainUntilMillis = pausing && trouble().message() == null ? workshop.nowMillis() + DRAIN_MILLIS : 0;
        definition = (SinkDefinition) newDefinition;
        table.redefine(newDefinition);
        trouble().clear();
    }

    @Override
    public void close(boolean dropped) {
        open = false;
        drainUntilMillis = 0;
        table.close(dropped);
        ferry.stop();
    }

    private boolean paused() {
        return definition.header().paused();
    }

    private boolean mayGoDirectly() {
        return !paused()
                && trouble().message() == null
                && Stores.sharesFate(definition.place(), table.iceberg(), workshop.deployment());
    }

    private void divertIfNeeded() {
        direct &= stepped || mayGoDirectly();
    }

    @Override
    public boolean isOpen() {
        return direct ? table.isOpen() : open;
    }

    @Override
    public boolean ready() {
        return direct ? table.ready() : open;
    }

    @Override
    public boolean needsStep() {
        return direct && table.needsStep();
    }

    @Override
    public LastStage beginStep(Turn turn) {
        divertIfNeeded();
        if (!direct) {
            return outbox.beginStep(definition.plan(), turn);
        }
        // The first direct step takes what the outbox still holds.
        List<ChangeFile> left =
                stepped ? List.of() : Ferry.filesOf(outbox.current().entries());
        return table.beginStep(turn).with(outbox.reading(definition.plan(), left));
    }

    @Override
    public void finishStep(Turn turn, List<Serializable> reports) {
        stepped = true;
        common = turn.caughtUp();
        if (direct) {
            table.finishStep(turn, reports);
        } else {
            outbox.finishStep(turn, reports);
        }
    }

    @Override
    public Set<String> stageIds() {
        return direct ? table.stageIds() : outbox.stageIds();
    }

    @Override
    public OutputRecord record() {
        return table.record().withOutbox(outbox.current().after(table.savedEpoch()));
    }

    @Override
    public void recorded(long epoch) {
        outbox.recorded();
        amended();
        recordedEpoch = epoch;
        OutboxRecord left = outbox.current();
        if (stepped
                && common
                && !direct
                && !ferry.busy()
                && table.ready()
                && !table.behind()
                && caughtUp()
                && mayGoDirectly()
                && left.pages().isEmpty()
                && left.loose().isEmpty()
                && left.entries().size() <= 1) {
            direct = true;
            ferry.stop();
        }
        stepped = false;
        divertIfNeeded();
    }

    @Override
    public OutputRecord amend(OutputRecord recorded) {
        return awaitsAmendment() ? table.record().withOutbox(recorded.outbox().after(table.savedEpoch())) : recorded;
    }

    @Override
    public void amended() {
        table.recorded(table.savedEpoch());
        outbox.trim(record -> record.after(table.savedEpoch()));
        durable = table.record();
    }

    @Override
    public boolean awaitsAmendment() {
        return !direct && table.unrecorded();
    }

    @Override
    public boolean awaitsCheckpoint() {
        if (paused()) {
            return draining() && direct;
        }
        return direct
                ? table.awaitsCheckpoint() || outbox.durable().holdsUpTo(owedEpoch)
                : table.ready()
                        && table.needsStep()
                        && !ferry.busy()
                        && outbox.durable().sealed() <= table.savedEpoch();
    }

    @Override
    public void tend(Leave leave, Listener listener) {
        open = true;
        if (table.ready() && table.behind() != stagedSinceMillis.isPresent()) {
            stagedSinceMillis = table.behind() ? OptionalLong.of(workshop.nowMillis()) : OptionalLong.empty();
        }
        divertIfNeeded();
        if (draining()) {
            drain();
        } else if (paused()) {
            ferry.rest();
        } else if (direct) {
            table.tend(leave, listener);
        } else if (!ferry.busy() && !table.unrecorded()) {
            relay(leave, listener);
        }
    }

    private boolean draining() {
        return workshop.nowMillis() < drainUntilMillis;
    }

    /** Commits the staged files, which another engine would take for orphans during a long pause. */
    private void drain() {
        if (direct || ferry.busy() || table.busy() || table.unrecorded()) {
            return;
        }
        table.owe(table.savedEpoch());
        if (table.mayCommit() && trouble().message() == null) {
            table.start(table.commit());
        } else {
            drainUntilMillis = 0;
        }
    }

    private void relay(Leave leave, Listener listener) {
        if (reopened && table.ready() && !behind()) {
            reopened = false;
            trouble().clear();
        }
        OutboxRecord due = outbox.durable();
        boolean owed = owesEntries();
        if (table.ready() && !table.busy() && (table.needsStep() || (owed && !table.owes()))) {
            long epoch = owed ? owedEpoch : due.sealed();
            if (epoch > table.savedEpoch() && trouble().mayTry()) {
                ferry.start(definition, table, outbox, epoch, this::failed);
                return;
            }
        }
        table.tend(leave, new Listener() {
            @Override
            public void broken(Throwable failure) {
                failed(failure);
            }

            @Override
            public void committed() {
                listener.committed();
            }
        });
    }

    /** Only the table goes back to the last record. The job goes on. */
    private void failed(Throwable failure) {
        ferry.stop();
        table.reopenAt(durable);
        reopened = true;
        trouble().failed(failure);
    }

    private boolean caughtUp() {
        return table.record().caughtUp();
    }

    /** Whether the writer has yet to get to the round's epoch. Its first step settles the rows that the table had before. */
    private boolean owesEntries() {
        return owedEpoch > table.savedEpoch() && (outbox.durable().holdsUpTo(owedEpoch) || !caughtUp());
    }

    @Override
    public void commitSoon() {
        table.commitSoon();
    }

    @Override
    public boolean hurried() {
        return table.hurried();
    }

    @Override
    public void beginRound() {
        table.beginRound();
        owedEpoch = outbox.durable().sealed();
        table.owe(Math.max(owedEpoch, table.savedEpoch()));
    }

    @Override
    public boolean owes() {
        return owesEntries() || awaitsAmendment() || table.owes();
    }

    @Override
    public boolean mayCommit() {
        return !ferry.busy() && !awaitsAmendment() && table.mayCommit();
    }

    @Override
    public Task commit() {
        return table.commit();
    }

    @Override
    public void start(Task commit) {
        table.start(commit);
    }

    @Override
    public boolean behind() {
        return !outbox.durable().isEmpty() || !caughtUp() || table.behind();
    }

    @Override
    public long committedEpoch() {
        return Math.max(table.committedEpoch(), behind() ? -1 : recordedEpoch);
    }

    @Override
    public OptionalLong waitingSinceMillis() {
        return Streams.concat(outbox.waitingSinceMillis().stream(), stagedSinceMillis.stream())
                .min();
    }

    @Override
    public Optional<TableOutput> tableOutput() {
        return Optional.of(table);
    }

    @Override
    public Optional<Rounds.Member> committer() {
        return Optional.of(this);
    }

    @Override
    public Trouble trouble() {
        return table.trouble();
    }

    @Override
    public boolean busy() {
        return table.busy() || draining();
    }

    @Override
    public long lastCommitNanos() {
        return table.lastCommitNanos();
    }
}
