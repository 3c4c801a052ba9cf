package io.freshet.engine.sink;

import io.freshet.engine.data.Column;
import java.util.List;

/**
 * Changes, one to a row. An {@link Op#UPDATE_DELETE} is followed at once, in the same batch, by its
 * {@link Op#UPDATE_INSERT}. Rows with no key are only inserted and deleted.
 *
 * @param ops one for each row of the columns
 */
public record ChangeBatch(List<Op> ops, List<Column> columns) {
    public ChangeBatch {
        ops = List.copyOf(ops);
        columns = List.copyOf(columns);
    }

    public int size() {
        return ops.size();
    }

    public Op op(int row) {
        return ops.get(row);
    }
}
