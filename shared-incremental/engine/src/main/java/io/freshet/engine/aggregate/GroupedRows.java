package io.freshet.engine.aggregate;

import io.freshet.engine.data.Column;
import io.freshet.engine.row.Keys;
import java.util.List;

/** Some rows of a batch: the first {@code count} of {@code rows}, which index everything else here. */
final class GroupedRows {
    final int[] rows;
    final int count;
    final Keys keys;
    final int[] slots;
    final List<Column> arguments;
    final long[] weights;

    GroupedRows(int[] rows, int count, Keys keys, int[] slots, List<Column> arguments, long[] weights) {
        this.rows = rows;
        this.count = count;
        this.keys = keys;
        this.slots = slots;
        this.arguments = arguments;
        this.weights = weights;
    }

    /** The same rows with no others between them, so that columns can be handed on whole. */
    GroupedRows dense() {
        if (count == keys.size()) {
            return this;
        }
        int[] all = new int[count];
        int[] takenSlots = new int[count];
        long[] takenWeights = new long[count];
        for (int i = 0; i < count; i++) {
            all[i] = i;
            takenSlots[i] = slots[rows[i]];
            takenWeights[i] = weights[rows[i]];
        }
        List<Column> taken =
                arguments.stream().map(column -> column.take(rows, count)).toList();
        return new GroupedRows(all, count, keys.take(rows, count), takenSlots, taken, takenWeights);
    }
}
