package io.freshet.iceberg.maintain;

import static com.google.common.base.Preconditions.checkState;

import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.memory.Scratch;
import io.freshet.engine.operator.Consolidation;
import io.freshet.engine.operator.Operator;
import io.freshet.engine.operator.OperatorContext;
import io.freshet.engine.operator.OperatorFactory;
import io.freshet.engine.operator.Step;
import io.freshet.iceberg.write.WriteTarget;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Applies a step's changes to one partition's share of a table, and passes the net changes on.
 *
 * <p>It reads the located rows first, so the index fits the table's files before anything changes. A step costs its
 * input, plus the memory rows if it writes them out. Without an index, batches go to Parquet as they come,
 * unless they must first be grouped by partition or sorted.
 */
final class TableWriter implements Operator {
    private final WriteSpec spec;
    private final Scratch scratch;
    private final RowStore store;
    private final RowIndex index;
    private boolean indexed;

    record Factory(WriteTarget target, WriteSpec spec, IndexShape shape) implements OperatorFactory {
        @Override
        public Operator create(OperatorContext context) {
            return new TableWriter(target, spec, shape, context);
        }
    }

    private TableWriter(WriteTarget target, WriteSpec spec, IndexShape shape, OperatorContext context) {
        this.spec = spec;
        scratch = context.scratch();
        store = new RowStore(target, spec.schema(), context, this::written);
        index = new RowIndex(spec, shape, context, store::delete);
    }

    @Override
    public DeltaStream step(Step step, List<DeltaStream> inputs) {
        WriterCommand command = step.command() instanceof WriterCommand given ? given : WriterCommand.NONE;
        indexed = !spec.appendOnly() || (command.indexed() && !command.dropIndex());
        if (command.target() != null) {
            store.retarget(command.target());
        }
        if (command.dropIndex()) {
            index.clear();
        }
        long remapped = locate(command, inputs.get(1));
        DeltaStream changes = spec.appendOnly()
                ? inputs.get(0)
                : Consolidation.of(inputs.get(0), spec.schema().types(), scratch);
        return new DeltaStream() {
            private boolean changed;
            private boolean finished;

            @Override
            public @Nullable Delta next() {
                Delta delta = finished ? null : changes.next();
                if (delta != null) {
                    changed |= delta.size() > 0;
                    apply(step, command, delta);
                } else if (!finished) {
                    finished = true;
                    finish(step, command, changed, remapped);
                }
                return delta;
            }

            @Override
            public void close() {
                changes.close();
            }
        };
    }

    @Override
    public void close() {
        store.close();
    }

    private long locate(WriterCommand command, DeltaStream located) {
        long[] replaced =
                command.replaced().stream().mapToLong(Long::longValue).sorted().toArray();
        long remapped = 0;
        try (located) {
            for (Delta rows = located.next(); rows != null; rows = located.next()) {
                if (command.adopt()) {
                    index.adopt(rows);
                } else {
                    remapped += index.remap(rows, file -> Arrays.binarySearch(replaced, file) >= 0);
                }
            }
        }
        return remapped;
    }

    private void apply(Step step, WriterCommand command, Delta delta) {
        forEachCopy(delta, -1, rows -> {
            checkState(!spec.appendOnly(), "A row was taken away from append-only table %s", spec.name());
            index.remove(rows, command.adopting());
        });
        forEachCopy(delta, 1, rows -> {
            if (indexed) {
                index.add(rows, command.adopting(), fresh -> store.add(step, fresh));
            } else {
                store.add(step, rows);
            }
        });
    }

    private void finish(Step step, WriterCommand command, boolean changed, long remapped) {
        store.finishFiles(step);
        if (command.sweep()) {
            index.sweep(command.foreign());
        }
        WriterReport report = store.report(remapped);
        if (changed
                || command.sweep()
                || remapped > 0
                || report.flushed()
                || !report.deleted().isEmpty()) {
            step.report(report);
        }
    }

    private void written(Delta rows, int[] ordinals, RowStore.Run run) {
        if (indexed) {
            index.written(rows, ordinals, run);
        }
    }

    /** Hands over the rows whose weight has this sign, one for each copy, in bounded batches of weight 1. */
    private static void forEachCopy(Delta delta, int sign, Consumer<Delta> action) {
        long[] weights = delta.weights();
        int plain = 0;
        while (plain < delta.size() && weights[plain] == sign) {
            plain++;
        }
        if (plain == delta.size()) {
            if (plain > 0) {
                action.accept(sign > 0 ? delta : delta.negate());
            }
            return;
        }
        int[] rows = null;
        int count = 0;
        for (int row = 0; row < delta.size(); row++) {
            for (long copies = weights[row] * sign; copies > 0; copies--) {
                if (rows == null) {
                    rows = new int[Delta.BATCH_ROWS];
                }
                rows[count++] = row;
                if (count == rows.length) {
                    action.accept(Delta.inserts(count, delta.take(rows, count).columns()));
                    count = 0;
                }
            }
        }
        if (rows != null && count > 0) {
            action.accept(Delta.inserts(count, delta.take(rows, count).columns()));
        }
    }
}
