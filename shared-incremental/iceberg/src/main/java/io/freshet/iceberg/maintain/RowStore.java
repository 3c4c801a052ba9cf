package io.freshet.iceberg.maintain;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import io.freshet.engine.data.Delta;
import io.freshet.engine.operator.OperatorContext;
import io.freshet.engine.operator.Step;
import io.freshet.engine.type.Schema;
import io.freshet.iceberg.read.Positions;
import io.freshet.iceberg.write.Arrangement;
import io.freshet.iceberg.write.Placement;
import io.freshet.iceberg.write.RollingWriter;
import io.freshet.iceberg.write.WriteTarget;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Puts one partition's rows somewhere, and notes it all for the step's report.
 *
 * <p>Rows wait in memory, so that small steps make no small files and a row that is soon replaced reaches none. At a
 * checkpoint, or when memory is full, they go to a file, and the rest of the step's rows stream straight after them. No
 * file stays open between steps.
 *
 * <p>In a partitioned or sorted table, rows on their way to a file get their positions only when the step's input has
 * ended. No such row is removed meanwhile, because a step's removals come before its additions.
 */
final class RowStore implements AutoCloseable {
    /** The ordinal of a row that was never in memory. */
    static final int UNPLACED = -1;

    private static final long MAX_FILE_BYTES = 256L << 20;
    private static final long MIN_SORT_BYTES = 64 << 10;

    private final Schema schema;
    private final OperatorContext context;
    private final MemoryShare share;
    private final Listener listener;
    private WriteTarget target;
    private Arrangement arrangement;
    private MemoryRows memory = new MemoryRows();

    private final List<Delta> held = new ArrayList<>();

    private final Map<Long, RoaringBitmap> deleted = new HashMap<>();
    /** The step's files, once the memory rows are on their way there. */
    private @Nullable RollingWriter files;

    /** Hears of rows that have reached a file: memory rows, and those whose place {@link #add} could not tell. */
    @FunctionalInterface
    interface Listener {
        void written(Delta rows, int[] ordinals, Run run);
    }

    /** Where a batch went: to consecutive positions of one file, or of {@link Places#MEMORY}. */
    record Run(long file, int firstPosition) {}

    RowStore(WriteTarget target, Schema schema, OperatorContext context, Listener listener) {
        this.target = target;
        this.schema = schema;
        this.context = context;
        this.listener = listener;
        share = new MemoryShare(context.scratch().budget(), context.partitions());
        arrangement = newArrangement();
    }

    /** Takes another partitioning or sort order, between steps. */
    void retarget(WriteTarget newTarget) {
        target = newTarget;
        arrangement = newArrangement();
    }

    /** Stores rows of weight 1, and says where, if that is known yet. */
    Optional<Run> add(Step step, Delta rows) {
        if (files == null && !step.checkpoint()) {
            long bytes = rows.retainedBytes();
            if (memory.bytes() + bytes <= share.bytes()) {
                Run run = new Run(Places.MEMORY, memory.size());
                memory.add(rows);
                held.add(rows);
                context.scratch().budget().add(bytes);
                return Optional.of(run);
            }
        }
        flush(step);
        Optional<Placement> direct = arrangement.direct();
        if (direct.isEmpty()) {
            arrange(rows, row -> UNPLACED);
        }
        return direct.map(placement -> write(placement, rows));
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

    /** Ends the step's files. Every row has a place from here on. */
    void finishFiles(Step step) {
        if (step.checkpoint() && memory.size() > 0) {
            flush(step);
        }
        if (files != null) {
            arrangement.drain();
            files.finishFile();
        }
    }

    /** Ends the step, and says what it did. */
    WriterReport report(long remapped) {
        boolean flushed = files != null;
        RoaringBitmap released = deleted.remove(Places.MEMORY);
        WriterReport report = new WriterReport(
                context.partition(),
                flushed,
                new HeldRows(schema.types(), flushed ? List.of() : held),
                released == null || flushed ? Positions.NONE : Positions.of(released),
                files == null ? List.of() : files.files(),
                Map.copyOf(Maps.transformValues(deleted, positions -> Positions.of(positions))),
                remapped);
        held.clear();

        deleted.clear();
        files = null;
        return report;
    }

    @Override
    public void close() {
        releaseMemory();
        share.close();
        arrangement.close();
        if (files != null) {
            files.close();
        }
    }

    private Arrangement newArrangement() {
        Arrangement.Room room = new Arrangement.Room(context.scratch(), Math.max(MIN_SORT_BYTES, 2 * share.most()));
        return Arrangement.of(target, schema, room, (placement, rows) -> {
            int[] ordinals = new int[rows.size()];
            Arrays.setAll(ordinals, row -> (int) rows.weight(row));
            listener.written(rows, ordinals, write(placement, rows));
        });
    }

    private void flush(Step step) {
        if (files != null) {
            return;
        }
        files = new RollingWriter(
                target,
                schema,
                MAX_FILE_BYTES,
                number -> "%d-%d-%s-%d.parquet".formatted(step.epoch(), context.partition(), step.attempt(), number));
        var ordinals = memory.liveOrdinals();
        for (Delta rows : memory.live()) {
            arrange(rows, row -> ordinals.nextInt());
        }
        releaseMemory();
    }

    /** A row's ordinal travels in place of its weight. */
    private void arrange(Delta rows, IntToLongFunction ordinalOfRow) {
        long[] ordinals = new long[rows.size()];
        Arrays.setAll(ordinals, ordinalOfRow);
        arrangement.add(new Delta(rows.size(), rows.columns(), ordinals));
    }

    private void releaseMemory() {
        context.scratch().budget().add(-memory.bytes());
        memory = new MemoryRows();
    }

    private Run write(Placement placement, Delta rows) {
        RollingWriter.Written written = requireNonNull(files).write(placement, rows);
        return new Run(Places.fileId(written.location()), written.firstPosition());
    }
}
