package io.freshet.runtime.control;

import org.jspecify.annotations.Nullable;

/**
 * How a source, table, view or sink is doing.
 *
 * @param behindSinceMillis when the oldest change that it has yet to take was seen; absent if there is none
 */
public record Status(
        Phase phase,
        @Nullable Long behindSinceMillis,
        @Nullable String error) {
    public long lagMillis(long nowMillis) {
        return behindSinceMillis == null ? 0 : nowMillis - behindSinceMillis;
    }

    /** What {@code system.relations} shows as the status. */
    public enum Phase {
        RUNNING,
        BACKFILLING,
        CATCHING_UP,
        PAUSED,
        FAILING
    }
}
