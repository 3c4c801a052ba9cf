package io.freshet.runtime.maintain;

import io.freshet.runtime.control.EpochRecord.JobRecord;
import io.freshet.runtime.control.OutboxRecord;
import io.freshet.runtime.definition.Definition;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** The output of a sink that has no table of its own. A background task gives it the outbox's durable entries, one after another. */
final class Delivery extends OutboxOutput {
    /** How long the record may go without what the target has taken. Frequent checkpoints leave nothing to amend. */
    private static final long UNRECORDED_MILLIS = 1000;

    private final Workshop workshop;
    private @Nullable SinkLink link;
    private int tasks;
    private long lastCommitNanos;
    private long takenMillis;
    /** The last epoch that this process or an earlier one can have given to the target; negative until the first reset. */
    private long offered = -1;

    Delivery(Definition.Computed definition, Workshop workshop) {
        super(definition, workshop);
        this.workshop = workshop;
    }

    @Override
    public void reset(JobRecord record) {
        super.reset(record);
        offered = offered < 0 ? outbox().durable().sealed() : offered;
    }

    @Override
    public void redefine(Definition.Computed newDefinition) {
        super.redefine(newDefinition);
        trouble().clear();
        hangUp();
    }

    @Override
    public void close(boolean dropped) {
        super.close(dropped);
        hangUp();
        if (dropped) {
            workshop.deployment()
                    .threads()
                    .background()
                    .execute(new SinkLink(definition(), workshop.deployment())::forget);
        }
    }

    private void hangUp() {
        SinkLink old = link;
        link = null;
        if (old != null) {
            old.cancel();
            workshop.deployment().threads().background().execute(old::close);
        }
    }

    @Override
    void serve(Listener listener) {
        if (tasks > 0
                || !behind()
                || definition().header().paused()
                || !trouble().mayTry()) {
            return;
        }
        SinkLink used = link == null ? new SinkLink(definition(), workshop.deployment()) : link;
        link = used;
        OutboxRecord due = outbox().durable();
        long offeredBefore = offered;
        tasks++;
        long startNanos = System.nanoTime();
        workshop.mailbox()
                .inBackground(
                        () -> used.deliver(due, offeredBefore),
                        epoch -> {
                            finish(used);
                            trouble().clear();
                            lastCommitNanos = System.nanoTime();
                            workshop.tally().committed(definition().id(), startNanos);
                            listener.committed();
                        },
                        failure -> {
                            finish(used);
                            if (used.equals(link)) {
                                hangUp();
                                trouble().failed(failure);
                            }
                        });
    }

    private void finish(SinkLink used) {
        tasks--;
        offered = Math.max(offered, used.offered());
        takenMillis = outbox().trimmedSinceRecord() ? takenMillis : workshop.nowMillis();
        outbox().trim(record -> used.refused() > 0 ? record.refusing(used.refused()) : record.after(used.delivered()));
    }

    /** A target may forget its epoch during a long downtime, as Kafka does. Then only the record prevents a repeat. */
    @Override
    public boolean awaitsAmendment() {
        return outbox().trimmedSinceRecord() && workshop.nowMillis() >= takenMillis + UNRECORDED_MILLIS;
    }

    @Override
    public boolean behind() {
        return !outbox().durable().isEmpty();
    }

    @Override
    public long committedEpoch() {
        return outbox().durable().taken();
    }

    @Override
    public OptionalLong waitingSinceMillis() {
        return outbox().waitingSinceMillis();
    }

    @Override
    public boolean busy() {
        return tasks > 0;
    }

    @Override
    public long lastCommitNanos() {
        return lastCommitNanos;
    }
}
