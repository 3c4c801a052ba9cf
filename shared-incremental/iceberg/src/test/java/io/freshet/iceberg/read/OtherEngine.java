package io.freshet.iceberg.read;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.util.concurrent.MoreExecutors;
import io.freshet.iceberg.write.GenericRows;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.encryption.EncryptedOutputFile;
import org.apache.iceberg.io.FileWriter;
import org.apache.iceberg.io.OutputFileFactory;

/** Changes a table with Iceberg's own writers alone. */
public record OtherEngine(Table table) {
    private static final ExecutorService DIRECT = MoreExecutors.newDirectExecutorService();

    static Record record(org.apache.iceberg.Schema schema, List<?> values) {
        Record record = GenericRecord.create(schema);
        IntStream.range(0, values.size()).forEach(index -> record.set(index, values.get(index)));
        return record;
    }

    /** Commits rows, with one file for each partition. */
    public List<DataFile> append(List<? extends List<?>> rows) {
        List<DataFile> files = write(rows);
        var append = table.newAppend().scanManifestsWith(DIRECT);
        files.forEach(append::appendFile);
        append.commit();
        return files;
    }

    public List<DataFile> write(List<? extends List<?>> rows) {
        return write(rows.stream().map(row -> record(table.schema(), row)).toList(), FileFormat.PARQUET);
    }

    List<DataFile> write(List<Record> records, FileFormat format) {
        var writers = new GenericFileWriterFactory.Builder(table)
                .dataFileFormat(format)
                .build();
        List<DataFile> files = new ArrayList<>();
        records.stream()
                .collect(Collectors.groupingBy(this::partitionOf, LinkedHashMap::new, Collectors.toList()))
                .forEach((partition, rows) ->
                        files.add(fill(writers.newDataWriter(newFile(format), table.spec(), partition), rows)
                                .dataFiles()
                                .get(0)));
        return files;
    }

    /** Commits one position delete file for these data files, which share a partition. */
    void deletePositions(List<DataFile> files, long position) {
        var writer = new GenericFileWriterFactory.Builder(table)
                .build()
                .newPositionDeleteWriter(
                        newFile(FileFormat.PARQUET),
                        table.specs().get(files.get(0).specId()),
                        files.get(0).partition());
        List<PositionDelete<Record>> deletes = files.stream()
                .map(DataFile::location)
                .sorted()
                .map(location -> PositionDelete.<Record>create().set(location, position))
                .toList();
        table.newRowDelta()
                .addDeletes(fill(writer, deletes).deleteFiles().get(0))
                .commit();
    }

    /** Adds to a commit all the deleted positions of a data file, in place of the delete files that it has. */
    RowDelta deletePositions(RowDelta commit, DataFile file, long... positions) {
        commit.validateFromSnapshot(table.currentSnapshot().snapshotId());
        PartitionSpec spec = table.specs().get(file.specId());
        try (var tasks = table.newScan().planWith(DIRECT).planFiles()) {
            for (FileScanTask task : tasks) {
                if (task.file().location().equals(file.location())) {
                    task.deletes().forEach(commit::removeDeletes);
                }
            }
            if (TableUtil.formatVersion(table) == 2) {
                var writer = new GenericFileWriterFactory.Builder(table)
                        .build()
                        .newPositionDeleteWriter(newFile(FileFormat.PARQUET), spec, file.partition());
                List<PositionDelete<Record>> deletes = LongStream.of(positions)
                        .mapToObj(position -> PositionDelete.<Record>create().set(file.location(), position))
                        .toList();
                return commit.addDeletes(fill(writer, deletes).deleteFiles().get(0));
            }
            var writer = new BaseDVFileWriter(() -> newFile(FileFormat.PUFFIN).encryptingOutputFile(), path -> null);
            try (writer) {
                LongStream.of(positions)
                        .forEach(position -> writer.delete(file.location(), position, spec, file.partition()));
            }
            return commit.addDeletes(writer.result().deleteFiles().get(0));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Commits an equality delete of one column's value in a row's partition, and with it, if asked, the row. */
    public void deleteEqual(String column, List<?> row, boolean thenAdd) {
        Record whole = record(table.schema(), row);
        org.apache.iceberg.Schema key = table.schema().select(column);
        var writer = new GenericFileWriterFactory.Builder(table)
                .equalityDeleteRowSchema(key)
                .equalityFieldIds(new int[] {key.findField(column).fieldId()})
                .build()
                .newEqualityDeleteWriter(newFile(FileFormat.PARQUET), table.spec(), partitionOf(whole));
        var commit = table.newRowDelta()
                .scanManifestsWith(DIRECT)
                .addDeletes(fill(writer, List.of(record(key, Collections.singletonList(whole.getField(column)))))
                        .deleteFiles()
                        .get(0));
        if (thenAdd) {
            write(List.of(whole), FileFormat.PARQUET).forEach(commit::addRows);
        }
        commit.commit();
    }

    /** Rewrites all files, and drops their deletes. */
    public void compact() {
        List<DataFile> old = dataFiles();
        if (!old.isEmpty()) {
            RewriteFiles rewrite = table.newRewrite()
                    .scanManifestsWith(DIRECT)
                    .validateFromSnapshot(table.currentSnapshot().snapshotId());
            old.forEach(rewrite::deleteFile);
            write(GenericRows.records(table), FileFormat.PARQUET).forEach(rewrite::addFile);
            rewrite.commit();
        }
    }

    public void expireHistory(boolean deleteFiles) {
        table.expireSnapshots()
                .expireOlderThan(Long.MAX_VALUE)
                .deleteWith(deleteFiles ? table.io()::deleteFile : file -> {})
                .commit();
    }

    public List<DataFile> dataFiles() {
        try (var tasks = table.newScan().planWith(DIRECT).planFiles()) {
            return Lists.newArrayList(Iterables.transform(tasks, FileScanTask::file));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private PartitionKey partitionOf(Record record) {
        PartitionKey key = new PartitionKey(table.spec(), table.schema());
        key.partition(new InternalRecordWrapper(table.schema().asStruct()).wrap(record));
        return key;
    }

    private EncryptedOutputFile newFile(FileFormat format) {
        return OutputFileFactory.builderFor(table, 0, 0).format(format).build().newOutputFile();
    }

    private static <T, R> R fill(FileWriter<T, R> writer, List<T> rows) {
        try (writer) {
            writer.write(rows);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return writer.result();
    }
}
