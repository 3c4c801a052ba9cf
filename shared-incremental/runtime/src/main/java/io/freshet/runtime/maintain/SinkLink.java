package io.freshet.runtime.maintain;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.sink.Sink;
import io.freshet.runtime.control.Documents;
import io.freshet.runtime.control.OutboxRecord;
import io.freshet.runtime.definition.ConnectorSink;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.definition.TableSink;
import io.freshet.runtime.deployment.Deployment;
import io.freshet.runtime.outbox.ChangeBatches;
import io.freshet.runtime.outbox.TableTarget;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One opening of a sink's target. Only {@link #deliver}, {@link #forget} and {@link #close} may block. */
final class SinkLink implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SinkLink.class);

    private final Definition.Computed definition;
    private final Deployment deployment;
    private final Documents documents;
    private @Nullable Sink sink;
    private volatile long refused;
    private volatile long offered;
    private volatile long delivered;
    private volatile boolean cancelled;

    SinkLink(Definition.Computed definition, Deployment deployment) {
        this.definition = definition;
        this.deployment = deployment;
        documents = deployment.control().documents();
    }

    private Sink open() {
        return definition instanceof TableSink into
                ? new TableTarget(into, deployment)
                : deployment.connectors().open(((ConnectorSink) definition).spec());
    }

    /**
     * Delivers the first entries that the target lacks, and gives the last epoch that it then has.
     *
     * @param offeredBefore the last epoch that any earlier link can have given it
     */
    synchronized long deliver(OutboxRecord outbox, long offeredBefore) {
        if (cancelled) {
            return delivered;
        }
        if (sink == null) {
            sink = open();
            delivered = checked(sink.resume(), outbox, offeredBefore);
        }
        for (OutboxRecord.Entry entry : outbox.next(delivered, documents)) {
            if (!cancelled) {
                offered = entry.epoch();
                try (ChangeBatches changes =
                        new ChangeBatches(documents.files(), definition.plan().schema(), entry.files())) {
                    sink.deliver(entry.epoch(), changes);
                }
                delivered = entry.epoch();
            }
        }
        return delivered;
    }

    /** After a restore, new epochs soon pass the target's. They have other changes, so none of them may count as taken. */
    private long checked(long held, OutboxRecord outbox, long offeredBefore) {
        if (held > offeredBefore
                || (held > outbox.taken()
                        && (held == outbox.refused()
                                || outbox.next(held - 1, documents).stream()
                                        .noneMatch(entry -> entry.epoch() == held)))) {
            refused = held;
            throw new FreshetException(
                    ErrorCode.CONFLICT,
                    "its target holds epoch %d, which this deployment has not given it, having got to epoch %d; if the control table was restored, create the sink again"
                            .formatted(held, outbox.taken()));
        }
        if (held != Sink.NO_EPOCH && held < outbox.taken()) {
            throw new FreshetException(
                    ErrorCode.HISTORY_LOST,
                    "its target is back at epoch %d, but had taken epoch %d, and the changes between are gone; create the sink again"
                            .formatted(held, outbox.taken()));
        }
        return held;
    }

    /** The epoch that the target held, if it had not been given that one; else 0. */
    long refused() {
        return refused;
    }

    /** The last epoch that this link has tried to deliver, or 0. */
    long offered() {
        return offered;
    }

    /** The last epoch that the target is known to have, or 0. */
    long delivered() {
        return delivered;
    }

    /** Lets no further epoch begin. */
    void cancel() {
        cancelled = true;
    }

    /** Has a dropped sink's target forget it, if it can. */
    void forget() {
        try (Sink dropped = open()) {
            dropped.forget();
        } catch (RuntimeException e) {
            LOG.debug("The target keeps the epoch of {}", definition.title(), e);
        }
    }

    @Override
    public synchronized void close() {
        try {
            if (sink != null) {
                sink.close();
            }
        } catch (RuntimeException e) {
            LOG.debug("Cannot close {}", definition.title(), e);
        }
    }
}
