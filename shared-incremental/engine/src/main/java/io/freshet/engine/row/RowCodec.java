package io.freshet.engine.row;

import static com.google.common.base.Preconditions.checkArgument;

import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.type.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Turns columns into one run of bytes a row, and back, a column at a time. Any thread may use it. */
public final class RowCodec {
    private final List<ValueCodec> exact;
    private final List<ValueCodec> canonical;

    public RowCodec(List<Type> types) {
        exact = ValueCodec.of(types, false);
        canonical = ValueCodec.of(types, true);
    }

    /** Rows that decode to exactly these values. */
    public BytesColumn encode(List<Column> columns, int size) {
        return write(exact, columns, size);
    }

    /**
     * Keys that are the same bytes exactly when SQL groups the rows together. They lose the sign of a zero, and those
     * that hold an interval cannot be decoded.
     */
    public Keys keys(List<Column> columns, int size) {
        return Keys.of(write(canonical, columns, size));
    }

    /** The columns of encoded rows. A NULL row gives NULLs. */
    public List<Column> decode(BytesColumn rows) {
        byte[][] arrays = new byte[rows.size()][];
        for (int row = 0; row < arrays.length; row++) {
            if (!rows.isNull(row)) {
                arrays[row] = rows.bytes();
            }
        }
        return decode(arrays, rows.offsets(), arrays.length);
    }

    /** The columns of rows that lie scattered, each at an offset in an array. A row with no array gives NULLs. */
    public List<Column> decode(byte[][] arrays, int[] offsets, int count) {
        int[] positions = Arrays.copyOf(offsets, count);
        List<Column> columns = new ArrayList<>(exact.size());
        for (ValueCodec codec : exact) {
            columns.add(codec.readAll(arrays, positions, count));
        }
        return columns;
    }

    private static BytesColumn write(List<ValueCodec> codecs, List<Column> columns, int size) {
        checkArgument(columns.size() == codecs.size(), "%s columns for %s types", columns.size(), codecs.size());
        int[] positions = new int[size];
        for (int index = 0; index < codecs.size(); index++) {
            codecs.get(index).addLengths(columns.get(index), size, positions);
        }
        int[] offsets = new int[size + 1];
        for (int row = 0; row < size; row++) {
            offsets[row + 1] = Math.addExact(offsets[row], positions[row]);
            positions[row] = offsets[row];
        }
        byte[] bytes = new byte[offsets[size]];
        for (int index = 0; index < codecs.size(); index++) {
            codecs.get(index).writeAll(columns.get(index), size, bytes, positions);
        }
        return new BytesColumn(size, null, offsets, bytes);
    }
}
