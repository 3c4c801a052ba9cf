package io.freshet.engine.stage;

import io.freshet.engine.data.Delta;
import org.jspecify.annotations.Nullable;

/** What one partition of a stage gives in one step: parcels that are pulled one at a time, and then a report. */
public interface TaskOutput extends AutoCloseable {
    /** The next parcel, or null at the end. */
    @Nullable
    Parcel next();

    /** Ends the task after its last parcel, making the state durable if the step is a checkpoint. */
    TaskReport finish();

    /** Discards the partition's operator and state, unless the task has finished. */
    @Override
    void close();

    /** Rows for one partition of a channel. */
    record Parcel(Channel channel, int partition, Delta delta) {}
}
