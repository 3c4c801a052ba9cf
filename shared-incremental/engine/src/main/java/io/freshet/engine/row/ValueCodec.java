package io.freshet.engine.row;

import io.freshet.engine.data.Column;
import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.List;

/**
 * The stored form of one type's values. A zero byte is NULL. A whole number is one byte if it is small, else a tag and
 * four or eight bytes; lengths and the words of wide values are whole numbers too. Each value has exactly one form.
 */
abstract class ValueCodec {
    static final byte NULL = 0;

    private static final byte FOUR_BYTES = 1;
    private static final byte EIGHT_BYTES = 2;
    private static final int FIRST_INLINE = 3;
    private static final int INLINE_VALUES = 256 - FIRST_INLINE;
    private static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    final Type type;

    ValueCodec(Type type) {
        this.type = type;
    }

    /** With {@code canonical}, values that SQL holds equal get the same bytes. */
    static ValueCodec of(Type type, boolean canonical) {
        return switch (type.layout()) {
            case LONG -> new FlatCodecs.Longs(type);
            case DOUBLE -> new FlatCodecs.Doubles(type, canonical);
            case WIDE -> new FlatCodecs.Wides(type, canonical && type.kind() == Kind.INTERVAL);
            case BYTES -> new FlatCodecs.Bytes(type);
            case ARRAY ->
                new NestedCodecs.Lists(type, of(type.element(), canonical), canonical && type.kind() == Kind.MAP);
            case STRUCT -> new NestedCodecs.Structs(type, of(type.fieldTypes(), canonical));
        };
    }

    static List<ValueCodec> of(List<Type> types, boolean canonical) {
        return types.stream().map(type -> of(type, canonical)).toList();
    }

    abstract int valueLength(Column column, int row);

    abstract int writeValue(Column column, int row, byte[] bytes, int at);

    abstract int readValue(byte[] bytes, int at, ColumnBuilder builder);

    final int length(Column column, int row) {
        return column.isNull(row) ? 1 : valueLength(column, row);
    }

    /** Writes into zeroed bytes, and gives the position after the value. */
    final int write(Column column, int row, byte[] bytes, int at) {
        return column.isNull(row) ? at + 1 : writeValue(column, row, bytes, at);
    }

    final int read(byte[] bytes, int at, ColumnBuilder builder) {
        if (bytes[at] == NULL) {
            builder.appendNull();
            return at + 1;
        }
        return readValue(bytes, at, builder);
    }

    void addLengths(Column column, int size, int[] lengths) {
        for (int row = 0; row < size; row++) {
            lengths[row] += length(column, row);
        }
    }

    /** Writes each row's value at its position, and moves the position on. */
    void writeAll(Column column, int size, byte[] bytes, int[] positions) {
        for (int row = 0; row < size; row++) {
            positions[row] = write(column, row, bytes, positions[row]);
        }
    }

    /** Reads each row's value at its position, and moves the position on. A row with no array is NULL. */
    Column readAll(byte[][] arrays, int[] positions, int size) {
        ColumnBuilder builder = ColumnBuilder.of(type, size);
        for (int row = 0; row < size; row++) {
            if (arrays[row] == null) {
                builder.appendNull();
            } else {
                positions[row] = read(arrays[row], positions[row], builder);
            }
        }
        return builder.build();
    }

    static int numberLength(long value) {
        if (value >= 0 && value < INLINE_VALUES) {
            return 1;
        }
        return value == (int) value ? 1 + Integer.BYTES : 1 + Long.BYTES;
    }

    static int writeNumber(long value, byte[] bytes, int at) {
        if (value >= 0 && value < INLINE_VALUES) {
            bytes[at] = (byte) (value + FIRST_INLINE);
            return at + 1;
        }
        if (value == (int) value) {
            bytes[at] = FOUR_BYTES;
            INT.set(bytes, at + 1, (int) value);
            return at + 1 + Integer.BYTES;
        }
        bytes[at] = EIGHT_BYTES;
        LONG.set(bytes, at + 1, value);
        return at + 1 + Long.BYTES;
    }

    static long readNumber(byte[] bytes, int at) {
        int tag = bytes[at] & 0xFF;
        if (tag >= FIRST_INLINE) {
            return (long) tag - FIRST_INLINE;
        }
        return tag == FOUR_BYTES ? (int) INT.get(bytes, at + 1) : (long) LONG.get(bytes, at + 1);
    }
}
