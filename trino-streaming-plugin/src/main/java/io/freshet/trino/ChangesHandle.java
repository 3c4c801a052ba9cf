package io.freshet.trino;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.DeltaStream;
import io.freshet.runtime.Session;
import io.freshet.runtime.subscribe.ChangeFeed;
import io.freshet.runtime.subscribe.EpochChanges;
import io.freshet.sql.statement.Name;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.function.table.ConnectorTableFunctionHandle;
import java.util.List;

/** A subscription's changes after one epoch and up to another, as the user was allowed to read them. */
public record ChangesHandle(
        SchemaTableName name, String subscriptionId, List<RelayedColumn> columns, long after, long through)
        implements ConnectorTableFunctionHandle {
    /** The rows, with only these columns. */
    DeltaStream read(Session session, List<RelayedColumn> wanted) {
        ChangeFeed feed = session.changes(new Name(name.getSchemaName(), name.getTableName()));
        if (!feed.subscription().id().equals(subscriptionId)) {
            throw new FreshetException(ErrorCode.CONFLICT, "subscription " + name + " was replaced during the query");
        }
        List<Integer> picked = wanted.stream()
                .map(column -> feed.columns().indexOf(column.name()))
                .toList();
        return DeltaStream.concat(feed.between(after, through), EpochChanges::read)
                .map(rows -> rows.withColumns(picked.stream().map(rows::column).toList()));
    }
}
