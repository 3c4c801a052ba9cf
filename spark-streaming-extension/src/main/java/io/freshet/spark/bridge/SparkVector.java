package io.freshet.spark.bridge;

import io.freshet.engine.data.ArrayColumn;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.DoubleColumn;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.data.StructColumn;
import io.freshet.engine.data.WideColumn;
import io.freshet.engine.type.Interval;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.Int128;
import io.freshet.engine.value.TextForms;
import java.math.BigDecimal;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** A column as Spark reads it, with nothing copied. */
public final class SparkVector extends ColumnVector {
    private final Type ownType;
    private final Column column;
    private final List<SparkVector> children;

    private SparkVector(Type type, Column column) {
        super(SparkTypes.toSpark(type));
        ownType = type;
        this.column = column;
        children = switch (type.kind()) {
            case ARRAY -> List.of(new SparkVector(type.element(), ((ArrayColumn) column).elements()));
            case MAP -> new SparkVector(type.element(), ((ArrayColumn) column).elements()).children;
            case STRUCT -> vectors(type.fieldTypes(), ((StructColumn) column).fields());
            case INTERVAL -> intervalParts((WideColumn) column);
            default -> List.of();
        };
    }

    public static ColumnarBatch batch(List<Type> types, List<Column> columns, int size) {
        return new ColumnarBatch(vectors(types, columns).toArray(ColumnVector[]::new), size);
    }

    private static List<SparkVector> vectors(List<Type> types, List<Column> columns) {
        return IntStream.range(0, types.size())
                .mapToObj(index -> new SparkVector(types.get(index), columns.get(index)))
                .toList();
    }

    private static List<SparkVector> intervalParts(WideColumn intervals) {
        long[] months = Arrays.stream(intervals.high()).map(Interval::monthsOf).toArray();
        long[] days = Arrays.stream(intervals.high()).map(Interval::daysOf).toArray();
        return vectors(
                List.of(Type.INTEGER, Type.INTEGER, Type.BIGINT),
                Stream.of(months, days, intervals.low())
                        .<Column>map(values -> new LongColumn(intervals.size(), null, values))
                        .toList());
    }

    @Override
    public void close() {}

    @Override
    public boolean hasNull() {
        return column.nulls() != null;
    }

    @Override
    public int numNulls() {
        return (int) IntStream.range(0, column.size()).filter(column::isNull).count();
    }

    @Override
    public boolean isNullAt(int row) {
        return column.isNull(row);
    }

    @Override
    public boolean getBoolean(int row) {
        return getLong(row) != 0;
    }

    @Override
    public byte getByte(int row) {
        return (byte) getLong(row);
    }

    @Override
    public short getShort(int row) {
        return (short) getLong(row);
    }

    @Override
    public int getInt(int row) {
        return (int) getLong(row);
    }

    @Override
    public long getLong(int row) {
        return ((LongColumn) column).get(row);
    }

    @Override
    public float getFloat(int row) {
        return (float) getDouble(row);
    }

    @Override
    public double getDouble(int row) {
        return ((DoubleColumn) column).get(row);
    }

    @Override
    public @Nullable Decimal getDecimal(int row, int precision, int scale) {
        if (column.isNull(row)) {
            return null;
        }
        return column instanceof WideColumn wide
                ? Decimal.apply(
                        new BigDecimal(Int128.toBigInteger(wide.high()[row], wide.low()[row]), scale), precision, scale)
                : Decimal.createUnsafe(getLong(row), precision, scale);
    }

    @Override
    public @Nullable UTF8String getUTF8String(int row) {
        if (column.isNull(row)) {
            return null;
        }
        return column instanceof BytesColumn text
                ? UTF8String.fromBytes(text.bytes(), text.start(row), text.length(row))
                : UTF8String.fromString(TextForms.format(ownType, column, row, ZoneOffset.UTC));
    }

    @Override
    public byte @Nullable [] getBinary(int row) {
        BytesColumn values = (BytesColumn) column;
        return column.isNull(row) ? null : Arrays.copyOfRange(values.bytes(), values.start(row), values.end(row));
    }

    @Override
    public @Nullable ColumnarArray getArray(int row) {
        ArrayColumn arrays = (ArrayColumn) column;
        return column.isNull(row)
                ? null
                : new ColumnarArray(getChild(0), arrays.start(row), arrays.end(row) - arrays.start(row));
    }

    @Override
    public @Nullable ColumnarMap getMap(int row) {
        ArrayColumn maps = (ArrayColumn) column;
        return column.isNull(row)
                ? null
                : new ColumnarMap(getChild(0), getChild(1), maps.start(row), maps.end(row) - maps.start(row));
    }

    @Override
    public ColumnVector getChild(int index) {
        return children.get(index);
    }
}
