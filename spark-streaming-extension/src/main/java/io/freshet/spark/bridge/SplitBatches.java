package io.freshet.spark.bridge;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.source.Split;
import io.freshet.engine.source.SplitReader;
import io.freshet.engine.type.Type;
import io.freshet.runtime.subscribe.EpochChanges;
import java.util.Arrays;
import java.util.List;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/**
 * Reads Freshet's splits as Spark's batches, a partition for each lane.
 *
 * @param changes whether a last column says of each row if it was inserted or deleted
 */
public record SplitBatches(List<Type> types, boolean changes) implements PartitionReaderFactory {
    private static final int MOST_ORDERED_PARTITIONS = 64;
    private static final Column OPERATIONS = JavaValues.inserts(
                    List.of(Type.VARCHAR), List.of(List.of("Insert"), List.of("Delete")))
            .column(0);

    private interface Part extends InputPartition {
        DeltaStream open();
    }

    private record Lane(List<Split> splits, SplitReader.Factory readers) implements Part {
        @Override
        public DeltaStream open() {
            SplitReader reader = readers.create();
            DeltaStream deltas = reader.read(splits, badInput -> {});
            return new DeltaStream() {
                @Override
                public @Nullable Delta next() {
                    return deltas.next();
                }

                @Override
                public void close() {
                    try (reader) {
                        deltas.close();
                    }
                }
            };
        }
    }

    private record Epochs(List<EpochChanges> epochs) implements Part {
        @Override
        public DeltaStream open() {
            return DeltaStream.concat(epochs, EpochChanges::read);
        }
    }

    public static InputPartition[] partitions(List<Split> splits, SplitReader.Factory readers) {
        return splits.stream()
                .collect(Collectors.groupingBy(Split::lane, TreeMap::new, Collectors.toList()))
                .values()
                .stream()
                .map(lane -> new Lane(lane, readers))
                .toArray(InputPartition[]::new);
    }

    /** Partitions that keep the order of the splits, whatever their lanes. */
    public static InputPartition[] inOrder(List<Split> splits, SplitReader.Factory readers) {
        return runs(splits, part -> new Lane(part, readers));
    }

    public static InputPartition[] ofEpochs(List<EpochChanges> epochs) {
        return runs(epochs, Epochs::new);
    }

    private static <T> InputPartition[] runs(List<T> pieces, Function<List<T>, Part> join) {
        return Lists.partition(pieces, pieces.size() / MOST_ORDERED_PARTITIONS + 1).stream()
                .map(part -> join.apply(List.copyOf(part)))
                .toArray(InputPartition[]::new);
    }

    @Override
    public boolean supportColumnarReads(InputPartition partition) {
        return true;
    }

    @Override
    public PartitionReader<InternalRow> createReader(InputPartition partition) {
        throw new UnsupportedOperationException("Freshet reads columns");
    }

    @Override
    public PartitionReader<ColumnarBatch> createColumnarReader(InputPartition partition) {
        DeltaStream deltas = ((Part) partition).open();
        return new PartitionReader<>() {
            private @Nullable Delta current;

            @Override
            public boolean next() {
                current = deltas.next();
                return current != null;
            }

            @Override
            public ColumnarBatch get() {
                return batchOf(requireNonNull(current));
            }

            @Override
            public void close() {
                deltas.close();
            }
        };
    }

    private ColumnarBatch batchOf(Delta delta) {
        for (int row = 0; row < delta.size(); row++) {
            checkState(delta.weight(row) == 1 || (changes && delta.weight(row) == -1), "A split gives single rows");
        }
        if (!changes) {
            return SparkVector.batch(types, delta.columns(), delta.size());
        }
        int[] operations = new int[delta.size()];
        Arrays.setAll(operations, row -> delta.weight(row) > 0 ? 0 : 1);
        return SparkVector.batch(
                Stream.concat(types.stream(), Stream.of(Type.VARCHAR)).toList(),
                Stream.concat(delta.columns().stream(), Stream.of(OPERATIONS.take(operations, operations.length)))
                        .toList(),
                delta.size());
    }
}
