package io.freshet.runtime.maintain;

import org.jspecify.annotations.Nullable;

/**
 * What the maintainer has counted of one relation since it took the lease, and how that relation stands.
 *
 * @param rows read from a source or table, or added and removed in a view or sink; a replay counts again
 * @param watermarkMicros the least that its readers, or it itself, have reached in event time
 * @param retainedBytes the log that a database keeps for it
 */
public record Figures(
        long rows,
        long errors,
        Timing commits,
        long backlogRows,
        long stateBytes,
        @Nullable Long watermarkMicros,
        @Nullable Long retainedBytes) {}
