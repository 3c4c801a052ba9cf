package io.freshet.engine.row;

import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.type.Type;
import java.util.List;

/**
 * Encodes rows that may gain columns while they are stored. The NULLs at a row's end are left out, so a row keeps its
 * bytes when columns are appended, and reads as NULL in them. Any thread may use it.
 */
public final class OpenRowCodec {
    private final RowCodec codec;
    private final int width;

    public OpenRowCodec(List<Type> types) {
        codec = new RowCodec(types);
        width = types.size();
    }

    /** Rows that decode to exactly these values. None is empty, unless there are no columns. */
    public BytesColumn encode(List<Column> columns, int size) {
        BytesColumn whole = codec.encode(columns, size);
        if (width < 2 || columns.get(width - 1).nulls() == null) {
            return whole;
        }
        BytesColumn.Builder rows = new BytesColumn.Builder(size, whole.bytes().length);
        for (int row = 0; row < size; row++) {
            int kept = width;
            while (kept > 1 && columns.get(kept - 1).isNull(row)) {
                kept--;
            }
            rows.append(whole.bytes(), whole.start(row), whole.length(row) - (width - kept));
        }
        return rows.build();
    }

    /** The columns of encoded rows. A NULL row gives NULLs. */
    public List<Column> decode(BytesColumn rows) {
        int size = rows.size();
        int[] offsets = new int[size + 1];
        for (int row = 0; row < size; row++) {
            offsets[row + 1] = Math.addExact(offsets[row], rows.length(row) + width);
        }
        // A zero byte is a NULL, and there is one after each row for every column that it may lack.
        byte[] padded = new byte[offsets[size]];
        for (int row = 0; row < size; row++) {
            if (!rows.isNull(row)) {
                System.arraycopy(rows.bytes(), rows.start(row), padded, offsets[row], rows.length(row));
            }
        }
        return codec.decode(new BytesColumn(size, null, offsets, padded));
    }
}
