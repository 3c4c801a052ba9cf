package io.freshet.iceberg.maintain;

import com.google.common.collect.Maps;
import io.freshet.iceberg.read.Positions;
import io.freshet.iceberg.read.StagedFile;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What a table gained and lost in some epochs.
 *
 * @param epoch the last of them
 * @param deleted by data file location, committed or staged
 */
record Changes(long epoch, List<StagedFile> staged, Map<String, Positions> deleted) {
    static final Changes NONE = new Changes(Base.NEVER, List.of(), Map.of());

    Changes {
        staged = List.copyOf(staged);
        deleted = Map.copyOf(deleted);
    }

    static Changes merge(long epoch, List<Changes> parts) {
        List<StagedFile> staged = new ArrayList<>();
        Map<String, Positions> deleted = new HashMap<>();
        for (Changes part : parts) {
            staged.addAll(part.staged);
            part.deleted.forEach((file, positions) -> deleted.merge(file, positions, Positions::union));
        }
        return new Changes(epoch, staged, deleted);
    }

    Changes then(Changes later) {
        return merge(later.epoch, List.of(this, later));
    }

    boolean isEmpty() {
        return staged.isEmpty() && deleted.isEmpty();
    }

    long addedRows() {
        return staged.stream().mapToLong(StagedFile::rows).sum();
    }

    long deletedRows() {
        return deleted.values().stream().mapToLong(Positions::count).sum();
    }

    long deletedRows(String file) {
        return deleted.getOrDefault(file, Positions.NONE).count();
    }

    /** The staged files whose every row is deleted again. */
    Set<String> deadFiles() {
        return staged.stream()
                .filter(file -> deletedRows(file.location()) == file.rows())
                .map(StagedFile::location)
                .collect(Collectors.toSet());
    }

    /** These changes, less all that concerns the given files. */
    Changes without(Set<String> files) {
        return new Changes(
                epoch,
                staged.stream().filter(file -> !files.contains(file.location())).toList(),
                Maps.filterKeys(deleted, file -> !files.contains(file)));
    }
}
