package io.freshet.engine.window;

import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.row.RowCodec;
import io.freshet.engine.type.Type;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/**
 * How a row is stored. Its sort key is its order, its encoded columns, which copy of them it is, and the order's length. Its
 * value has two cells for each sweep: the results and the carry, which are NULL until the sweep has been there.
 */
final class EntryFormat {
    static final int TRAILER = Long.BYTES + Integer.BYTES;

    final RowCodec rows;
    final List<Integer> arguments;
    final RowCodec cells;

    EntryFormat(PlanNode.Operand operand, int sweeps) {
        rows = new RowCodec(operand.input().types());
        arguments = operand.arguments();
        cells = new RowCodec(Collections.nCopies(2 * sweeps, Type.VARBINARY));
    }

    static byte[] sortKey(BytesColumn orders, BytesColumn encoded, int row, long copy) {
        return ByteBuffer.allocate(orders.length(row) + encoded.length(row) + TRAILER)
                .put(orders.bytes(), orders.start(row), orders.length(row))
                .put(encoded.bytes(), encoded.start(row), encoded.length(row))
                .putLong(copy)
                .putInt(orders.length(row))
                .array();
    }

    /** Where the order ends and the columns start. */
    static int orderEnd(BytesColumn sortKeys, int row) {
        return sortKeys.start(row) + ByteBuffer.wrap(sortKeys.bytes()).getInt(sortKeys.end(row) - Integer.BYTES);
    }

    /** The number of copies up to and including this entry, if it is a copy of the same row as a sort key; otherwise 0. */
    static long copies(byte[] entry, byte[] sortKey) {
        int length = sortKey.length - TRAILER;
        return entry.length == sortKey.length && Arrays.equals(entry, 0, length, sortKey, 0, length)
                ? ByteBuffer.wrap(entry).getLong(length) + 1
                : 0;
    }
}
