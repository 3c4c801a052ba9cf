package io.freshet.iceberg.write;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.type.Type;
import io.freshet.iceberg.read.DeleteFiles;
import io.freshet.iceberg.read.Deletion;
import io.freshet.iceberg.read.ImageFiles;
import io.freshet.iceberg.read.LiveFile;
import io.freshet.iceberg.read.Positions;
import io.freshet.iceberg.read.TableImage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.deletes.DVFileWriter;
import org.apache.iceberg.util.ContentFileUtil;
import org.roaringbitmap.BatchIterator;

/**
 * Marks rows as deleted, so that a data file has one delete file at a time: position deletes in format version 2, and
 * a deletion vector from version 3 on. No two data files share one, so each can be removed alone.
 */
public final class DeleteFileWriter {
    private DeleteFileWriter() {}

    /**
     * Adds delete files to a commit, and removes from it the earlier ones that they take in. Those are looked up in the
     * snapshot that {@code table} last saw, so the caller must validate that no other deletes have come since. A
     * committed data file that is left with no row is removed instead.
     *
     * @param added the data files that the same commit adds
     * @param byDataFile by the location of a data file, which is committed or is added by the same commit
     * @return the files written, which the caller may delete if the commit is known to have failed
     */
    public static List<DeleteFile> delete(
            Table table, RowDelta commit, List<DataFile> added, Map<String, Positions> byDataFile) {
        return delete(table, commit, added, byDataFile, Offload.NONE);
    }

    /** The same, with the delete files read and written elsewhere. */
    public static List<DeleteFile> delete(
            Table table, RowDelta commit, List<DataFile> added, Map<String, Positions> byDataFile, Offload offload) {
        Map<String, Positions> wanted = new TreeMap<>(byDataFile);
        wanted.values().removeIf(Positions::isEmpty);
        if (wanted.isEmpty()) {
            return List.of();
        }
        WriteTarget target = WriteTarget.of(table);
        int version = TableUtil.formatVersion(table);
        if (version < 2) {
            throw new FreshetException(
                    ErrorCode.NOT_SUPPORTED,
                    "cannot delete rows from Iceberg table \"%s\", whose format version is 1; upgrade it to 2"
                            .formatted(table.name()));
        }
        List<Rewrite> rewrites = new ArrayList<>();
        for (LiveFile file : ImageFiles.of(table, TableImage.of(table)).all()) {
            Positions positions = wanted.remove(file.location());
            if (positions == null) {
                continue;
            }
            List<DeleteFile> takenIn = new ArrayList<>();
            for (Deletion deletion : file.deletions()) {
                DeleteFile earlier = deletion.file();
                // A file that spans several data files stays, but readers ignore it where there is a deletion vector.
                boolean replaced = ContentFileUtil.isFileScoped(earlier);
                if (replaced || (version > 2 && earlier.content() == FileContent.POSITION_DELETES)) {
                    takenIn.add(earlier);
                }
                if (replaced) {
                    commit.removeDeletes(earlier);
                }
            }
            rewrites.add(new Rewrite(target, version, file.file(), file.spec(), true, takenIn, positions));
        }
        Map<String, DataFile> addedFiles = Maps.uniqueIndex(added, DataFile::location);
        wanted.forEach((location, positions) -> {
            DataFile data = requireNonNull(addedFiles.get(location), () -> "No data file " + location);
            PartitionSpec spec = requireNonNull(table.specs().get(data.specId()));
            rewrites.add(new Rewrite(target, version, data, spec, false, List.of(), positions));
        });
        List<DeleteFile> written = new ArrayList<>();
        Iterator<Rewrite> asked = rewrites.iterator();
        for (List<DeleteFile> result : offload.run(rewrites)) {
            DataFile data = asked.next().data();
            if (result.isEmpty()) {
                commit.removeRows(data);
            }
            written.addAll(result);
        }
        written.forEach(commit::addDeletes);
        return written;
    }

    /** Writes one data file's delete file; or none, if it is committed and no row is left. */
    private record Rewrite(
            WriteTarget target,
            int version,
            DataFile data,
            PartitionSpec spec,
            boolean committed,
            List<DeleteFile> takenIn,
            Positions positions)
            implements Offload.Task<List<DeleteFile>> {
        @Override
        public List<DeleteFile> run() {
            Positions all = positions;
            for (DeleteFile earlier : takenIn) {
                all = all.union(DeleteFiles.positions(target.io(), earlier, data.location()));
            }
            if (committed && Positions.range(0, data.recordCount()).minus(all).isEmpty()) {
                return List.of();
            }
            Placement placement = Placement.beside(data, spec);
            return List.of(
                    version == 2
                            ? writePositions(target, placement, data.location(), all)
                            : writeVector(target, placement, data.location(), all));
        }
    }

    private static DeleteFile writePositions(
            WriteTarget target, Placement placement, String dataFile, Positions positions) {
        String location = target.newDataLocation(placement, UUID.randomUUID() + "-deletes.parquet");
        ParquetFile file = new ParquetFile(
                target,
                List.of(MetadataColumns.DELETE_FILE_PATH, MetadataColumns.DELETE_FILE_POS),
                List.of(Type.VARCHAR, Type.BIGINT),
                location);
        try {
            int[] batch = new int[(int) Math.min(Delta.BATCH_ROWS, positions.count())];
            BytesColumn.Builder path = new BytesColumn.Builder(1);
            path.append(dataFile);
            Column paths = path.build().take(batch, batch.length);
            BatchIterator batches = positions.toBitmap().getBatchIterator();
            while (batches.hasNext()) {
                int size = batches.nextBatch(batch);
                long[] values = Arrays.stream(batch, 0, size).asLongStream().toArray();
                file.write(List.of(paths, new LongColumn(size, null, values)), size);
            }
            ParquetFile.Summary summary = file.finish(MetricsConfig.forPositionDelete());
            return FileMetadata.deleteFileBuilder(placement.spec())
                    .withPartition(placement.partition())
                    .ofPositionDeletes()
                    .withPath(location)
                    .withFormat(FileFormat.PARQUET)
                    .withFileSizeInBytes(summary.bytes())
                    .withMetrics(summary.metrics())
                    .withSplitOffsets(summary.splitOffsets())
                    .withReferencedDataFile(dataFile)
                    .build();
        } finally {
            file.abort();
        }
    }

    private static DeleteFile writeVector(
            WriteTarget target, Placement placement, String dataFile, Positions positions) {
        String location = target.newDataLocation(placement, UUID.randomUUID() + "-deletes.puffin");
        DVFileWriter writer = new BaseDVFileWriter(() -> target.io().newOutputFile(location), path -> null);
        try (writer) {
            positions.forEach(position -> writer.delete(dataFile, position, placement.spec(), placement.partition()));
        } catch (IOException e) {
            throw FileOutput.failure(location, e);
        }
        return writer.result().deleteFiles().get(0);
    }
}
