package io.freshet.benchmarks.flink;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.flink.FlinkSchemaUtil;
import org.apache.iceberg.flink.sink.RowDataTaskWriterFactory;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.TaskWriter;
import org.apache.iceberg.io.WriteResult;
import org.apache.iceberg.types.Types;

/**
 * Writes a table with the task writer of Iceberg's Flink sink in upsert mode, one commit for each batch of a file's lines.
 * A job would cut its commits by the clock, so they could not be the same as Freshet's.
 *
 * <p>The arguments are the file, the table's folder, and the lines of the first batch and of each later one. It prints the
 * table's metadata file.
 */
public final class UpsertCommits {
    private static final long FILE_BYTES = 128L << 20;
    private static final Pattern LINE =
            Pattern.compile("\\{\"id\":(\\d+),\"customer\":(\\d+),\"amount\":(\\d+),\"note\":\"(\\w+)\"}");
    private static final Schema SCHEMA = new Schema(
            List.of(
                    Types.NestedField.required(1, "id", Types.LongType.get()),
                    Types.NestedField.optional(2, "customer", Types.LongType.get()),
                    Types.NestedField.optional(3, "amount", Types.LongType.get()),
                    Types.NestedField.optional(4, "note", Types.StringType.get())),
            Set.of(1));

    private UpsertCommits() {}

    public static void main(String[] arguments) throws IOException {
        Map<String, String> properties = Map.of(
                "write.parquet.compression-codec", "zstd",
                "write.parquet.compression-level", "1",
                "write.metadata.delete-after-commit.enabled", "true");
        Table table = new HadoopTables().create(SCHEMA, PartitionSpec.unpartitioned(), properties, arguments[1]);
        RowDataTaskWriterFactory writers = new RowDataTaskWriterFactory(
                table, FlinkSchemaUtil.convert(SCHEMA), FILE_BYTES, FileFormat.PARQUET, properties, Set.of(1), true);
        writers.initialize(0, 0);
        try (BufferedReader lines = Files.newBufferedReader(Path.of(arguments[0]))) {
            for (int size = Integer.parseInt(arguments[2]); lines.ready(); size = Integer.parseInt(arguments[3])) {
                TaskWriter<RowData> writer = writers.create();
                for (int row = 0; row < size; row++) {
                    writer.write(parse(lines.readLine()));
                }
                WriteResult files = writer.complete();
                RowDelta commit = table.newRowDelta();
                Stream.of(files.dataFiles()).forEach(commit::addRows);
                Stream.of(files.deleteFiles()).forEach(commit::addDeletes);
                commit.commit();
            }
        }
        System.out.println(((HasTableOperations) table).operations().current().metadataFileLocation());
    }

    private static RowData parse(String line) throws IOException {
        Matcher values = LINE.matcher(line);
        if (!values.matches()) {
            throw new IOException("cannot read the line " + line);
        }
        return GenericRowData.of(
                Long.valueOf(values.group(1)),
                Long.valueOf(values.group(2)),
                Long.valueOf(values.group(3)),
                StringData.fromString(values.group(4)));
    }
}
