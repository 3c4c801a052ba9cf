package io.freshet.runtime;

/**
 * The work of this process since it took the lease; all zero while it does not hold it.
 *
 * @param sourceRows the rows read from sources
 * @param backlogRows about how many rows the sources hold unread
 * @param lagMillis how long the oldest unread row has been known of
 * @param firstReadNanos {@link System#nanoTime} when a source was first read
 * @param lastCommitNanos {@link System#nanoTime} when a view or sink was last committed
 */
public record Statistics(
        long epoch,
        long sourceRows,
        long backlogRows,
        long lagMillis,
        long stateBytes,
        long firstReadNanos,
        long lastCommitNanos) {
    public static final Statistics NONE = new Statistics(0, 0, 0, 0, 0, 0, 0);
}
