package io.freshet.runtime.outbox;

import com.google.common.collect.AbstractIterator;
import io.freshet.engine.data.Delta;
import io.freshet.engine.sink.ChangeBatch;
import io.freshet.engine.sink.Op;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A piece of a change file.
 *
 * @param updates whether its rows are pairs: the old version of a row, and then the new
 */
record Frame(boolean updates, Delta rows) {
    /** The frame's rows, one for each copy, in batches of a bounded size. */
    Iterator<ChangeBatch> batches() {
        return new AbstractIterator<>() {
            private int row;
            private long copiesGiven;

            @Override
            protected @Nullable ChangeBatch computeNext() {
                int[] picked = new int[Delta.BATCH_ROWS];
                List<Op> ops = new ArrayList<>();
                while (row < rows.size() && ops.size() < picked.length) {
                    if (copiesGiven++ < Math.abs(rows.weight(row))) {
                        picked[ops.size()] = row;
                        ops.add(opOf(row));
                    } else {
                        row++;
                        copiesGiven = 0;
                    }
                }
                return ops.isEmpty()
                        ? endOfData()
                        : new ChangeBatch(ops, rows.take(picked, ops.size()).columns());
            }
        };
    }

    private Op opOf(int row) {
        if (rows.weight(row) > 0) {
            return updates ? Op.UPDATE_INSERT : Op.INSERT;
        }
        return updates ? Op.UPDATE_DELETE : Op.DELETE;
    }
}
