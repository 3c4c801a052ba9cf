package io.freshet.engine.window;

import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.LongColumn;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One entry of a page. */
record Row(Page page, int index) {
    Column argument(int position) {
        return page.arguments().column(position);
    }

    byte[] sortKey() {
        return Strings.of(page.sortKeys, index);
    }

    int compare(Row other) {
        return Integer.signum(page.sortKeys.compare(index, other.page.sortKeys, other.index));
    }

    int compare(byte[] sortKey) {
        return Arrays.compareUnsigned(
                page.sortKeys.bytes(),
                page.sortKeys.start(index),
                page.sortKeys.end(index),
                sortKey,
                0,
                sortKey.length);
    }

    /** Compares by ORDER BY alone, so that peers are equal. */
    int compareOrder(Row other) {
        BytesColumn own = page.sortKeys;
        BytesColumn theirs = other.page.sortKeys;
        return Integer.signum(Arrays.compareUnsigned(
                own.bytes(),
                own.start(index),
                EntryFormat.orderEnd(own, index),
                theirs.bytes(),
                theirs.start(other.index),
                EntryFormat.orderEnd(theirs, other.index)));
    }

    /** Whether this row counts for a call with such a FILTER column. */
    boolean passes(@Nullable Integer filter) {
        return filter == null || (!argument(filter).isNull(index) && ((LongColumn) argument(filter)).get(index) != 0);
    }

    /** For a mark, 1 if its row was added and -1 if it was removed. */
    int sign() {
        return page.values.bytes()[page.values.start(index)];
    }
}
