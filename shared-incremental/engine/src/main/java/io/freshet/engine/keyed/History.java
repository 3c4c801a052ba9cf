package io.freshet.engine.keyed;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.memory.Scratch;
import io.freshet.engine.operator.Buckets;
import io.freshet.engine.operator.Consolidation;
import io.freshet.engine.operator.Operator;
import io.freshet.engine.operator.OperatorContext;
import io.freshet.engine.operator.Scatter;
import io.freshet.engine.operator.Step;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.row.RowCodec;
import io.freshet.engine.type.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Turns each step's net changes into rows that are only ever added. It keeps no state. */
public final class History implements Operator {
    private static final byte[] INSERT = "Insert".getBytes(UTF_8);
    private static final byte[] DELETE = "Delete".getBytes(UTF_8);
    private static final byte[] UPDATE_INSERT = "UpdateInsert".getBytes(UTF_8);
    private static final byte[] UPDATE_DELETE = "UpdateDelete".getBytes(UTF_8);

    private final PlanNode.History node;
    private final Scratch scratch;
    private final List<Type> types;
    private final List<Integer> key;
    private final RowCodec rowCodec;
    private final RowCodec keyCodec;

    public History(PlanNode.History node, OperatorContext context) {
        this.node = node;
        scratch = context.scratch();
        types = node.input().types();
        key = node.partitionKey(0);
        rowCodec = new RowCodec(types);
        keyCodec = new RowCodec(key.stream().map(types::get).toList());
    }

    @Override
    public DeltaStream step(Step step, List<DeltaStream> inputs) {
        return new Buckets(inputs.get(0), types, key, scratch).flatMap(bucket -> entries(bucket, step.epoch()));
    }

    private List<Delta> entries(Delta bucket, long epoch) {
        Delta net = Consolidation.totals(bucket, rowCodec);
        int[] rows = IntStream.concat(
                        IntStream.range(0, net.size()).filter(row -> node.marked() && net.weight(row) < 0),
                        IntStream.range(0, net.size()).filter(row -> net.weight(row) > 0))
                .toArray();
        List<Column> columns = new ArrayList<>(net.columns());
        if (node.marked()) {
            long[] epochs = new long[net.size()];
            Arrays.fill(epochs, epoch);
            columns.add(operations(net));
            columns.add(new LongColumn(net.size(), null, epochs));
        }
        long[] copies = Arrays.stream(net.weights()).map(Math::abs).toArray();
        return Scatter.batches(new Delta(net.size(), columns, copies), rows, rows.length);
    }

    private Column operations(Delta net) {
        int[] first = Consolidation.firstOccurrences(keyCodec.keys(net.columns(key), net.size()));
        boolean[] gained = new boolean[net.size()];
        boolean[] lost = new boolean[net.size()];
        for (int row = 0; row < net.size() && node.key() != null; row++) {
            gained[first[row]] |= net.weight(row) > 0;
            lost[first[row]] |= net.weight(row) < 0;
        }
        BytesColumn.Builder operations = new BytesColumn.Builder(net.size());
        for (int row = 0; row < net.size(); row++) {
            boolean update = gained[first[row]] && lost[first[row]];
            if (net.weight(row) > 0) {
                operations.append(update ? UPDATE_INSERT : INSERT);
            } else {
                operations.append(update ? UPDATE_DELETE : DELETE);
            }
        }
        return operations.build();
    }
}
