package io.freshet.engine.window;

import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.operator.Step;
import io.freshet.engine.row.Keys;
import io.freshet.engine.state.OrderedStateMap;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One window partition in a step that has changed it. */
final class Partition {
    final Keys key;
    final Step step;
    final OrderedStateMap rows;
    final EntryFormat format;

    /** Rows whose results may have changed though they see no mark. */
    final List<byte[]> moved = new ArrayList<>();

    /** These three are known only if some call has a {@link Summary}. */
    long oldSize;

    long size;
    long changeCount;

    /** Whether the results of every row may have changed. */
    boolean allChanged;

    private final OrderedStateMap marks;
    private @Nullable Run changes;

    Partition(Keys key, Step step, OrderedStateMap rows, OrderedStateMap marks, EntryFormat format) {
        this.key = key;
        this.step = step;
        this.rows = rows;
        this.marks = marks;
        this.format = format;
    }

    Run rows(byte @Nullable [] origin, int direction) {
        return new Run(rows, format, key, origin, direction);
    }

    Run marks(int direction) {
        return new Run(marks, format, key, null, direction);
    }

    /** The rows that were added and removed, in order. */
    Run changes() {
        if (changes == null) {
            changes = marks(1);
        }
        return changes;
    }

    /** The key, as many times as there are rows. */
    Keys keys(int count) {
        return count == 1 ? key : key.take(new int[count], count);
    }

    /** Marks the moved rows, after which the marks no longer tell what was added and removed. */
    void markMoved() {
        BytesColumn.Builder sortKeys = new BytesColumn.Builder(moved.size());
        moved.forEach(sortKeys::append);
        marks.put(
                keys(moved.size()),
                sortKeys.build(),
                Strings.column(new byte[1]).take(new int[moved.size()], moved.size()));
    }
}
