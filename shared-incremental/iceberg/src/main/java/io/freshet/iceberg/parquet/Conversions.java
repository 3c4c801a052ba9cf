package io.freshet.iceberg.parquet;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.data.StructColumn;
import io.freshet.engine.data.WideColumn;
import io.freshet.engine.type.Interval;
import io.freshet.engine.type.Layout;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.Jsonb;
import io.freshet.engine.value.TextForms;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.function.LongUnaryOperator;
import java.util.function.UnaryOperator;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/** From values as a file stores them to a Freshet type. It covers Iceberg's promotions and older writers' spellings. */
final class Conversions {
    private static final long JULIAN_DAY_OF_EPOCH = 2_440_588;
    private static final long MICROS_PER_DAY = 86_400_000_000L;

    private Conversions() {}

    /** The conversion; a pair of types that has none is refused, naming the column. */
    static UnaryOperator<Column> of(PrimitiveType stored, Type type, String name) {
        PrimitiveTypeName physical = stored.getPrimitiveTypeName();
        LogicalTypeAnnotation logical = stored.getLogicalTypeAnnotation();
        boolean whole = physical == PrimitiveTypeName.INT32 || physical == PrimitiveTypeName.INT64;
        boolean bytes = physical == PrimitiveTypeName.BINARY || physical == PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY;
        UnaryOperator<Column> same = UnaryOperator.identity();
        UnaryOperator<Column> conversion =
                switch (type.kind()) {
                    case BOOLEAN -> physical == PrimitiveTypeName.BOOLEAN ? same : null;
                    case TINYINT, SMALLINT, INTEGER, BIGINT ->
                        whole && (logical == null || logical instanceof IntLogicalTypeAnnotation)
                                ? integers(stored, type, name)
                                : null;
                    case REAL -> physical == PrimitiveTypeName.FLOAT ? same : null;
                    case DOUBLE ->
                        physical == PrimitiveTypeName.FLOAT || physical == PrimitiveTypeName.DOUBLE ? same : null;
                    case DECIMAL ->
                        logical instanceof DecimalLogicalTypeAnnotation decimal
                                        && decimal.getScale() == type.scale()
                                        && decimal.getPrecision() <= type.precision()
                                ? column -> decimals(column, type)
                                : null;
                    case VARCHAR, VARBINARY -> bytes ? same : null;
                    case JSONB -> bytes ? column -> json((BytesColumn) column, name) : null;
                    case DATE -> physical == PrimitiveTypeName.INT32 ? same : null;
                    case TIME, TIMESTAMP, TIMESTAMPTZ -> micros(physical, logical);
                    case INTERVAL, ARRAY, MAP, STRUCT -> null;
                };
        if (conversion == null) {
            throw mismatch(stored, type, name);
        }
        return conversion;
    }

    static FreshetException mismatch(org.apache.parquet.schema.Type stored, Type type, String name) {
        return new FreshetException(
                ErrorCode.NOT_SUPPORTED,
                "column \"%s\" is %s, but is stored as %s"
                        .formatted(name, type, stored.toString().replaceAll("\\s+", " ")));
    }

    /** Intervals from the struct that stands for them. */
    static Column intervals(StructColumn struct) {
        long[] months = ((LongColumn) struct.fields().get(0)).values();
        long[] days = ((LongColumn) struct.fields().get(1)).values();
        long[] high = new long[struct.size()];
        Arrays.setAll(high, row -> Interval.pack((int) months[row], (int) days[row]));
        return new WideColumn(
                struct.size(),
                struct.nulls(),
                high,
                ((LongColumn) struct.fields().get(2)).values());
    }

    /** Another engine may have written the text, so it is checked and made canonical. */
    private static Column json(BytesColumn texts, String name) {
        BytesColumn.Builder values = new BytesColumn.Builder(texts.size());
        for (int row = 0; row < texts.size(); row++) {
            if (texts.isNull(row)) {
                values.appendNull();
            } else if (!Jsonb.parse(texts.bytes(), texts.start(row), texts.end(row), values)) {
                throw new FreshetException(
                        ErrorCode.INVALID_VALUE,
                        "column \"%s\": %s".formatted(name, TextForms.refusal(Type.JSONB, texts.string(row), false)));
            }
        }
        return values.build();
    }

