package io.freshet.sql;

import com.google.common.collect.Iterables;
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

/** Runs a plan on the engine's operators, in one partition. Each step takes the changes since the one before. */
final class Execution implements AutoCloseable {
    private final PlanNode root;
    private final Scratch room;
    private final Map<Integer, Operator> operators = new HashMap<>();
    private final List<PartitionState> states = new ArrayList<>();
    private final Map<Integer, Delta> results = new HashMap<>();
    private long epoch;

    Execution(PlanNode root, Path scratch) {
        this.root = root;
        room = new Scratch(new MemoryBudget(Long.MAX_VALUE), scratch);
    }

    /** Sorts, skips and limits, as a host does. */
    static Delta sort(Delta rows, Selection selection) {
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

    /** The changes of the result, given those of the relations by their ids. */
    Delta step(Map<String, Delta> changes) {
        epoch++;
        results.clear();
        return run(root, changes, new SimpleStep(epoch, epoch == 1, false).strictly());
    }

    private Delta run(PlanNode node, Map<String, Delta> changes, Step step) {
        if (node instanceof PlanNode.Stateful shared && results.containsKey(shared.id())) {
            return results.get(shared.id());
        }
        List<Delta> inputs = new ArrayList<>();
        for (PlanNode input : node.inputs()) {
            inputs.add(run(input, changes, step));
        }
        if (node instanceof PlanNode.Scan scan && changes.containsKey(scan.relationId())) {
            Delta table = changes.get(scan.relationId());
            return table.withColumns(table.columns(scan.columns()));
        }
        if (node instanceof PlanNode.Values values && step.first()) {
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
        if (node instanceof PlanNode.Stateful stateful) {
            Operator operator = operators.computeIfAbsent(stateful.id(), id -> create(node));
            Delta result = Delta.concat(
                    node.types(),
                    operator.step(
                                    step,
                                    inputs.stream()
                                            .map(input -> DeltaStream.of(List.of(input)))
                                            .toList())
                            .toList());
            results.put(stateful.id(), result);
            return result;
        }
        return Delta.concat(node.types(), inputs);
    }

    private Operator create(PlanNode node) {
        states.add(PartitionState.transientState(room));
        OperatorContext context = new OperatorContext(0, 1, Iterables.getLast(states), room);
        return node instanceof PlanNode.Join join
                ? Joins.operator(join, context, ZoneOffset.UTC)
                : node instanceof PlanNode.Operation operation
                        ? operation.spec().create(operation, context, ZoneOffset.UTC)
                        : Aggregations.operator((PlanNode.Aggregate) node, context);
    }

    @Override
    public void close() {
        operators.values().forEach(Operator::close);
        states.forEach(PartitionState::close);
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
