package io.freshet.engine.keyed;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.memory.DeltaBuffer;
import io.freshet.engine.operator.Operator;
import io.freshet.engine.operator.OperatorContext;
import io.freshet.engine.operator.Step;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.row.RowCodec;
import io.freshet.engine.state.StateMultimap;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.TextForms;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Passes changes on while it counts the rows of each key, and fails a step that leaves a key with two. O(1) a row. */
public final class KeyCheck implements Operator {
    private final PlanNode.KeyCheck node;
    private final OperatorContext context;
    private final ZoneId zone;
    private final List<Type> keyTypes;
    private final RowCodec codec;
    private final StateMultimap counts;

    public KeyCheck(PlanNode.KeyCheck node, OperatorContext context, ZoneId zone) {
        this.node = node;
        this.context = context;
        this.zone = zone;
        keyTypes = node.key().stream().map(node.types()::get).toList();
        codec = new RowCodec(keyTypes);
        counts = context.state().multimap("counts");
    }

    @Override
    public DeltaStream step(Step step, List<DeltaStream> inputs) {
        // A key may stand twice in the middle of a step, when its new row arrives before the old one leaves.
        DeltaBuffer suspects = new DeltaBuffer(keyTypes, context.scratch());
        return new DeltaStream() {
            @Override
            public @Nullable Delta next() {
                Delta delta = inputs.get(0).next();
                if (delta == null) {
                    suspects.drain().forEach(KeyCheck.this::refuseRepeats);
                } else {
                    suspects.add(repeated(delta.withColumns(delta.columns(node.key()))));
                }
                return delta;
            }

            @Override
            public void close() {
                suspects.close();
            }
        };
    }

    /** Counts these keys, and gives those that now stand more than once. */
    private Delta repeated(Delta keys) {
        int size = keys.size();
        BytesColumn nothing = new BytesColumn(size, null, new int[size + 1], new byte[0]);
        long[] totals = counts.add(codec.keys(keys.columns(), size), nothing, keys.weights());
        int[] rows = IntStream.range(0, size).filter(row -> totals[row] > 1).toArray();
        return keys.take(rows, rows.length);
    }

    private void refuseRepeats(Delta suspects) {
        Delta repeats = repeated(new Delta(suspects.size(), suspects.columns(), new long[suspects.size()]));
        if (repeats.size() > 0) {
            String key = IntStream.range(0, keyTypes.size())
                    .mapToObj(index ->
                            String.valueOf(TextForms.format(keyTypes.get(index), repeats.column(index), 0, zone)))
                    .collect(Collectors.joining(", "));
            throw new FreshetException(
                    ErrorCode.CONFLICT, "duplicate primary key (" + key + ") in table \"" + node.tableName() + "\"");
        }
    }
}
