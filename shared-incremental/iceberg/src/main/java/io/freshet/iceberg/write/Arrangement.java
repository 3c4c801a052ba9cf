package io.freshet.iceberg.write;

import com.google.common.collect.ImmutableList;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.Delta;
import io.freshet.engine.memory.MemoryBudget;
import io.freshet.engine.memory.Scratch;
import io.freshet.engine.plan.SortKey;
import io.freshet.engine.row.RowCodec;
import io.freshet.engine.row.SortKeyCodec;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.iceberg.read.LiveFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.apache.iceberg.NullOrder;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.SortDirection;
import org.apache.iceberg.SortField;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.transforms.UnknownTransform;
import org.jspecify.annotations.Nullable;

/**
 * Hands rows on a partition at a time and in the table's sort order, so that one open file serves any number of
 * partitions. Rows wait for {@link #drain} in bounded memory, unless the table needs neither: then they pass straight
 * through. Weights travel with their rows and mean nothing here.
 */
public final class Arrangement implements AutoCloseable {
    private final int width;
    private final List<BoundTransform> partitionFields = new ArrayList<>();
    private final List<BoundTransform> keyFields = new ArrayList<>();
    private final SortKeyCodec keyCodec;
    private final RowCodec partitionCodec;
    private final RowSorter sorter;
    private final BiConsumer<Placement, Delta> output;
    private Placement placement;
    /** The encoded partition of {@link #placement}, while draining. */
    private @Nullable BytesColumn current;

    /** How much memory waiting rows may take, and where the rest go. */
    public record Room(Scratch scratch, long bytes) {
        /** For work that runs outside the process's budget. It spills to the system's temporary folder. */
        public static Room temporary() {
            long bytes = 32L << 20;
            return new Room(new Scratch(new MemoryBudget(bytes), Path.of(System.getProperty("java.io.tmpdir"))), bytes);
        }
    }

    private Arrangement(
            WriteTarget target,
            Schema columns,
            Placement first,
            List<PartitionField> fields,
            Room room,
            BiConsumer<Placement, Delta> output) {
        this.output = output;
        width = columns.size();
        SortOrder order = isKnown(target.order()) ? target.order() : SortOrder.unsorted();
        placement = first.sortedBy(order);
        List<SortKey> keys = new ArrayList<>();
        for (PartitionField field : fields) {
            keys.add(new SortKey(keys.size(), false, true));
            partitionFields.add(new BoundTransform(target, columns, field.sourceId(), field.transform()));
        }
        keyFields.addAll(partitionFields);
        for (SortField field : order.fields()) {
            keys.add(new SortKey(
                    keys.size(), field.direction() == SortDirection.DESC, field.nullOrder() == NullOrder.NULLS_FIRST));
            keyFields.add(new BoundTransform(target, columns, field.sourceId(), field.transform()));
        }
        keyCodec = new SortKeyCodec(keyFields.stream().map(BoundTransform::type).toList(), keys);
        partitionCodec =
                new RowCodec(partitionFields.stream().map(BoundTransform::type).toList());
        sorter = new RowSorter(
                ImmutableList.<Type>builder()
                        .addAll(columns.types())
                        .add(Type.VARBINARY)
                        .build(),
                room.scratch(),
                room.bytes());
    }

    /** For new rows, which take the table's current partitioning. */
    public static Arrangement of(WriteTarget target, Schema columns, Room room, BiConsumer<Placement, Delta> output) {
        PartitionSpec spec = target.spec();
        return new Arrangement(
                target,
                columns,
                new Placement(spec, null, SortOrder.unsorted()),
                spec.isPartitioned() ? spec.fields() : List.of(),
                room,
                output);
    }

    /** For rows that stay in the partition of a file, whose spec need not be the current one. */
    public static Arrangement beside(
            LiveFile file, WriteTarget target, Schema columns, Room room, BiConsumer<Placement, Delta> output) {
        return new Arrangement(target, columns, Placement.beside(file.file(), file.spec()), List.of(), room, output);
    }

    /** Refuses a table whose partition values cannot be computed from these columns. */
    public static void check(WriteTarget target, Schema columns) {
        of(target, columns, Room.temporary(), (placement, rows) -> {}).close();
    }

    /** The placement of every row, if rows pass straight through. */
    public Optional<Placement> direct() {
        return keyFields.isEmpty() ? Optional.of(placement) : Optional.empty();
    }

    public void add(Delta rows) {
        if (rows.size() == 0) {
            return;
        }
        if (keyFields.isEmpty()) {
            output.accept(placement, rows);
            return;
        }
        List<Column> columns = new ArrayList<>(rows.columns());
        columns.add(keyCodec.encode(apply(keyFields, rows), rows.size()));
        sorter.add(rows.withColumns(columns));
    }

    /** Hands on the waiting rows. All rows of a partition come together, with one and the same placement. */
    public void drain() {
        sorter.drain(sorted -> split(sorted.withColumns(sorted.columns().subList(0, width))));
        current = null;
    }

    @Override
    public void close() {
        sorter.close();
    }

    private void split(Delta rows) {
        if (partitionFields.isEmpty()) {
            output.accept(placement, rows);
            return;
        }
        List<Column> values = apply(partitionFields, rows);
        BytesColumn partitions = partitionCodec.encode(values, rows.size());
        int start = 0;
        while (start < rows.size()) {
            if (current == null || !partitions.sameBytes(start, current, 0)) {
                current = partitions.take(new int[] {start}, 1);
                placement = placementOf(values, start);
            }
            int end = start + 1;
            while (end < rows.size() && partitions.sameBytes(end, partitions, start)) {
                end++;
            }
            int count = end - start;
            output.accept(
                    placement,
                    count == rows.size()
                            ? rows
                            : rows.take(IntStream.range(start, end).toArray(), count));
            start = end;
        }
    }

    private Placement placementOf(List<Column> values, int row) {
        PartitionData partition = new PartitionData(placement.spec().partitionType());
        for (int field = 0; field < values.size(); field++) {
            partition.set(field, partitionFields.get(field).value(values.get(field), row));
        }
        return new Placement(placement.spec(), partition, placement.order());
    }

    private static List<Column> apply(List<BoundTransform> transforms, Delta rows) {
        return transforms.stream().map(transform -> transform.apply(rows)).toList();
    }

    /** A sort order is only advice, so files are written unsorted if it has a transform from a later Iceberg. */
    private static boolean isKnown(SortOrder order) {
        return order.fields().stream().noneMatch(field -> field.transform() instanceof UnknownTransform);
    }
}
