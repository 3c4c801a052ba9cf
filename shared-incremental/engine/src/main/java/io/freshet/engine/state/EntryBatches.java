package io.freshet.engine.state;

import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.LongColumn;

/** Gathers a table's entries into batches of bounded rows and bytes. */
final class EntryBatches {
    private static final int BATCH_BYTES = 4 << 20;
    private static final int FIRST_CAPACITY = 16;

    private final StateMultimap.EntryVisitor visitor;
    private BytesColumn.Builder keys = new BytesColumn.Builder(FIRST_CAPACITY);
    private BytesColumn.Builder values = new BytesColumn.Builder(FIRST_CAPACITY);
    private LongColumn.Builder weights = new LongColumn.Builder(FIRST_CAPACITY);

    private EntryBatches(StateMultimap.EntryVisitor visitor) {
        this.visitor = visitor;
    }

    static void scan(Table table, StateMultimap.EntryVisitor visitor) {
        EntryBatches batches = new EntryBatches(visitor);
        table.scan(batches::add);
        batches.flush();
    }

    private void add(Entry entry) {
        entry.key.appendTo(keys);
        entry.value.appendTo(values);
        weights.append(entry.weight);
        if (keys.size() == Delta.BATCH_ROWS || keys.position() + values.position() > BATCH_BYTES) {
            flush();
        }
    }

    private void flush() {
        int size = keys.size();
        if (size > 0) {
            visitor.visit(keys.build(), values.build(), weights.build().values());
            keys = new BytesColumn.Builder(size);
            values = new BytesColumn.Builder(size);
            weights = new LongColumn.Builder(size);
        }
    }
}
