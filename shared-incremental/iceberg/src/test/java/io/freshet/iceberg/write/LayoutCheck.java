package io.freshet.iceberg.write;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.freshet.engine.Options;
import io.freshet.engine.type.Schema;
import io.freshet.iceberg.schema.TableLayout;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.SortOrderComparators;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetReaders;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Comparators;

/** Checks what manifests say of files against what Iceberg's own reader, transforms and comparators find in them. */
public final class LayoutCheck {
    private LayoutCheck() {}

    public static TableLayout layout(Schema columns, int version, String partitioning, String sortedBy) {
        Map<String, String> options =
                Map.of("format_version", "" + version, "partitioning", partitioning, "sorted_by", sortedBy);
        return TableLayout.parse(new Options("view", options), columns);
    }

    /** Every row is in its file's partition, a file that claims an order has it, and deletes share their file's partition. */
    public static List<DataFile> checkFiles(Table table) {
        table.refresh();
        List<DataFile> files = new ArrayList<>();
        for (FileScanTask task : all(table.newScan().planFiles())) {
            DataFile file = task.file();
            files.add(file);
            Comparator<StructLike> partitions = Comparators.forType(task.spec().partitionType());
            List<StructLike> rows = stored(table, file);
            for (StructLike row : rows) {
                PartitionKey key = new PartitionKey(task.spec(), table.schema());
                key.partition(row);
                assertThat(partitions.compare(key, file.partition()))
                        .as("%s in %s", key, file.partition())
                        .isZero();
            }
            if (file.sortOrderId() != null && file.sortOrderId() != 0) {
                assertThat(rows)
                        .isSortedAccordingTo(SortOrderComparators.forSchema(
                                table.schema(), table.sortOrders().get(file.sortOrderId())));
            }
            assertThat(task.deletes()).allSatisfy(deletes -> {
                assertThat(deletes.specId()).isEqualTo(file.specId());
                assertThat(partitions.compare(deletes.partition(), file.partition()))
                        .isZero();
            });
        }
        return files;
    }

    /** A scan for each value of a column, which prunes partitions, finds all the rows that have it. */
    public static void checkPruning(Table table, String column) {
        int position = table.schema().columns().indexOf(table.schema().findField(column));
        Map<Object, Integer> counts = new HashMap<>();
        GenericRows.records(table)
                .forEach(record -> counts.merge(internal(table, record).get(position, Object.class), 1, Integer::sum));
        counts.forEach((value, count) -> {
            Expression filter = value == null ? Expressions.isNull(column) : Expressions.equal(column, value);
            assertThat(all(IcebergGenerics.read(table).where(filter).build()))
                    .as("%s", filter)
                    .hasSize(count);
        });
    }

    private static List<StructLike> stored(Table table, DataFile file) {
        CloseableIterable<Record> records = Parquet.read(table.io().newInputFile(file.location()))
                .project(table.schema())
                .createReaderFunc(message -> GenericParquetReaders.buildReader(table.schema(), message))
                .build();
        return all(records).stream().map(record -> internal(table, record)).toList();
    }

    private static StructLike internal(Table table, Record record) {
        return new InternalRecordWrapper(table.schema().asStruct()).wrap(record);
    }

    private static <T> List<T> all(CloseableIterable<T> items) {
        try (items) {
            return Lists.newArrayList(items);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
