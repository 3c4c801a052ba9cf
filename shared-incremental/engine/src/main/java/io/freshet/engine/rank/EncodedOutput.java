package io.freshet.engine.rank;

import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.memory.DeltaBuffer;
import io.freshet.engine.memory.Scratch;
import io.freshet.engine.row.RowCodec;
import io.freshet.engine.type.Type;
import java.util.List;

/** Collects a step's result from encoded rows, in bounded memory. */
final class EncodedOutput implements AutoCloseable {
    private static final int BATCH_BYTES = 4 << 20;

    private final RowCodec codec;
    private final DeltaBuffer buffer;
    private BytesColumn.Builder rows = new BytesColumn.Builder(16);
    private LongColumn.Builder weights = new LongColumn.Builder(16);

    EncodedOutput(List<Type> types, Scratch scratch) {
        codec = new RowCodec(types);
        buffer = new DeltaBuffer(types, scratch);
    }

    void add(byte[] bytes, int start, int end, long weight) {
        rows.append(bytes, start, end - start);
        weigh(weight);
    }

    /** Adds a row whose last columns are encoded apart, as a row of {@code suffixes}. */
    void add(byte[] bytes, int start, int end, BytesColumn suffixes, int suffix, long weight) {
        int at = rows.position();
        byte[] target = rows.reserve(end - start + suffixes.length(suffix));
        System.arraycopy(bytes, start, target, at, end - start);
        System.arraycopy(suffixes.bytes(), suffixes.start(suffix), target, at + end - start, suffixes.length(suffix));
        rows.closeValue(at + end - start + suffixes.length(suffix));
        weigh(weight);
    }

    private void weigh(long weight) {
        weights.append(weight);
        if (rows.size() == Delta.BATCH_ROWS || rows.position() >= BATCH_BYTES) {
            flush();
        }
    }

    void add(Delta delta) {
        flush();
        buffer.add(delta);
    }

    /** The rows so far, in order. */
    DeltaStream drain() {
        flush();
        return buffer.drain();
    }

    private void flush() {
        if (rows.size() > 0) {
            buffer.add(new Delta(
                    rows.size(), codec.decode(rows.build()), weights.build().values()));
            // A full batch is likely to be followed by another, which then need not grow.
            rows = rows.size() == Delta.BATCH_ROWS
                    ? new BytesColumn.Builder(Delta.BATCH_ROWS, rows.position() + rows.position() / 8)
                    : new BytesColumn.Builder(16);
            weights = new LongColumn.Builder(16);
        }
    }

    @Override
    public void close() {
        buffer.close();
    }
}
