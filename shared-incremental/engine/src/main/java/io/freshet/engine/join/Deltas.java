package io.freshet.engine.join;

import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Ways to cut deltas and to expand streams of them. */
final class Deltas {
    private Deltas() {}

    /** The rows that pass a test, with their weights. */
    static Delta where(Delta delta, IntPredicate test) {
        int[] rows = new int[delta.size()];
        int count = 0;
        for (int row = 0; row < rows.length; row++) {
            if (test.test(row)) {
                rows[count++] = row;
            }
        }
        return count == rows.length ? delta : delta.take(rows, count);
    }

    /** The streams in turn, each made only once the one before has ended. */
    static DeltaStream inTurn(List<Supplier<DeltaStream>> streams) {
        return DeltaStream.concat(streams, Supplier::get);
    }

    /** A stream for each delta that has rows. The next delta is not pulled until that stream has ended. */
    static DeltaStream flatMap(DeltaStream input, Function<Delta, DeltaStream> expand) {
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
}
