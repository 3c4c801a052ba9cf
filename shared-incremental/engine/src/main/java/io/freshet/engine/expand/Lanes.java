package io.freshet.engine.expand;

import io.freshet.engine.data.Column;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.operator.Operator;
import io.freshet.engine.operator.OperatorContext;
import io.freshet.engine.plan.OperatorSpec;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.row.Keys;
import io.freshet.engine.row.RowCodec;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Type;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.function.IntToLongFunction;

/**
 * Adds a lane number, on which a small input can be joined with a large one in every partition. The lane is a key like
 * any other, so the state behind it moves with its key groups.
 *
 * @param broadcast whether each row is copied to every lane; otherwise it goes to the one that its values pick
 */
public record Lanes(boolean broadcast) implements OperatorSpec {
    static final int COUNT = 128;

    @Override
    public List<Field> addedColumns() {
        return List.of(new Field("lane", Type.INTEGER));
    }

    @Override
    public Operator create(PlanNode.Operation node, OperatorContext context, ZoneId zone) {
        RowCodec codec = new RowCodec(node.operand(0).input().types());
        return (step, inputs) -> inputs.get(0).map(delta -> broadcast ? copy(delta) : spread(delta, codec));
    }

    private static Delta copy(Delta delta) {
        int[] rows = new int[delta.size() * COUNT];
        Arrays.setAll(rows, copy -> copy / COUNT);
        return numbered(delta.take(rows, rows.length), copy -> copy % COUNT);
    }

    private static Delta spread(Delta delta, RowCodec codec) {
        Keys rows = codec.keys(delta.columns(), delta.size());
        return numbered(delta, row -> rows.group(row) % COUNT);
    }

    private static Delta numbered(Delta delta, IntToLongFunction lane) {
        long[] lanes = new long[delta.size()];
        Arrays.setAll(lanes, lane);
        List<Column> columns = new ArrayList<>(delta.columns());
        columns.add(new LongColumn(lanes.length, null, lanes));
        return delta.withColumns(columns);
    }

    @Override
    public boolean isAppendOnly(PlanNode.Operation node) {
        return node.operand(0).appendOnly();
    }

    @Override
    public boolean isLocal() {
        return true;
    }

    @Override
    public boolean isUnique(PlanNode.Operation node, BitSet known, BiPredicate<Integer, BitSet> inputs) {
        int width = node.inputs().get(0).types().size();
        return (!broadcast || known.get(width)) && inputs.test(0, known.get(0, width));
    }

    @Override
    public String title(List<List<String>> arguments) {
        return (broadcast ? "Broadcast to " : "Spread over ") + COUNT + " lanes";
    }

    @Override
    public String state(PlanNode.Operation node) {
        return "none";
    }
}
