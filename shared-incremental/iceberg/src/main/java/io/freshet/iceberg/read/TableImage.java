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
 * @param anchor what finds the snapshot's files once the catalog no longer lists it
 * @param staged data files that no snapshot holds yet, oldest first
 * @param deleted by data file location, committed or staged: positions that are deleted besides those that the
 *     snapshot deletes
 */
public record TableImage(
        String metadataLocation,
        @Nullable Long snapshotId,
        @Nullable Anchor anchor,
        List<StagedFile> staged,
        Map<String, Positions> deleted)
        implements Serializable {
    /** The facts about a snapshot that outlive its entry in the table's metadata. */
    public record Anchor(
            @Nullable String tableUuid,
            @Nullable String manifestList,
            long sequenceNumber,
            @Nullable Integer schemaId) implements Serializable {}

    public TableImage {
        staged = List.copyOf(staged);
        deleted = Map.copyOf(Maps.filterValues(deleted, positions -> !positions.isEmpty()));
    }

    /** An image that can be read only while the table lists its snapshot. Prefer {@link #of} and {@link #withTail}. */
    public TableImage(
            String metadataLocation,
            @Nullable Long snapshotId,
            List<StagedFile> staged,
            Map<String, Positions> deleted) {
        this(metadataLocation, snapshotId, null, staged, deleted);
    }

    /** The current snapshot as this table object last saw it, with no tail. */
    public static TableImage of(Table table) {
        return of(metadataOf(table));
    }

    static TableMetadata metadataOf(Table table) {
        return ((HasTableOperations) table).operations().current();
    }

    public static TableImage of(TableMetadata metadata) {
        return of(metadata, metadata.currentSnapshot());
    }

    /** One of the snapshots that the metadata lists, or the empty table. */
    public static TableImage of(TableMetadata metadata, @Nullable Snapshot snapshot) {
        if (snapshot == null) {
            return new TableImage(metadata.metadataFileLocation(), null, List.of(), Map.of());
        }
        Anchor anchor = new Anchor(
                metadata.uuid(), snapshot.manifestListLocation(), snapshot.sequenceNumber(), snapshot.schemaId());
        return new TableImage(metadata.metadataFileLocation(), snapshot.snapshotId(), anchor, List.of(), Map.of());
    }

    /** The same snapshot with this tail. */
    public TableImage withTail(List<StagedFile> newStaged, Map<String, Positions> newDeleted) {
        return new TableImage(metadataLocation, snapshotId, anchor, newStaged, newDeleted);
    }
}
