package io.freshet.iceberg.schema;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.Options;
import io.freshet.engine.type.Schema;
import java.util.List;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.Table;

/**
 * How a new table is stored. The partitioning and the sort order refer to the columns that they were parsed for, as
 * {@link IcebergTypes#toIceberg} numbers them.
 */
public record TableLayout(int formatVersion, PartitionSpec partitioning, SortOrder sortOrder) {
    public static final String FORMAT_VERSION = "format_version";
    public static final String PARTITIONING = "partitioning";
    /** What a sink calls {@link #PARTITIONING}. */
    public static final String PARTITION_BY = "partition_by";

    public static final String SORTED_BY = "sorted_by";

    /** Neither partitioned nor sorted. */
    public static TableLayout plain(int formatVersion) {
        return new TableLayout(formatVersion, PartitionSpec.unpartitioned(), SortOrder.unsorted());
    }

    /**
     * Reads the layout's options, such as {@code partitioning = 'day(ts), bucket(id, 8), region'} and
     * {@code sorted_by = 'a, b DESC NULLS LAST'}.
     *
     * @throws FreshetException with {@link ErrorCode#INVALID_OPTION} if they are misspelt or do not fit the columns
     */
    public static TableLayout parse(Options options, Schema columns) {
        int formatVersion = options.number(FORMAT_VERSION, 2, 3).orElse(2L).intValue();
        String partitionOption = options.get(PARTITION_BY).isPresent() ? PARTITION_BY : PARTITIONING;
        return new TableLayout(
                formatVersion,
                options.get(partitionOption)
                        .map(text -> new LayoutParser(partitionOption, text, columns).partitioning())
                        .orElse(PartitionSpec.unpartitioned()),
                options.get(SORTED_BY)
                        .map(text -> new LayoutParser(SORTED_BY, text, columns).sortOrder())
                        .orElse(SortOrder.unsorted()));
    }

    /** Whether a table has the partitioning and the sort order that this layout asks for, if it asks for any. */
    public boolean isMetBy(Table table) {
        return (partitioning.isUnpartitioned() || terms(partitioning).equals(terms(table.spec())))
                && (sortOrder.isUnsorted() || terms(sortOrder).equals(terms(table.sortOrder())));
    }

    private static List<String> terms(PartitionSpec spec) {
        return spec.fields().stream()
                .map(field -> field.transform() + " " + spec.schema().findColumnName(field.sourceId()))
                .toList();
    }

    private static List<String> terms(SortOrder order) {
        return order.fields().stream()
                .map(field -> "%s %s %s %s"
                        .formatted(
                                field.transform(),
                                order.schema().findColumnName(field.sourceId()),
                                field.direction(),
                                field.nullOrder()))
                .toList();
    }
}
