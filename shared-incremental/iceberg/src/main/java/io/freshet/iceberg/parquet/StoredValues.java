package io.freshet.iceberg.parquet;

import com.google.common.base.Suppliers;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.data.DoubleColumn;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.type.Type;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.function.Supplier;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.ValuesType;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.schema.PrimitiveType;

/** Decodes a page's values as they are stored: whole numbers and booleans, floating-point numbers, or bytes. */
final class StoredValues {
    private static final int INT96_BYTES = 12;

    /** At most one value in this many counts as few. */
    private static final int FEW = 32;

    private StoredValues() {}

    /** The Freshet type whose columns hold a physical type's values. */
    static Type holderOf(PrimitiveType type) {
        return switch (type.getPrimitiveTypeName()) {
            case BOOLEAN, INT32, INT64 -> Type.BIGINT;
            case FLOAT, DOUBLE -> Type.DOUBLE;
            case BINARY, FIXED_LEN_BYTE_ARRAY, INT96 -> Type.VARBINARY;
        };
    }

    static Column plain(PrimitiveType type, byte[] bytes, int start, int count) {
        ByteBuffer input = ByteBuffer.wrap(bytes, start, bytes.length - start).order(ByteOrder.LITTLE_ENDIAN);
        return switch (type.getPrimitiveTypeName()) {
            case BOOLEAN -> {
                long[] values = new long[count];
                for (int i = 0; i < count; i++) {
                    values[i] = ((long) bytes[start + (i >>> 3)] >>> (i & 7)) & 1;
                }
                yield new LongColumn(count, null, values);
            }
            case INT32 -> {
                long[] values = new long[count];
                for (int i = 0; i < count; i++) {
                    values[i] = input.getInt();
                }
                yield new LongColumn(count, null, values);
            }
            case INT64 -> {
                long[] values = new long[count];
                input.asLongBuffer().get(values);
                yield new LongColumn(count, null, values);
            }
            case FLOAT -> {
                double[] values = new double[count];
                for (int i = 0; i < count; i++) {
                    values[i] = input.getFloat();
                }
                yield new DoubleColumn(count, null, values);
            }
            case DOUBLE -> {
                double[] values = new double[count];
                input.asDoubleBuffer().get(values);
                yield new DoubleColumn(count, null, values);
            }
            case BINARY -> prefixed(input, count);
            case FIXED_LEN_BYTE_ARRAY -> fixed(bytes, start, type.getTypeLength(), count);
            case INT96 -> fixed(bytes, start, INT96_BYTES, count);
        };
    }

    /** Values in any encoding but a dictionary's. Plain ones of a fixed width are not decoded while few are taken. */
    static Page.Values open(ColumnDescriptor column, Encoding encoding, byte[] bytes, int start, int count)
            throws IOException {
        PrimitiveType type = column.getPrimitiveType();
        int width = encoding == Encoding.PLAIN ? widthOf(type) : 0;
        if (width == 0) {
            return decode(column, encoding, bytes, start, count)::take;
        }
        Supplier<Column> all = Suppliers.memoize(() -> plain(type, bytes, start, count));
        return (slots, taken) -> {
            if (taken > count / FEW) {
                return all.get().take(slots, taken);
            }
            byte[] chosen = new byte[taken * width];
            int[] places = new int[taken];
            for (int i = 0; i < taken; i++) {
                places[i] = slots[i] < 0 ? -1 : i;
                if (slots[i] >= 0) {
                    System.arraycopy(bytes, start + slots[i] * width, chosen, i * width, width);
                }
            }
            return plain(type, chosen, 0, taken).take(places, taken);
        };
    }

    /** The bytes of each plain value; 0 if they are not a fixed whole number. */
    private static int widthOf(PrimitiveType type) {
        return switch (type.getPrimitiveTypeName()) {
            case INT32, FLOAT -> Integer.BYTES;
            case INT64, DOUBLE -> Long.BYTES;
            case INT96 -> INT96_BYTES;
            case FIXED_LEN_BYTE_ARRAY -> type.getTypeLength();
            case BOOLEAN, BINARY -> 0;
        };
    }

    private static Column decode(ColumnDescriptor column, Encoding encoding, byte[] bytes, int start, int count)
            throws IOException {
        PrimitiveType type = column.getPrimitiveType();
        if (encoding == Encoding.PLAIN || count == 0) {
            return plain(type, bytes, start, count);
        }
        ValuesReader reader = encoding.getValuesReader(column, ValuesType.VALUES);
        reader.initFromPage(count, ByteBufferInputStream.wrap(ByteBuffer.wrap(bytes, start, bytes.length - start)));
        ColumnBuilder values = ColumnBuilder.of(holderOf(type), count);
        for (int i = 0; i < count; i++) {
            switch (type.getPrimitiveTypeName()) {
                case BOOLEAN -> ((LongColumn.Builder) values).append(reader.readBoolean() ? 1 : 0);
                case INT32 -> ((LongColumn.Builder) values).append(reader.readInteger());
                case INT64 -> ((LongColumn.Builder) values).append(reader.readLong());
                case FLOAT -> ((DoubleColumn.Builder) values).append(reader.readFloat());
                case DOUBLE -> ((DoubleColumn.Builder) values).append(reader.readDouble());
                default ->
                    ((BytesColumn.Builder) values).append(reader.readBytes().getBytesUnsafe());
            }
        }
        return values.build();
    }

    private static Column prefixed(ByteBuffer input, int count) {
        int[] offsets = new int[count + 1];
        byte[] content = new byte[Math.max(0, input.remaining() - Integer.BYTES * count)];
        for (int i = 0; i < count; i++) {
            int length = input.getInt();
            input.get(content, offsets[i], length);
            offsets[i + 1] = offsets[i] + length;
        }
        return new BytesColumn(count, null, offsets, content);
    }

    private static Column fixed(byte[] bytes, int start, int length, int count) {
        int[] offsets = new int[count + 1];
        Arrays.setAll(offsets, i -> start + i * length);
        return new BytesColumn(count, null, offsets, bytes);
    }
}
