package io.freshet.engine.join;

import static com.google.common.base.Preconditions.checkState;
import static io.freshet.engine.join.JoinLayout.bit;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.row.Keys;
import io.freshet.engine.state.BagCursor;
import io.freshet.engine.state.StateBags;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A batch of changes to one side, each multiplied by what the other sides hold under its key. It turns a cursor for
 * each of those sides like an odometer, and can pause after any row, so it holds one batch however many rows match.
 */
final class Product implements DeltaStream {
    private static final int PREFETCH_ROWS = 32;

    private final JoinLayout layout;
    private final Changes changes;
    private final StateBags.Probe rows;
    private final StateBags.@Nullable Probe gaps;
    private final OutputBatch output;
    private final long others;
    private final BagCursor[] cursors;

    private int row = -1;
    /** The other sides that have rows under the current key. The rest stand as padding. */
    private long filled;

    private boolean inRow;

    /**
     * Changes to one side.
     *
     * @param delta narrow rows; or, for changes to the side's padding, only their keys
     * @param values the rows' stored columns; absent for padding
     */
    record Changes(
            int side, Delta delta, Keys keys, @Nullable BytesColumn values) {
        boolean isPadding() {
            return values == null;
        }

        int bytes(int row) {
            return keys.encoded().length(row) + (values == null ? 0 : values.length(row));
        }
    }

    Product(
            JoinLayout layout,
            Changes changes,
            StateBags.Probe rows,
            StateBags.@Nullable Probe gaps,
            OutputBatch output) {
        this.layout = layout;
        this.changes = changes;
        this.rows = rows;
        this.gaps = gaps;
        this.output = output;
        others = layout.all() & ~bit(changes.side());
        cursors = new BagCursor[layout.sides().size()];
        Arrays.setAll(cursors, side -> new BagCursor());
    }

    @Override
    public @Nullable Delta next() {
        while (!output.isFull() && (inRow || startNextRow())) {
            output.add(row, changes.bytes(row), weight(), filled, cursors);
            inRow = advance();
        }
        return output.isEmpty() ? null : output.take(changes);
    }

    private boolean startNextRow() {
        while (row + 1 < changes.delta().size()) {
            if (++row % PREFETCH_ROWS == 0) {
                prefetch();
            }
            if (hasResult(row)) {
                filled = rows.filled(row) & others;
                for (long rest = filled; rest != 0; rest &= rest - 1) {
                    int side = Long.numberOfTrailingZeros(rest);
                    rows.open(row, side, cursors[side]);
                    checkState(cursors[side].next(), "A bag that was said to hold rows is empty");
                }
                return true;
            }
        }
        return false;
    }

    private boolean hasResult(int candidate) {
        long withRows = rows.filled(candidate) & others;
        long padded = layout.optional() & ~(gaps == null ? 0 : gaps.filled(candidate));
        return (others & ~(withRows | padded)) == 0 && (withRows != 0 || !changes.isPadding());
    }

    private void prefetch() {
        int end = Math.min(changes.delta().size(), row + PREFETCH_ROWS);
        for (int ahead = row; ahead < end; ahead++) {
            if (hasResult(ahead)) {
                rows.prefetch(ahead, others);
            }
        }
    }

    private boolean advance() {
        for (long rest = filled; rest != 0; rest &= rest - 1) {
            BagCursor cursor = cursors[Long.numberOfTrailingZeros(rest)];
            if (cursor.next()) {
                return true;
            }
            cursor.rewind();
            cursor.next();
        }
        return false;
    }

    private long weight() {
        long weight = changes.delta().weight(row);
        try {
            for (long rest = filled; rest != 0; rest &= rest - 1) {
                weight = Math.multiplyExact(weight, cursors[Long.numberOfTrailingZeros(rest)].weight());
            }
        } catch (ArithmeticException e) {
            throw new FreshetException(
                    ErrorCode.LIMIT_EXCEEDED, "a join gives more than " + Long.MAX_VALUE + " copies of one row", e);
        }
        return weight;
    }
}
