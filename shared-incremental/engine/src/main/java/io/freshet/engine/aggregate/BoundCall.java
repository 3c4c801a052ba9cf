package io.freshet.engine.aggregate;

import io.freshet.engine.data.Column;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.plan.AggregateCall;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.plan.SortKey;
import io.freshet.engine.state.StateStore;
import io.freshet.engine.type.Type;
import java.util.ArrayList;
import java.util.List;

/** An aggregate call of one partition: its function, and which rows and columns of the input reach it. */
record BoundCall(
        AggregateCall call, List<Integer> columns, AggregateFunction function, AggregateFunction.Binding binding) {
    static BoundCall of(AggregateCall call, PlanNode.Aggregate node, StateStore state, String name) {
        AggregateFunction function = AggregateFunctions.named(call.function());
        List<Integer> columns = new ArrayList<>(call.arguments());
        List<SortKey> order = new ArrayList<>();
        if (function.followsOrder()) {
            for (SortKey key : call.order()) {
                order.add(new SortKey(columns.size(), key.descending(), key.nullsFirst()));
                columns.add(key.column());
            }
        }
        List<Type> types = columns.stream().map(node.input().types()::get).toList();
        return new BoundCall(
                call,
                columns,
                function,
                new AggregateFunction.Binding(types, order, call.type(), node.appendOnlyInput(), state, name));
    }

    Accumulator newAccumulator() {
        Accumulator accumulator = function.accumulator(binding);
        return dropsDuplicates() ? new DistinctValues(accumulator, binding) : accumulator;
    }

    /** Whether its function must be shown each value only once. */
    boolean dropsDuplicates() {
        return call.distinct() && !function.ignoresDuplicates();
    }

    /** Those of the live rows, the ones that have a weight, that count for this call. */
    GroupedRows select(Delta delta, GroupedRows live) {
        List<Column> arguments = delta.columns(columns);
        int[] rows = live.rows;
        int count = live.count;
        Integer filter = call.filter();
        if (filter != null) {
            LongColumn passes = (LongColumn) delta.column(filter);
            rows = new int[count];
            count = 0;
            for (int i = 0; i < live.count; i++) {
                int row = live.rows[i];
                rows[count] = row;
                // A branch on the value would often be mispredicted.
                count += passes.isNull(row) ? 0 : Long.signum(passes.get(row)) & 1;
            }
        }
        for (int argument = 0; argument < call.arguments().size(); argument++) {
            boolean[] nulls = arguments.get(argument).nulls();
            if (nulls != null && function.skipsNull(argument)) {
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
