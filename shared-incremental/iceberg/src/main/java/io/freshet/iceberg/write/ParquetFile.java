package io.freshet.iceberg.write;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;

import io.freshet.engine.data.Column;
import io.freshet.engine.data.Delta;
import io.freshet.engine.type.Type;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.FieldMetrics;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.parquet.ParquetUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** One Parquet file under way: it cuts rows into row groups, and leaves the framing and the footer to parquet-java. */
final class ParquetFile {
    private static final int MAX_ROW_GROUP_ROWS = 1 << 20;
    private static final long SLICE_BYTES = 1 << 20;
    private static final int INDEX_BOUND_BYTES = 64;
    private static final int FOOTER_BOUND_BYTES = 256;

    private final org.apache.iceberg.Schema schema;
    private final MessageType message;
    private final long rowGroupBytes;
    private final FileOutput output;
    private final List<Shredder> shredders = new ArrayList<>();
    private final List<ColumnChunk> chunks = new ArrayList<>();
    private @Nullable ParquetFileWriter writer;
    private long rows;
    private int rowGroupRows;
    private long flushedBytes;
    private boolean usable = true;
    private boolean finished;

    /** What a manifest says of a file. */
    record Summary(long bytes, Metrics metrics, List<Long> splitOffsets) {}

    ParquetFile(WriteTarget target, List<NestedField> fields, List<Type> types, String location) {
        schema = new org.apache.iceberg.Schema(fields);
        message = ParquetSchemaUtil.convert(schema, "table");
        rowGroupBytes = target.rowGroupBytes();
        output = new FileOutput(target.io(), location);
        for (ColumnDescriptor leaf : message.getColumns()) {
            chunks.add(new ColumnChunk(leaf));
        }
        Iterator<ColumnChunk> leaves = chunks.iterator();
        for (int i = 0; i < fields.size(); i++) {
            shredders.add(
                    new Shredder(fields.get(i), types.get(i), fields.get(i).name(), target.name(), leaves));
        }
    }

    void write(List<Column> columns, int size) {
        checkArgument(columns.size() == shredders.size(), "%s columns for %s fields", columns.size(), shredders.size());
        checkState(usable, "The file is finished, aborted or broken");
        usable = false;
        int sliceRows = sliceRows(columns);
        try {
            for (int start = 0; start < size; start += sliceRows) {
                int count = Math.min(sliceRows, size - start);
                Slots slots = Slots.ofRows(start, count);
                for (int i = 0; i < columns.size(); i++) {
                    shredders.get(i).write(columns.get(i), slots, count);
                }
                rows += count;
                rowGroupRows += count;
                if (rowGroupRows >= MAX_ROW_GROUP_ROWS || bufferedBytes() >= rowGroupBytes) {
                    flushRowGroup();
                }
            }
        } catch (IOException e) {
            throw FileOutput.failure(output.getPath(), e);
        }
        usable = true;
    }

    long rows() {
        return rows;
    }

    long bytes() {
        return flushedBytes + bufferedBytes();
    }

    Summary finish(MetricsConfig config) {
        checkState(usable, "The file is finished, aborted or broken");
        usable = false;
        ParquetMetadata footer;
        try {
            if (rowGroupRows > 0) {
                flushRowGroup();
            }
            ParquetFileWriter started = writer();
            started.end(Map.of("iceberg.schema", SchemaParser.toJson(schema)));
            footer = started.getFooter();
        } catch (IOException e) {
            throw FileOutput.failure(output.getPath(), e);
        }
        flushedBytes = output.length();
        Stream<FieldMetrics<?>> floating = chunks.stream().flatMap(chunk -> chunk.floatingMetrics().stream());
        Summary summary = new Summary(
                flushedBytes, ParquetUtil.footerMetrics(footer, floating, config), ParquetUtil.getSplitOffsets(footer));
        finished = true;
        return summary;
    }

    void abort() {
        usable = false;
        if (!finished) {
            output.discard();
        }
    }

    /** Pages and row groups end between slices, so wide rows come in short slices. */
    private static int sliceRows(List<Column> columns) {
        long widest = 1;
        for (Column column : columns) {
            widest = Math.max(widest, column.retainedBytes() / Math.max(1, column.size()));
        }
        return (int) Math.max(1, Math.min(Delta.BATCH_ROWS, SLICE_BYTES / widest));
    }

    private long bufferedBytes() {
        long bytes = 0;
        for (ColumnChunk chunk : chunks) {
            bytes += chunk.bufferedBytes();
        }
        return bytes;
    }

    private void flushRowGroup() throws IOException {
        ParquetFileWriter started = writer();
        started.startBlock(rowGroupRows);
        for (ColumnChunk chunk : chunks) {
            chunk.flush(started);
        }
        started.endBlock();
        flushedBytes = started.getPos();
        rowGroupRows = 0;
    }

    private ParquetFileWriter writer() throws IOException {
        if (writer == null) {
            writer = new ParquetFileWriter(
                    output,
                    message,
                    ParquetFileWriter.Mode.OVERWRITE,
                    rowGroupBytes,
                    0,
                    INDEX_BOUND_BYTES,
                    FOOTER_BOUND_BYTES,
                    true);
            writer.start();
        }
        return writer;
    }
}
