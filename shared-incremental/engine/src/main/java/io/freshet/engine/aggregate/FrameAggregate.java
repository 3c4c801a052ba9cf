package io.freshet.engine.aggregate;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.reflect.Reflection;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.data.Delta;
import io.freshet.engine.plan.AggregateCall;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.row.Keys;
import io.freshet.engine.state.StateStore;
import io.freshet.engine.type.Type;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One aggregate call over a set of rows that changes a few at a time: the frame of a window function. */
public final class FrameAggregate {
    private static final int[] ONE_SLOT = new int[Delta.BATCH_ROWS];
    private static final long[] ADDED = filled(1);
    private static final long[] REMOVED = filled(-1);

    private final BoundCall call;
    private Accumulator accumulator;
    private boolean keepsValues;
    private boolean running;
    private boolean overflowed;

    /**
     * An aggregate of no rows.
     *
     * @param types those of the columns that the call's arguments and filter are positions in
     * @param name what the names of its state tables start with
     */
    public FrameAggregate(AggregateCall call, List<Type> types, StateStore state, String name) {
        keepsValues = Aggregations.keepsValues(call, false);
        StateStore watched = Reflection.newProxy(StateStore.class, (proxy, method, arguments) -> {
            checkState(
                    keepsValues || !running,
                    "%s uses a state table, but does not say that it keeps values",
                    call.function());
            keepsValues = true;
            return method.invoke(state, arguments);
        });
        this.call = BoundCall.of(
                call,
                new PlanNode.Aggregate(0, new PlanNode.Values(List.of(), types), List.of(), List.of(call), false),
                watched,
                name);
        accumulator = newAccumulator();
        running = true;
    }

    /** Whether it keeps values in state tables, under the key of its rows, so that {@link #save} is not all of it. */
    public boolean keepsValues() {
        return keepsValues;
    }

    /** Starts again from what was saved, or from no rows. */
    public void load(byte @Nullable [] saved) {
        accumulator = newAccumulator();
        if (saved != null) {
            RecordReader record = new RecordReader(new BytesColumn(1, null, new int[] {0, saved.length}, saved));
            record.open(0);
            accumulator.load(0, record);
        }
    }

    public byte[] save() {
        RecordWriter record = new RecordWriter(1);
        accumulator.save(0, record);
        record.endRecord();
        BytesColumn saved = record.build();
        return Arrays.copyOf(saved.bytes(), saved.end(0));
    }

    /** Adds or takes away one row of a batch, which has a key for each of its rows. */
    public void add(Delta batch, Keys keys, int row, int sign) {
        GroupedRows rows = call.select(
                batch, new GroupedRows(new int[] {row}, 1, keys, ONE_SLOT, List.of(), sign > 0 ? ADDED : REMOVED));
        if (rows.count > 0) {
            accumulator.add(rows);
        }
    }

    /** Appends the result and returns true; or appends NULL if the result is out of range. */
    public boolean appendResult(Keys key, ColumnBuilder target) {
        overflowed = false;
        accumulator.settle(key);
        target.appendFrom(accumulator.results(0, 1, slot -> overflowed = true), 0);
        return !overflowed;
    }

    private Accumulator newAccumulator() {
        Accumulator empty = call.newAccumulator();
        empty.grow(1);
        return empty;
    }

    private static long[] filled(long weight) {
        long[] weights = new long[Delta.BATCH_ROWS];
        Arrays.fill(weights, weight);
        return weights;
    }
}
