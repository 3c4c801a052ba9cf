package io.freshet.sql.rewrite;

import static com.google.common.base.Preconditions.checkArgument;

import io.freshet.engine.plan.AggregateCall;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.OperatorSpec;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.plan.PlanNode.Aggregate;
import io.freshet.engine.plan.PlanNode.Filter;
import io.freshet.engine.plan.PlanNode.Join;
import io.freshet.engine.plan.PlanNode.JoinSide;
import io.freshet.engine.plan.PlanNode.KeyCheck;
import io.freshet.engine.plan.PlanNode.Operand;
import io.freshet.engine.plan.PlanNode.Operation;
import io.freshet.engine.plan.PlanNode.Project;
import io.freshet.engine.plan.PlanNode.Scan;
import io.freshet.engine.plan.PlanNode.Union;
import io.freshet.engine.plan.PlanNode.Values;
import io.freshet.engine.rank.TopN;
import io.freshet.engine.window.WindowFunctions;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Drops the columns and aggregate calls that nothing reads, so that sources do not decode them and state does not hold them.
 * Equal operators stay equal, with the columns that any of them needs, so that they can be run once.
 */
final class ColumnPruning {
    private final Map<PlanNode, BitSet> needs = new HashMap<>();
    private boolean settled;

    private ColumnPruning() {}

    static PlanNode apply(PlanNode root) {
        BitSet all = new BitSet();
        all.set(0, root.types().size());
        ColumnPruning pruning = new ColumnPruning();
        PlanNode pruned;
        do {
            pruning.settled = true;
            pruned = pruning.prune(root, all);
        } while (!pruning.settled);
        return pruned;
    }

    /** A node that has exactly these of a node's columns, in their order. */
    private PlanNode prune(PlanNode node, BitSet wanted) {
        if (!(node instanceof PlanNode.Stateful)) {
            return pruneAlone(node, wanted);
        }
        BitSet needed = needs.computeIfAbsent(node, unused -> (BitSet) wanted.clone());
        int before = needed.cardinality();
        needed.or(wanted);
        settled &= needed.cardinality() == before;
        return narrow(pruneAlone(node, needed), needed, wanted);
    }

    private PlanNode pruneAlone(PlanNode node, BitSet wanted) {
        if (node instanceof Scan scan) {
            return new Scan(scan.relationId(), pick(scan.columns(), wanted), pick(scan.types(), wanted));
        }
        if (node instanceof Values values) {
            return new Values(
                    values.rows().stream().map(row -> pick(row, wanted)).toList(), pick(values.types(), wanted));
        }
        if (node instanceof Filter filter) {
            BitSet read = Expressions.columns(filter.condition());
            read.or(wanted);
            return narrow(new Filter(prune(filter.input(), read), renumber(filter.condition(), read)), read, wanted);
        }
        if (node instanceof Project project) {
            List<Expression> kept = pick(project.expressions(), wanted);
            BitSet read = new BitSet();
            kept.forEach(expression -> Expressions.forEachColumn(expression, read::set));
            return new Project(
                    prune(project.input(), read),
                    kept.stream().map(column -> renumber(column, read)).toList());
        }
        if (node instanceof KeyCheck check) {
            BitSet read = (BitSet) wanted.clone();
            check.key().forEach(read::set);
            return narrow(
                    new KeyCheck(check.id(), prune(check.input(), read), places(check.key(), read), check.tableName()),
                    read,
                    wanted);
        }
        if (node instanceof Operation operation) {
            return pruneOperation(operation, wanted);
        }
        if (node instanceof Join join) {
            return pruneJoin(join, wanted);
        }
        if (node instanceof Aggregate aggregate) {
            return pruneAggregate(aggregate, wanted);
        }
        checkArgument(node instanceof Union, "Cannot prune the columns of %s", node.getClass());
        return Nodes.mapInputs(node, input -> prune(input, wanted));
    }

