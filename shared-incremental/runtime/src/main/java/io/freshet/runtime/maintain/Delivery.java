package io.freshet.runtime.maintain;

import io.freshet.runtime.control.OutboxRecord;
import io.freshet.runtime.definition.Definition;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** The output of a sink that has no table of its own. A background task gives it the outbox's durable entries, one after another. */
final class Delivery extends OutboxOutput {
    private final Workshop workshop;
    private @Nullable SinkLink link;
    private int tasks;
    private long lastCommitNanos;

    Delivery(Definition.Computed definition, Workshop workshop) {
        super(definition, workshop);
        this.workshop = workshop;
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
        tasks++;
        long startNanos = System.nanoTime();
        workshop.mailbox()
                .inBackground(
                        () -> used.deliver(due),
                        epoch -> {
                            finish(epoch);
                            trouble().clear();
                            lastCommitNanos = System.nanoTime();
                            workshop.tally().committed(definition().id(), startNanos);
                            listener.committed();
                        },
                        failure -> {
                            finish(used.delivered());
                            if (used.equals(link)) {
                                hangUp();
                                trouble().failed(failure);
                            }
                        });
    }

    private void finish(long epoch) {
        tasks--;
        outbox().trim(record -> record.after(epoch));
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
