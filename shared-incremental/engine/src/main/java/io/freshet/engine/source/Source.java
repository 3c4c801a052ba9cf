package io.freshet.engine.source;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The coordinator's view of a source. A position is a text that only the source understands, and that is stored in the
 * epoch record. {@link #end} may be called while another thread is in any other method.
 */
public interface Source extends AutoCloseable {
    /** Checks the connection, and gives the position that the source's options say to start from. */
    String start();

    /** The position of the oldest row that the source still holds, if it lets rows expire; else its start. */
    default String oldest() {
        return start();
    }

    /**
     * The first position from {@code start} on from which the source can still be read.
     *
     * @param reached how far others have read it, if any have
     */
    default String available(String start, @Nullable String reached) {
        return next(oldest(), start, Long.MAX_VALUE).end();
    }

    /** Whether each lane is a stream of its own, about in the order of time, that every range reads while it has a backlog. */
    default boolean hasOrderedLanes() {
        return false;
    }

    /** Whether its readers give the columns of {@link KeyedChanges#schema} in place of its own. It is then stored as a table. */
    default boolean isKeyed() {
        return false;
    }

    /** Options to store in place of those given, so that they mean the same in every process. */
    default Map<String, String> pinnedOptions() {
        return Map.of();
    }

    /** The position after all that the source holds now. It throws within a bounded time if the source is down. */
    String end();

    /**
     * The next piece of what lies between two positions. Calling again from the range's end reaches {@code to} exactly,
     * and never passes it. Where {@code from} is already past {@code to}, it stays.
     *
     * @param rowBudget about how many rows the range should hold
     */
    Range next(String from, String to, long rowBudget);

    /** About how many rows lie between two positions; 0 exactly when {@code from} has reached {@code to}. */
    long backlog(String from, String to);

    /** Hears that a position has become durable. It is called just before {@link #end}, on the same thread. */
    default void acknowledge(String position) {}

    /** Readers that give these columns of the source's schema, in this order. */
    SplitReader.Factory readers(List<Integer> columns);

    @Override
    void close();

    /** Splits, and the position after them. */
    record Range(List<Split> splits, String end) {}
}
