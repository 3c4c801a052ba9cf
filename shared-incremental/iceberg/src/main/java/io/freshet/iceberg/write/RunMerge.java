package io.freshet.iceberg.write;

import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.type.Type;
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/** Merges streams that are sorted by their last column. Of equal rows, those of an earlier stream come first. */
final class RunMerge implements DeltaStream {
    private final List<Type> types;
    private final int batchRows;
    private final PriorityQueue<Cursor> cursors = new PriorityQueue<>(Cursor::compare);

    /** No stream may have an empty batch. */
    RunMerge(List<Type> types, List<DeltaStream> runs, int batchRows) {
        this.types = types;
        this.batchRows = batchRows;
        for (DeltaStream run : runs) {
            Delta first = run.next();
            if (first != null) {
                cursors.add(new Cursor(run, cursors.size(), first));
            }
        }
    }

    @Override
    public @Nullable Delta next() {
        if (cursors.isEmpty()) {
            return null;
        }
        List<ColumnBuilder> columns =
                types.stream().map(type -> ColumnBuilder.of(type, batchRows)).toList();
        long[] weights = new long[batchRows];
        int size = 0;
        while (size < batchRows && !cursors.isEmpty()) {
            Cursor least = cursors.remove();
            Cursor rival = cursors.peek();
            boolean more;
            do {
                for (int column = 0; column < columns.size(); column++) {
                    columns.get(column).appendFrom(least.batch.column(column), least.row);
                }
                weights[size++] = least.batch.weight(least.row);
                more = least.advance();
            } while (more && size < batchRows && (rival == null || least.compare(rival) < 0));
            if (more) {
                cursors.add(least);
            }
        }
        return new Delta(size, columns.stream().map(ColumnBuilder::build).toList(), weights);
    }

    private static final class Cursor {
        private final DeltaStream run;
        private final int rank;
        private Delta batch;
        private BytesColumn keys;
        private int row;

        Cursor(DeltaStream run, int rank, Delta first) {
            this.run = run;
            this.rank = rank;
            batch = first;
            keys = keysOf(first);
        }

        boolean advance() {
            if (++row < batch.size()) {
                return true;
            }
            Delta next = run.next();
            if (next != null) {
                batch = next;
                keys = keysOf(next);
                row = 0;
            }
            return next != null;
        }

        int compare(Cursor other) {
            int order = keys.compare(row, other.keys, other.row);
            return order != 0 ? order : Integer.compare(rank, other.rank);
        }

        private static BytesColumn keysOf(Delta batch) {
            return (BytesColumn) batch.column(batch.columns().size() - 1);
        }
    }
}
