package io.freshet.sql.rewrite;

import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.plan.PlanNode.Aggregate;
import io.freshet.engine.plan.PlanNode.Filter;
import io.freshet.engine.plan.PlanNode.Join;
import io.freshet.engine.plan.PlanNode.KeyCheck;
import io.freshet.engine.plan.PlanNode.LatestByKey;
import io.freshet.engine.plan.PlanNode.Operation;
import io.freshet.engine.plan.PlanNode.Project;
import io.freshet.engine.plan.PlanNode.Scan;
import io.freshet.engine.plan.PlanNode.Values;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** Infers the columns on which no two rows of a result agree, taking NULLs as equal. It may miss a key, but invents none. */
final class UniqueKeys {
    /** The key of the relation that a scan reads, by the relation's own column numbers. */
    interface ScanKeys {
        @Nullable
        List<Integer> of(Scan scan);
    }

    private final ScanKeys scanKeys;

    UniqueKeys(ScanKeys scanKeys) {
        this.scanKeys = scanKeys;
    }

    /** A key from which no column can be left out, preferring early columns. It is empty if there is at most one row. */
    @Nullable
    List<Integer> smallest(PlanNode node) {
        int width = node.types().size();
        BitSet key = new BitSet();
        key.set(0, width);
        if (!isUnique(node, key)) {
            return null;
        }
        for (int column = width - 1; column >= 0; column--) {
            key.clear(column);
            key.set(column, !isUnique(node, key));
        }
        return key.stream().boxed().toList();
    }

    /** Whether the values of these columns identify a row. */
    boolean isUnique(PlanNode node, BitSet known) {
        if (node instanceof Scan scan) {
            List<Integer> key = scanKeys.of(scan);
            return key != null
                    && key.stream().map(scan.columns()::indexOf).allMatch(column -> column >= 0 && known.get(column));
        }
        if (node instanceof Values values) {
            return values.rows().size() <= 1;
        }
        if (node instanceof Filter filter) {
            return isUnique(filter.input(), known);
        }
        if (node instanceof Project project) {
            BitSet below = new BitSet();
            known.stream().forEach(column -> addSource(project.expressions().get(column), below));
            return isUnique(project.input(), below);
        }
        if (node instanceof Aggregate aggregate) {
            BitSet knownKey = known.get(0, aggregate.key().size());
            BitSet below = new BitSet();
            knownKey.stream().forEach(column -> below.set(aggregate.key().get(column)));
            return aggregate.key().stream().allMatch(below::get) || isUnique(aggregate.input(), below);
        }
        if (node instanceof Operation operation) {
            return operation
                    .spec()
                    .isUnique(
                            operation,
                            known,
                            (input, columns) -> isUnique(operation.inputs().get(input), columns));
        }
        if (node instanceof KeyCheck check) {
            return check.key().stream().allMatch(known::get);
        }
        if (node instanceof LatestByKey latest) {
            return latest.key().stream().allMatch(known::get) || isUnique(latest.input(), known);
        }
        return node instanceof Join join && isUniqueJoin(join, known);
    }

    /** Adds the column whose value follows from this expression's, if there is one. */
    private static void addSource(Expression expression, BitSet columns) {
        if (expression instanceof Expression.ColumnRef column) {
            columns.set(column.index());
        } else if (Expressions.isCall(expression, "row")) {
            Expressions.arguments(expression).forEach(member -> addSource(member, columns));
        } else if (Expressions.isCall(expression, "cast")) {
            Expression operand = Expressions.arguments(expression).get(0);
            if (Safety.isLossless(operand.type(), expression.type())) {
                addSource(operand, columns);
            }
        }
    }

    /**
     * A joined row is identified once the row of every side is. The required sides share the key's value, so one of them
     * that is identified gives it to all. A full join has none, and may pad two rows into the same one.
     */
    private boolean isUniqueJoin(Join join, BitSet known) {
        int[] offsets = Nodes.offsets(join.sides());
        BitSet columns = new BitSet();
        known.stream().forEach(column -> columns.set(join.outputs().get(column)));
        List<Integer> sides = Nodes.range(0, join.sides().size());
        // The largest input comes last and is asked once, which keeps a long chain of joins from taking exponential
        // time.
        List<Integer> required = sides.stream()
                .filter(side -> !join.sides().get(side).optional())
                .sorted(Comparator.comparingInt(
                        side -> Nodes.count(join.sides().get(side).input())))
                .toList();
        List<Integer> places = Nodes.range(0, join.partitionKey(0).size());
        List<Integer> knownPlaces = places.stream()
                .filter(place -> required.stream()
                        .anyMatch(side -> columns.get(
                                offsets[side] + join.partitionKey(side).get(place))))
                .toList();
        BiPredicate<Integer, List<Integer>> identifies = (side, keyPlaces) -> {
            BitSet own = columns.get(offsets[side], offsets[side + 1]);
            keyPlaces.forEach(place -> own.set(join.partitionKey(side).get(place)));
            return isUnique(join.sides().get(side).input(), own);
        };
        Optional<Integer> anchor = required.stream()
                .filter(side -> identifies.test(side, knownPlaces))
                .findFirst();
        return anchor.isPresent()
                && sides.stream().allMatch(side -> side.equals(anchor.get()) || identifies.test(side, places));
    }
}
