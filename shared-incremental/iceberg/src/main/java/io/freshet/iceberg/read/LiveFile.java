package io.freshet.iceberg.read;

import java.io.Serializable;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.jspecify.annotations.Nullable;

/**
 * A data file of an image, with all that deletes rows from it.
 *
 * @param file has statistics for the table's identifier fields only
 * @param sequence its data sequence number, or the largest long if it is staged
 * @param ordinal its place among the files of its commit
 * @param deleted the positions that the image's tail deletes
 */
public record LiveFile(
        DataFile file, PartitionSpec spec, long sequence, long ordinal, List<Deletion> deletions, Positions deleted)
        implements Serializable {
    static final Comparator<LiveFile> COMMIT_ORDER = Comparator.comparingLong(LiveFile::sequence)
            .thenComparingLong(LiveFile::ordinal)
            .thenComparing(LiveFile::location);

    public String location() {
        return file.location();
    }

    /** The number of rows, deleted ones included. */
    public long rows() {
        return file.recordCount();
    }

    /** Whether all that deletes from the other state of this file deletes from this one too. */
    boolean deletesAllOf(LiveFile other) {
        return other.deleted.minus(deleted).isEmpty()
                && other.deletionsNotIn(this).isEmpty();
    }

    /** Whether two states of one file, either of which may be absent, are sure to hold the same rows. */
    static boolean same(@Nullable LiveFile first, @Nullable LiveFile second) {
        if (first == null || second == null) {
            return first == null && second == null;
        }
        return first.deletesAllOf(second) && second.deletesAllOf(first);
    }

    List<Deletion> deletionsNotIn(LiveFile other) {
        Set<String> ids = other.deletions.stream().map(Deletion::id).collect(Collectors.toSet());
        return deletions.stream()
                .filter(deletion -> !ids.contains(deletion.id()))
                .toList();
    }

    /** The same file without the rows from a position on. */
    LiveFile cutAt(long end) {
        return new LiveFile(file, spec, sequence, ordinal, deletions, deleted.union(Positions.range(end, rows())));
    }

    /** The values of its identity partitions, by the id of their source field. */
    Map<Integer, ?> identityValues() {
        Map<Integer, Object> values = new HashMap<>();
        for (int index = 0; index < spec.fields().size(); index++) {
            PartitionField field = spec.fields().get(index);
            if (field.transform().isIdentity()) {
                values.put(field.sourceId(), file.partition().get(index, Object.class));
            }
        }
        return values;
    }

    void checkReadable() {
        Failures.checkReadable(file);
        deletions.forEach(deletion -> Failures.checkReadable(deletion.file()));
    }
}
