package io.freshet.trino;

import io.trino.plugin.iceberg.IcebergColumnHandle;
import io.trino.plugin.iceberg.IcebergTableHandle;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.predicate.TupleDomain;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

/**
 * A scan of a view. Its snapshot is chosen when the query begins to read.
 *
 * @param table carries the columns and the pushed-down filter, none of which is enforced
 */
public record ViewHandle(String viewId, IcebergTableHandle table) implements ConnectorTableHandle {
    ViewHandle with(IcebergTableHandle newTable) {
        return new ViewHandle(viewId, newTable);
    }

    IcebergTableHandle tableWith(OptionalLong snapshotId, TupleDomain<IcebergColumnHandle> filter) {
        return new IcebergTableHandle(
                table.getSchemaName(),
                table.getTableName(),
                table.getTableType(),
                snapshotId,
                table.getTableSchemaJson(),
                table.getSpecId(),
                table.getPartitionSpecJsons(),
                table.getFormatVersion(),
                filter,
                TupleDomain.all(),
                OptionalLong.empty(),
                table.getProjectedColumns(),
                table.getNameMappingJson(),
                table.getTableLocation(),
                table.getStorageProperties(),
                Optional.empty(),
                false,
                Optional.empty(),
                Set.of(),
                Optional.of(false));
    }

    @Override
    public String toString() {
        return table.getSchemaTableName() + " with its tail";
    }
}
