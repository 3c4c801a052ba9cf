package io.freshet.sql.statement;

import java.util.List;
import org.apache.calcite.sql.SqlNode;

/**
 * A parsed query. Other modules only hand it to the query planner, any number of times.
 *
 * @param syntax the tree, which is never changed; its positions are the ones that messages give
 * @param columnNames new names for the leading columns, as in {@code CREATE MATERIALIZED VIEW v (a, b)}
 * @param emitOnClose whether it ends in EMIT ON WINDOW CLOSE
 */
public record Query(SqlNode syntax, List<String> columnNames, boolean emitOnClose) {
    public Query(SqlNode syntax) {
        this(syntax, List.of(), false);
    }
}
