package io.freshet.engine.sink;

import java.util.Iterator;

/**
 * A target outside Iceberg. It is given only epochs that are durable, in order, and the same epoch always with the same
 * changes. One thread at a time calls it, never the coordinator's, so a call may block; but it must throw within a bounded
 * time if the target is down. After a call has thrown, the sink is closed and another is opened.
 */
public interface Sink extends AutoCloseable {
    /** What {@link #resume} gives for a target that has taken nothing from this sink. */
    long NO_EPOCH = 0;

    /**
     * Whether the target holds one row for each key. The runtime then refuses a query with no key, and if the key is not
     * unique, lets the newest row win. If not, a {@code primary_key} that is not unique is left as it is.
     */
    boolean keyed();

    /** Checks the connection, and that the target can take the rows. It is called once, by CREATE SINK. */
    void check();

    /**
     * Settles whatever an earlier writer of this sink has left in doubt, and gives the last epoch that the target has
     * taken in full. It is called once, before {@link #deliver}. A target that cannot remember gives {@link #NO_EPOCH}, and
     * may then be given the latest epochs again.
     */
    long resume();

    /**
     * Applies one epoch's net changes and stores its number, in one transaction if the target has them. Another process
     * may be delivering the same epochs, so this must throw, and change nothing, if the target no longer holds what
     * {@link #resume} or the last call left.
     *
     * @param changes can be iterated once; if the sink is {@link #keyed}, each key has one insert, delete or update at most
     */
    void deliver(long epoch, Iterator<ChangeBatch> changes);

    /** Removes what the target keeps about this sink, but not its rows. It is called by DROP SINK, and may fail. */
    default void forget() {}

    @Override
    void close();
}
