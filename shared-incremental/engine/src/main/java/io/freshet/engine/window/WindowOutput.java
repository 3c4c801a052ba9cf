package io.freshet.engine.window;

import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.memory.DeltaBuffer;
import io.freshet.engine.memory.Scratch;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.row.RowCodec;
import io.freshet.engine.type.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Collects a step's result in bounded memory. A row is in the result once every sweep has given it results. */
final class WindowOutput implements AutoCloseable {
    private static final int BATCH_BYTES = 4 << 20;

    private final RowCodec rowCodec;
    private final int width;
    private final List<List<Integer>> calls;
    private final List<RowCodec> resultCodecs = new ArrayList<>();
    private final int columnCount;
    private final DeltaBuffer buffer;
    private BytesColumn.Builder rows = new BytesColumn.Builder(16);
    private LongColumn.Builder weights = new LongColumn.Builder(16);
    private final BytesColumn.Builder[] results;

    /** The calls are given by their numbers, for each sweep. */
    WindowOutput(PlanNode.Operation node, List<List<Integer>> calls, Scratch scratch) {
        this.calls = calls;
        List<Type> types = node.types();
        width = node.operand(0).input().types().size();
        columnCount = types.size();
        rowCodec = new RowCodec(types.subList(0, width));
        calls.forEach(own -> resultCodecs.add(
                new RowCodec(own.stream().map(call -> types.get(width + call)).toList())));
        results = new BytesColumn.Builder[calls.size()];
        Arrays.setAll(results, sweep -> new BytesColumn.Builder(16));
        buffer = new DeltaBuffer(types, scratch);
    }

    /** Takes back a stored row. */
    void remove(Page page, int row) {
        if (!page.cell(0).isNull(row)) {
            append(page, row, 0, page.cell(0), row, -1);
        }
    }

    /** Adds a stored row, with new results from one sweep. */
    void add(Page page, int row, int sweep, BytesColumn fresh, int freshRow) {
        append(page, row, sweep, fresh, freshRow, 1);
    }

    DeltaStream drain() {
        flush();
        return buffer.drain();
    }

    private void append(Page page, int row, int sweep, BytesColumn fresh, int freshRow, int weight) {
        for (int other = 0; other < results.length; other++) {
            if (other != sweep && page.cell(2 * other).isNull(row)) {
                return;
            }
        }
        int start = EntryFormat.orderEnd(page.sortKeys, row);
        rows.append(page.sortKeys.bytes(), start, page.sortKeys.end(row) - EntryFormat.TRAILER - start);
        weights.append(weight);
        long bytes = rows.position();
        for (int other = 0; other < results.length; other++) {
            results[other].appendFrom(other == sweep ? fresh : page.cell(2 * other), other == sweep ? freshRow : row);
            bytes += results[other].position();
        }
        if (rows.size() == Delta.BATCH_ROWS || bytes >= BATCH_BYTES) {
            flush();
        }
    }

    private void flush() {
        int size = rows.size();
        if (size == 0) {
            return;
        }
        Column[] columns = Arrays.copyOf(rowCodec.decode(rows.build()).toArray(Column[]::new), columnCount);
        for (int sweep = 0; sweep < results.length; sweep++) {
            List<Column> decoded = resultCodecs.get(sweep).decode(results[sweep].build());
            for (int call = 0; call < decoded.size(); call++) {
                columns[width + calls.get(sweep).get(call)] = decoded.get(call);
            }
            results[sweep] = new BytesColumn.Builder(16);
        }
        buffer.add(new Delta(size, List.of(columns), weights.build().values()));
        rows = new BytesColumn.Builder(16);
        weights = new LongColumn.Builder(16);
    }

    @Override
    public void close() {
        buffer.close();
    }
}
