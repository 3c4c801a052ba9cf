package io.freshet.iceberg.maintain;

import java.util.List;

/**
 * A table's part of the epoch record. It is valid only together with the writer's state of the same epoch. The table may
 * since have taken any prefix of the tail; its {@code freshet.epoch} says which.
 *
 * @param caughtUp whether the tail may be published
 * @param tail the changes after the base, oldest first, cut wherever a commit may end
 * @param garbage staged files that will never be committed
 */
public record TableRecord(
        int version,
        long epoch,
        boolean caughtUp,
        Base base,
        List<Changes> tail,
        List<String> garbage,
        IndexShape shape) {
    static final int VERSION = 1;

    public TableRecord {
        tail = List.copyOf(tail);
        garbage = List.copyOf(garbage);
    }
}
