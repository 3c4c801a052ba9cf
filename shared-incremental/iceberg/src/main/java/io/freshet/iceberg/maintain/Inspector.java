package io.freshet.iceberg.maintain;

import com.google.common.collect.Maps;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.source.Split;
import io.freshet.iceberg.read.DeleteFiles;
import io.freshet.iceberg.read.LocatedRows;
import io.freshet.iceberg.read.Positions;
import io.freshet.iceberg.read.TableImage;
import io.freshet.iceberg.schema.IcebergTypes;
import io.freshet.iceberg.schema.SchemaEvolution;
import io.freshet.iceberg.write.Arrangement;
import io.freshet.iceberg.write.WriteTarget;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.CloseableIterable;

/**
 * Compares a table with what its writer expects. It uses snapshot history where there is some, to name an outside
 * change early, but never depends on it. Any thread may use it.
 */
final class Inspector {
    private final Table table;
    private final WriteSpec spec;
    private final List<Integer> fieldIds;

    Inspector(Table table, WriteSpec spec, TableMetadata opened) {
        this.table = table;
        this.spec = spec;
        checkWritable(opened);
        fieldIds = fieldIds(opened);
    }

    /**
     * The table as the catalog has it, once it has gained the writer's new columns.
     *
     * @param written the columns that hold the writer's values; one that has gone is not put back
     */
    static TableMetadata withNewColumns(Table table, WriteSpec spec, List<String> written) {
        TableMetadata metadata = PinnedOperations.operationsOf(table).refresh();
        checkOurs(metadata, spec);
        written.forEach(column -> IcebergTypes.bind(column, metadata.schema(), spec.name()));
        return SchemaEvolution.addMissing(spec.schema(), table, spec.name()).isEmpty()
                ? metadata
                : PinnedOperations.operationsOf(table).refresh();
    }

    /** The table as the catalog has it now. */
    TableMetadata refresh() {
        TableMetadata metadata = PinnedOperations.operationsOf(table).refresh();
        checkWritable(metadata);
        if (!fieldIds(metadata).equals(fieldIds)) {
            throw spec.changedOutside("a column was replaced by another of the same name");
        }
        return metadata;
    }

    /** How new files are to be written, as of the last look. A partitioning that cannot be computed is refused. */
    WriteTarget target() {
        WriteTarget target =
                WriteTarget.of(pinned(PinnedOperations.operationsOf(table).current()));
        Arrangement.check(target, spec.schema());
        return target;
    }

    /** The base of a new pipeline, as if the table had no rows. */
    Base emptyBase(TableMetadata metadata) {
        String writer =
                spec.writerId() + "/" + Long.toHexString(UUID.randomUUID().getLeastSignificantBits());
        return new Base(writer, Base.NEVER, TableImage.of(metadata), false, 0, spec.appendOnly() ? null : Map.of());
    }

    /** Surveys the rows that a new pipeline finds in the table. */
    Sighting adopt(Base empty) {
        TableMetadata metadata = refresh();
        Map<String, Long> files = liveFiles(metadata);
        long rows = sum(files);
        boolean foreign = rows > 0 && (spec.keepsRows() || !whollyOurs(metadata, rows));
        Base base = new Base(empty.writer(), Base.NEVER, TableImage.of(metadata), foreign, rows, null);
        if (spec.history()) {
            return Sighting.of(base);
        }
        return new Sighting(base.withFiles(files), Map.of(), splits(metadata, files.keySet()), true);
    }

    /** What can be told with no I/O: the table's base, if nobody else has committed since the writer last did. */
    Optional<Base> glance(TableMetadata metadata, Base known, List<Changes> tail, long recordedEpoch) {
        Base expected = expected(metadata, known, tail, recordedEpoch);
        Snapshot head = metadata.currentSnapshot();
        boolean unmoved = expected.epoch() == known.epoch()
                ? Objects.equals(
                        head == null ? null : head.snapshotId(), known.image().snapshotId())
                : Stamp.marks(head, expected.writer(), expected.epoch());
        return unmoved ? Optional.of(expected.withImage(TableImage.of(metadata))) : Optional.empty();
    }