    private static UnaryOperator<Column> integers(PrimitiveType stored, Type type, String name) {
        int bits =
                switch (type.kind()) {
                    case TINYINT -> Byte.SIZE;
                    case SMALLINT -> Short.SIZE;
                    case INTEGER -> Integer.SIZE;
                    default -> Long.SIZE;
                };
        boolean narrow = stored.getPrimitiveTypeName() == PrimitiveTypeName.INT32;
        boolean unsigned = stored.getLogicalTypeAnnotation() instanceof IntLogicalTypeAnnotation annotation
                && !annotation.isSigned();
        if (!unsigned && bits >= (narrow ? Integer.SIZE : Long.SIZE)) {
            return UnaryOperator.identity();
        }
        return mapping(raw -> {
            long value = unsigned && narrow ? raw & 0xFFFF_FFFFL : raw;
            if ((unsigned && value < 0) || value >> (bits - 1) != value >> (Long.SIZE - 1)) {
                throw new FreshetException(
                        ErrorCode.OUT_OF_RANGE,
                        "column \"%s\" holds %s, which is out of range for %s"
                                .formatted(name, unsigned ? Long.toUnsignedString(value) : Long.toString(value), type));
            }
            return value;
        });
    }

    private static @Nullable UnaryOperator<Column> micros(
            PrimitiveTypeName physical, @Nullable LogicalTypeAnnotation logical) {
        TimeUnit unit;
        if (logical instanceof TimestampLogicalTypeAnnotation timestamp) {
            unit = timestamp.getUnit();
        } else if (logical instanceof TimeLogicalTypeAnnotation time) {
            unit = time.getUnit();
        } else if (physical == PrimitiveTypeName.INT96) {
            return column -> julianTimestamps((BytesColumn) column);
        } else {
            return physical == PrimitiveTypeName.INT64 && logical == null ? UnaryOperator.identity() : null;
        }
        return switch (unit) {
            case MILLIS -> mapping(millis -> Math.multiplyExact(millis, 1000));
            case MICROS -> UnaryOperator.identity();
            case NANOS -> mapping(nanos -> Math.floorDiv(nanos, 1000));
        };
    }

    private static UnaryOperator<Column> mapping(LongUnaryOperator function) {
        return column -> {
            long[] stored = ((LongColumn) column).values();
            long[] values = new long[column.size()];
            Arrays.setAll(values, row -> function.applyAsLong(stored[row]));
            return new LongColumn(column.size(), column.nulls(), values);
        };
    }

    private static Column julianTimestamps(BytesColumn column) {
        ByteBuffer bytes = ByteBuffer.wrap(column.bytes()).order(ByteOrder.LITTLE_ENDIAN);
        long[] values = new long[column.size()];
        for (int row = 0; row < values.length; row++) {
            if (!column.isNull(row)) {
                long day = bytes.getInt(column.start(row) + Long.BYTES) - JULIAN_DAY_OF_EPOCH;
                values[row] = day * MICROS_PER_DAY + Math.floorDiv(bytes.getLong(column.start(row)), 1000);
            }
        }
        return new LongColumn(values.length, column.nulls(), values);
    }

    private static Column decimals(Column column, Type type) {
        int size = column.size();
        long[] high = new long[size];
        long[] low;
        if (column instanceof BytesColumn stored) {
            low = new long[size];
            byte[] bytes = stored.bytes();
            for (int row = 0; row < size; row++) {
                long upper = stored.length(row) > 0 && bytes[stored.start(row)] < 0 ? -1 : 0;
                long lower = upper;
                for (int at = stored.start(row); at < stored.end(row); at++) {
                    upper = (upper << 8) | (lower >>> 56);
                    lower = (lower << 8) | (bytes[at] & 0xFF);
                }
                high[row] = upper;
                low[row] = lower;
            }
        } else {
            low = ((LongColumn) column).values();
            for (int row = 0; row < size; row++) {
                high[row] = low[row] >> 63;
            }
        }
        return type.layout() == Layout.LONG
                ? new LongColumn(size, column.nulls(), low)
                : new WideColumn(size, column.nulls(), high, low);
    }
}
