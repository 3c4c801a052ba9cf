package io.freshet.runtime;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.parquet.Parquet;

/** What another engine does to a table, with nothing but Iceberg's own library. */
record OutsideWriter(Table table) {
    /** Rewrites all rows into one file a partition, in another order. */
    void compact(Random random) throws IOException {
        if (table.currentSnapshot() == null) {
            return;
        }
        List<FileScanTask> files = Lists.newArrayList(table.newScan().planFiles());
        List<Record> rows = Rows.records(table);
        if (rows.isEmpty()) {
            return;
        }
        Collections.shuffle(rows, random);
        RewriteFiles rewrite =
                table.newRewrite().validateFromSnapshot(table.currentSnapshot().snapshotId());
        for (FileScanTask file : files) {
            rewrite.deleteFile(file.file());
            file.deletes().forEach(rewrite::deleteFile);
        }
        for (List<Record> part : rows.stream()
                .collect(Collectors.groupingBy(this::partitionOf, LinkedHashMap::new, Collectors.toList()))
                .values()) {
            rewrite.addFile(write(part));
        }
        rewrite.commit();
    }

    void expireAllButNewest() {
        table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).retainLast(1).commit();
    }

    /** Deletes every data file that the current snapshot does not list, as if it were days old. */
    void removeOrphans() throws IOException {
        Set<Path> live = Streams.stream(table.newScan().planFiles())
                .flatMap(task -> Stream.<ContentFile<?>>concat(Stream.of(task.file()), task.deletes().stream()))
                .map(file -> pathOf(file.location()))
                .collect(Collectors.toSet());
        try (Stream<Path> files = Files.walk(pathOf(table.location()).resolve("data"))) {
            for (Path file : files.filter(Files::isRegularFile)
                    .filter(file -> !live.contains(file))
                    .toList()) {
                Files.delete(file);
            }
        }
    }

    private static Path pathOf(String location) {
        return Path.of(location.replaceFirst("^file:", ""));
    }

    void insert(Map<String, Object> row) throws IOException {
        table.newAppend()
                .appendFile(write(List.of(GenericRecord.create(table.schema()).copy(row))))
                .commit();
    }

    private PartitionKey partitionOf(Record row) {
        PartitionKey key = new PartitionKey(table.spec(), table.schema());
        key.partition(new InternalRecordWrapper(table.schema().asStruct()).wrap(row));
        return key;
    }

    private DataFile write(List<Record> rows) throws IOException {
        String location = table.locationProvider()
                .newDataLocation(
                        FileFormat.PARQUET.addExtension(UUID.randomUUID().toString()));
        DataWriter<Record> writer = Parquet.writeData(table.io().newOutputFile(location))
                .forTable(table)
                .withPartition(partitionOf(rows.get(0)))
                .createWriterFunc(GenericParquetWriter::create)
                .build();
        try (writer) {
            rows.forEach(writer::write);
        }
        return writer.toDataFile();
    }
}
