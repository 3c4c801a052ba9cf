package io.freshet.trino;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

import io.freshet.engine.data.DeltaStream;
import io.freshet.runtime.Session;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.definition.IcebergSource;
import io.freshet.runtime.definition.SourceDefinition;
import io.freshet.runtime.definition.TableDefinition;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.SchemaTableName;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Collectors;

/** A scan of what only Freshet can read: a source, a table in another Iceberg catalog, or a subscription's changes. The coordinator relays its rows. */
public record RelayedHandle(SchemaTableName name, OptionalLong limit, Optional<ChangesHandle> changes)
        implements ConnectorTableHandle {
    static boolean relays(Definition definition) {
        return definition instanceof SourceDefinition
                || definition instanceof IcebergSource
                || (definition instanceof TableDefinition table && table.place().catalog() != null);
    }

    DeltaStream read(Session session, List<RelayedColumn> columns) {
        return changes.isPresent() ? changes.get().read(session, columns) : session.stream(query(columns));
    }

    /** The query for these columns, in the shell's dialect. */
    private String query(List<RelayedColumn> columns) {
        String selected = columns.isEmpty()
                ? "1"
                : columns.stream().map(column -> quote(column.name())).collect(Collectors.joining(", "));
        return "SELECT " + selected + " FROM " + quote(name.getSchemaName()) + "." + quote(name.getTableName())
                + (limit.isPresent() ? " LIMIT " + limit.getAsLong() : "");
    }

    TrinoException unwritable() {
        return new TrinoException(
                NOT_SUPPORTED, "Cannot change " + name + ", which is a source or a table of another Iceberg catalog");
    }

    private static String quote(String identifier) {
        return '"' + identifier.replace("\"", "\"\"") + '"';
    }
}
