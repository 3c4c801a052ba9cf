package io.freshet.engine.data;

import io.freshet.engine.type.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Small steps on deltas and their streams that operators share. */
public final class Deltas {
    private Deltas() {}

    /** Streams that are each made when the one before has ended. */
    @SafeVarargs
    public static DeltaStream phases(Supplier<DeltaStream>... phases) {
        List<Supplier<DeltaStream>> all = new ArrayList<>();
        for (Supplier<DeltaStream> phase : phases) {
            all.add(phase);
        }
        return inTurn(all);
    }

    /** A phase that gives no rows. */
    public static Supplier<DeltaStream> silently(Runnable action) {
        return () -> {
            action.run();
            return DeltaStream.empty();
        };
    }

    /** The streams in turn, each made only once the one before has ended. */
    public static DeltaStream inTurn(List<Supplier<DeltaStream>> streams) {
        return DeltaStream.concat(streams, Supplier::get);
    }

    /** A stream for each delta that has rows. The next delta is not pulled until that stream has ended. */
    public static DeltaStream flatMap(DeltaStream input, Function<Delta, DeltaStream> expand) {
        return new DeltaStream() {
            private DeltaStream current = DeltaStream.empty();

            @Override
            public @Nullable Delta next() {
                Delta output = current.next();
                while (output == null) {
                    current.close();
                    current = DeltaStream.empty();
                    Delta delta = input.next();
                    if (delta == null) {
                        return null;
                    }
                    if (delta.size() > 0) {
                        current = expand.apply(delta);
                        output = current.next();
                    }
                }
                return output;
            }

            @Override
            public void close() {
                try (input) {
                    current.close();
                }
            }
        };
    }

    public static int[] rows(int size, IntPredicate chosen) {
        int[] rows = new int[size];
        int count = 0;
        for (int row = 0; row < size; row++) {
            if (chosen.test(row)) {
                rows[count++] = row;
            }
        }
        return count == size ? rows : Arrays.copyOf(rows, count);
    }

    public static Delta where(Delta delta, IntPredicate chosen) {
        int[] rows = rows(delta.size(), chosen);
        return rows.length == delta.size() ? delta : delta.take(rows, rows.length);
    }

    public static boolean anyNull(List<Column> columns, int row) {
        for (Column column : columns) {
            if (column.isNull(row)) {
                return true;
            }
        }
        return false;
    }

    public static Delta beside(List<Column> left, List<Column> right, int size, long[] weights) {
        return new Delta(size, Stream.concat(left.stream(), right.stream()).toList(), weights);
    }

    public static List<Column> nulls(List<Type> types, int size) {
        int[] none = new int[size];
        Arrays.fill(none, -1);
        return types.stream()
                .map(type -> ColumnBuilder.of(type, 1).build().take(none, size))
                .toList();
    }
}
