package io.freshet.engine.aggregate;

import io.freshet.engine.data.Column;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.plan.AggregateCall;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.state.StateStore;
import io.freshet.engine.type.Type;
import java.util.List;

/** An aggregate call of one partition: its function, and which rows and columns of the input reach it. */
record BoundCall(AggregateCall call, AggregateFunction function, AggregateFunction.Binding binding) {
    static BoundCall of(AggregateCall call, PlanNode.Aggregate node, StateStore state, String name) {
        List<Type> arguments =
                call.arguments().stream().map(node.input().types()::get).toList();
        return new BoundCall(
                call,
                AggregateFunctions.named(call.function()),
                new AggregateFunction.Binding(arguments, call.type(), node.appendOnlyInput(), state, name));
    }

    Accumulator newAccumulator() {
        Accumulator accumulator = function.accumulator(binding);
        return call.distinct() && !function.ignoresDuplicates()
                ? new DistinctValues(accumulator, binding)
                : accumulator;
    }

    /** Those of the live rows, the ones that have a weight, that count for this call. */
    GroupedRows select(Delta delta, GroupedRows live) {
        List<Column> arguments = delta.columns(call.arguments());
        int[] rows = live.rows;
        int count = live.count;
        Integer filter = call.filter();
        if (filter != null) {
            LongColumn passes = (LongColumn) delta.column(filter);
            rows = new int[count];
            count = 0;
            for (int i = 0; i < live.count; i++) {
                int row = live.rows[i];
                if (!passes.isNull(row) && passes.get(row) != 0) {
                    rows[count++] = row;
                }
            }
        }
        for (Column argument : arguments) {
            boolean[] nulls = argument.nulls();
            if (nulls != null && function.skipsNulls()) {
                int[] kept = new int[count];
                int keptCount = 0;
                for (int i = 0; i < count; i++) {
                    kept[keptCount] = rows[i];
                    keptCount += nulls[rows[i]] ? 0 : 1;
                }
                rows = kept;
                count = keptCount;
            }
        }
        return new GroupedRows(rows, count, live.keys, live.slots, arguments, live.weights);
    }
}
