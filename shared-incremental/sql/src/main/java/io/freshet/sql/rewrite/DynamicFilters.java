package io.freshet.sql.rewrite;

import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.Plan;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.rank.DynamicFilter;
import io.freshet.sql.Relations;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Replaces a cross join with an input of at most one row by a dynamic filter, where that row is only compared with. When its
 * value moves, the rows between the old and the new one are visited, and no others.
 */
final class DynamicFilters {
    private static final Map<String, DynamicFilter.Comparison> COMPARISONS = Map.of(
            "<", DynamicFilter.Comparison.LESS,
            "<=", DynamicFilter.Comparison.LESS_OR_EQUAL,
            ">", DynamicFilter.Comparison.GREATER,
            ">=", DynamicFilter.Comparison.GREATER_OR_EQUAL);

    private final UniqueKeys keys;
    private boolean changed;

    private DynamicFilters(Relations relations) {
        keys = new UniqueKeys(scan -> relations.byId(scan.relationId()).key());
    }

    /** Pruning puts a projection of just the columns in use above each filter. */
    static PlanNode apply(PlanNode root, Relations relations) {
        DynamicFilters filters = new DynamicFilters(relations);
        PlanNode rewritten = Nodes.bottomUp(ColumnPruning.apply(root), filters::rewrite);
        return filters.changed ? rewritten : root;
    }

    private PlanNode rewrite(PlanNode node) {
        if (node instanceof PlanNode.Project project
                && project.input() instanceof PlanNode.Filter filter
                && filter.input() instanceof PlanNode.Join join
                && join.sides().size() == 2
                && Nodes.isInner(join)
                && join.partitionKey(0).isEmpty()
                && Safety.isDeterministic(filter.condition())) {
            UnaryOperator<Expression> overSides = part -> Expressions.renumber(part, join.outputs()::get);
            List<Expression> conjuncts = Expressions.conjuncts(overSides.apply(filter.condition()));
            List<Expression> outputs =
                    project.expressions().stream().map(overSides).toList();
            return filtered(join, 0, conjuncts, outputs)
                    .or(() -> filtered(join, 1, conjuncts, outputs))
                    .orElse(node);
        }
        return node;
    }

    private Optional<PlanNode> filtered(
            PlanNode.Join join, int side, List<Expression> conjuncts, List<Expression> outputs) {
        int[] offsets = Nodes.offsets(join.sides());
        Predicate<Expression> ofRows = part -> Expressions.readsOnly(part, offsets[side], offsets[side + 1]);
        Predicate<Expression> ofBound = part -> Expressions.readsOnly(part, offsets[1 - side], offsets[2 - side]);
        PlanNode rows = join.inputs().get(side);
        PlanNode single = join.inputs().get(1 - side);
        if (!outputs.stream().allMatch(ofRows)
                || conjuncts.stream().allMatch(ofRows)
                || !keys.isUnique(single, new BitSet())
                || Plan.nodes(single).noneMatch(PlanNode.Scan.class::isInstance)) {
            return Optional.empty();
        }
        for (Expression conjunct : conjuncts) {
            if (ofRows.test(conjunct)) {
                rows = new PlanNode.Filter(rows, Expressions.shift(conjunct, -offsets[side]));
                continue;
            }
            Comparison test = Comparison.of(conjunct).stream()
                    .flatMap(found -> Stream.of(found, found.mirrored()))
                    .filter(found -> ofRows.test(found.left()) && ofBound.test(found.right()))
                    .filter(found -> found.left().type().equals(found.right().type()))
                    .findFirst()
                    .orElse(null);
            DynamicFilter.Comparison comparison = test == null ? null : COMPARISONS.get(test.operator());
            if (test == null || comparison == null) {
                return Optional.empty();
            }
            rows = new PlanNode.Operation(
                    new DynamicFilter(comparison),
                    operand(rows, Expressions.shift(test.left(), -offsets[side]), true),
                    operand(single, Expressions.shift(test.right(), -offsets[1 - side]), false));
        }
        changed = true;
        return Optional.of(Nodes.project(
                rows,
                outputs.stream()
                        .map(output -> Expressions.shift(output, -offsets[side]))
                        .toList()));
    }

    private static PlanNode.Operand operand(PlanNode input, Expression value, boolean passed) {
        PlanNode.JoinSide side = Nodes.keyedSide(input, List.of(value), false);
        return new PlanNode.Operand(side.input(), List.of(), side.key(), passed);
    }
}
