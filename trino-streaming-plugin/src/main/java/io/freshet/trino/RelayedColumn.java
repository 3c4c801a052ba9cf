package io.freshet.trino;

import io.freshet.engine.type.Schema;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.type.Type;
import java.util.List;

/** A column of a {@link RelayedHandle}, by the name that Freshet has for it. */
public record RelayedColumn(String name, Type type) implements ColumnHandle {
    static List<RelayedColumn> of(Schema schema, TrinoTypes types) {
        return schema.fields().stream()
                .map(field -> new RelayedColumn(field.name(), types.stored(field)))
                .toList();
    }
}
