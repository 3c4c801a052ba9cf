package io.freshet.iceberg.read;

import io.freshet.engine.data.Delta;
import io.freshet.engine.row.Keys;
import io.freshet.engine.row.RowCodec;
import io.freshet.engine.type.Type;
import java.util.Arrays;
import java.util.List;

/** Rows with counts, in memory, from which equal rows are taken one by one. Equal means bit for bit. */
public final class RowBag {
    private final RowCodec codec;
    private final KeyNumbers numbers = new KeyNumbers();
    private long[] counts = new long[16];
    private long size;

    public RowBag(List<Type> types) {
        codec = new RowCodec(types);
    }

    /** The form in which the other methods take rows. */
    public Keys encode(Delta rows) {
        return Keys.of(codec.encode(rows.columns(), rows.size()));
    }

    public void add(Keys rows, int row, long copies) {
        int number = numbers.add(rows, row);
        if (number == counts.length) {
            counts = Arrays.copyOf(counts, 2 * number);
        }
        counts[number] += copies;
        size += copies;
    }

    /** Takes one copy of a row; false if there is none. */
    public boolean take(Keys rows, int row) {
        int number = numbers.find(rows, row);
        if (number < 0 || counts[number] == 0) {
            return false;
        }
        counts[number]--;
        size--;
        return true;
    }

    public boolean isEmpty() {
        return size == 0;
    }
}
