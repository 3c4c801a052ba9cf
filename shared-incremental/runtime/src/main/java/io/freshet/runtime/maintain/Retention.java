package io.freshet.runtime.maintain;

import io.freshet.runtime.control.EpochRecord.JobRecord;
import io.freshet.runtime.definition.Subscription;

/** A subscription's output. Its changes stay in the outbox for a time, whoever reads them. */
final class Retention extends OutboxOutput {
    private final Workshop workshop;
    private boolean started;

    Retention(Subscription definition, Workshop workshop) {
        super(definition, workshop);
        this.workshop = workshop;
    }

    @Override
    public void reset(JobRecord record) {
        super.reset(record);
        started = record.imageEpoch() > 0;
    }

    /** Notes that it is at the common epoch. It has no backfill, so until then it is not stepped. */
    void start() {
        started = true;
    }

    @Override
    public boolean ready() {
        return started && isOpen();
    }

    @Override
    void serve(Listener listener) {
        long oldest = workshop.nowMillis() - ((Subscription) definition()).retentionMillis();
        outbox().trim(record -> record.since(oldest));
    }
}
