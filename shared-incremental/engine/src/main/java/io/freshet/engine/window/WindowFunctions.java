package io.freshet.engine.window;

import io.freshet.engine.operator.Operator;
import io.freshet.engine.operator.OperatorContext;
import io.freshet.engine.plan.OperatorSpec;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.plan.SortKey;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Type;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.BitSet;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Calls that share one PARTITION BY and ORDER BY. Rows that tie are ordered by their encoded values, so the result does not
 * depend on the order of arrival.
 *
 * <p>The one operand is passed on, and a column is added for each call. Its key is PARTITION BY. Its arguments are every
 * column that the order or a call reads.
 *
 * @param order its columns are positions among the arguments; it may be empty
 */
public record WindowFunctions(List<SortKey> order, List<WindowCall> calls) implements OperatorSpec {
    /** Refuses a frame whose offsets do not suit the order, given the types of the operand's arguments. */
    public void checkFrames(List<Type> arguments) {
        Bounds bounds = new Bounds(order, arguments, ZoneOffset.UTC);
        for (WindowCall call : calls) {
            bounds.of(call.frame(), call.frame().start(), 1, -1);
            bounds.of(call.frame(), call.frame().end(), 1, 1);
        }
    }

    @Override
    public List<Field> addedColumns() {
        return calls.stream()
                .map(call -> new Field(call.function(), call.type()))
                .toList();
    }

    @Override
    public Operator create(PlanNode.Operation node, OperatorContext context, ZoneId zone) {
        return new WindowOperator(this, node, context, zone);
    }

    @Override
    public boolean isAppendOnly(PlanNode.Operation node) {
        return false;
    }

    @Override
    public boolean isByKey() {
        return true;
    }

    @Override
    public boolean isUnique(PlanNode.Operation node, BitSet known, BiPredicate<Integer, BitSet> inputs) {
        int width = node.operand(0).input().types().size();
        boolean numbered = IntStream.range(0, calls.size())
                .anyMatch(call -> calls.get(call).function().equals("row_number") && known.get(width + call));
        return (numbered && node.operand(0).key().stream().allMatch(known::get)) || inputs.test(0, known.get(0, width));
    }

    @Override
    public String title(List<List<String>> arguments) {
        List<String> names = arguments.get(0);
        return calls.stream()
                        .map(call -> call.arguments().stream()
                                .map(names::get)
                                .collect(Collectors.joining(", ", call.function() + "(", ")")))
                        .collect(Collectors.joining(", ", "Window ", ""))
                + (order.isEmpty()
                        ? ""
                        : order.stream()
                                .map(key -> names.get(key.column()) + (key.descending() ? " DESC" : ""))
                                .collect(Collectors.joining(", ", " in order of (", ")")));
    }

    @Override
    public String state(PlanNode.Operation node) {
        return "unbounded, every row with its results";
    }
}
