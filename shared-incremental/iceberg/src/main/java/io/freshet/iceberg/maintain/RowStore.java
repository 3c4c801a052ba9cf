package io.freshet.iceberg.maintain;

import com.google.common.collect.Maps;
import io.freshet.engine.data.Delta;
import io.freshet.engine.operator.OperatorContext;
import io.freshet.engine.operator.Step;
import io.freshet.engine.type.Schema;
import io.freshet.iceberg.read.Positions;
import io.freshet.iceberg.read.StagedFile;
import io.freshet.iceberg.write.DataFileWriter;
import io.freshet.iceberg.write.WriteTarget;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Puts one partition's rows somewhere, and notes it all for the step's report.
 *
 * <p>Rows wait in memory, so that small steps make no small files and a row that is soon replaced reaches none. At a
 * checkpoint, or when memory is full, they go to a file, and the rest of the step's rows stream straight after them. No
 * file stays open between steps.
 */
final class RowStore implements AutoCloseable {
    private static final long MAX_MEMORY_BYTES = 16L << 20;
    private static final long MAX_FILE_BYTES = 256L << 20;
    private static final long MAX_FILE_ROWS = 1L << 30;

    /** The part of the process's budget that one table may hold in memory rows. */
    private static final int BUDGET_DIVISOR = 32;

    private final WriteTarget target;
    private final Schema schema;
    private final OperatorContext context;
    private final long memoryLimit;
    private final Listener listener;
    private MemoryRows memory = new MemoryRows();

    private final List<Delta> held = new ArrayList<>();
    private final List<StagedFile> staged = new ArrayList<>();
    private final Map<Long, RoaringBitmap> deleted = new HashMap<>();
    private boolean flushed;
    private @Nullable DataFileWriter file;
    private long fileId;

    /** Hears of memory rows that have moved to a file. */
    @FunctionalInterface
    interface Listener {
        void moved(Delta rows, int[] ordinals, Run run);
    }

    /** Where a batch went: to consecutive positions of one file, or of {@link Places#MEMORY}. */
    record Run(long file, int firstPosition) {}

    RowStore(WriteTarget target, Schema schema, OperatorContext context, Listener listener) {
        this.target = target;
        this.schema = schema;
        this.context = context;
        this.listener = listener;
        memoryLimit =
                Math.min(MAX_MEMORY_BYTES, context.scratch().budget().limit() / BUDGET_DIVISOR) / context.partitions();
    }

    /** Stores rows of weight 1. */
    Run add(Step step, Delta rows) {
        if (!flushed && !step.checkpoint()) {
            long bytes = rows.retainedBytes();
            if (memory.bytes() + bytes <= memoryLimit) {
                Run run = new Run(Places.MEMORY, memory.size());
                memory.add(rows);
                held.add(rows);
                context.scratch().budget().add(bytes);
                return run;
            }
        }
        flush(step);
        return write(step, rows);
    }

    /** Deletes the rows at those of these places that are present. */
    void delete(Places places) {
        RoaringBitmap positions = null;
        long lastFile = 0;
        for (int row = 0; row < places.size(); row++) {
            if (!places.has(row)) {
                continue;
            }
            if (positions == null || places.file(row) != lastFile) {
                lastFile = places.file(row);
                positions = deleted.computeIfAbsent(lastFile, id -> new RoaringBitmap());
            }
            positions.add(places.position(row));
            if (lastFile == Places.MEMORY) {
                memory.remove(places.position(row));
            }
        }
    }

    /** Ends the step's file, and says what the step did. */
    WriterReport finishStep(Step step, long remapped) {
        if (step.checkpoint() && memory.size() > 0) {
            flush(step);
        }
        finishFile();
        RoaringBitmap released = deleted.remove(Places.MEMORY);
        WriterReport report = new WriterReport(
                context.partition(),
                flushed,
                new HeldRows(schema.types(), flushed ? List.of() : held),
                released == null || flushed ? Positions.NONE : Positions.of(released),
                List.copyOf(staged),
                Map.copyOf(Maps.transformValues(deleted, positions -> Positions.of(positions))),
                remapped);
        held.clear();
        staged.clear();
        deleted.clear();
        flushed = false;
        return report;
    }

    @Override
    public void close() {
        releaseMemory();
        DataFileWriter unfinished = file;
        file = null;
        if (unfinished != null) {
            unfinished.abort();
        }
    }

    private void flush(Step step) {
        if (flushed) {
            return;
        }
        flushed = true;
        var ordinals = memory.liveOrdinals();
        for (Delta rows : memory.live()) {
            int[] from = new int[rows.size()];
            Arrays.setAll(from, row -> ordinals.nextInt());
            listener.moved(rows, from, write(step, rows));
        }
        releaseMemory();
    }

    private void releaseMemory() {
        context.scratch().budget().add(-memory.bytes());
        memory = new MemoryRows();
    }

    private Run write(Step step, Delta rows) {
        if (file == null) {
            String location = target.newDataLocation(
                    "%d-%d-%s-%d.parquet".formatted(step.epoch(), context.partition(), step.attempt(), staged.size()));
            file = new DataFileWriter(target, schema, location);
            fileId = Places.fileId(location);
        }
        Run run = new Run(fileId, Math.toIntExact(file.rows()));
        file.write(rows.columns(), rows.size());
        if (file.bytes() >= MAX_FILE_BYTES || file.rows() >= MAX_FILE_ROWS) {
            finishFile();
        }
        return run;
    }

    private void finishFile() {
        if (file != null) {
            staged.add(file.finish());
            file = null;
        }
    }
}
