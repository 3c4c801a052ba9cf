package io.freshet.spark.bridge;

import io.freshet.engine.data.ArrayColumn;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.data.DoubleColumn;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.data.StructColumn;
import io.freshet.engine.data.WideColumn;
import io.freshet.engine.type.Interval;
import io.freshet.engine.type.Type;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.CalendarInterval;
import org.apache.spark.unsafe.types.UTF8String;

/** Copies the values of Spark's rows into columns. */
public final class SparkValues {
    private SparkValues() {}

    /** Appends one value, whose Spark type is the one that {@link SparkTypes} gives. */
    public static void append(Type type, ColumnBuilder builder, SpecializedGetters row, int index) {
        if (row.isNullAt(index)) {
            builder.appendNull();
            return;
        }
        switch (type.kind()) {
            case REAL -> ((DoubleColumn.Builder) builder).append(row.getFloat(index));
            case DOUBLE -> ((DoubleColumn.Builder) builder).append(row.getDouble(index));
            case VARCHAR -> appendText((BytesColumn.Builder) builder, row.getUTF8String(index));
            case JSONB ->
                JavaValues.append(type, builder, row.getUTF8String(index).toString());
            case VARBINARY -> ((BytesColumn.Builder) builder).append(row.getBinary(index));
            case ARRAY -> appendArray(type.element(), (ArrayColumn.Builder) builder, row.getArray(index));
            case MAP -> appendMap(type.element(), (ArrayColumn.Builder) builder, row.getMap(index));
            case STRUCT ->
                appendStruct(
                        type,
                        (StructColumn.Builder) builder,
                        row.getStruct(index, type.fields().size()));
            case INTERVAL -> {
                CalendarInterval interval = row.getInterval(index);
                ((WideColumn.Builder) builder)
                        .append(Interval.pack(interval.months, interval.days), interval.microseconds);
            }
            default -> {
                if (builder instanceof WideColumn.Builder) {
                    JavaValues.append(
                            type,
                            builder,
                            row.getDecimal(index, type.precision(), type.scale())
                                    .toJavaBigDecimal());
                } else {
                    ((LongColumn.Builder) builder).append(longOf(type, row, index));
                }
            }
        }
    }

    private static long longOf(Type type, SpecializedGetters row, int index) {
        return switch (type.kind()) {
            case BOOLEAN -> row.getBoolean(index) ? 1 : 0;
            case TINYINT -> row.getByte(index);
            case SMALLINT -> row.getShort(index);
            case INTEGER, DATE -> row.getInt(index);
            case DECIMAL ->
                row.getDecimal(index, type.precision(), type.scale()).toUnscaledLong();
            default -> row.getLong(index);
        };
    }

    /** Spark's strings may hold any bytes. Those that are not UTF-8 become U+FFFD, as Spark shows them. */
    private static void appendText(BytesColumn.Builder builder, UTF8String text) {
        int start = builder.position();
        byte[] buffer = builder.reserve(text.numBytes());
        text.writeToMemory(buffer, Platform.BYTE_ARRAY_OFFSET + (long) start);
        if (com.google.common.base.Utf8.isWellFormed(buffer, start, text.numBytes())) {
            builder.closeValue(start + text.numBytes());
        } else {
            builder.append(text.toString());
        }
    }

    private static void appendArray(Type element, ArrayColumn.Builder builder, ArrayData array) {
        for (int index = 0; index < array.numElements(); index++) {
            append(element, builder.elements(), array, index);
        }
        builder.closeArray();
    }

    private static void appendMap(Type entry, ArrayColumn.Builder builder, MapData map) {
        StructColumn.Builder entries = (StructColumn.Builder) builder.elements();
        for (int index = 0; index < map.numElements(); index++) {
            append(entry.fields().get(0).type(), entries.fields().get(0), map.keyArray(), index);
            append(entry.fields().get(1).type(), entries.fields().get(1), map.valueArray(), index);
            entries.closeStruct();
        }
        builder.closeArray();
    }

    private static void appendStruct(Type type, StructColumn.Builder builder, InternalRow struct) {
        for (int index = 0; index < type.fields().size(); index++) {
            append(type.fields().get(index).type(), builder.fields().get(index), struct, index);
        }
        builder.closeStruct();
    }
}
