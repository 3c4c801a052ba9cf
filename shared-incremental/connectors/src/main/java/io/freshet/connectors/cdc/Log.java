package io.freshet.connectors.cdc;

import io.freshet.engine.capture.UpstreamTable;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** A connection to a database's log. One thread at a time uses it, and after any failure it is closed and opened anew. */
public interface Log extends AutoCloseable {
    /** Where reading would resume: after the last whole transaction, or further if nothing lies between. */
    String position();

    /** Delivers the next transaction whole, or else returns false within a few milliseconds. */
    boolean read(ChangeSink sink) throws IOException, SQLException;

    /** Notes the log's end: all that has been committed by now lies before it. */
    void mark() throws IOException, SQLException;

    /** Whether {@link #position} has reached the last mark. */
    boolean reachedMark();

    /**
     * Delivers a table's next rows in the order of their keys, as upserts. They may be newer than {@link #position}, but
     * must show every transaction before it.
     *
     * @param after the key of the last row that was copied; empty at first
     * @return empty, having delivered nothing, if it must be tried again later
     */
    Optional<Chunk> copy(UpstreamTable table, List<String> after, int limit, ChangeSink sink)
            throws IOException, SQLException;

    /** Called every few seconds and after each mark, to tell the sink what the log does not say of these tables. */
    default void check(List<UpstreamTable> tables, ChangeSink sink) throws IOException, SQLException {}

    /** Lets the database forget all before a position, which may be older than the one that this was opened at. */
    default void acknowledge(String position) throws IOException, SQLException {}

    /** How many bytes of log the database keeps for this source, as of the last {@link #check}. */
    default OptionalLong retainedBytes() {
        return OptionalLong.empty();
    }

    /** Any thread may call this, to make a call that is under way fail. */
    @Override
    void close();

    /**
     * What a call to {@link #copy} has delivered. With fewer rows than the limit, it is the table's last.
     *
     * @param lastKey in whatever form {@link #copy} takes it
     * @param tableRows about how many rows the whole table has
     */
    record Chunk(int rows, List<String> lastKey, long tableRows) {}
}
