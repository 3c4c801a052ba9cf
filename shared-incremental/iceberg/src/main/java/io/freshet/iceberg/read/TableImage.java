package io.freshet.iceberg.read;

import com.google.common.collect.Maps;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/**
 * A table's rows at one moment: a committed snapshot, plus the durable part of a tail.
 *
 * @param metadataLocation a metadata file that lists the snapshot
 * @param snapshotId absent if the table has no snapshot yet
 * @param staged data files that no snapshot holds yet, oldest first
 * @param deleted by data file location, committed or staged: positions that are deleted besides those that the
 *     snapshot deletes
 */
public record TableImage(
        String metadataLocation, @Nullable Long snapshotId, List<StagedFile> staged, Map<String, Positions> deleted)
        implements Serializable {
    public TableImage {
        staged = List.copyOf(staged);
        deleted = Map.copyOf(Maps.filterValues(deleted, positions -> !positions.isEmpty()));
    }

    /** The current snapshot as this table object last saw it, with no tail. */
    public static TableImage of(Table table) {
        return of(((HasTableOperations) table).operations().current());
    }

    public static TableImage of(TableMetadata metadata) {
        Snapshot snapshot = metadata.currentSnapshot();
        return new TableImage(
                metadata.metadataFileLocation(), snapshot == null ? null : snapshot.snapshotId(), List.of(), Map.of());
    }

    /** The same snapshot with this tail. */
    public TableImage withTail(List<StagedFile> newStaged, Map<String, Positions> newDeleted) {
        return new TableImage(metadataLocation, snapshotId, newStaged, newDeleted);
    }
}
