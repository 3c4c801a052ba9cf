package io.freshet.engine.rank;

import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.memory.Scratch;
import io.freshet.engine.operator.Consolidation;
import io.freshet.engine.operator.Operator;
import io.freshet.engine.operator.OperatorContext;
import io.freshet.engine.operator.Step;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.row.Keys;
import io.freshet.engine.row.RowCodec;
import io.freshet.engine.row.SortKeyCodec;
import io.freshet.engine.state.StateStore;
import io.freshet.engine.type.Type;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Top-N without a rank column: the rows up to the last rank, less those up to the offset. Each is a {@link Cut}. */
final class TopRows implements Operator {
    private final PlanNode.Operand operand;
    private final List<Type> types;
    private final Scratch scratch;
    private final RowCodec keyCodec;
    private final RowCodec rowCodec;
    private final SortKeyCodec orderCodec;
    private final SortedWeights rows;
    private final @Nullable SortedWeights peers;
    private final Cut end;
    private final @Nullable Cut skipped;
    private final EncodedOutput output;

    TopRows(TopN spec, PlanNode.Operand operand, OperatorContext context) {
        this.operand = operand;
        types = operand.input().types();
        scratch = context.scratch();
        keyCodec = new RowCodec(operand.keyTypes());
        rowCodec = new RowCodec(types);
        orderCodec = new SortKeyCodec(operand.argumentTypes(), spec.order());
        output = new EncodedOutput(types, scratch);
        StateStore state = context.state();
        rows = new SortedWeights(state.orderedMap("top.rows"));
        peers = spec.ranking() == TopN.Ranking.ROW_NUMBER ? null : new SortedWeights(state.orderedMap("top.peers"));
        boolean dense = spec.ranking() == TopN.Ranking.DENSE_RANK;
        end = new Cut(state.map("top.end"), spec.last(), dense, rows, peers, 1);
        skipped = spec.offset() == 0
                ? null
                : new Cut(
                        state.map("top.skipped"),
                        spec.offset(),
                        dense,
                        rows,
                        spec.ranking() == TopN.Ranking.WITH_TIES ? null : peers,
                        -1);
    }

    @Override
    public DeltaStream step(Step step, List<DeltaStream> inputs) {
        (operand.appendOnly() ? inputs.get(0) : Consolidation.of(inputs.get(0), types, scratch)).forEach(this::apply);
        return Consolidation.of(output.drain(), types, scratch);
    }

    private void apply(Delta input) {
        Groups groups = new Groups(keyCodec.keys(input.columns(operand.key()), input.size()));
        Cut.Places ends = end.new Places(groups.keys, output);
        BytesColumn orders = orderCodec.encode(input.columns(operand.arguments()), input.size());
        Delta delta = input;
        int[] groupOfRow = groups.ofRow;
        if (operand.appendOnly()) {
            // An order is a prefix of its rows' sort keys, so this keeps the peers of the last row.
            BytesColumn all = orders;
            int[] kept = IntStream.range(0, input.size())
                    .filter(row -> ends.contains(groups.ofRow[row], all, row))
                    .toArray();
            delta = input.take(kept, kept.length);
            orders = orders.take(kept, kept.length);
            groupOfRow = Arrays.stream(kept).map(row -> groups.ofRow[row]).toArray();
        }
        BytesColumn encoded = rowCodec.encode(delta.columns(), delta.size());
        BytesColumn sortKeys = SortedWeights.joined(orders, encoded);
        long[] weights = Arrays.copyOf(delta.weights(), delta.size());
        for (int row = 0; operand.appendOnly() && row < weights.length; row++) {
            weights[row] = ends.contains(groupOfRow[row], sortKeys, row) ? weights[row] : 0;
        }
        Keys keys = groups.keys.take(groupOfRow, delta.size());
        rows.add(keys, orders, sortKeys, weights);
        long[] newOrders = peers == null ? new long[weights.length] : peers.add(keys, orders, orders, weights);
        for (Cut.Places places :
                skipped == null ? List.of(ends) : List.of(ends, skipped.new Places(groups.keys, output))) {
            for (int row = 0; row < weights.length; row++) {
                if (places.contains(groupOfRow[row], sortKeys, row)) {
                    places.add(groupOfRow[row], encoded, row, weights[row], newOrders[row]);
                }
            }
            places.settle();
        }
        if (operand.appendOnly()) {
            ends.discardBeyond();
        }
    }

    @Override
    public void close() {
        output.close();
    }
}
