package io.freshet.iceberg.upkeep;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.iceberg.read.DeleteFiles;
import io.freshet.iceberg.read.Deletion;
import io.freshet.iceberg.read.ImageFiles;
import io.freshet.iceberg.read.LiveFile;
import io.freshet.iceberg.read.LocatedRows;
import io.freshet.iceberg.read.StagedFile;
import io.freshet.iceberg.read.TableImage;
import io.freshet.iceberg.schema.IcebergTypes;
import io.freshet.iceberg.write.DataFileWriter;
import io.freshet.iceberg.write.WriteTarget;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.ContentFileUtil;
import org.apache.iceberg.util.DeleteFileSet;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One rewrite of some of a snapshot's data files. Rows keep their order, and deletes that nothing needs any more go. */
final class Compaction {
    private static final Logger LOG = LoggerFactory.getLogger(Compaction.class);
    private static final long DEFAULT_TARGET_BYTES = 128L << 20;

    private final Table table;
    private final TableImage image;
    private final Snapshot snapshot;
    private final long targetBytes;
    private final List<StagedFile> written = new ArrayList<>();
    private @Nullable DataFileWriter open;

    private Compaction(Table table, TableMetadata metadata) {
        this.table = table;
        image = TableImage.of(metadata);
        snapshot = metadata.currentSnapshot();
        targetBytes = metadata.propertyAsLong(TableProperties.WRITE_TARGET_FILE_SIZE_BYTES, DEFAULT_TARGET_BYTES);
    }

    static boolean run(Table table, Schema known) {
        TableMetadata metadata = ((HasTableOperations) table).operations().current();
        try {
            return metadata.currentSnapshot() != null && new Compaction(table, metadata).rewrite(known);
        } catch (FreshetException e) {
            if (e.code() != ErrorCode.NOT_SUPPORTED) {
                throw e;
            }
            LOG.warn("Cannot compact {}: {}", table.name(), e.getMessage());
            return false;
        }
    }

    private boolean rewrite(Schema known) {
        List<LiveFile> files = ImageFiles.of(table, image).all();
        Set<String> chosen = FileChoice.choose(files.stream().map(this::weigh).toList(), targetBytes);
        if (chosen.isEmpty()) {
            return false;
        }
        // With the old sequence number, equality deletes that arrive meanwhile still reach the moved rows.
        RewriteFiles commit = table.newRewrite()
                .validateFromSnapshot(snapshot.snapshotId())
                .dataSequenceNumber(snapshot.sequenceNumber());
        DeleteFileSet unneeded = deleteFiles();
        for (LiveFile file : files) {
            if (chosen.contains(file.location())) {
                commit.deleteFile(file.file());
            } else {
                file.deletions().forEach(deletion -> unneeded.remove(deletion.file()));
            }
        }
        unneeded.forEach(commit::deleteFile);
        try {
            copy(chosen, allColumns(known));
        } catch (RuntimeException e) {
            discard();
            throw e;
        }
        written.forEach(file -> commit.addFile(file.toDataFile(table)));
        try {
            commit.commit();
            return true;
        } catch (ValidationException | CommitFailedException e) {
            LOG.debug("Another writer overtook the compaction of {}", table.name(), e);
            discard();
            return false;
        }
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
        return new FileChoice.Candidate(file.location(), bytes, (long) (share * bytes));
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

    private void copy(Set<String> chosen, Schema columns) {
        WriteTarget target = WriteTarget.of(table);
        LocatedRows.read(table, columns, image, chosen::contains).forEach(rows -> {
            if (rows.size() > 0) {
                if (open == null) {
                    open = new DataFileWriter(target, columns, target.newDataLocation(UUID.randomUUID() + ".parquet"));
                }
                open.write(rows.columns().subList(0, columns.size()), rows.size());
                if (open.bytes() >= targetBytes) {
                    finishFile();
                }
            }
        });
        finishFile();
    }

    private void finishFile() {
        if (open != null) {
            written.add(open.finish());
            open = null;
        }
    }

    private void discard() {
        if (open != null) {
            open.abort();
        }
        for (StagedFile file : written) {
            try {
                table.io().deleteFile(file.location());
            } catch (RuntimeException e) {
                LOG.warn("Cannot delete the abandoned file {}", file.location(), e);
            }
        }
    }
}
