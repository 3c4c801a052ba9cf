package io.freshet.connectors.cdc;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.capture.UpstreamTable;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A database whose changes can be captured. Making one contacts nothing. Each method connects for itself, and throws a
 * {@link FreshetException} within a bounded time if it cannot.
 */
public interface Database {
    /** Checks the server's settings and the user's rights, reserves the log if that is possible, and gives its end. */
    String start();

    /** Options that {@link #start} has settled. */
    default Map<String, String> pinnedOptions() {
        return Map.of();
    }

    /** What no two sources may share, such as a replication slot, in words for a message. */
    default Optional<String> claim() {
        return Optional.empty();
    }

    /** Looks up a table, as the user wrote its name, and refuses one whose changes the log cannot tell. */
    UpstreamTable describe(String table);

    /** Makes the log carry a table's changes from now on. */
    default void admit(UpstreamTable table) {}

    /** Undoes {@link #admit}. */
    default void dismiss(UpstreamTable table) {}

    /**
     * Reads the log after a position.
     *
     * @param position absent to start at the log's end, reserving it anew if need be
     * @throws FreshetException with {@link ErrorCode#HISTORY_LOST} if the log no longer reaches back that far; the caller
     *     adds the remedy
     */
    Log open(@Nullable String position);

    /** Frees whatever {@link #start} reserved. */
    default void release() {}
}