    /** Finds how much of the tail the table has taken, and which files a compaction has replaced since. */
    Sighting look(TableMetadata metadata, Base known, List<Changes> tail, long recordedEpoch) {
        Optional<Base> unmoved = glance(metadata, known, tail, recordedEpoch);
        if (unmoved.isPresent()) {
            return Sighting.of(unmoved.get());
        }
        Base expected = expected(metadata, known, tail, recordedEpoch);
        checkHistory(metadata, known, expected.epoch());
        Map<String, Long> files = liveFiles(metadata);
        if (sum(files) != expected.rows()) {
            throw spec.changedOutside("it holds %d rows instead of %d".formatted(sum(files), expected.rows()));
        }
        Base base = expected.withImage(TableImage.of(metadata));
        Map<String, Long> expectedFiles = expected.files();
        if (expectedFiles == null || expectedFiles.equals(files)) {
            return Sighting.of(base);
        }
        var difference = Maps.difference(expectedFiles, files);
        if (!difference.entriesDiffering().isEmpty()) {
            throw spec.changedOutside("the deleted rows of %s have changed"
                    .formatted(Collections.min(difference.entriesDiffering().keySet())));
        }
        List<Split> splits = splits(metadata, difference.entriesOnlyOnRight().keySet());
        return new Sighting(base.withFiles(files), difference.entriesOnlyOnLeft(), splits, true);
    }

    private void checkWritable(TableMetadata metadata) {
        checkOurs(metadata, spec);
        IcebergTypes.checkFits(spec.schema(), pinned(metadata), spec.name());
    }

    static void checkOurs(TableMetadata metadata, WriteSpec spec) {
        String deployment = metadata.properties().get(Stamp.DEPLOYMENT);
        if (deployment != null && !deployment.equals(spec.deployment())) {
            throw new FreshetException(
                    ErrorCode.CONFLICT,
                    "Table \"%s\" is written by deployment \"%s\", not \"%s\". To hand it over, stop that writer and remove the table property %s."
                            .formatted(spec.name(), deployment, spec.deployment(), Stamp.DEPLOYMENT));
        }

        if (metadata.formatVersion() < 2) {
            throw notSupported(spec, "it has format version 1; upgrade it to 2 or 3");
        }
    }

    private List<Integer> fieldIds(TableMetadata metadata) {
        return spec.schema().names().stream()
                .map(name ->
                        IcebergTypes.bind(name, metadata.schema(), spec.name()).fieldId())
                .toList();
    }

    /** The known base, plus the part of the tail that the table's stamp says it has taken. */
    private Base expected(TableMetadata metadata, Base known, List<Changes> tail, long recordedEpoch) {
        Stamp stamp = Stamp.read(metadata.properties());
        if (stamp == null || !stamp.writer().equals(known.writer())) {
            if (known.epoch() == Base.NEVER) {
                return known;
            }
            throw spec.changedOutside(
                    stamp == null
                            ? "its freshet.* properties are gone"
                            : "%s committed epoch %d after this writer's epoch %d"
                                    .formatted(stamp.writer(), stamp.epoch(), known.epoch()));
        }
        if (stamp.epoch() > recordedEpoch) {
            throw new FreshetException(
                    ErrorCode.CONFLICT,
                    "Table \"%s\" holds epoch %d, but the epoch record is at epoch %d: another process maintains it, or the control table was restored to an older version."
                            .formatted(spec.name(), stamp.epoch(), recordedEpoch));
        }
        if (stamp.epoch() < known.epoch()) {
            throw spec.changedOutside("it went back from epoch %d to %d".formatted(known.epoch(), stamp.epoch()));
        }
        return stamp.epoch() == known.epoch() ? known : known.after(tail, stamp.epoch());
    }

