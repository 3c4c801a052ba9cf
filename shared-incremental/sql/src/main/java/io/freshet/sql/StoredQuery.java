package io.freshet.sql;

import java.util.List;

/**
 * A plain view, which the binder expands wherever it is read.
 *
 * @param query the query alone, without {@code CREATE VIEW … AS}
 * @param columnNames the names of all the columns that it was made with, or none to take the query's own
 */
public record StoredQuery(StoredText query, List<String> columnNames) {}