    private PlanNode pruneJoin(Join join, BitSet wanted) {
        int[] offsets = Nodes.offsets(join.sides());
        Expression condition = join.condition();
        List<Integer> outputs = pick(join.outputs(), wanted);
        BitSet read = condition == null ? new BitSet() : Expressions.columns(condition);
        outputs.forEach(read::set);
        List<JoinSide> sides = new ArrayList<>();
        for (int index = 0; index < join.sides().size(); index++) {
            JoinSide side = join.sides().get(index);
            for (int column : side.key()) {
                read.set(offsets[index] + column);
            }
            BitSet own = read.get(offsets[index], offsets[index + 1]);
            sides.add(new JoinSide(
                    prune(side.input(), own), places(side.key(), own), side.optional(), side.appendOnly()));
        }
        return new Join(join.id(), sides, condition == null ? null : renumber(condition, read), places(outputs, read));
    }

    private PlanNode pruneOperation(Operation operation, BitSet wanted) {
        if (operation.spec() instanceof WindowFunctions
                && wanted.length() <= operation.inputs().get(0).types().size()) {
            return prune(operation.inputs().get(0), wanted);
        }
        List<Operand> operands = new ArrayList<>();
        BitSet present = new BitSet();
        int offset = 0;
        for (Operand operand : operation.operands()) {
            int width = operand.passed() ? operand.input().types().size() : 0;
            BitSet read = wanted.get(offset, offset + width);
            operand.key().forEach(read::set);
            operand.arguments().forEach(read::set);
            operands.add(new Operand(
                    prune(operand.input(), read),
                    places(operand.key(), read),
                    places(operand.arguments(), read),
                    operand.passed()));
            for (int column = 0; column < width; column++) {
                present.set(offset++, read.get(column));
            }
        }
        BitSet added = wanted.get(offset, operation.types().size());
        OperatorSpec spec = operation.spec();
        if (spec instanceof WindowFunctions window) {
            spec = new WindowFunctions(window.order(), pick(window.calls(), added));
        } else if (spec instanceof TopN top && added.isEmpty()) {
            spec = new TopN(top.order(), top.ranking(), top.offset(), top.limit(), false);
        } else {
            added.set(0, spec.addedColumns().size());
        }
        for (int column : added.stream().toArray()) {
            present.set(offset + column);
        }
        return narrow(new Operation(operation.id(), operands, spec), present, wanted);
    }

    private PlanNode pruneAggregate(Aggregate aggregate, BitSet wanted) {
        int keyWidth = aggregate.key().size();
        List<AggregateCall> kept = pick(
                aggregate.calls(),
                wanted.get(keyWidth, keyWidth + aggregate.calls().size()));
        BitSet read = new BitSet();
        aggregate.key().forEach(read::set);
        kept.forEach(call -> call.columns().forEach(read::set));
        List<AggregateCall> calls = kept.stream()
                .map(call -> call.renumbered(column -> place(column, read)))
                .toList();
        BitSet present = (BitSet) wanted.clone();
        present.set(0, keyWidth);
        PlanNode input = prune(aggregate.input(), read);
        return narrow(
                new Aggregate(aggregate.id(), input, places(aggregate.key(), read), calls, aggregate.appendOnlyInput()),
                present,
                wanted);
    }

    private static PlanNode narrow(PlanNode node, BitSet present, BitSet wanted) {
        List<Expression> columns = Nodes.columns(node);
        return Nodes.project(
                node,
                wanted.stream()
                        .mapToObj(column -> columns.get(place(column, present)))
                        .toList());
    }

    private static <T> List<T> pick(List<T> all, BitSet chosen) {
        return chosen.stream().mapToObj(all::get).toList();
    }

    private static Expression renumber(Expression expression, BitSet present) {
        return Expressions.renumber(expression, column -> place(column, present));
    }

    private static List<Integer> places(List<Integer> columns, BitSet present) {
        return columns.stream().map(column -> place(column, present)).toList();
    }

    private static int place(int column, BitSet present) {
        return present.get(0, column).cardinality();
    }
}
