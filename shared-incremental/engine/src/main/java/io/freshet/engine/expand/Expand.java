package io.freshet.engine.expand;

import io.freshet.engine.data.Column;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.data.Deltas;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.operator.Operator;
import io.freshet.engine.operator.OperatorContext;
import io.freshet.engine.plan.OperatorSpec;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Type;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A copy of each row for every grouping set.
 *
 * <p>The one operand is passed on unchanged and has no key. Its arguments are the grouping columns. The result adds a copy
 * of each argument, which is NULL where the set lacks it, and then the set's number from 0, an INTEGER.
 *
 * @param types those of the arguments
 * @param sets positions among the arguments
 */
public record Expand(List<Type> types, List<List<Integer>> sets) implements OperatorSpec {
    @Override
    public List<Field> addedColumns() {
        List<Field> columns = new ArrayList<>();
        types.forEach(type -> columns.add(new Field("group_" + (columns.size() + 1), type)));
        columns.add(new Field("grouping_set", Type.INTEGER));
        return columns;
    }

    @Override
    public Operator create(PlanNode.Operation node, OperatorContext context, ZoneId zone) {
        List<Integer> arguments = node.operand(0).arguments();
        List<Integer> numbers = IntStream.range(0, sets.size()).boxed().toList();
        return (step, inputs) -> Deltas.flatMap(
                inputs.get(0),
                delta -> DeltaStream.concat(numbers, set -> DeltaStream.of(List.of(copy(delta, arguments, set)))));
    }

    private Delta copy(Delta delta, List<Integer> arguments, int set) {
        List<Column> columns = new ArrayList<>(delta.columns());
        int[] none = new int[delta.size()];
        Arrays.fill(none, -1);
        for (int argument = 0; argument < arguments.size(); argument++) {
            Column column = delta.column(arguments.get(argument));
            columns.add(sets.get(set).contains(argument) ? column : column.take(none, none.length));
        }
        long[] number = new long[delta.size()];
        Arrays.fill(number, set);
        columns.add(new LongColumn(delta.size(), null, number));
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
    public String title(List<List<String>> arguments) {
        return sets.stream()
                .map(set -> set.stream().map(arguments.get(0)::get).collect(Collectors.joining(", ", "(", ")")))
                .collect(Collectors.joining(", ", "Expand to grouping sets ", ""));
    }

    @Override
    public String state(PlanNode.Operation node) {
        return "none";
    }
}
