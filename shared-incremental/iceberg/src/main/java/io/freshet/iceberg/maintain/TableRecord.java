package io.freshet.iceberg.maintain;

import io.freshet.iceberg.read.StagedFile;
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

    /** The size of one part of the tail: the rows that it adds and deletes, and the bytes of its files. */
    public record Size(long rows, long bytes) {}

    /** The parts of the tail that a table lacks while it is at an epoch. */
    public List<Size> partsAfter(long taken) {
        return tail.stream()
                .filter(part -> part.epoch() > taken && !part.isEmpty())
                .map(part -> new Size(
                        part.addedRows() + part.deletedRows(),
                        part.staged().stream().mapToLong(StagedFile::bytes).sum()))
                .toList();
    }
}
