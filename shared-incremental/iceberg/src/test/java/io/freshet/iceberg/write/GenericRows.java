package io.freshet.iceberg.write;

import com.google.common.collect.Lists;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.type.Interval;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.iceberg.read.StagedFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.OffsetDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;

/** Puts rows into a table with our writer, and gets them out with Iceberg's own reader. */
public final class GenericRows {
    private GenericRows() {}

    public static StagedFile stage(Table table, Schema schema, List<? extends List<?>> rows) {
        WriteTarget target = WriteTarget.of(table);
        DataFileWriter writer =
                new DataFileWriter(target, schema, target.newDataLocation(UUID.randomUUID() + ".parquet"));
        for (List<? extends List<?>> batch : Lists.partition(Lists.transform(rows, GenericRows::unwrap), 5000)) {
            writer.write(JavaValues.inserts(schema.types(), batch).columns(), batch.size());
        }
        return writer.finish();
    }

    public static StagedFile append(Table table, Schema schema, List<? extends List<?>> rows) {
        StagedFile file = stage(table, schema, rows);
        table.newFastAppend().appendFile(file.toDataFile(table)).commit();
        return file;
    }

    public static List<Record> records(Table table) {
        try (CloseableIterable<Record> records = IcebergGenerics.read(table).build()) {
            return Lists.newArrayList(records);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The live rows, as {@link JavaValues} spells them. */
    public static List<Object> read(Table table, Schema schema) {
        Type row = Type.struct(schema.fields());
        return records(table).stream().map(record -> convert(row, record)).toList();
    }

    /** Binary values are buffers here, so that rows can be compared. */
    static List<?> unwrap(List<?> row) {
        return Lists.transform(row, value -> value instanceof ByteBuffer buffer ? buffer.array() : value);
    }

    private static Object convert(Type type, Object value) {
        if (value == null) {
            return null;
        }
        return switch (type.kind()) {
            case TINYINT, SMALLINT, INTEGER -> ((Integer) value).longValue();
            case REAL -> ((Float) value).doubleValue();
            case TIMESTAMPTZ -> ((OffsetDateTime) value).toInstant();
            case INTERVAL -> {
                Record parts = (Record) value;
                yield new Interval(parts.get(0, Integer.class), parts.get(1, Integer.class), parts.get(2, Long.class));
            }
            case ARRAY ->
                ((List<?>) value)
                        .stream()
                                .map(element -> convert(type.element(), element))
                                .toList();
            case MAP ->
                ((Map<?, ?>) value)
                        .entrySet().stream()
                                .map(entry -> Arrays.asList(
                                        convert(type.element().fieldTypes().get(0), entry.getKey()),
                                        convert(type.element().fieldTypes().get(1), entry.getValue())))
                                .toList();
            case STRUCT ->
                type.fields().stream()
                        .map(member -> convert(member.type(), ((Record) value).getField(member.name())))
                        .toList();
            default -> value;
        };
    }
}
