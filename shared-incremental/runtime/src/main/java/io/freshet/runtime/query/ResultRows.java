package io.freshet.runtime.query;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.math.LongMath;
import com.google.common.primitives.Ints;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Delta;
import io.freshet.engine.operator.Scatter;
import io.freshet.engine.row.SortKeyCodec;
import io.freshet.engine.type.Type;
import io.freshet.sql.Selection;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Sorts, skips and limits a query's rows. With a limit it holds little more than the rows that can still be in the result. */
final class ResultRows {
    static final long MAX_BYTES =
            Math.min(Integer.MAX_VALUE, Runtime.getRuntime().maxMemory() / 4);

    private final Selection selection;
    private final List<Type> types;
    private final long wanted;
    private final long maxBytes;
    private List<Delta> held = new ArrayList<>();
    private long heldRows;
    private long heldBytes;

    ResultRows(Selection selection, long maxBytes) {
        this.maxBytes = Math.min(maxBytes, MAX_BYTES);
        this.selection = selection;
        types = selection.plan().schema().types();
        Long limit = selection.limit();
        wanted = limit == null ? Long.MAX_VALUE : LongMath.saturatedAdd(selection.offset(), limit);
    }

    /** Takes rows of positive weight. */
    void add(Delta delta) {
        if (selection.order().isEmpty() && heldRows >= wanted) {
            return;
        }
        hold(delta);
        if (heldRows / 2 > Math.max(wanted, Delta.BATCH_ROWS)) {
            List<Delta> best = inOrder(wanted);
            held = new ArrayList<>();
            heldRows = 0;
            heldBytes = 0;
            best.forEach(this::hold);
        }
        checkSize(heldBytes);
    }

    private void hold(Delta delta) {
        held.add(delta);
        heldRows += delta.size();
        heldBytes += delta.retainedBytes();
    }

    private void checkSize(long bytes) {
        if (bytes > maxBytes) {
            throw tooLarge(maxBytes);
        }
    }

    static FreshetException tooLarge(long maxBytes) {
        return new FreshetException(
                ErrorCode.LIMIT_EXCEEDED,
                "the statement's rows take more than %d MiB, %s; add a LIMIT or a filter"
                        .formatted(
                                maxBytes >> 20,
                                maxBytes == MAX_BYTES ? "a quarter of the heap" : "the limit for one query"));
    }

    /** At least the first {@code count} rows. */
    private List<Delta> inOrder(long count) {
        if (selection.order().isEmpty() || held.isEmpty()) {
            return held;
        }
        Delta all = Delta.concat(types, held);
        BytesColumn keys = new SortKeyCodec(types, selection.order()).encode(all.columns(), all.size());
        int[] rows = IntStream.range(0, all.size()).toArray();
        Ints.asList(rows).sort((left, right) -> keys.compare(left, keys, right));
        return Scatter.batches(all, rows, (int) Math.min(count, rows.length));
    }

    /** The result's rows, with one for each copy. */
    List<Delta> finish() {
        List<Delta> result = new ArrayList<>();
        long bytes = 0;
        long position = 0;
        int[] rows = new int[Delta.BATCH_ROWS];
        for (Delta whole : inOrder(wanted)) {
            Delta delta = whole.withColumns(whole.columns().subList(0, selection.visibleColumns()));
            int count = 0;
            for (int row = 0; row < delta.size(); row++) {
                checkState(delta.weight(row) >= 0, "A query's result has a negative weight");
                long end = Math.min(wanted, position + delta.weight(row));
                for (position = Math.max(position, Math.min(end, selection.offset())); position < end; position++) {
                    rows[count++] = row;
                    if (count == rows.length) {
                        bytes += append(result, delta, rows, count);
                        checkSize(bytes);
                        count = 0;
                    }
                }
            }
            bytes += count == 0 ? 0 : append(result, delta, rows, count);
        }
        return result;
    }

    private static long append(List<Delta> result, Delta delta, int[] rows, int count) {
        Delta batch = Delta.inserts(count, delta.take(rows, count).columns());
        result.add(batch);
        return batch.retainedBytes();
    }
}
