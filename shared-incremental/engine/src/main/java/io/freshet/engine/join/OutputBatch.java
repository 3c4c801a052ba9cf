package io.freshet.engine.join;

import static io.freshet.engine.join.JoinLayout.bit;

import io.freshet.engine.data.Column;
import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.data.Delta;
import io.freshet.engine.state.BagCursor;
import io.freshet.engine.type.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Collects a join's result as references to the rows that make it up, and then decodes them a side at a time. */
final class OutputBatch {
    /** The encoded size at which a batch of wide rows ends early. */
    private static final long FULL_BYTES = 4 << 20;

    private static final int MAX_GATHERED_BYTES = 1 << 20;

    private final JoinLayout layout;
    private final int[] changedRows = new int[Delta.BATCH_ROWS];
    private final long[] weights = new long[Delta.BATCH_ROWS];
    private final long[] filledSides = new long[Delta.BATCH_ROWS];
    private final byte[][][] arrays;
    private final int[][] offsets;
    /** The sides that have stored columns. */
    private final long storing;

    private byte[] gathered = new byte[1024];
    private int gatheredLength;
    private int size;
    private long bytes;

    OutputBatch(JoinLayout layout) {
        this.layout = layout;
        int sides = layout.sides().size();
        arrays = new byte[sides][][];
        offsets = new int[sides][];
        long found = 0;
        for (int side = 0; side < sides; side++) {
            int capacity = layout.side(side).storesColumns() ? Delta.BATCH_ROWS : 0;
            arrays[side] = new byte[capacity][];
            offsets[side] = new int[capacity];
            found |= capacity > 0 ? bit(side) : 0;
        }
        storing = found;
    }

    /** The result in which these narrow rows of one side meet nothing but padding. */
    static Delta alone(JoinLayout layout, int side, Delta narrow) {
        return narrow.withColumns(layout.outputs().stream()
                .map(slot ->
                        slot.side() == side ? narrow.column(slot.position()) : nulls(layout.type(slot), narrow.size()))
                .toList());
    }

    private static Column nulls(Type type, int size) {
        ColumnBuilder builder = ColumnBuilder.of(type, size);
        for (int row = 0; row < size; row++) {
            builder.appendNull();
        }
        return builder.build();
    }

    boolean isEmpty() {
        return size == 0;
    }

    boolean isFull() {
        return size == Delta.BATCH_ROWS || bytes >= FULL_BYTES;
    }

    /** Adds one changed row, joined to the rows under the cursors of the filled sides. */
    void add(int changedRow, int changedBytes, long weight, long filled, BagCursor[] cursors) {
        changedRows[size] = changedRow;
        weights[size] = weight;
        filledSides[size] = filled;
        bytes += changedBytes;
        for (long rest = filled & storing; rest != 0; rest &= rest - 1) {
            int side = Long.numberOfTrailingZeros(rest);
            gather(side, cursors[side]);
        }
        size++;
    }

    /** Copies a value while it is in the processor's cache, since decoding reads it once for each column. */
    private void gather(int side, BagCursor cursor) {
        int length = cursor.length();
        bytes += length;
        if (length > gathered.length - gatheredLength && gathered.length < MAX_GATHERED_BYTES) {
            gathered = new byte[2 * gathered.length];
            gatheredLength = 0;
        }
        if (length <= gathered.length - gatheredLength) {
            System.arraycopy(cursor.array(), cursor.offset(), gathered, gatheredLength, length);
            arrays[side][size] = gathered;
            offsets[side][size] = gatheredLength;
            gatheredLength += length;
        } else {
            arrays[side][size] = cursor.array();
            offsets[side][size] = cursor.offset();
        }
    }

    /** The rows that were added, which came from these changes. The batch is left empty. */
    Delta take(Product.Changes changes) {
        List<List<Column>> stored = new ArrayList<>();
        for (int side = 0; side < arrays.length; side++) {
            boolean unchanged = side != changes.side() || changes.isPadding();
            stored.add(unchanged && (storing & bit(side)) != 0 ? decode(side) : List.of());
        }
        List<Column> columns = new ArrayList<>();
        for (JoinLayout.Slot slot : layout.outputs()) {
            int storedPosition = slot.position() - layout.side(slot.side()).keyWidth();
            if (slot.side() == changes.side() && !changes.isPadding()) {
                columns.add(changes.delta().column(slot.position()).take(changedRows, size));
            } else if (storedPosition < 0) {
                columns.add(changes.delta().column(slot.position()).take(changedRowsThatMet(slot.side()), size));
            } else {
                columns.add(stored.get(slot.side()).get(storedPosition));
            }
        }
        Delta result = new Delta(size, columns, Arrays.copyOf(weights, size));
        size = 0;
        bytes = 0;
        gatheredLength = 0;
        return result;
    }

    private List<Column> decode(int side) {
        List<Column> columns = layout.side(side).decode(arrays[side], offsets[side], size);
        Arrays.fill(arrays[side], 0, size, null);
        return columns;
    }

    /** The changed rows, whose key is also this side's; or -1 where this side is padding. */
    private int[] changedRowsThatMet(int side) {
        if (!layout.isOptional(side)) {
            return changedRows;
        }
        int[] rows = new int[size];
        for (int row = 0; row < size; row++) {
            rows[row] = (filledSides[row] & bit(side)) != 0 ? changedRows[row] : -1;
        }
        return rows;
    }
}
