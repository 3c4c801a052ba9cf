package io.freshet.iceberg.read;

import io.freshet.engine.source.Split;
import org.jspecify.annotations.Nullable;

/**
 * The live rows of a data file from position {@code start} up to {@code end}.
 *
 * @param unless another state of the same file, whose live rows are left out
 * @param removal whether the rows have weight -1, not 1
 */
record FileSplit(int lane, LiveFile file, @Nullable LiveFile unless, long start, long end, boolean removal)
        implements Split {
    FileSplit {
        file.checkReadable();
    }

    static FileSplit whole(int lane, LiveFile file, @Nullable LiveFile unless, boolean removal) {
        return new FileSplit(lane, file, unless, 0, file.rows(), removal);
    }

    FileSplit piece(int newLane, long newStart, long newEnd) {
        return new FileSplit(newLane, file, unless, newStart, newEnd, removal);
    }

    /** About how many rows it gives. */
    long estimate() {
        return Math.max(1, unless == null ? end - start : Math.min(end - start, deletedIn(unless) - deletedIn(file)));
    }

    private static long deletedIn(LiveFile file) {
        return file.deleted().count()
                + file.deletions().stream()
                        .mapToLong(deletion -> deletion.file().recordCount())
                        .sum();
    }
}
