package io.freshet.runtime.maintain;

import io.freshet.runtime.control.EpochRecord.JobRecord;
import io.freshet.runtime.control.OutputRecord;
import io.freshet.runtime.definition.Definition;
import java.io.Serializable;
import java.util.List;
import java.util.Set;

/** An output whose steps only ever write the outbox, so that nothing its consumer does can hold them up. */
abstract class OutboxOutput implements Output {
    private final Outbox outbox;
    private final Trouble trouble;
    private Definition.Computed definition;
    private boolean open;

    OutboxOutput(Definition.Computed definition, Workshop workshop) {
        this.definition = definition;
        outbox = new Outbox(definition.id(), workshop, true);
        trouble = workshop.trouble(definition);
    }

    /** Starts whatever the consumer is due. */
    void serve(Listener listener) {}

    final Outbox outbox() {
        return outbox;
    }

    final Definition.Computed definition() {
        return definition;
    }

    @Override
    public void reset(JobRecord record) {
        open = false;
        outbox.reset(record.output().outbox());
    }

    @Override
    public void redefine(Definition.Computed newDefinition) {
        definition = newDefinition;
    }

    @Override
    public void close(boolean dropped) {
        open = false;
    }

    @Override
    public final boolean isOpen() {
        return open;
    }

    @Override
    public boolean ready() {
        return open;
    }

    @Override
    public LastStage beginStep(Turn turn) {
        return outbox.beginStep(definition.plan(), turn);
    }

    @Override
    public final void finishStep(Turn turn, List<Serializable> reports) {
        outbox.finishStep(turn, reports);
    }

    @Override
    public Set<String> stageIds() {
        return outbox.stageIds();
    }

    @Override
    public final OutputRecord record() {
        return OutputRecord.NONE.withOutbox(outbox.current());
    }

    @Override
    public final void recorded(long epoch) {
        outbox.recorded();
    }

    @Override
    public final OutputRecord amend(OutputRecord durable) {
        return durable.withOutbox(outbox.durable());
    }

    @Override
    public final void amended() {
        outbox.amended();
    }

    @Override
    public final void tend(Leave leave, Listener listener) {
        open = true;
        serve(listener);
    }

    @Override
    public boolean behind() {
        return false;
    }

    @Override
    public long committedEpoch() {
        return outbox.durable().sealed();
    }

    @Override
    public boolean busy() {
        return false;
    }

    @Override
    public long lastCommitNanos() {
        return 0;
    }

    @Override
    public final Trouble trouble() {
        return trouble;
    }
}
