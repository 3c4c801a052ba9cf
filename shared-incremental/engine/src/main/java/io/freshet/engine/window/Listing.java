package io.freshet.engine.window;

import io.freshet.engine.data.ArrayColumn;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.ColumnBuilder;
import java.io.ByteArrayOutputStream;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** array_agg and string_agg, which list a frame's values in the window's order. */
final class Listing implements Fold {
    private final WindowCall call;
    private final boolean array;
    private final NavigableMap<Long, Row> rows = new TreeMap<>();

    Listing(WindowCall call) {
        this.call = call;
        array = call.function().equals("array_agg");
    }

    static boolean computes(WindowCall call) {
        return !call.distinct()
                && ((call.function().equals("array_agg") && call.arguments().size() == 1)
                        || (call.function().equals("string_agg")
                                && call.arguments().size() == 2));
    }

    @Override
    public Keeping keeping() {
        return Keeping.MEMORY;
    }

    @Override
    public void load(Partition partition, byte @Nullable [] saved, boolean growing) {
        rows.clear();
    }

    @Override
    public byte[] save() {
        return Strings.EMPTY;
    }

    @Override
    public void add(Row row, long position, int sign) {
        if (sign < 0) {
            rows.remove(position);
        } else if (row.passes(call.filter()) && (array || !value(row).isNull(row.index()))) {
            rows.put(position, row);
        }
    }

    @Override
    public void appendResult(Row current, long position, boolean excluded, ColumnBuilder results) {
        if (excluded) {
            add(current, position, -1);
        }
        if (rows.isEmpty()) {
            results.appendNull();
        } else if (results instanceof ArrayColumn.Builder arrays) {
            rows.values().forEach(row -> arrays.elements().appendFrom(value(row), row.index()));
            arrays.closeArray();
        } else {
            ((BytesColumn.Builder) results).append(joined());
        }
        if (excluded) {
            add(current, position, 1);
        }
    }

    private byte[] joined() {
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        boolean first = true;
        for (Row row : rows.values()) {
            BytesColumn separators = (BytesColumn) row.argument(call.arguments().get(1));
            if (!first && !separators.isNull(row.index())) {
                text.writeBytes(Strings.of(separators, row.index()));
            }
            text.writeBytes(Strings.of((BytesColumn) value(row), row.index()));
            first = false;
        }
        return text.toByteArray();
    }

    private Column value(Row row) {
        return row.argument(call.arguments().get(0));
    }
}
