package io.freshet.iceberg.maintain;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.iceberg.catalog.TableChange;
import io.freshet.iceberg.catalog.Transactions;
import io.freshet.iceberg.read.StagedFile;
import io.freshet.iceberg.upkeep.Orphans;
import io.freshet.iceberg.upkeep.TableUpkeep;
import io.freshet.iceberg.write.Commits;
import io.freshet.iceberg.write.DeleteFileWriter;
import io.freshet.iceberg.write.Offload;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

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
        Offload offload,
        long nowMillis) {
    private static final Logger LOG = LoggerFactory.getLogger(Publisher.class);
    private static final int ATTEMPTS = 4;

    /** Less than the age at which any engine takes a file for an orphan. */
    private static final long SAFE_MILLIS = Duration.ofHours(1).toMillis();

    Sighting look() {
        return look(inspector.refresh());
    }

    /** Commits the recorded changes, unless the table has them, or the index must first follow a compaction. */
    Sighting publish() {
        RuntimeException failure = null;
        for (int attempt = 0; ; attempt++) {
            TableMetadata metadata = inspector.refresh();
            Sighting sighting = look(metadata);
            List<Changes> due = dueAfter(sighting);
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
                commit(metadata, sighting.base(), due, PinnedOperations.operationsOf(table)::commit);
            } catch (PinnedOperations.Overtaken | CommitStateUnknownException e) {
                failure = e;
            }
        }
    }

    /** Writes all that {@link #publish} would, and leaves the commit to a transaction. */
    Optional<Draft> draft() {
        Transactions.Member member = Transactions.of(table).orElse(null);
        if (member == null) {
            return Optional.empty();
        }
        TableMetadata metadata = inspector.refresh();
        Sighting sighting = look(metadata);
        List<Changes> due = dueAfter(sighting);
        if (due.isEmpty() || sighting.needsStep()) {
            return Optional.empty();
        }
        AtomicReference<TableMetadata> drafted = new AtomicReference<>();
        List<DeleteFile> deleteFiles = commit(metadata, sighting.base(), due, (before, after) -> drafted.set(after));
        TableMetadata updated = requireNonNull(drafted.get());
        return Optional.of(new Draft(
                member.transactions(),
                new TableChange(member.identifier(), metadata, updated),
                () -> discard(updated.currentSnapshot(), deleteFiles)));
    }

    /** A server whose transactions are not atomic may apply a part of one that it refuses, so the table is asked first. */
    private void discard(Snapshot snapshot, List<DeleteFile> deleteFiles) {
        try {
            if (dueAfter(look()).isEmpty()) {
                return;
            }
            deleteFiles.forEach(file -> table.io().deleteFile(file.location()));
            snapshot.allManifests(table.io()).stream()
                    .filter(manifest -> Objects.equals(manifest.snapshotId(), snapshot.snapshotId()))
                    .forEach(manifest -> table.io().deleteFile(manifest.path()));
            table.io().deleteFile(snapshot.manifestListLocation());
        } catch (RuntimeException e) {
            LOG.debug("The files of a refused commit to {} are left to the search for orphans", spec.name(), e);
        }
    }

    private List<Changes> dueAfter(Sighting sighting) {
        return tail.stream()
                .filter(part -> part.epoch() > sighting.base().epoch() && part.epoch() <= recordedEpoch)
                .toList();
    }

    /** Compacts and expires as any other engine would, unless an earlier compaction is still to be followed. */
    Sighting upkeep(Duties duties, UpkeepSchedule.Round round) {
        round.garbage().forEach(table.io()::deleteFile);
        Sighting before = look();
        if (before.needsStep()) {
            return before;
        }
        if (duties.mayDeleteFiles()) {
            TableUpkeep.expire(table, duties.nowMillis(), round.effort());
        }
        if (round.staged() != null) {
            Orphans.remove(table, round.staged(), duties.nowMillis());
        }
        TableUpkeep.rewrite(table, spec.schema(), offload, round.effort());
        round.ran().set(true);
        return look();
    }

    private Sighting look(TableMetadata metadata) {
        return inspector.look(metadata, base, tail, recordedEpoch);
    }

    /** Returns the delete files that it wrote. */
    private List<DeleteFile> commit(
            TableMetadata metadata,
            Base parent,
            List<Changes> due,
            BiConsumer<TableMetadata, TableMetadata> committer) {
        Changes changes = Changes.merge(recordedEpoch, due);
        checkStillThere(changes.staged(), metadata);
        long rows = parent.rows() + changes.addedRows() - changes.deletedRows();
        Map<String, String> stamp =
                new Stamp(spec.deployment(), parent.writer(), recordedEpoch, rows, parent.foreign()).properties();
        Map<String, String> properties = new HashMap<>(stamp);
        // A table that another engine made would keep a metadata file for each of our commits.
        if (metadata.propertyAsBoolean(TableProperties.GC_ENABLED, true)
                && !metadata.properties().containsKey(TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED)) {
            properties.put(TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, "true");
        }
        Table pinned = PinnedOperations.pin(table, metadata, properties, committer);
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
        Commits.readLocalManifestsInline(update, table);
        try {
            update.commit();
            return deleteFiles;
        } catch (PinnedOperations.Overtaken e) {
            deleteFiles.forEach(file -> table.io().deleteFile(file.location()));
            throw e;
        }
    }

    /** No snapshot lists a staged file, so another engine's cleanup takes one that waits for days. */
    private void checkStillThere(List<StagedFile> files, TableMetadata metadata) {
        boolean recent = Lists.reverse(metadata.snapshots()).stream()
                .takeWhile(snapshot -> nowMillis - snapshot.timestampMillis() < SAFE_MILLIS)
                .anyMatch(snapshot -> snapshot.summary() != null && Stamp.read(snapshot.summary()) != null);
        for (StagedFile file : recent ? List.<StagedFile>of() : files) {
            if (!table.io().newInputFile(file.location()).exists()) {
                throw new FreshetException(
                        ErrorCode.CONFLICT,
                        "Cannot commit to table \"%s\": its staged file %s is gone, perhaps taken for an orphan. The table is intact. Create the view or sink again."
                                .formatted(spec.name(), file.location()));
            }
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
