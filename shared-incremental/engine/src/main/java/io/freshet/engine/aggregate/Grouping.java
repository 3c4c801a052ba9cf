package io.freshet.engine.aggregate;

import io.freshet.engine.data.Column;
import io.freshet.engine.data.Delta;
import io.freshet.engine.plan.AggregateCall;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.row.Keys;
import io.freshet.engine.row.RowCodec;
import io.freshet.engine.state.StateMap;
import io.freshet.engine.state.StateStore;
import io.freshet.engine.type.Type;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * What never changes about one partition of an aggregate.
 *
 * <p>A group's working row is its key, then the result of every call. A key column whose equal values can look
 * different is shown through a MIN of its own, so that it has a form that some live row has, whatever came first.
 */
final class Grouping {
    final PlanNode.Aggregate node;
    final @Nullable BiConsumer<Keys, List<Column>> newGroups;
    final StateMap records;
    final RowCodec keyCodec;
    final RowCodec resultCodec;
    final List<BoundCall> calls = new ArrayList<>();
    final List<SharedDistinct> shared;
    final List<Type> rowTypes = new ArrayList<>();

    /** The columns of a working row that make up an output row. */
    final List<Integer> outputs = new ArrayList<>();

    private final BitSet sharing = new BitSet();

    Grouping(PlanNode.Aggregate node, StateStore state, @Nullable BiConsumer<Keys, List<Column>> newGroups) {
        this.node = node;
        this.newGroups = newGroups;
        records = state.map("groups");
        List<Type> keyTypes = node.types().subList(0, node.key().size());
        keyCodec = new RowCodec(keyTypes);
        rowTypes.addAll(keyTypes);
        for (int index = 0; index < keyTypes.size(); index++) {
            Type type = keyTypes.get(index);
            if (Aggregations.hasManyForms(type)) {
                addCall(
                        new AggregateCall("min", List.of(node.key().get(index)), false, null, type),
                        state,
                        "key" + index);
            } else {
                outputs.add(index);
            }
        }
        for (int index = 0; index < node.calls().size(); index++) {
            addCall(node.calls().get(index), state, "call" + index);
        }
        resultCodec = new RowCodec(List.copyOf(rowTypes.subList(keyTypes.size(), rowTypes.size())));
        shared = SharedDistinct.among(calls);
        shared.forEach(set -> set.places().forEach(sharing::set));
        // An accumulator asks for its state tables, which must happen before the first step.
        newAccumulators();
    }

    /** Whether one of {@link #shared} chooses the rows of this call. */
    boolean shares(int call) {
        return sharing.get(call);
    }

    List<Accumulator> newAccumulators() {
        List<Accumulator> accumulators = new ArrayList<>();
        for (BoundCall call : calls) {
            accumulators.add(
                    shares(accumulators.size()) ? call.function().accumulator(call.binding()) : call.newAccumulator());
        }
        return accumulators;
    }

    int keyWidth() {
        return node.key().size();
    }

    List<Column> keyOf(Delta workingRows) {
        return workingRows.columns().subList(0, keyWidth());
    }

    List<Column> resultsOf(Delta workingRows) {
        return workingRows.columns().subList(keyWidth(), rowTypes.size());
    }

    private void addCall(AggregateCall call, StateStore state, String name) {
        outputs.add(rowTypes.size());
        rowTypes.add(call.type());
        calls.add(BoundCall.of(call, node, state, name));
    }
}