    private void checkHistory(TableMetadata metadata, Base known, long committedEpoch) {
        TableImage.Anchor anchor = known.image().anchor();
        for (Snapshot snapshot : ancestry(metadata)) {
            boolean reached = committedEpoch == known.epoch()
                    && Objects.equals(known.image().snapshotId(), snapshot.snapshotId());
            if (reached || Stamp.marks(snapshot, known.writer(), committedEpoch)) {
                return;
            }
            Stamp stamp = Stamp.read(snapshot.summary());
            if ((anchor != null && snapshot.sequenceNumber() <= anchor.sequenceNumber())
                    || (stamp != null && stamp.writer().equals(known.writer()))) {
                throw spec.changedOutside("it was rolled back to snapshot " + snapshot.snapshotId());
            }
            if (writesRows(snapshot)) {
                throw spec.changedOutside(
                        "snapshot %d (%s) changed its rows".formatted(snapshot.snapshotId(), snapshot.operation()));
            }
        }
    }

    private static boolean whollyOurs(TableMetadata metadata, long rows) {
        Stamp stamp = Stamp.read(metadata.properties());
        if (stamp == null || stamp.foreign() || stamp.rows() != rows) {
            return false;
        }
        return ancestry(metadata).stream()
                .takeWhile(snapshot -> !Stamp.marks(snapshot, stamp.writer(), stamp.epoch()))
                .noneMatch(Inspector::writesRows);
    }

    /** The current snapshot and its ancestors, newest first, as far as they have not expired. */
    private static List<Snapshot> ancestry(TableMetadata metadata) {
        List<Snapshot> ancestry = new ArrayList<>();
        Snapshot snapshot = metadata.currentSnapshot();
        while (snapshot != null) {
            ancestry.add(snapshot);
            snapshot = snapshot.parentId() == null ? null : metadata.snapshot(snapshot.parentId());
        }
        return ancestry;
    }

    private static boolean writesRows(Snapshot snapshot) {
        Map<String, String> summary = snapshot.summary();
        return summary != null
                && !DataOperations.REPLACE.equals(snapshot.operation())
                && Stream.of(SnapshotSummary.ADDED_FILES_PROP, SnapshotSummary.ADDED_DELETE_FILES_PROP)
                        .anyMatch(count -> !summary.getOrDefault(count, "0").equals("0"));
    }

    /** The number of live rows in each data file that has any. */
    private Map<String, Long> liveFiles(TableMetadata metadata) {
        Map<String, Long> files = new HashMap<>();
        try (CloseableIterable<FileScanTask> tasks = pinned(metadata).newScan().planFiles()) {
            for (FileScanTask task : tasks) {
                long live = task.file().recordCount() - deleted(task).count();
                if (live > 0) {
                    files.put(task.file().location(), live);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return Map.copyOf(files);
    }

    private Positions deleted(FileScanTask task) {
        Positions deleted = Positions.NONE;
        for (DeleteFile file : task.deletes()) {
            if (file.content() == FileContent.EQUALITY_DELETES) {
                throw notSupported(spec, "it has equality deletes; compact it first");
            }
            deleted = deleted.union(
                    DeleteFiles.positions(table.io(), file, task.file().location()));
        }
        return deleted;
    }

    private List<Split> splits(TableMetadata metadata, Set<String> files) {
        return LocatedRows.splits(table, TableImage.of(metadata), files::contains);
    }

    private Table pinned(TableMetadata metadata) {
        return PinnedOperations.pin(table, metadata, Map.of());
    }

    private static FreshetException notSupported(WriteSpec spec, String reason) {
        return new FreshetException(
                ErrorCode.NOT_SUPPORTED, "Cannot write to table \"%s\": %s".formatted(spec.name(), reason));
    }

    private static long sum(Map<String, Long> files) {
        return files.values().stream().mapToLong(Long::longValue).sum();
    }
}
