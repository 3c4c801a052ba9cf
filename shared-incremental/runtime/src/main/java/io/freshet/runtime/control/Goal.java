package io.freshet.runtime.control;

import java.util.List;

/**
 * A point that a statement waits for maintenance to reach.
 *
 * @param ids the views and sinks that it is about; with none, FLUSH, CLOSE and RECORD are about all
 */
public record Goal(Aim aim, List<String> ids) {
    /** How far the views and sinks must get. */
    public enum Aim {
        /** The healthy ones show all DML so far. */
        READ,
        /** The healthy ones show all DML so far, durably. */
        RECORD,
        /** They show this process all that their inputs hold now. */
        REFRESH,
        /** They hold all that their inputs hold now, durably. */
        CATCH_UP,
        /** They have caught up and are committed. */
        FLUSH,
        /** The readers of these sources go on from the oldest rows that are left, durably. */
        SKIP_LOST,
        /** The record tells what has been committed and delivered so far. */
        NOTE,
        /** Their tables have had an upkeep. */
        VACUUM,
        /** Their tables have been rewritten. */
        VACUUM_FULL,
        /** No commit or delivery of theirs is under way. */
        PAUSE,
        /** They are no longer written. */
        STOP,
        /** The healthy ones show all DML so far, and are committed. */
        CLOSE
    }
}
