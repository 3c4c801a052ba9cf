package io.freshet.runtime.definition;

import io.freshet.engine.plan.Watermark;
import io.freshet.engine.type.Schema;
import io.freshet.sql.statement.ObjectKind;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table that DML changes.
 *
 * @param icebergEngine whether a query can stream into it
 * @param commitSeconds the time between the commits of such a stream
 */
public record TableDefinition(
        Header header,
        Schema columns,
        @Nullable List<Integer> key,
        TablePlace place,
        boolean icebergEngine,
        @Nullable String connectionId,
        @Nullable Long commitSeconds,
        @Nullable Watermark watermark,
        boolean appendOnly)
        implements Definition.Owner {
    @Override
    public TableDefinition named(Header newHeader, TablePlace newPlace) {
        return new TableDefinition(
                newHeader, columns, key, newPlace, icebergEngine, connectionId, commitSeconds, watermark, appendOnly);
    }

    @Override
    public ObjectKind kind() {
        return ObjectKind.TABLE;
    }

    @Override
    public Stream<String> ownDependencies() {
        return Stream.ofNullable(connectionId);
    }
}
