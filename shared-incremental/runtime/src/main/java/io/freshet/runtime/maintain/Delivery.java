package io.freshet.runtime.maintain;

import io.freshet.engine.sink.SinkSpec;
import io.freshet.runtime.control.OutboxRecord;
import io.freshet.runtime.definition.ConnectorSink;
import io.freshet.runtime.definition.Definition;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** The output of a sink outside Iceberg. A background task gives it the outbox's durable entries, one after another. */
final class Delivery extends OutboxOutput {
    private final Workshop workshop;
    private @Nullable SinkLink link;
    private int tasks;
    private long lastCommitNanos;

    Delivery(ConnectorSink definition, Workshop workshop) {
        super(definition, workshop);
        this.workshop = workshop;
    }

    private SinkSpec spec() {
        return ((ConnectorSink) definition()).spec();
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
            SinkSpec spec = spec();
            workshop.deployment()
                    .threads()
                    .background()
                    .execute(() -> SinkLink.forget(spec, workshop.deployment().connectors()));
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
    void serve() {
        if (tasks > 0
                || !behind()
                || definition().header().paused()
                || !trouble().mayTry()) {
            return;
        }
        SinkLink used = link == null ? new SinkLink(spec(), workshop.deployment()) : link;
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
