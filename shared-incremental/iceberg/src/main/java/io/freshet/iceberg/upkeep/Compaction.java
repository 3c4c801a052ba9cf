package io.freshet.iceberg.upkeep;

import com.google.common.base.Suppliers;
import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import com.google.common.util.concurrent.Uninterruptibles;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.source.SplitReader;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.iceberg.read.Bounds;
import io.freshet.iceberg.read.DeleteFiles;
import io.freshet.iceberg.read.Deletion;
import io.freshet.iceberg.read.ImageFiles;
import io.freshet.iceberg.read.LiveFile;
import io.freshet.iceberg.read.LocatedRows;
import io.freshet.iceberg.read.RowLineage;
import io.freshet.iceberg.read.StagedFile;
import io.freshet.iceberg.read.TableImage;
import io.freshet.iceberg.schema.IcebergTypes;
import io.freshet.iceberg.write.Arrangement;
import io.freshet.iceberg.write.Offload;
import io.freshet.iceberg.write.RollingWriter;
import io.freshet.iceberg.write.WriteTarget;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SortField;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.ContentFileUtil;
import org.apache.iceberg.util.DeleteFileSet;
import org.apache.iceberg.util.PartitionMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One rewrite of some of a snapshot's data files. Rows stay in their partition, under the spec that they have, and keep
 * their order unless the table has a sort order. Deletes that nothing needs any more go.
 */
final class Compaction {
    private static final Logger LOG = LoggerFactory.getLogger(Compaction.class);
    private static final long DEFAULT_TARGET_BYTES = 128L << 20;

    /** A copy takes a core, and memory outside the budget. A hundred tables may fall due at once. */
    static final Semaphore COPIES = new Semaphore(Runtime.getRuntime().availableProcessors(), true);
    /** The table's commits wait as long as its compaction does, so a routine one gives up on a turn after this. */
    private static final Duration ROUTINE_WAIT = Duration.ofSeconds(2);

    private final Table table;
    private final TableImage image;
    private final Snapshot snapshot;
    private final long targetBytes;
    private final Effort effort;
    private final boolean lineage;
    private final List<StagedFile> written = new ArrayList<>();

    private Compaction(Table table, TableMetadata metadata, Effort effort) {
        this.table = table;
        this.effort = effort;
        lineage = RowLineage.isKept(metadata);
        image = TableImage.of(metadata);
        snapshot = metadata.currentSnapshot();
        targetBytes = metadata.propertyAsLong(TableProperties.WRITE_TARGET_FILE_SIZE_BYTES, DEFAULT_TARGET_BYTES);
    }

    static boolean run(Table table, Schema known, Offload offload, Effort effort) {
        TableMetadata metadata = ((HasTableOperations) table).operations().current();
        try {
            return metadata.currentSnapshot() != null
                    && new Compaction(table, metadata, effort).rewrite(known, offload);
        } catch (FreshetException e) {
            if (e.code() != ErrorCode.NOT_SUPPORTED || effort != Effort.ROUTINE) {
                throw e;
            }
            LOG.warn("Cannot compact {}: {}", table.name(), e.getMessage());
            return false;
        }
    }

    private boolean rewrite(Schema known, Offload offload) {
        List<LiveFile> files = ImageFiles.of(table, image).all();
        List<List<LiveFile>> groups = choose(files);
        if (groups.isEmpty()) {
            return false;
        }
        DeleteFileSet unneeded = deleteFiles();
        Set<String> chosen = copy(groups, known, offload);
        if (chosen.isEmpty()) {
            return false;
        }
        // With the old sequence number, equality deletes that arrive meanwhile still reach the moved rows.
        RewriteFiles commit = table.newRewrite()
                .validateFromSnapshot(snapshot.snapshotId())
                .dataSequenceNumber(snapshot.sequenceNumber());
        for (LiveFile file : files) {
            if (chosen.contains(file.location())) {
                commit.deleteFile(file.file());
            } else {
                file.deletions().forEach(deletion -> unneeded.remove(deletion.file()));
            }
        }
        unneeded.forEach(commit::deleteFile);
        written.forEach(file -> commit.addFile(file.toDataFile(table)));
        try {
            commit.commit();
            return true;
        } catch (ValidationException | CommitFailedException e) {
            LOG.debug("Another writer overtook the compaction of {}", table.name(), e);
            discard(table.io(), written);
            if (effort != Effort.ROUTINE) {
                throw new FreshetException(
                        ErrorCode.UNAVAILABLE,
                        "another writer changed table \"%s\" while it was being compacted; try again"
                                .formatted(table.name()),
                        e);
            }
            return false;
        }
    }

