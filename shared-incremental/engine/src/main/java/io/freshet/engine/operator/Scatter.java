package io.freshet.engine.operator;

import io.freshet.engine.data.Delta;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.function.ObjIntConsumer;

/** Deals out the rows of a delta. */
public final class Scatter {
    private Scatter() {}

    /** Gives each target that has rows those rows, in order. */
    public static void rows(Delta delta, int targets, IntUnaryOperator targetOfRow, ObjIntConsumer<Delta> receiver) {
        int[] chosen = new int[delta.size()];
        int[] counts = new int[targets];
        for (int row = 0; row < chosen.length; row++) {
            chosen[row] = targetOfRow.applyAsInt(row);
            counts[chosen[row]]++;
        }
        int[][] rows = new int[targets][];
        Arrays.setAll(rows, target -> new int[counts[target]]);
        Arrays.fill(counts, 0);
        for (int row = 0; row < chosen.length; row++) {
            rows[chosen[row]][counts[chosen[row]]++] = row;
        }
        for (int target = 0; target < targets; target++) {
            if (counts[target] > 0) {
                receiver.accept(
                        counts[target] == delta.size() ? delta : delta.take(rows[target], counts[target]), target);
            }
        }
    }

    /** The first {@code count} of these rows, in batches of the usual size. */
    public static List<Delta> batches(Delta delta, int[] rows, int count) {
        List<Delta> batches = new ArrayList<>();
        for (int start = 0; start < count; start += Delta.BATCH_ROWS) {
            int size = Math.min(Delta.BATCH_ROWS, count - start);
            batches.add(delta.take(Arrays.copyOfRange(rows, start, start + size), size));
        }
        return batches;
    }
}
