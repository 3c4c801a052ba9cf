package io.freshet.trino;

import static io.trino.spi.type.BigintType.BIGINT;

import io.airlift.slice.Slices;
import io.freshet.engine.data.ArrayColumn;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.DoubleColumn;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.data.StructColumn;
import io.freshet.engine.data.WideColumn;
import io.freshet.engine.type.Interval;
import io.trino.spi.block.ArrayBlockBuilder;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.MapBlockBuilder;
import io.trino.spi.block.RowBlockBuilder;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.BooleanType;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.Int128;
import io.trino.spi.type.IntegerType;
import io.trino.spi.type.MapType;
import io.trino.spi.type.RealType;
import io.trino.spi.type.TimeType;
import io.trino.spi.type.TimestampWithTimeZoneType;
import io.trino.spi.type.Timestamps;
import io.trino.spi.type.Type;
import java.util.List;

/** Turns Freshet's columns into Trino's blocks, of the types that {@link TrinoTypes#stored} gives. */
final class Blocks {
    private Blocks() {}

    static Block of(Type type, Column column, int size) {
        BlockBuilder builder = type.createBlockBuilder(null, size);
        for (int row = 0; row < size; row++) {
            append(type, column, row, builder);
        }
        return builder.build();
    }

    private static void append(Type type, Column column, int row, BlockBuilder builder) {
        if (column.isNull(row)) {
            builder.appendNull();
        } else if (column instanceof LongColumn longs) {
            appendLong(type, longs.get(row), builder);
        } else if (column instanceof BytesColumn bytes) {
            type.writeSlice(builder, Slices.wrappedBuffer(bytes.bytes(), bytes.start(row), bytes.length(row)));
        } else if (column instanceof DoubleColumn doubles) {
            appendDouble(type, doubles.get(row), builder);
        } else if (column instanceof WideColumn wide) {
            appendWide(type, wide.high()[row], wide.low()[row], builder);
        } else if (column instanceof ArrayColumn array) {
            appendElements(type, array, row, builder);
        } else {
            List<Column> members = ((StructColumn) column).fields();
            ((RowBlockBuilder) builder).buildEntry(fields -> {
                for (int member = 0; member < members.size(); member++) {
                    append(type.getTypeParameters().get(member), members.get(member), row, fields.get(member));
                }
            });
        }
    }

    private static void appendLong(Type type, long value, BlockBuilder builder) {
        if (type instanceof BooleanType) {
            type.writeBoolean(builder, value != 0);
        } else if (type instanceof TimestampWithTimeZoneType) {
            type.writeObject(builder, io.trino.plugin.iceberg.util.Timestamps.timestampTzFromMicros(value));
        } else {
            type.writeLong(builder, type instanceof TimeType ? value * Timestamps.PICOSECONDS_PER_MICROSECOND : value);
        }
    }

    private static void appendDouble(Type type, double value, BlockBuilder builder) {
        if (type instanceof RealType) {
            type.writeLong(builder, Float.floatToRawIntBits((float) value));
        } else {
            type.writeDouble(builder, value);
        }
    }

    private static void appendWide(Type type, long high, long low, BlockBuilder builder) {
        if (type instanceof DecimalType) {
            type.writeObject(builder, Int128.valueOf(high, low));
            return;
        }
        ((RowBlockBuilder) builder).buildEntry(fields -> {
            IntegerType.INTEGER.writeInt(fields.get(0), Interval.monthsOf(high));
            IntegerType.INTEGER.writeInt(fields.get(1), Interval.daysOf(high));
            BIGINT.writeLong(fields.get(2), low);
        });
    }

    private static void appendElements(Type type, ArrayColumn array, int row, BlockBuilder builder) {
        if (type instanceof MapType map) {
            List<Column> entries = ((StructColumn) array.elements()).fields();
            ((MapBlockBuilder) builder).buildEntry((keys, values) -> {
                for (int entry = array.start(row); entry < array.end(row); entry++) {
                    append(map.getKeyType(), entries.get(0), entry, keys);
                    append(map.getValueType(), entries.get(1), entry, values);
                }
            });
        } else {
            ((ArrayBlockBuilder) builder).buildEntry(elements -> {
                for (int element = array.start(row); element < array.end(row); element++) {
                    append(((ArrayType) type).getElementType(), array.elements(), element, elements);
                }
            });
        }
    }
}
