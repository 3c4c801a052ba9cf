package io.freshet.benchmarks;

import static java.util.Objects.requireNonNull;

import io.freshet.engine.data.Delta;
import io.freshet.engine.type.Schema;
import io.freshet.iceberg.catalog.CatalogSpec;
import io.freshet.iceberg.catalog.Lake;
import io.freshet.iceberg.write.DataFileWriter;
import io.freshet.iceberg.write.WriteTarget;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.SerializableTable;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.encryption.EncryptedFiles;
import org.apache.iceberg.io.DataWriter;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Setup;

/** One Parquet file of payments with zstd at level 1, from columns; and by Iceberg's generic writer, from records. */
public class ParquetMicro extends Micro {
    private final List<Record> records = new ArrayList<>();
    private List<Delta> batches = List.of();
    private Schema schema = Schema.of();
    private @Nullable Table table;

    @Setup
    public void generate() throws IOException {
        schema = payments().schema();
        try (Lake lake = Lake.open(CatalogSpec.embedded(folder()))) {
            table = SerializableTable.copyOf(lake.create(
                    TableIdentifier.of("bench", "payments"),
                    schema,
                    null,
                    2,
                    Map.of("write.parquet.compression-level", "1")));
        }
        List<List<Object>> events = events(payments(), rows);
        batches = batches(schema, events);
        for (List<Object> event : events) {
            Record record = GenericRecord.create(table.schema());
            for (int column = 0; column < event.size(); column++) {
                Object value = event.get(column);
                record.set(column, value instanceof Instant time ? time.atOffset(ZoneOffset.UTC) : value);
            }
            records.add(record);
        }
    }

    @Benchmark
    public long freshet() throws IOException {
        DataFileWriter writer = new DataFileWriter(WriteTarget.of(requireNonNull(table)), schema, location());
        batches.forEach(batch -> writer.write(batch.columns(), batch.size()));
        writer.finish();
        return checked(writer.rows());
    }

    @Benchmark
    public long icebergGeneric() throws IOException {
        Table target = requireNonNull(table);
        DataWriter<Record> writer = new GenericFileWriterFactory.Builder(target)
                .dataFileFormat(FileFormat.PARQUET)
                .build()
                .newDataWriter(
                        EncryptedFiles.plainAsEncryptedOutput(target.io().newOutputFile(location())),
                        target.spec(),
                        null);
        try (writer) {
            records.forEach(writer::write);
        }
        return checked(writer.toDataFile().recordCount());
    }

    private String location() throws IOException {
        Path file = folder().resolve("rows.parquet");
        Files.deleteIfExists(file);
        return file.toString();
    }
}
