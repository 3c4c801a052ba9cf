package io.freshet.iceberg.maintain;

import com.google.common.collect.Range;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * The files and deleted positions that a table has not committed yet.
 *
 * <p>They are kept in parts, one for each checkpoint, because recovery learns only the epoch of the last commit and must
 * be able to cut the tail there. Parts are merged once no process can end a commit between them.
 */
final class Tail {
    private static final int MAX_PARTS = 1_000;
    private static final int MAX_FILES = 2_000;
    private static final long MAX_DELETED_ROWS = 50_000_000;
    private static final Range<Long> NO_EPOCHS = Range.closedOpen(0L, 0L);

    private final List<Changes> parts;
    private Changes sinceCheckpoint = Changes.NONE;
    private Changes whole;

    /** Up to this epoch, some process may have tried a commit. */
    private long offeredEpoch;

    /** The epochs whose records hold changes that a rebase took back out of the parts, up to the rebase's own. */
    private Range<Long> withheld = NO_EPOCHS;

    Tail(List<Changes> recordedParts, long recordedEpoch) {
        parts = new ArrayList<>(recordedParts);
        whole = Changes.merge(recordedEpoch, parts);
        offeredEpoch = recordedEpoch;
    }

    Changes whole() {
        return whole;
    }

    /** The changes up to the last checkpoint. */
    List<Changes> parts() {
        return List.copyOf(parts);
    }

    boolean hasChangesUpTo(long epoch) {
        return withheld.contains(epoch) || (!parts.isEmpty() && parts.get(0).epoch() <= epoch);
    }

    boolean isFull() {
        return parts.size() >= MAX_PARTS
                || whole.staged().size() >= MAX_FILES
                || whole.deletedRows() >= MAX_DELETED_ROWS;
    }

    void add(Changes changes) {
        sinceCheckpoint = sinceCheckpoint.then(changes);
        whole = whole.then(changes);
    }

    void checkpoint(long epoch) {
        if (!sinceCheckpoint.isEmpty()) {
            parts.add(new Changes(epoch, sinceCheckpoint.staged(), sinceCheckpoint.deleted()));
            sinceCheckpoint = Changes.NONE;
        }
    }

    /** Merges the durable parts that were never offered, and returns the staged files that cancel out among them. */
    Set<String> recorded(long epoch) {
        int first = (int)
                parts.stream().filter(part -> part.epoch() <= offeredEpoch).count();
        int end = (int) parts.stream().filter(part -> part.epoch() <= epoch).count();
        if (first >= end) {
            return Set.of();
        }
        List<Changes> free = parts.subList(first, end);
        Changes merged = Changes.merge(parts.get(end - 1).epoch(), free);
        Set<String> dead = merged.deadFiles();
        Changes net = merged.without(dead);
        free.clear();
        if (!net.isEmpty()) {
            free.add(net);
        }
        whole = whole.without(dead);
        return dead;
    }

    /** Notes that a commit up to this epoch may happen at any time from now on. */
    void offer(long epoch) {
        offeredEpoch = epoch;
    }

    void committed(long epoch) {
        if (parts.removeIf(part -> part.epoch() <= epoch)) {
            whole = Changes.merge(epoch, parts).then(sinceCheckpoint);
        }
    }

    /** Forgets the deletes in files that a compaction replaced. Nothing can be committed before the next checkpoint. */
    void rebase(long epoch, Set<String> replacedFiles) {
        withheld = parts.isEmpty() ? NO_EPOCHS : Range.closedOpen(parts.get(0).epoch(), epoch);
        whole = whole.without(replacedFiles);
        sinceCheckpoint = whole;
        parts.clear();
    }
}
