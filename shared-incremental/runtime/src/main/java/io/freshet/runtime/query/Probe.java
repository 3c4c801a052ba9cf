package io.freshet.runtime.query;

import io.freshet.engine.data.BytesColumn;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The keys to look for, each encoded as a column of one row. */
sealed interface Probe {
    /** Keys that differ from each other. */
    record Points(List<BytesColumn> values) implements Probe {}

    /** The keys between two, both included. */
    record Range(@Nullable BytesColumn lower, @Nullable BytesColumn upper) implements Probe {
        boolean covers(BytesColumn keys, int row) {
            return (lower == null || keys.compare(row, lower, 0) >= 0)
                    && (upper == null || keys.compare(row, upper, 0) <= 0);
        }
    }
}
