package io.freshet.engine.join;

import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.data.Deltas;
import io.freshet.engine.memory.DeltaBuffer;
import io.freshet.engine.memory.Scratch;
import io.freshet.engine.operator.Consolidation;
import io.freshet.engine.row.Keys;
import io.freshet.engine.state.StateBags;

/**
 * The rows of one side of a two-sided join that are in no matching pair, padded with NULLs.
 *
 * <p>Each row has a match count: the total weight of the pairs that it is in. Its weight here is its own weight while
 * that count is zero. A step weighs the changes of rows against the old counts, and then the changes of counts against
 * the new rows. Only the net of the two leaves, so a row that comes with its match is never seen padded.
 */
final class UnmatchedRows implements AutoCloseable {
    private final JoinLayout layout;
    private final int index;
    private final Side side;
    private final StateBags rows;
    private final StateBags matchCounts;
    private final Scratch scratch;
    private final DeltaBuffer countChanges;
    private final DeltaBuffer resultChanges;

    UnmatchedRows(JoinLayout layout, int index, StateBags rows, StateBags matchCounts, Scratch scratch) {
        this.layout = layout;
        this.index = index;
        this.rows = rows;
        this.matchCounts = matchCounts;
        this.scratch = scratch;
        side = layout.side(index);
        countChanges = new DeltaBuffer(side.types(), scratch);
        resultChanges = new DeltaBuffer(side.types(), scratch);
    }

    int index() {
        return index;
    }

    /** Takes changes of this side's input. */
    void noteInput(Delta input) {
        Delta changes = side.narrow(input);
        long[] counts = matchCounts.weights(side.keys(changes), index, side.values(changes));
        resultChanges.add(Deltas.where(changes, row -> counts[row] == 0));
    }

    /** Takes changes of the matching pairs, each the narrow rows of both sides. */
    void notePairs(Delta pairs) {
        int start = index == 0 ? 0 : layout.side(0).types().size();
        countChanges.add(pairs.withColumns(
                pairs.columns().subList(start, start + side.types().size())));
    }

    /** The step's changes to the join's result, once all its input is stored and all its pairs are noted. */
    DeltaStream finishStep() {
        Consolidation.of(countChanges.drain(), side.types(), scratch).forEach(this::changeCounts);
        // Narrow rows would not always cancel: a pair spells its key, say as 0.0 or -0.0, as its changed side does.
        DeltaStream padded = resultChanges.drain().map(narrow -> OutputBatch.alone(layout, index, narrow));
        return Consolidation.of(
                padded, layout.outputs().stream().map(layout::type).toList(), scratch);
    }

    private void changeCounts(Delta changes) {
        Keys keys = side.keys(changes);
        BytesColumn values = side.values(changes);
        StateBags.Probe counts = matchCounts.add(keys, index, values, changes.weights());
        long[] weights = rows.weights(keys, index, values);
        for (int row = 0; row < weights.length; row++) {
            boolean wasUnmatched = counts.weight(row) == changes.weight(row);
            boolean isUnmatched = counts.weight(row) == 0;
            weights[row] *= (isUnmatched ? 1 : 0) - (wasUnmatched ? 1 : 0);
        }
        resultChanges.add(
                Deltas.where(new Delta(changes.size(), changes.columns(), weights), row -> weights[row] != 0));
    }

    @Override
    public void close() {
        countChanges.close();
        resultChanges.close();
    }
}
