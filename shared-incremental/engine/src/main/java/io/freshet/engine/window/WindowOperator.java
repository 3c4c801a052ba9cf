package io.freshet.engine.window;

import com.google.common.primitives.Longs;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.memory.Scratch;
import io.freshet.engine.operator.Consolidation;
import io.freshet.engine.operator.Operator;
import io.freshet.engine.operator.OperatorContext;
import io.freshet.engine.operator.Step;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.row.RowCodec;
import io.freshet.engine.row.SortKeyCodec;
import io.freshet.engine.state.OrderedStateMap;
import io.freshet.engine.state.StateMap;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Runs {@link WindowFunctions}. Calls that depend on all later rows are swept backward, and the others forward, so each
 * needs only its carry and the rows nearby.
 */
final class WindowOperator implements Operator {
    private final PlanNode.Operation node;
    private final PlanNode.Operand operand;
    private final Scratch scratch;
    private final RowCodec keyCodec;
    private final SortKeyCodec orderCodec;
    private final OrderedStateMap rows;
    private final StateMap storedSummaries;
    private final List<Summary> summaries = new ArrayList<>();
    private final List<Sweep> sweeps = new ArrayList<>();
    private final EntryFormat format;
    private final WindowOutput output;

    WindowOperator(WindowFunctions spec, PlanNode.Operation node, OperatorContext context, ZoneId zone) {
        this.node = node;
        operand = node.operand(0);
        scratch = context.scratch();
        keyCodec = new RowCodec(operand.keyTypes());
        orderCodec = new SortKeyCodec(operand.argumentTypes(), spec.order());
        rows = context.state().orderedMap("window.rows");
        storedSummaries = context.state().map("window.summaries");
        Tracks planner = new Tracks(spec.order(), operand.argumentTypes(), context.state(), zone);
        List<Tracks.Directed> tracks = IntStream.range(0, spec.calls().size())
                .mapToObj(call -> planner.of(spec.calls().get(call), "window." + call))
                .toList();
        List<List<Integer>> calls = Stream.of(1, -1)
                .map(direction -> IntStream.range(0, tracks.size())
                        .filter(call -> tracks.get(call).direction() == direction)
                        .boxed()
                        .toList())
                .filter(own -> !own.isEmpty())
                .toList();
        format = new EntryFormat(operand, calls.size());
        output = new WindowOutput(node, calls, scratch);
        for (List<Integer> own : calls) {
            sweeps.add(new Sweep(
                    sweeps.size(),
                    tracks.get(own.get(0)).direction(),
                    own.stream().map(call -> tracks.get(call).track()).toList(),
                    own.stream().map(call -> spec.calls().get(call).type()).toList(),
                    output));
        }
        for (Tracks.Directed directed : tracks) {
            if (directed.track() instanceof Summary summary) {
                summaries.add(summary);
            }
        }
    }

    @Override
    public DeltaStream step(Step step, List<DeltaStream> inputs) {
        try (RowChanges changes = new RowChanges(rows, format, output, scratch)) {
            Consolidation.of(inputs.get(0), operand.input().types(), scratch)
                    .forEach(delta -> changes.add(
                            delta,
                            keyCodec.keys(delta.columns(operand.key()), delta.size()),
                            orderCodec.encode(delta.columns(operand.arguments()), delta.size())));
            changes.forEachPartition(step, partition -> {
                if (!summaries.isEmpty()) {
                    summarize(partition);
                }
                sweeps.forEach(sweep -> sweep.run(partition));
            });
        }
        return sweeps.size() == 1 ? output.drain() : Consolidation.of(output.drain(), node.types(), scratch);
    }

    private void summarize(Partition partition) {
        BytesColumn stored = storedSummaries.get(partition.key);
        List<byte[]> before = stored.isNull(0) ? null : Strings.unpack(Strings.of(stored, 0));
        partition.oldSize = before == null ? 0 : Longs.fromByteArray(before.get(0));
        partition.size = partition.oldSize;
        for (Run changes = partition.changes(); changes.has(partition.changeCount); partition.changeCount++) {
            partition.size += changes.at(partition.changeCount).sign();
        }
        List<byte[]> after = new ArrayList<>();
        after.add(Longs.toByteArray(partition.size));
        for (Summary summary : summaries) {
            after.add(summary.update(partition, before == null ? null : before.get(after.size())));
        }
        storedSummaries.put(
                partition.key, Strings.column(Strings.pack(after)).take(new int[] {partition.size == 0 ? -1 : 0}, 1));
        partition.markMoved();
    }

    @Override
    public void close() {
        output.close();
    }
}
