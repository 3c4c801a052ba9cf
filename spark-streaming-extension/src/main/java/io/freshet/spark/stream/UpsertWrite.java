package io.freshet.spark.stream;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Options;
import io.freshet.engine.Spelling;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.iceberg.edit.Upsert;
import io.freshet.iceberg.edit.UpsertWriter;
import io.freshet.iceberg.schema.IcebergTypes;
import io.freshet.iceberg.write.WriteTarget;
import io.freshet.spark.bridge.SparkTypes;
import io.freshet.spark.execute.SparkOffload;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.iceberg.Table;
import org.apache.spark.sql.connector.write.BatchWrite;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.PhysicalWriteInfo;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.connector.write.streaming.StreamingDataWriterFactory;
import org.apache.spark.sql.connector.write.streaming.StreamingWrite;
import org.jspecify.annotations.Nullable;

/**
 * One batch's append or upsert. Rows are written where they are, with no shuffle; of several rows of one key, the last
 * by partition and then by position wins.
 */
final class UpsertWrite implements Write, BatchWrite, StreamingWrite {
    private static final ImmutableList<String> OPTIONS =
            ImmutableList.of("table", "path", "key", "operation", "checkpointlocation", "queryname");

    private final Destination destination;
    private final String queryId;
    private final Table table;
    private final Schema keyColumns;
    private final RowWriter.Factory writers;

    UpsertWrite(Destination destination, LogicalWriteInfo info) {
        this.destination = destination;
        queryId = info.queryId();
        Options options = new Options("the write to " + destination, Map.copyOf(info.options()));
        options.allowOnly(OPTIONS);
        destination.checkWritable();
        Schema given = SparkTypes.fromSpark(info.schema());
        int operation = options.get("operation")
                .map(name -> find(given, name, "operation"))
                .orElse(-1);
        if (operation >= 0 && !given.field(operation).type().equals(Type.VARCHAR)) {
            throw options.invalid("operation", "the name of a STRING column");
        }
        List<Integer> stored = IntStream.range(0, given.size())
                .filter(index -> index != operation)
                .boxed()
                .toList();
        Schema columns = given.select(stored);
        Optional<Table> existing = destination.load();
        List<Integer> key = keyOf(columns, options, existing);
        if (operation >= 0 && key.isEmpty()) {
            throw new FreshetException(ErrorCode.INVALID_OPTION, "option \"operation\" needs the option \"key\"");
        }
        table = existing.orElseGet(() -> destination.create(columns, key));
        Schema bound = spelledAs(table, columns);
        IcebergTypes.checkFits(bound, table, destination.toString());
        keyColumns = bound.select(key);
        writers = new RowWriter.Factory(WriteTarget.of(table), bound, stored, key, operation);
    }

    /** The key that the options give, which must be the table's own if it has one. */
    private List<Integer> keyOf(Schema columns, Options options, Optional<Table> existing) {
        List<String> declared = destination.declaredKey();
        List<String> own = declared.isEmpty()
                ? existing.stream()
                        .flatMap(found -> found.schema().identifierFieldNames().stream())
                        .toList()
                : declared;
        List<Integer> ownKey =
                own.stream().map(name -> find(columns, name, "key")).toList();
        List<Integer> key = options.get("key")
                .map(names -> Splitter.on(',')
                        .trimResults()
                        .splitToStream(names)
                        .map(name -> find(columns, name, "key"))
                        .distinct()
                        .toList())
                .orElse(ownKey);
        if (!own.isEmpty() && !Set.copyOf(key).equals(Set.copyOf(ownKey))) {
            throw options.invalid("key", "the table's own key, " + String.join(", ", own));
        }
        return key;
    }

    private static int find(Schema columns, String name, String role) {
        return IntStream.concat(
                        IntStream.of(columns.indexOf(name)).filter(index -> index >= 0),
                        IntStream.range(0, columns.size())
                                .filter(index -> columns.field(index).name().equalsIgnoreCase(name)))
                .findFirst()
                .orElseThrow(() -> new FreshetException(
                        ErrorCode.INVALID_OPTION,
                        "the %s column \"%s\" is not among the rows' columns%s"
                                .formatted(role, name, Spelling.hint(name, columns.names()))));
    }

    /** Spark's names ignore case, and Iceberg's do not. */
    private static Schema spelledAs(Table table, Schema columns) {
        return new Schema(columns.fields().stream()
                .map(field -> table.schema().asStruct().field(field.name()) != null
                        ? field
                        : Optional.ofNullable(table.schema().asStruct().caseInsensitiveField(field.name()))
                                .map(stored -> new Field(stored.name(), field.type()))
                                .orElse(field))
                .toList());
    }

    @Override
    public BatchWrite toBatch() {
        return this;
    }

    @Override
    public StreamingWrite toStreaming() {
        return this;
    }

    @Override
    public DataWriterFactory createBatchWriterFactory(PhysicalWriteInfo info) {
        return writers;
    }

    @Override
    public StreamingDataWriterFactory createStreamingWriterFactory(PhysicalWriteInfo info) {
        return writers;
    }

    /** Every attempt has files of its own, so several may finish. */
    @Override
    public boolean useCommitCoordinator() {
        return false;
    }

    @Override
    public void commit(WriterCommitMessage[] messages) {
        commit(null, messages);
    }

    @Override
    public void commit(long batchId, WriterCommitMessage[] messages) {
        commit(new Upsert.Batch(queryId, batchId), messages);
    }

    private void commit(Upsert.@Nullable Batch batch, WriterCommitMessage[] messages) {
        List<UpsertWriter.Written> written = Lists.transform(Arrays.asList(messages), RowWriter::writtenOf);
        Upsert.commit(
                table,
                keyColumns,
                written,
                batch,
                new SparkOffload(destination.spark().sparkContext()));
        destination.writing();
    }

    /** If every task has finished, the commit has been tried and may have been applied, so the files must stay. */
    @Override
    public void abort(WriterCommitMessage[] messages) {
        if (Arrays.stream(messages).anyMatch(Objects::isNull)) {
            Arrays.stream(messages)
                    .filter(Objects::nonNull)
                    .forEach(message -> Upsert.discard(table.io(), RowWriter.writtenOf(message)));
        }
    }

    @Override
    public void abort(long batchId, WriterCommitMessage[] messages) {
        abort(messages);
    }

    @Override
    public String toString() {
        return "Upsert into " + destination;
    }
}
