package io.freshet.engine.window;

import com.google.common.collect.Lists;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.Delta;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Consecutive entries of one partition, whose columns are decoded when they are first needed. */
final class Page {
    final BytesColumn sortKeys;
    final BytesColumn values;

    private final EntryFormat format;
    private @Nullable Delta arguments;
    private @Nullable List<Column> cells;
    private @Nullable Map<Object, Object> derived;

    Page(EntryFormat format, BytesColumn sortKeys, BytesColumn values) {
        this.format = format;
        this.sortKeys = sortKeys;
        this.values = values;
    }

    int size() {
        return sortKeys.size();
    }

    /** The operand's arguments. */
    Delta arguments() {
        if (arguments == null) {
            byte[][] arrays = new byte[size()][];
            int[] offsets = new int[size()];
            for (int row = 0; row < offsets.length; row++) {
                arrays[row] = sortKeys.bytes();
                offsets[row] = EntryFormat.orderEnd(sortKeys, row);
            }
            arguments = Delta.inserts(
                    size(), Lists.transform(format.arguments, format.rows.decode(arrays, offsets, size())::get));
        }
        return arguments;
    }

    List<Column> cells() {
        if (cells == null) {
            cells = format.cells.decode(values);
        }
        return cells;
    }

    BytesColumn cell(int index) {
        return (BytesColumn) cells().get(index);
    }

    /** What a function makes of this page, computed once for each instance of the function. */
    @SuppressWarnings("unchecked")
    <T> T derived(Function<Page, T> function) {
        if (derived == null) {
            derived = new HashMap<>();
        }
        return (T) derived.computeIfAbsent(function, absent -> function.apply(this));
    }
}
