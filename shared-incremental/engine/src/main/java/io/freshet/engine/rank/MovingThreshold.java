package io.freshet.engine.rank;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.data.InputError;
import io.freshet.engine.memory.DeltaBuffer;
import io.freshet.engine.memory.Scratch;
import io.freshet.engine.operator.Operator;
import io.freshet.engine.operator.OperatorContext;
import io.freshet.engine.operator.Step;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.plan.SortKey;
import io.freshet.engine.row.Keys;
import io.freshet.engine.row.RowCodec;
import io.freshet.engine.row.SortKeyCodec;
import io.freshet.engine.state.StateMap;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Runs a {@link DynamicFilter}. The left rows are sorted so that those that pass come first, before a threshold. Moving it
 * costs the rows between its old and new places.
 */
final class MovingThreshold implements Operator {
    private static final byte[] NOTHING_PASSES = new byte[0];

    private final PlanNode.Operand left;
    private final PlanNode.Operand right;
    private final boolean inclusive;
    private final Scratch scratch;
    private final RowCodec keyCodec;
    private final RowCodec rowCodec;
    private final SortKeyCodec orderCodec;
    private final byte[] nullOrder;
    private final SortedWeights rows;
    private final SortedWeights rightValues;
    private final StateMap thresholds;
    private final EncodedOutput output;

    MovingThreshold(DynamicFilter.Comparison comparison, PlanNode.Operation node, OperatorContext context) {
        left = node.operand(0);
        right = node.operand(1);
        inclusive = comparison == DynamicFilter.Comparison.LESS_OR_EQUAL
                || comparison == DynamicFilter.Comparison.GREATER_OR_EQUAL;
        boolean descending = comparison == DynamicFilter.Comparison.GREATER
                || comparison == DynamicFilter.Comparison.GREATER_OR_EQUAL;
        scratch = context.scratch();
        keyCodec = new RowCodec(left.keyTypes());
        rowCodec = new RowCodec(node.types());
        orderCodec = new SortKeyCodec(left.argumentTypes(), List.of(new SortKey(0, descending, false)));
        ColumnBuilder absent = ColumnBuilder.of(left.argumentTypes().get(0), 1);
        absent.appendNull();
        nullOrder = bytes(orderCodec.encode(List.of(absent.build()), 1), 0);
        rows = new SortedWeights(context.state().orderedMap("rows"));
        rightValues = new SortedWeights(context.state().orderedMap("right"));
        thresholds = context.state().map("thresholds");
        output = new EncodedOutput(node.types(), scratch);
    }

    @Override
    public DeltaStream step(Step step, List<DeltaStream> inputs) {
        try (DeltaBuffer changes = new DeltaBuffer(right.input().types(), scratch)) {
            inputs.get(1).forEach(delta -> {
                BytesColumn orders = orderCodec.encode(delta.columns(right.arguments()), delta.size());
                rightValues.add(keys(right, delta), orders, orders, delta.weights());
                changes.add(delta);
            });
            changes.drain().forEach(delta -> moveThresholds(new Groups(keys(right, delta)).keys, step));
        }
        inputs.get(0).forEach(this::addLeft);
        return output.drain();
    }

    private void moveThresholds(Keys keys, Step step) {
        BytesColumn stored = thresholds.get(keys);
        BytesColumn.Builder moved = new BytesColumn.Builder(keys.size());
        for (int key = 0; key < keys.size(); key++) {
            byte[] before = stored.isNull(key) ? NOTHING_PASSES : bytes(stored, key);
            byte[] after = threshold(keys, key, step);
            int sign = Integer.signum(Arrays.compareUnsigned(after, before));
            try (SortedWeights.Walk row = rows.walk(keys, key, sign > 0 ? before : after, false)) {
                while (row.next() && row.isBefore(sign > 0 ? after : before)) {
                    row.emit(output, sign);
                }
            }
            if (after.length == 0) {
                moved.appendNull();
            } else {
                moved.append(after);
            }
        }
        thresholds.put(keys, moved.build());
    }

    private byte[] threshold(Keys keys, int key, Step step) {
        try (SortedWeights.Walk value = rightValues.walk(keys, key, null, false)) {
            if (!value.next()) {
                return NOTHING_PASSES;
            }
            byte[] order = value.sortKey();
            if (value.weight() > 1 || value.next()) {
                String reason = "more than one row returned by a subquery used as an expression";
                if (step.strict()) {
                    throw new FreshetException(ErrorCode.INVALID_VALUE, reason);
                }
                step.reportError(new InputError("subquery", null, reason, ""));
                return NOTHING_PASSES;
            }
            if (Arrays.equals(order, nullOrder)) {
                return NOTHING_PASSES;
            }
            return inclusive ? SortedWeights.pastPrefix(order) : order;
        }
    }

    private void addLeft(Delta input) {
        Column values = input.column(left.arguments().get(0));
        int[] present = IntStream.range(0, input.size())
                .filter(row -> !values.isNull(row))
                .toArray();
        Delta delta = present.length == input.size() ? input : input.take(present, present.length);
        Keys keys = keys(left, delta);
        BytesColumn orders = orderCodec.encode(delta.columns(left.arguments()), delta.size());
        rows.add(
                keys,
                orders,
                SortedWeights.joined(orders, rowCodec.encode(delta.columns(), delta.size())),
                delta.weights());
        BytesColumn limits = thresholds.get(keys);
        int[] passing = IntStream.range(0, delta.size())
                .filter(row -> !limits.isNull(row) && orders.compare(row, limits, row) < 0)
                .toArray();
        output.add(delta.take(passing, passing.length));
    }

    private Keys keys(PlanNode.Operand operand, Delta delta) {
        return keyCodec.keys(delta.columns(operand.key()), delta.size());
    }

    private static byte[] bytes(BytesColumn column, int row) {
        return Arrays.copyOfRange(column.bytes(), column.start(row), column.end(row));
    }

    @Override
    public void close() {
        output.close();
    }
}