    /** Copies the groups in order, until one gets no turn, and gives the files that have been copied. */
    private Set<String> copy(List<List<LiveFile>> groups, Schema known, Offload offload) {
        WriteTarget target = WriteTarget.of(table);
        Schema own = allColumns(known);
        Schema columns = lineage ? RowLineage.extend(own) : own;
        SplitReader.Factory readers = lineage ? RowLineage.readers(table, own) : LocatedRows.readers(table, own);
        Set<String> copied = new HashSet<>();
        try {
            for (List<List<LiveFile>> wave : Lists.partition(groups, offload.width())) {
                List<Copied> results = offload.run(Lists.transform(
                        wave, group -> new Copy(group, readers, target, columns, lineage, targetBytes, effort)));
                for (Copied result : results) {
                    copied.addAll(result.from());
                    written.addAll(result.to());
                }
                if (results.contains(Copied.NOTHING)) {
                    break;
                }
            }
        } catch (RuntimeException e) {
            discard(table.io(), written);
            throw e;
        }
        return copied;
    }

    /** The files to rewrite, by partition. The partitions with most files go first, until a commit has enough. */
    private List<List<LiveFile>> choose(List<LiveFile> files) {
        PartitionMap<List<LiveFile>> partitions = PartitionMap.create(table.specs());
        for (LiveFile file : files) {
            partitions
                    .computeIfAbsent(file.spec().specId(), file.file().partition(), ArrayList::new)
                    .add(file);
        }
        List<List<LiveFile>> fullestFirst = new ArrayList<>(partitions.values());
        fullestFirst.sort(Comparator.comparingInt(partition -> -partition.size()));
        List<List<LiveFile>> groups = new ArrayList<>();
        long cost = 0;
        Supplier<Map<String, Bounds>> sortBounds = Suppliers.memoize(this::sortBounds);
        for (List<LiveFile> partition : fullestFirst) {
            if (effort == Effort.ROUTINE && FileChoice.fillsCommit(cost, targetBytes)) {
                break;
            }
            List<FileChoice.Candidate> candidates =
                    partition.stream().map(this::weigh).toList();
            Set<String> chosen = effort == Effort.ROUTINE
                    ? FileChoice.choose(candidates, targetBytes)
                    : FileChoice.chooseAll(candidates, targetBytes, effort);
            if (table.sortOrder().isSorted() && (effort == Effort.FULL || partition.size() >= SortedRuns.MIN_RUNS)) {
                chosen = Sets.union(chosen, outOfOrder(partition, sortBounds.get(), chosen));
            }
            Set<String> rewritten = chosen;
            if (!chosen.isEmpty()) {
                groups.add(partition.stream()
                        .filter(file -> rewritten.contains(file.location()))
                        .toList());
                cost += candidates.stream()
                        .filter(file -> rewritten.contains(file.location()))
                        .mapToLong(FileChoice.Candidate::cost)
                        .sum();
            }
        }
        return groups;
    }

    /** The files to sort together. Rewriting part of a run would split it, so a full compaction then takes the partition. */
    private Set<String> outOfOrder(List<LiveFile> partition, Map<String, Bounds> bounds, Set<String> chosen) {
        if (effort == Effort.FULL && !chosen.isEmpty()) {
            return partition.stream().map(LiveFile::location).collect(Collectors.toSet());
        }
        List<SortedRuns.Member> members = partition.stream()
                .map(file -> new SortedRuns.Member(
                        file.location(),
                        file.file().fileSizeInBytes(),
                        bounds.get(file.location()),
                        Objects.equals(
                                file.file().sortOrderId(), table.sortOrder().orderId())))
                .toList();
        return SortedRuns.choose(members, targetBytes, effort);
    }

