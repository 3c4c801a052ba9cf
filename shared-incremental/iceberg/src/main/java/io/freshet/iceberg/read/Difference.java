package io.freshet.iceberg.read;

import com.google.common.collect.Sets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/** The data files whose state differs between two images, with their states before and after. */
final class Difference {
    private final Map<String, LiveFile> before = new HashMap<>();
    private final Map<String, LiveFile> after = new HashMap<>();

    private Difference() {}

    /** It looks only at the files of manifests that the images do not share. */
    static Difference between(ImageFiles from, ImageFiles to) {
        Difference difference = new Difference();
        for (String location : Sets.union(from.mentionedBeyond(to), to.mentionedBeyond(from))) {
            difference.set(location, from.find(location), to.find(location));
        }
        return difference;
    }

    static Difference between(List<LiveFile> from, List<LiveFile> to) {
        Difference difference = new Difference();
        from.forEach(file -> difference.set(file.location(), file, null));
        to.forEach(file -> difference.set(file.location(), difference.before.get(file.location()), file));
        return difference;
    }

    /**
     * Takes out what compactions did, as far as the table still lists them and no delete got in between. This only
     * saves work: the rows of a compaction that stays in cancel each other.
     */
    void discountCompactions(Table table, TableImage from, TableImage to) {
        if (before.isEmpty() || from.snapshotId() == null || to.snapshotId() == null) {
            return;
        }
        TableMetadata metadata = TableImage.metadataOf(table);
        long oldest = from.anchor() == null ? 0 : from.anchor().sequenceNumber();
        Deque<Difference> undoFailed = new ArrayDeque<>();
        Snapshot snapshot = metadata.snapshot(to.snapshotId());
        while (snapshot != null && snapshot.snapshotId() != from.snapshotId() && snapshot.sequenceNumber() >= oldest) {
            Snapshot parent = snapshot.parentId() == null ? null : metadata.snapshot(snapshot.parentId());
            if (DataOperations.REPLACE.equals(snapshot.operation())) {
                boolean afterFrom = from.snapshotId().equals(snapshot.parentId());
                if (afterFrom || parent != null) {
                    TableImage base = afterFrom ? from.withTail(List.of(), Map.of()) : TableImage.of(metadata, parent);
                    Difference compaction = between(
                            ImageFiles.of(table, base), ImageFiles.of(table, TableImage.of(metadata, snapshot)));
                    if (!exchange(after, before, compaction.after, compaction.before)) {
                        undoFailed.push(compaction);
                    }
                }
            }
            snapshot = parent;
        }
        undoFailed.forEach(compaction -> exchange(before, after, compaction.before, compaction.after));
    }

    /** Splits for the rows that only the older image has, in commit order. */
    List<FileSplit> removals() {
        return splits(before, after, true);
    }

    /** Splits for the rows that only the newer image has, in commit order. */
    List<FileSplit> additions() {
        return splits(after, before, false);
    }

    /** The files that the removals need and the newer image does not hold, which expiry may have deleted. */
    Set<String> oldFiles() {
        Set<String> locations = new TreeSet<>();
        before.forEach((location, file) -> {
            LiveFile now = after.get(location);
            if (now == null) {
                locations.add(location);
            }
            (now == null ? file.deletions() : file.deletionsNotIn(now))
                    .forEach(deletion -> locations.add(deletion.file().location()));
        });
        return locations;
    }

    private void set(String location, @Nullable LiveFile old, @Nullable LiveFile now) {
        boolean same = LiveFile.same(old, now);
        before.compute(location, (key, unused) -> same ? null : old);
        after.compute(location, (key, unused) -> same ? null : now);
    }

    /** If one side holds the given files in just that state, puts others with the same rows in their place. */
    private static boolean exchange(
            Map<String, LiveFile> side,
            Map<String, LiveFile> opposite,
            Map<String, LiveFile> given,
            Map<String, LiveFile> taken) {
        Set<String> locations = Sets.union(given.keySet(), taken.keySet());
        if (!locations.stream().allMatch(location -> LiveFile.same(side.get(location), given.get(location)))) {
            return false;
        }
        for (String location : locations) {
            LiveFile file = taken.get(location);
            if (LiveFile.same(file, opposite.get(location))) {
                side.remove(location);
                opposite.remove(location);
            } else {
                side.compute(location, (key, unused) -> file);
            }
        }
        return true;
    }

    private static List<FileSplit> splits(Map<String, LiveFile> side, Map<String, LiveFile> opposite, boolean removal) {
        List<FileSplit> splits = new ArrayList<>();
        for (LiveFile file :
                side.values().stream().sorted(LiveFile.COMMIT_ORDER).toList()) {
            LiveFile other = opposite.get(file.location());
            if (other == null || !file.deletesAllOf(other)) {
                splits.add(FileSplit.whole(0, file, other, removal));
            }
        }
        return splits;
    }
}
