package io.freshet.runtime.definition;

import io.freshet.engine.plan.Watermark;
import io.freshet.engine.type.Schema;
import io.freshet.sql.statement.ObjectKind;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A source that follows an Iceberg table, in any catalog. It is found by its place at each read. */
public record IcebergSource(
        Header header,
        Schema columns,
        TablePlace place,
        @Nullable String connectionId,
        @Nullable Watermark watermark) implements Definition.Relation, Definition.Located {
    @Override
    public Definition named(Header newHeader) {
        return new IcebergSource(newHeader, columns, place, connectionId, watermark);
    }

    @Override
    public ObjectKind kind() {
        return ObjectKind.SOURCE;
    }

    @Override
    public boolean appendOnly() {
        return false;
    }

    @Override
    public @Nullable List<Integer> key() {
        return null;
    }

    @Override
    public Stream<String> ownDependencies() {
        return Stream.ofNullable(connectionId);
    }
}
