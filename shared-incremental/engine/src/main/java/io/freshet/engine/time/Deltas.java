package io.freshet.engine.time;

import io.freshet.engine.data.Column;
import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.type.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Small steps on deltas and their streams that the operators here share. */
final class Deltas {
    private Deltas() {}

    /** Streams that are each made when the one before has ended. */
    @SafeVarargs
    static DeltaStream phases(Supplier<DeltaStream>... phases) {
        List<Supplier<DeltaStream>> all = new ArrayList<>();
        for (Supplier<DeltaStream> phase : phases) {
            all.add(phase);
        }
        return DeltaStream.concat(all, Supplier::get);
    }

    /** A phase that gives no rows. */
    static Supplier<DeltaStream> silently(Runnable action) {
        return () -> {
            action.run();
            return DeltaStream.empty();
        };
    }

    /** What a function makes of each delta that has rows. It must give streams that need no closing. */
    static DeltaStream flatMap(DeltaStream input, Function<Delta, DeltaStream> function) {
        return new DeltaStream() {
            private DeltaStream current = DeltaStream.empty();

            @Override
            public @Nullable Delta next() {
                while (true) {
                    Delta result = current.next();
                    Delta more = result == null ? input.next() : null;
                    if (more == null) {
                        return result;
                    }
                    current = more.size() == 0 ? DeltaStream.empty() : function.apply(more);
                }
            }

            @Override
            public void close() {
                input.close();
            }
        };
    }

    static int[] rows(int size, IntPredicate chosen) {
        int[] rows = new int[size];
        int count = 0;
        for (int row = 0; row < size; row++) {
            if (chosen.test(row)) {
                rows[count++] = row;
            }
        }
        return count == size ? rows : Arrays.copyOf(rows, count);
    }

    static Delta where(Delta delta, IntPredicate chosen) {
        int[] rows = rows(delta.size(), chosen);
        return rows.length == delta.size() ? delta : delta.take(rows, rows.length);
    }

    static boolean anyNull(List<Column> columns, int row) {
        for (Column column : columns) {
            if (column.isNull(row)) {
                return true;
            }
        }
        return false;
    }

    static Delta beside(List<Column> left, List<Column> right, int size, long[] weights) {
        return new Delta(size, Stream.concat(left.stream(), right.stream()).toList(), weights);
    }

    static List<Column> nulls(List<Type> types, int size) {
        int[] none = new int[size];
        Arrays.fill(none, -1);
        return types.stream()
                .map(type -> ColumnBuilder.of(type, 1).build().take(none, size))
                .toList();
    }
}
