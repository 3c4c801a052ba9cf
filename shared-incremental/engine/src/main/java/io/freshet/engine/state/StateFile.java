package io.freshet.engine.state;

import io.freshet.engine.row.KeyGroups;
import java.io.Serializable;
import java.util.Optional;

/**
 * One file of a partition's log, and the key groups that the partition takes from it. After the number of partitions
 * changes, one location may be listed several times, with different groups.
 *
 * @param length the whole file's size
 * @param indexOffset where the file's index starts
 */
public record StateFile(String location, long length, long indexOffset, int firstGroup, int endGroup)
        implements Serializable {
    /** This file, for those of its groups that are among the given ones; absent if none is. */
    Optional<StateFile> narrowTo(KeyGroups groups) {
        int first = Math.max(firstGroup, groups.first());
        int end = Math.min(endGroup, groups.end());
        return first < end ? Optional.of(new StateFile(location, length, indexOffset, first, end)) : Optional.empty();
    }
}
