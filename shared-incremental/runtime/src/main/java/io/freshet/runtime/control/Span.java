package io.freshet.runtime.control;

import org.jspecify.annotations.Nullable;

/**
 * Epochs, both ends included, at all of which a view or sink had the rows of one snapshot of its table.
 *
 * @param snapshotId absent if the table had no snapshot, and so no rows
 */
public record Span(long from, long through, @Nullable Long snapshotId) {
    public boolean covers(long epoch) {
        return from <= epoch && epoch <= through;
    }
}
