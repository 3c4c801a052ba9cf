package io.freshet.spark.stream;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.data.Delta;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.iceberg.edit.UpsertWriter;
import io.freshet.iceberg.write.WriteTarget;
import io.freshet.spark.bridge.SparkValues;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.iceberg.util.SerializationUtil;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.write.DataWriter;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.connector.write.streaming.StreamingDataWriterFactory;
import org.apache.spark.unsafe.types.UTF8String;

/** Gathers one task's rows into columns, for an {@link UpsertWriter}. */
final class RowWriter implements DataWriter<InternalRow> {
    /** The weight of each operation, by its name in lower case with no underscore. */
    private static final ImmutableMap<String, Long> WEIGHTS = ImmutableMap.copyOf(Maps.toMap(
            List.of("insert", "update", "upsert", "updateinsert", "i", "u", "c", "r", "delete", "updatedelete", "d"),
            name -> name.endsWith("delete") || name.equals("d") ? -1L : 1L));

    private final Factory layout;
    private final UpsertWriter writer;
    private final List<Type> types;
    private final Map<UTF8String, Long> seenOperations = new HashMap<>();
    private List<ColumnBuilder> builders;
    private long[] weights = new long[Delta.BATCH_ROWS];
    private int size;

    /**
     * How rows are written.
     *
     * @param stored for each of the columns, its place in the rows
     * @param operation the place of the operation column, or -1
     */
    record Factory(WriteTarget target, Schema columns, List<Integer> stored, List<Integer> key, int operation)
            implements DataWriterFactory, StreamingDataWriterFactory {
        @Override
        public DataWriter<InternalRow> createWriter(int partition, long task) {
            return new RowWriter(this);
        }

        @Override
        public DataWriter<InternalRow> createWriter(int partition, long task, long batch) {
            return new RowWriter(this);
        }
    }

    /** A plain class of bytes, since the application's serializer may be Kryo. */
    private static final class Message implements WriterCommitMessage {
        private static final long serialVersionUID = 1L;

        private final byte[] written;

        Message(byte[] written) {
            this.written = written;
        }
    }

    private RowWriter(Factory layout) {
        this.layout = layout;
        writer = new UpsertWriter(layout.target(), layout.columns(), layout.key());
        types = layout.columns().types();
        builders = ColumnBuilder.of(types, Delta.BATCH_ROWS);
    }

    static UpsertWriter.Written writtenOf(WriterCommitMessage message) {
        return SerializationUtil.deserializeFromBytes(((Message) message).written);
    }

    @Override
    public void write(InternalRow row) {
        for (int column = 0; column < types.size(); column++) {
            SparkValues.append(
                    types.get(column),
                    builders.get(column),
                    row,
                    layout.stored().get(column));
        }
        weights[size++] = layout.operation() < 0 ? 1 : weightOf(row);
        if (size == Delta.BATCH_ROWS) {
            flush();
        }
    }

    private long weightOf(InternalRow row) {
        UTF8String operation = row.isNullAt(layout.operation()) ? null : row.getUTF8String(layout.operation());
        Long weight = seenOperations.get(operation);
        if (weight == null && operation != null) {
            weight = WEIGHTS.get(operation.toString().toLowerCase(Locale.ROOT).replace("_", ""));
            seenOperations.put(operation.clone(), weight);
        }
        if (weight == null) {
            throw new FreshetException(
                    ErrorCode.INVALID_VALUE,
                    "a row's operation must be insert, update or delete, not "
                            + (operation == null ? "NULL" : "'" + operation + "'"));
        }
        return weight;
    }

    private void flush() {
        writer.write(new Delta(size, ColumnBuilder.build(builders), weights));
        builders = ColumnBuilder.of(types, Delta.BATCH_ROWS);
        weights = new long[Delta.BATCH_ROWS];
        size = 0;
    }

    @Override
    public WriterCommitMessage commit() {
        flush();
        return new Message(SerializationUtil.serializeToBytes(writer.finish()));
    }

    @Override
    public void abort() {
        writer.abort();
    }

    @Override
    public void close() {}
}
