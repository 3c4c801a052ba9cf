package io.freshet.engine.time;

import io.freshet.engine.data.Delta;
import io.freshet.engine.data.Deltas;
import io.freshet.engine.operator.Buckets;
import io.freshet.engine.operator.Consolidation;
import io.freshet.engine.operator.Operator;
import io.freshet.engine.operator.OperatorContext;
import io.freshet.engine.operator.Scatter;
import io.freshet.engine.plan.OperatorSpec;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.row.RowCodec;
import java.time.ZoneId;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/** Keeps the old row of each update, by the operand's unique key, so that it stays a version. A plain delete still removes its row. */
public record Versions() implements OperatorSpec {
    @Override
    public Operator create(PlanNode.Operation node, OperatorContext context, ZoneId zone) {
        PlanNode.Operand operand = node.operand(0);
        RowCodec keyCodec = new RowCodec(operand.keyTypes());
        RowCodec rowCodec = new RowCodec(node.types());
        return (step, inputs) -> new Buckets(inputs.get(0), node.types(), operand.key(), context.scratch())
                .flatMap(bucket -> {
                    Delta net = Consolidation.totals(bucket, rowCodec);
                    int[] owners =
                            Consolidation.firstOccurrences(keyCodec.keys(net.columns(operand.key()), net.size()));
                    BitSet replaced = new BitSet();
                    IntStream.range(0, net.size())
                            .filter(row -> net.weight(row) > 0)
                            .forEach(row -> replaced.set(owners[row]));
                    int[] kept = Deltas.rows(
                            net.size(),
                            row -> net.weight(row) > 0 || (net.weight(row) < 0 && !replaced.get(owners[row])));
                    return Scatter.batches(net, kept, kept.length);
                });
    }

    @Override
    public boolean isAppendOnly(PlanNode.Operation node) {
        return node.operand(0).appendOnly();
    }

    @Override
    public boolean dependsOnOrder() {
        return true;
    }

    @Override
    public String title(List<List<String>> arguments) {
        return "Keep the old row of each update";
    }

    @Override
    public String state(PlanNode.Operation node) {
        return "none";
    }
}
