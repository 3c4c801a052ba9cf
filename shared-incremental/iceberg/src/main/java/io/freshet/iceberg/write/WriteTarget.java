package io.freshet.iceberg.write;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.iceberg.schema.OwnFiles;
import java.io.Serializable;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;
import org.apache.iceberg.util.PropertyUtil;

/** What a task must know of a table in order to write files for it, with no access to the catalog. */
public final class WriteTarget implements Serializable {
    private static final long serialVersionUID = 1L;

    /** A writer holds one compressed row group in memory, so a table may ask for smaller ones but not larger. */
    public static final long MAX_ROW_GROUP_BYTES = 32L << 20;

    /** Sorted row groups have narrow bounds, so a selective scan can skip most small ones. */
    private static final long MAX_SORTED_ROW_GROUP_BYTES = 2L << 20;

    /** File systems limit a folder's name to 255 bytes, and S3 a whole key to 1,024. */
    private static final int LONGEST_PARTITION_PATH = 250;

    private final String name;
    private final String prefix;
    private final FileIO io;
    private final LocationProvider locations;
    private final org.apache.iceberg.Schema schema;
    private final PartitionSpec spec;
    private final SortOrder order;
    private final MetricsConfig metrics;
    private final long rowGroupBytes;

    private WriteTarget(Table table) {
        name = table.name();
        prefix = OwnFiles.prefix(table);
        io = table.io();
        locations = table.locationProvider();
        schema = table.schema();
        spec = table.spec();
        order = table.sortOrder();
        metrics = MetricsConfig.forTable(table);
        rowGroupBytes = Math.min(
                order.isSorted() ? MAX_SORTED_ROW_GROUP_BYTES : MAX_ROW_GROUP_BYTES,
                PropertyUtil.propertyAsLong(
                        table.properties(), TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES, MAX_ROW_GROUP_BYTES));
    }

    /** Refuses a table that is encrypted. */
    public static WriteTarget of(Table table) {
        if (table.properties().containsKey(TableProperties.ENCRYPTION_TABLE_KEY)) {
            throw new FreshetException(
                    ErrorCode.NOT_SUPPORTED,
                    "writing to Iceberg table \"%s\" is not supported, because it is encrypted"
                            .formatted(table.name()));
        }
        return new WriteTarget(table);
    }

    public FileIO io() {
        return io;
    }

    /** Where the table keeps a data file of this name, which includes its extension and gains the mark of our own files. */
    public String newDataLocation(String fileName) {
        return locations.newDataLocation(prefix + fileName);
    }

    /** The same, in the folder of a partition, unless its values are too long to name one. */
    String newDataLocation(Placement placement, String fileName) {
        StructLike partition = placement.partition();
        return partition == null || placement.spec().partitionToPath(partition).length() > LONGEST_PARTITION_PATH
                ? newDataLocation(fileName)
                : locations.newDataLocation(placement.spec(), partition, prefix + fileName);
    }

    /** Whether two states of one table partition and sort new files alike. */
    public boolean hasLayoutOf(WriteTarget other) {
        return spec.equals(other.spec) && order.equals(other.order);
    }

    SortOrder order() {
        return order;
    }

    String name() {
        return name;
    }

    org.apache.iceberg.Schema schema() {
        return schema;
    }

    PartitionSpec spec() {
        return spec;
    }

    MetricsConfig metrics() {
        return metrics;
    }

    long rowGroupBytes() {
        return rowGroupBytes;
    }
}
