package io.freshet.iceberg.write;

import static com.google.common.base.Preconditions.checkArgument;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.Column;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.iceberg.read.RowLineage;
import io.freshet.iceberg.read.StagedFile;
import io.freshet.iceberg.schema.IcebergTypes;
import java.util.List;
import java.util.Objects;
import org.apache.iceberg.ContentFileParser;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.types.Types.NestedField;

/**
 * Writes one Parquet data file. Rows take the positions 0, 1, 2 and so on, in the order of writing.
 *
 * <p>A writer belongs to one thread. It touches storage only when a row group is full or the file is finished, and it
 * replaces any file at its location. After a failure, only {@link #abort} may be called.
 */
public final class DataFileWriter {
    private final WriteTarget target;
    private final Placement placement;
    private final String location;
    private final ParquetFile file;

    /** Columns bind to the table's by name. The table's other columns are left out, and so read as NULL. */
    DataFileWriter(WriteTarget target, Schema schema, Placement placement, String location) {
        checkArgument(
                placement.spec().isPartitioned() == (placement.partition() != null),
                "The partition does not fit the spec");
        this.placement = placement;
        this.target = target;
        this.location = location;
        checkOmitted(target, schema);
        List<NestedField> fields =
                schema.fields().stream().map(column -> bind(target, column)).toList();
        file = new ParquetFile(target, fields, schema.types(), location);
    }

    /** An unsorted file of an unpartitioned table. An {@link Arrangement} and a {@link RollingWriter} write any table. */
    public DataFileWriter(WriteTarget target, Schema schema, String location) {
        this(target, schema, new Placement(target.spec(), null, SortOrder.unsorted()), location);
    }

    /** Appends the first {@code size} rows of these columns. A NULL in a required field is refused by name. */
    public void write(List<Column> columns, int size) {
        file.write(columns, size);
    }

    public long rows() {
        return file.rows();
    }

    /** Roughly the size that the file would have if it were finished now. */
    public long bytes() {
        return file.bytes();
    }

    public StagedFile finish() {
        ParquetFile.Summary summary = file.finish(target.metrics());
        DataFile data = DataFiles.builder(placement.spec())
                .withPartition(placement.partition())
                .withSortOrder(placement.order())
                .withPath(location)
                .withFormat(FileFormat.PARQUET)
                .withFileSizeInBytes(summary.bytes())
                .withMetrics(summary.metrics())
                .withSplitOffsets(summary.splitOffsets())
                .build();
        return new StagedFile(
                location, data.recordCount(), summary.bytes(), ContentFileParser.toJson(data, placement.spec()));
    }

    /** Removes what has been written, as far as storage allows. It never fails, and does nothing to a finished file. */
    public void abort() {
        file.abort();
    }

    private static NestedField bind(WriteTarget target, Field column) {
        NestedField field = RowLineage.field(column.name())
                .filter(lineage -> target.schema().asStruct().field(column.name()) == null)
                .orElseGet(() -> IcebergTypes.bind(column.name(), target.schema(), target.name()));
        if (!IcebergTypes.matches(column.type(), field.type())
                && !IcebergTypes.fromField(field).equals(column.type())) {
            throw new FreshetException(
                    ErrorCode.INVALID_STATEMENT,
                    "column \"%s\" is %s, but %s in Iceberg table \"%s\""
                            .formatted(column.name(), column.type(), field.type(), target.name()));
        }
        return field;
    }

    /** A field that a file lacks reads as its initial default, which must be what a writer would have stored. */
    private static void checkOmitted(WriteTarget target, Schema schema) {
        for (NestedField field : target.schema().columns()) {
            if (schema.indexOf(field.name()) < 0
                    && (field.isRequired() || !Objects.equals(field.initialDefault(), field.writeDefault()))) {
                throw new FreshetException(
                        ErrorCode.INVALID_STATEMENT,
                        "Iceberg table \"%s\" requires column \"%s\"; supply it, or use another table"
                                .formatted(target.name(), field.name()));
            }
        }
    }
}
