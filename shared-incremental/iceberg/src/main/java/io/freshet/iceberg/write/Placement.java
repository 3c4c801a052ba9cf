package io.freshet.iceberg.write;

import org.apache.iceberg.ContentFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.StructLike;
import org.jspecify.annotations.Nullable;

/**
 * What a manifest says of all the rows in a file.
 *
 * @param partition absent if the spec is unpartitioned
 */
public record Placement(PartitionSpec spec, @Nullable StructLike partition, SortOrder order) {
    /** Unsorted, in the partition of this file. */
    static Placement beside(ContentFile<?> file, PartitionSpec spec) {
        return new Placement(spec, spec.isPartitioned() ? file.partition() : null, SortOrder.unsorted());
    }

    Placement sortedBy(SortOrder newOrder) {
        return new Placement(spec, partition, newOrder);
    }
}