    /** The range of the first sort column in each file, where the statistics give it and say something of the order. */
    private Map<String, Bounds> sortBounds() {
        SortField first = table.sortOrder().fields().get(0);
        Map<String, Bounds> bounds = new HashMap<>();
        if (first.transform().preservesOrder()) {
            try (CloseableIterable<FileScanTask> tasks = table.newScan()
                    .useSnapshot(snapshot.snapshotId())
                    .includeColumnStats()
                    .planFiles()) {
                for (FileScanTask task : tasks) {
                    Optional.ofNullable(Bounds.of(task.file(), table.schema().findField(first.sourceId())))
                            .ifPresent(range -> bounds.put(task.file().location(), range));
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return bounds;
    }

    /** Each key of an equality delete counts as a row of every file that it may reach. */
    private FileChoice.Candidate weigh(LiveFile file) {
        long deleted = 0;
        for (Deletion deletion : file.deletions()) {
            DeleteFile deletes = deletion.file();
            deleted += deletes.content() == FileContent.POSITION_DELETES && !ContentFileUtil.isFileScoped(deletes)
                    ? DeleteFiles.positions(table.io(), deletes, file.location())
                            .count()
                    : deletes.recordCount();
        }
        long bytes = file.file().fileSizeInBytes();
        double share = deleted >= file.rows() ? 1 : (double) deleted / file.rows();
        return new FileChoice.Candidate(file.location(), bytes, (long) Math.ceil(share * bytes));
    }

    private DeleteFileSet deleteFiles() {
        DeleteFileSet files = DeleteFileSet.create();
        for (ManifestFile manifest : snapshot.deleteManifests(table.io())) {
            try (ManifestReader<DeleteFile> entries =
                    ManifestFiles.readDeleteManifest(manifest, table.io(), table.specs())) {
                entries.forEach(files::add);
            } catch (IOException e) {
                throw new UncheckedIOException("cannot read " + manifest.path(), e);
            }
        }
        return files;
    }

    private Schema allColumns(Schema known) {
        List<Field> columns = new ArrayList<>();
        for (NestedField field : table.schema().columns()) {
            int index = known.indexOf(field.name());
            columns.add(
                    index >= 0 && IcebergTypes.matches(known.field(index).type(), field.type())
                            ? known.field(index)
                            : new Field(field.name(), IcebergTypes.fromField(field)));
        }
        return new Schema(columns);
    }

    private record Copied(List<String> from, List<StagedFile> to) implements Serializable {
        static final Copied NOTHING = new Copied(List.of(), List.of());
    }

    /** Copies the live rows of some files of one partition. */
    private record Copy(
            List<LiveFile> group,
            SplitReader.Factory readers,
            WriteTarget target,
            Schema columns,
            boolean lineage,
            long targetBytes,
            Effort effort)
            implements Offload.Task<Copied> {
        @Override
        public Copied run() {
            if (effort != Effort.ROUTINE) {
                COPIES.acquireUninterruptibly();
            } else if (!Uninterruptibles.tryAcquireUninterruptibly(COPIES, ROUTINE_WAIT)) {
                return Copied.NOTHING;
            }
            try {
                return new Copied(group.stream().map(LiveFile::location).toList(), copy());
            } finally {
                COPIES.release();
            }
        }

        private List<StagedFile> copy() {
            RollingWriter files = new RollingWriter(target, columns, targetBytes, SortedRuns.newRun());
            try (files;
                    Arrangement arranged = Arrangement.beside(
                            group.get(0), target, columns, Arrangement.Room.temporary(), files::write)) {
                for (LiveFile file : group) {
                    LocatedRows.read(readers, List.of(file))
                            .map(rows -> lineage ? RowLineage.inherit(file, rows) : rows)
                            .forEach(rows ->
                                    arranged.add(rows.withColumns(rows.columns().subList(0, columns.size()))));
                }
                arranged.drain();
                files.finishFile();
                return files.files();
            } catch (RuntimeException e) {
                discard(target.io(), files.files());
                throw e;
            }
        }
    }

    private static void discard(FileIO io, List<StagedFile> files) {
        for (StagedFile file : files) {
            try {
                io.deleteFile(file.location());
            } catch (RuntimeException e) {
                LOG.warn("Cannot delete the abandoned file {}", file.location(), e);
            }
        }
    }
}
