package io.freshet.engine.capture;

import io.freshet.engine.source.Source;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A database's log, read once for any number of tables. A log has one consumer and cannot be read again, so polls copy it
 * into a {@link Spool}, and splits read that. No position lies within a transaction.
 *
 * <p>A row whose subject is a capture's id holds a {@link ChangeBlock} and the sequence of its first change. Rows of NULLs
 * follow it, so that there are as many rows as changes. A row whose subject is {@link #truncationsOf} holds the sequence and
 * marks of a truncation.
 */
public interface LogSource extends Source {
    Schema COLUMNS = Schema.of(
            new Field("subject", Type.VARCHAR), new Field("sequence", Type.BIGINT), new Field("data", Type.VARBINARY));

    static String truncationsOf(String captureId) {
        return captureId + "/truncations";
    }

    /** The position from which a capture's table must read. */
    static String startOf(String captureId) {
        return captureId;
    }

    /** The table that the options name, if they name one. */
    Optional<String> table();

    /** Whether its tables gain the columns that their upstream tables gain. */
    boolean evolves();

    /** What no two sources may share, such as a replication slot, in words for a message. */
    Optional<String> claim();

    /** Looks up a table, and refuses one that cannot be followed. */
    UpstreamTable describe(String table);

    /** Makes the log carry a table's changes from now on. */
    void admit(UpstreamTable table);

    /** Undoes {@link #admit}. */
    void dismiss(UpstreamTable table);

    /** Frees whatever {@link #start} reserved in the database. */
    void release();

    /** Prepares for polls that go on from a position, and for readers. */
    void attach(Spool spool, String position);

    /**
     * Spools a bounded amount more. One thread at a time may call this.
     *
     * @param demand a number that grows whenever someone waits for all that the database has committed by now
     */
    Poll poll(List<Capture> captures, long demand);

    /** Whether a table that has read up to this position is a copy of its upstream table as of that position. */
    boolean hasCopied(String position, String captureId);

    /**
     * Lets the next poll free the log up to a durable position, and the spool up to the least of it and the others.
     *
     * @param others the durable positions of the tables that are behind
     */
    void acknowledge(String durable, List<String> others);

    /**
     * How far a poll has come.
     *
     * @param metDemand the greatest demand that {@code end} meets, or -1
     * @param more whether another poll should follow at once
     * @param uncopiedRows about how many rows the first copies of tables still lack
     * @param additions by capture id, the upstream columns that it must gain before it reads up to {@code end}
     * @param retainedBytes how much log the database keeps for this source, if it tells
     */
    record Poll(
            String end,
            long metDemand,
            boolean more,
            long uncopiedRows,
            Map<String, List<UpstreamColumn>> additions,
            @Nullable Long retainedBytes) {}
}
