package io.freshet.engine.operator;

import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.memory.DeltaBuffer;
import io.freshet.engine.memory.Scratch;
import io.freshet.engine.row.Keys;
import io.freshet.engine.row.RowCodec;
import io.freshet.engine.type.Type;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The net changes of a stream: each row once, with its total weight, and all removals before any addition. */
public final class Consolidation implements DeltaStream {
    private final DeltaStream removals;
    private final DeltaBuffer additions;
    private @Nullable DeltaStream adding;

    private Consolidation(DeltaStream input, List<Type> types, Scratch scratch) {
        RowCodec codec = new RowCodec(types);
        DeltaBuffer positive = new DeltaBuffer(types, scratch);
        additions = positive;
        removals = new Buckets(
                        input, types, IntStream.range(0, types.size()).boxed().toList(), scratch)
                .flatMap(bucket -> {
                    Delta totals = totals(bucket, codec);
                    withSign(totals, 1).forEach(positive::add);
                    return withSign(totals, -1);
                });
    }

    /** Reads all of the input, in bounded memory. */
    public static DeltaStream of(DeltaStream input, List<Type> types, Scratch scratch) {
        return new Consolidation(input, types, scratch);
    }

    /** For each row, the first row with the same key. */
    public static int[] firstOccurrences(Keys keys) {
        return firstOccurrences(keys, null);
    }

    /** For each row, the first row with the same key and, if there are values, the same value. */
    public static int[] firstOccurrences(Keys keys, @Nullable Keys values) {
        int[] slots = new int[Integer.highestOneBit(Math.max(1, keys.size())) * 4];
        int[] first = new int[keys.size()];
        for (int row = 0; row < first.length; row++) {
            long hash = values == null ? keys.hashAt(row) : 31 * keys.hashAt(row) + values.hashAt(row);
            int slot = (int) hash & (slots.length - 1);
            while (slots[slot] != 0
                    && !((values == null || values.same(row, slots[slot] - 1)) && keys.same(row, slots[slot] - 1))) {
                slot = (slot + 1) & (slots.length - 1);
            }
            if (slots[slot] == 0) {
                slots[slot] = row + 1;
            }
            first[row] = slots[slot] - 1;
        }
        return first;
    }

    /** The same rows, where the first of equal ones has their total weight and the others have none. */
    public static Delta totals(Delta delta, RowCodec codec) {
        int[] first = firstOccurrences(Keys.of(codec.encode(delta.columns(), delta.size())));
        long[] weights = new long[delta.size()];
        for (int row = 0; row < first.length; row++) {
            weights[first[row]] = Math.addExact(weights[first[row]], delta.weight(row));
        }
        return new Delta(delta.size(), delta.columns(), weights);
    }

    @Override
    public @Nullable Delta next() {
        if (adding == null) {
            Delta delta = removals.next();
            if (delta != null) {
                return delta;
            }
            adding = additions.drain();
        }
        return adding.next();
    }

    private static List<Delta> withSign(Delta delta, int sign) {
        int[] rows = IntStream.range(0, delta.size())
                .filter(row -> Long.signum(delta.weight(row)) == sign)
                .toArray();
        return Scatter.batches(delta, rows, rows.length);
    }

    @Override
    public void close() {
        removals.close();
        additions.close();
    }
}
