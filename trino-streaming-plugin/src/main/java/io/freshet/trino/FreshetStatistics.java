package io.freshet.trino;

import com.google.inject.Inject;
import org.weakref.jmx.Managed;

/** Maintenance as JMX shows it. All is zero while this process does not hold the lease. */
public final class FreshetStatistics {
    private final FreshetRuntime runtime;

    @Inject
    FreshetStatistics(FreshetRuntime runtime) {
        this.runtime = runtime;
    }

    @Managed(description = "The latest epoch")
    public long getEpoch() {
        return runtime.statistics().epoch();
    }

    @Managed(description = "Rows read from sources and tables")
    public long getSourceRows() {
        return runtime.statistics().sourceRows();
    }

    @Managed(description = "About how many rows are unread")
    public long getBacklogRows() {
        return runtime.statistics().backlogRows();
    }

    @Managed(description = "How long the oldest unread row has been known of")
    public long getLagMillis() {
        return runtime.statistics().lagMillis();
    }

    @Managed(description = "The size of all state")
    public long getStateBytes() {
        return runtime.statistics().stateBytes();
    }
}
