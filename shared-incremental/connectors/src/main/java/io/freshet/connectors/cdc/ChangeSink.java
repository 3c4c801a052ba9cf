package io.freshet.connectors.cdc;

import io.freshet.engine.capture.UpstreamTable;
import java.io.IOException;

/**
 * Takes the changes of a database. A row's values go with the columns of the table as it is given, which is as it was when
 * the change was made. Give the same instance for as long as the table stays the same.
 */
public interface ChangeSink {
    /** Whether any table follows the one with this {@link UpstreamTable#identity}. The changes of others are ignored. */
    boolean wants(String identity);

    /** An insert or update. One that changes the key follows a delete of the old key, and leaves no value unchanged. */
    void upsert(UpstreamTable table, TextRow row) throws IOException;

    /** Only the key's values count. */
    void delete(UpstreamTable table, TextRow row) throws IOException;

    void truncate(String identity) throws IOException;

    /** Says that a table now has these columns, without waiting for a row to show it. */
    void altered(UpstreamTable table) throws IOException;

    /**
     * Stops the tables that follow this one, as the log can no longer tell its rows. The others go on.
     *
     * @param reason completes "cannot follow upstream table t, as"
     */
    void broken(String identity, String reason) throws IOException;
}
