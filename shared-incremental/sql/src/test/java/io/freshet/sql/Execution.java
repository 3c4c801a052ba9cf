package io.freshet.sql;

import com.google.common.collect.Lists;
import io.freshet.engine.aggregate.Aggregations;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.expression.Evaluator;
import io.freshet.engine.join.Joins;
import io.freshet.engine.memory.MemoryBudget;
import io.freshet.engine.memory.Scratch;
import io.freshet.engine.operator.Operator;
import io.freshet.engine.operator.OperatorContext;
import io.freshet.engine.operator.SimpleStep;
import io.freshet.engine.operator.Step;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.plan.SortKey;
import io.freshet.engine.state.PartitionState;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.Ordering;
import io.freshet.engine.value.TextForms;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Runs a plan once on the engine's operators, in one partition. */
record Execution(Map<String, Delta> tables, Path scratch) {
    /** Sorts, skips and limits, as a host does. */
    Delta run(Selection selection) {
        Delta rows = run(selection.plan().root());
        Comparator<Integer> order = (left, right) -> 0;
        for (SortKey key : selection.order()) {
            Column column = rows.column(key.column());
            Ordering values =
                    Ordering.of(selection.plan().schema().field(key.column()).type());
            order = order.thenComparing((Integer row) -> column.isNull(row) != key.nullsFirst())
                    .thenComparing((left, right) ->
                            (key.descending() ? -1 : 1) * values.compareNullsLast(column, left, column, right));
        }
        int[] chosen = IntStream.range(0, rows.size())
                .boxed()
                .sorted(order)
                .skip(selection.offset())
                .limit(selection.limit() == null ? Long.MAX_VALUE : selection.limit())
                .mapToInt(Integer::intValue)
                .toArray();
        return rows.take(chosen, chosen.length);
    }

    Delta run(PlanNode node) {
        Step step = new SimpleStep(1, true, false).strictly();
        List<Delta> inputs = new ArrayList<>();
        for (PlanNode input : node.inputs()) {
            inputs.add(run(input));
        }
        if (node instanceof PlanNode.Scan scan) {
            Delta table = tables.get(scan.relationId());
            return table.withColumns(table.columns(scan.columns()));
        }
        if (node instanceof PlanNode.Values values) {
            return Delta.inserts(
                    values.rows().size(),
                    IntStream.range(0, values.types().size())
                            .mapToObj(column -> TextForms.column(
                                    values.types().get(column),
                                    Lists.transform(values.rows(), row -> row.get(column)),
                                    ZoneOffset.UTC))
                            .toList());
        }
        if (node instanceof PlanNode.Filter filter) {
            return Evaluator.predicate(filter.condition(), ZoneOffset.UTC).filter(inputs.get(0), step);
        }
        if (node instanceof PlanNode.Project project) {
            return inputs.get(0)
                    .withColumns(Evaluator.compile(project.expressions(), ZoneOffset.UTC)
                            .evaluate(inputs.get(0), step));
        }
        return node instanceof PlanNode.Union ? Delta.concat(node.types(), inputs) : runStateful(node, inputs, step);
    }

    private Delta runStateful(PlanNode node, List<Delta> inputs, Step step) {
        Scratch room = new Scratch(new MemoryBudget(Long.MAX_VALUE), scratch);
        try (PartitionState state = PartitionState.transientState(room)) {
            OperatorContext context = new OperatorContext(0, 1, state, room);
            try (Operator operator = node instanceof PlanNode.Join join
                    ? Joins.operator(join, context, ZoneOffset.UTC)
                    : node instanceof PlanNode.Operation operation
                            ? operation.spec().create(operation, context, ZoneOffset.UTC)
                            : Aggregations.operator((PlanNode.Aggregate) node, context)) {
                return net(
                        node.types(),
                        operator.step(
                                        step,
                                        inputs.stream()
                                                .map(input -> DeltaStream.of(List.of(input)))
                                                .toList())
                                .toList());
            }
        }
    }

    /** The rows that remain of some changes, each copy with a weight of 1. */
    static Delta net(List<Type> types, List<Delta> changes) {
        Delta all = Delta.concat(types, changes);
        Map<List<String>, Integer> firstOf = new HashMap<>();
        long[] weights = new long[all.size()];
        IntStream.range(0, all.size()).forEach(row -> {
            List<String> text = IntStream.range(0, types.size())
                    .mapToObj(column -> TextForms.format(types.get(column), all.column(column), row, ZoneOffset.UTC))
                    .toList();
            weights[firstOf.computeIfAbsent(text, unused -> row)] += all.weight(row);
        });
        int[] rows = IntStream.range(0, all.size())
                .flatMap(row -> IntStream.generate(() -> row).limit(weights[row]))
                .toArray();
        return Delta.inserts(rows.length, all.take(rows, rows.length).columns());
    }
}
