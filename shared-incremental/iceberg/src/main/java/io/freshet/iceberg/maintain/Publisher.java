package io.freshet.iceberg.maintain;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.iceberg.upkeep.TableUpkeep;
import io.freshet.iceberg.write.DeleteFileWriter;
import io.freshet.iceberg.write.Offload;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.CommitStateUnknownException;

/**
 * The slow half of a task: commits to a table as of one durable record. Each method starts and ends by looking at the
 * table, so it may be repeated, or run by a process that has lost its lease.
 *
 * @param tail the changes after the base, recorded or not
 */
record Publisher(
        Table table,
        WriteSpec spec,
        Inspector inspector,
        Base base,
        List<Changes> tail,
        long recordedEpoch,
        Offload offload) {
    private static final int ATTEMPTS = 4;

    Sighting look() {
        return look(inspector.refresh());
    }

    /** Commits the recorded changes, unless the table has them, or the index must first follow a compaction. */
    Sighting publish() {
        RuntimeException failure = null;
        for (int attempt = 0; ; attempt++) {
            TableMetadata metadata = inspector.refresh();
            Sighting sighting = look(metadata);
            List<Changes> due = tail.stream()
                    .filter(part -> part.epoch() > sighting.base().epoch() && part.epoch() <= recordedEpoch)
                    .toList();
            if (due.isEmpty() || sighting.needsStep()) {
                return sighting;
            }
            if (failure != null && (attempt == ATTEMPTS || !(failure instanceof PinnedOperations.Overtaken))) {
                throw unavailable(failure);
            }
            if (attempt == ATTEMPTS) {
                throw spec.changedOutside("it does not keep the commits of epoch " + recordedEpoch);
            }
            try {
                commit(metadata, sighting.base(), Changes.merge(recordedEpoch, due));
            } catch (PinnedOperations.Overtaken | CommitStateUnknownException e) {
                failure = e;
            }
        }
    }

    /** Compacts and expires as any other engine would, unless an earlier compaction is still to be followed. */
    Sighting upkeep(Duties duties, List<String> garbage) {
        garbage.forEach(table.io()::deleteFile);
        Sighting before = look();
        if (before.needsStep()) {
            return before;
        }
        if (duties.mayDeleteFiles()) {
            TableUpkeep.expire(table, duties.nowMillis());
        }
        TableUpkeep.compact(table, spec.schema(), offload);
        return look();
    }

    private Sighting look(TableMetadata metadata) {
        return inspector.look(metadata, base, tail, recordedEpoch);
    }

    private void commit(TableMetadata metadata, Base parent, Changes changes) {
        long rows = parent.rows() + changes.addedRows() - changes.deletedRows();
        Map<String, String> stamp =
                new Stamp(spec.deployment(), parent.writer(), recordedEpoch, rows, parent.foreign()).properties();
        Table pinned = PinnedOperations.pin(table, metadata, stamp);
        SnapshotUpdate<?> update;
        List<DataFile> added =
                changes.staged().stream().map(file -> file.toDataFile(pinned)).toList();
        List<DeleteFile> deleteFiles = List.of();
        if (changes.deleted().isEmpty()) {
            AppendFiles append = pinned.newAppend();
            added.forEach(append::appendFile);
            update = append;
        } else {
            RowDelta delta = pinned.newRowDelta();
            Snapshot head = metadata.currentSnapshot();
            if (head != null) {
                delta.validateFromSnapshot(head.snapshotId());
            }
            added.forEach(delta::addRows);
            deleteFiles = DeleteFileWriter.delete(pinned, delta, added, changes.deleted(), offload);
            update = delta;
        }
        stamp.forEach(update::set);
        try {
            update.commit();
        } catch (PinnedOperations.Overtaken e) {
            deleteFiles.forEach(file -> table.io().deleteFile(file.location()));
            throw e;
        }
    }

    private FreshetException unavailable(RuntimeException failure) {
        return new FreshetException(
                ErrorCode.UNAVAILABLE,
                "Cannot commit epoch %d to table \"%s\": %s"
                        .formatted(recordedEpoch, spec.name(), FreshetException.describe(failure)),
                failure);
    }
}
