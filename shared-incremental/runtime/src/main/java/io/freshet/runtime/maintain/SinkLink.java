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

/** One opening of a sink's target. All but {@link #cancel} and {@link #delivered} may block. */
final class SinkLink implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SinkLink.class);

    private final Definition.Computed definition;
    private final Deployment deployment;
    private final Documents documents;
    private @Nullable Sink sink;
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

    /** Delivers the first entries that the target lacks, and gives the last epoch that it then has. */
    synchronized long deliver(OutboxRecord outbox) {
        if (cancelled) {
            return delivered;
        }
        if (sink == null) {
            sink = open();
            delivered = checked(sink.resume(), outbox);
        }
        for (OutboxRecord.Entry entry : outbox.next(delivered, documents)) {
            if (!cancelled) {
                try (ChangeBatches changes =
                        new ChangeBatches(documents.files(), definition.plan().schema(), entry.files())) {
                    sink.deliver(entry.epoch(), changes);
                }
                delivered = entry.epoch();
            }
        }
        return delivered;
    }

    private static long checked(long held, OutboxRecord outbox) {
        if (held > outbox.sealed()) {
            throw new FreshetException(
                    ErrorCode.CONFLICT,
                    "its target holds epoch %d, but the last checkpoint is of epoch %d; if the control table was restored, create the sink again"
                            .formatted(held, outbox.sealed()));
        }
        if (held != Sink.NO_EPOCH && held < outbox.taken()) {
            throw new FreshetException(
                    ErrorCode.HISTORY_LOST,
                    "its target is back at epoch %d, but had taken epoch %d, and the changes between are gone; create the sink again"
                            .formatted(held, outbox.taken()));
        }
        return held;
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
