package io.freshet.engine.window;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.aggregate.FrameAggregate;
import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.data.InputError;
import io.freshet.engine.plan.AggregateCall;
import io.freshet.engine.row.Keys;
import io.freshet.engine.state.StateStore;
import io.freshet.engine.type.Type;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** An aggregate of a frame, computed as GROUP BY computes it. */
final class Accumulation implements Fold {
    private final WindowCall call;
    private final FrameAggregate aggregate;
    private final Function<Page, Keys> keys;
    private @Nullable Partition partition;

    Accumulation(WindowCall call, List<Type> types, StateStore state, String name) {
        this.call = call;
        keys = page -> partition().keys(page.size());
        aggregate = new FrameAggregate(
                new AggregateCall(call.function(), call.arguments(), call.distinct(), call.filter(), call.type()),
                types,
                state,
                name);
    }

    @Override
    public Keeping keeping() {
        return aggregate.keepsValues() ? Keeping.TABLES : Keeping.CARRY;
    }

    @Override
    public void load(Partition newPartition, byte @Nullable [] saved, boolean growing) {
        partition = newPartition;
        aggregate.load(saved);
    }

    @Override
    public byte[] save() {
        return aggregate.save();
    }

    @Override
    public void add(Row row, long position, int sign) {
        aggregate.add(row.page().arguments(), row.page().derived(keys), row.index(), sign);
    }

    @Override
    public void appendResult(Row current, long position, boolean excluded, ColumnBuilder results) {
        if (excluded) {
            add(current, position, -1);
        }
        if (!aggregate.appendResult(partition().key, results)) {
            String reason = "the result of " + call.function() + " is out of range for type " + call.type();
            if (partition().step.strict()) {
                throw new FreshetException(ErrorCode.OUT_OF_RANGE, reason);
            }
            partition().step.reportError(new InputError("window function " + call.function(), null, reason, ""));
        }
        if (excluded) {
            add(current, position, 1);
        }
    }

    private Partition partition() {
        return Objects.requireNonNull(partition);
    }
}
