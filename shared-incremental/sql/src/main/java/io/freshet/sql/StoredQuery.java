package io.freshet.sql;

import java.util.List;

/**
 * A plain view, which the binder expands wherever it is read.
 *
 * @param query the query alone, without {@code CREATE VIEW … AS}
 * @param columnNames new names for its leading columns; there may be none
 */
public record StoredQuery(StoredText query, List<String> columnNames) {}
