package io.freshet.iceberg.write;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.DoubleColumn;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.data.WideColumn;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** The values of one page, without its NULLs, in Parquet's plain encoding. Booleans take a byte each until copied out. */
final class PlainValues {
    private final ColumnDescriptor descriptor;
    private final PrimitiveTypeName physical;
    private final int width;
    private final PageBuffer buffer = new PageBuffer();
    private int count;

    PlainValues(ColumnDescriptor descriptor) {
        this.descriptor = descriptor;
        physical = descriptor.getPrimitiveType().getPrimitiveTypeName();
        width = switch (physical) {
            case BOOLEAN -> 1;
            case INT32, FLOAT -> Integer.BYTES;
            case INT64, DOUBLE -> Long.BYTES;
            case FIXED_LEN_BYTE_ARRAY -> descriptor.getPrimitiveType().getTypeLength();
            case BINARY -> 0;
            case INT96 -> throw new IllegalArgumentException("Iceberg writes no INT96: " + descriptor);
        };
    }

    PageBuffer buffer() {
        return buffer;
    }

    int count() {
        return count;
    }

    boolean isBoolean() {
        return physical == PrimitiveTypeName.BOOLEAN;
    }

    /** The bytes that the value at this offset takes, with its length if it has one. */
    int sizeAt(int offset) {
        return width > 0 ? width : Integer.BYTES + buffer.intAt(offset);
    }

    void clear() {
        buffer.truncate(0);
        count = 0;
    }

    /** Appends the column's values at the first {@code size} of these rows, skipping {@link Slots#ABSENT}. */
    void append(Column column, int[] rows, int size) {
        if (column instanceof LongColumn longs) {
            appendLongs(longs.values(), rows, size);
        } else if (column instanceof DoubleColumn doubles) {
            appendDoubles(doubles.values(), rows, size);
        } else if (column instanceof WideColumn decimals) {
            appendDecimals(decimals.high(), decimals.low(), rows, size);
        } else {
            appendBytes((BytesColumn) column, rows, size);
        }
        int present = 0;
        for (int i = 0; i < size; i++) {
            present += ~rows[i] >>> 31;
        }
        count += present;
    }

    void copyTo(PageBuffer page) {
        if (isBoolean()) {
            byte[] flags = buffer.array();
            for (int start = 0; start < count; start += Byte.SIZE) {
                int packed = 0;
                for (int bit = 0; bit < Math.min(Byte.SIZE, count - start); bit++) {
                    packed |= flags[start + bit] << bit;
                }
                page.appendByte(packed);
            }
        } else {
            page.append(buffer.array(), 0, buffer.size());
        }
    }

    private void appendLongs(long[] values, int[] rows, int size) {
        for (int i = 0; i < size; i++) {
            if (rows[i] == Slots.ABSENT) {
                continue;
            }
            long value = values[rows[i]];
            if (width == Long.BYTES) {
                buffer.appendLong(value);
            } else if (width == Integer.BYTES) {
                buffer.appendInt(Math.toIntExact(value));
            } else {
                buffer.appendByte((int) value);
            }
        }
    }

    private void appendDoubles(double[] values, int[] rows, int size) {
        for (int i = 0; i < size; i++) {
            if (rows[i] == Slots.ABSENT) {
                continue;
            }
            if (width == Long.BYTES) {
                buffer.appendLong(Double.doubleToLongBits(values[rows[i]]));
            } else {
                buffer.appendInt(Float.floatToIntBits((float) values[rows[i]]));
            }
        }
    }

    /** A long decimal is its last {@code width} bytes, big-endian, of which there are more than eight. */
    private void appendDecimals(long[] high, long[] low, int[] rows, int size) {
        for (int i = 0; i < size; i++) {
            if (rows[i] != Slots.ABSENT) {
                for (int shift = Byte.SIZE * (width - Long.BYTES - 1); shift >= 0; shift -= Byte.SIZE) {
                    buffer.appendByte((int) (high[rows[i]] >> shift));
                }
                buffer.appendLong(Long.reverseBytes(low[rows[i]]));
            }
        }
    }

    private void appendBytes(BytesColumn column, int[] rows, int size) {
        for (int i = 0; i < size; i++) {
            if (rows[i] == Slots.ABSENT) {
                continue;
            }
            int length = column.length(rows[i]);
            if (width == 0) {
                buffer.appendInt(length);
            } else if (length != width) {
                throw new FreshetException(
                        ErrorCode.INVALID_VALUE,
                        "column \"%s\" holds exactly %s bytes, but a value has %s"
                                .formatted(String.join(".", descriptor.getPath()), width, length));
            }
            buffer.append(column.bytes(), column.start(rows[i]), length);
        }
    }
}
