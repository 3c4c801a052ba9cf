package io.freshet.sql.rewrite;

import static com.google.common.base.Preconditions.checkArgument;

import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.plan.PlanNode.Aggregate;
import io.freshet.engine.plan.PlanNode.Filter;
import io.freshet.engine.plan.PlanNode.History;
import io.freshet.engine.plan.PlanNode.Join;
import io.freshet.engine.plan.PlanNode.JoinSide;
import io.freshet.engine.plan.PlanNode.KeyCheck;
import io.freshet.engine.plan.PlanNode.LatestByKey;
import io.freshet.engine.plan.PlanNode.Operation;
import io.freshet.engine.plan.PlanNode.Project;
import io.freshet.engine.plan.PlanNode.Union;
import io.freshet.engine.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Takes plan nodes apart and puts them together. */
final class Nodes {
    private Nodes() {}

    /** Rewrites every node, after its inputs. */
    static PlanNode bottomUp(PlanNode node, UnaryOperator<PlanNode> rewrite) {
        return rewrite.apply(mapInputs(node, input -> bottomUp(input, rewrite)));
    }

    /** The same operator over other inputs of the same types. They are rewritten from left to right. */
    static PlanNode mapInputs(PlanNode node, UnaryOperator<PlanNode> rewrite) {
        if (node instanceof Filter filter) {
            return new Filter(rewrite.apply(filter.input()), filter.condition());
        }
        if (node instanceof Project project) {
            return new Project(rewrite.apply(project.input()), project.expressions());
        }
        if (node instanceof Union union) {
            return new Union(union.inputs().stream().map(rewrite).toList());
        }
        if (node instanceof Join join) {
            List<JoinSide> sides = join.sides().stream()
                    .map(side ->
                            new JoinSide(rewrite.apply(side.input()), side.key(), side.optional(), side.appendOnly()))
                    .toList();
            return new Join(join.id(), sides, join.condition(), join.outputs());
        }
        if (node instanceof Aggregate group) {
            return new Aggregate(
                    group.id(), rewrite.apply(group.input()), group.key(), group.calls(), group.appendOnlyInput());
        }
        if (node instanceof Operation operation) {
            return new Operation(
                    operation.id(),
                    operation.operands().stream()
                            .map(operand -> operand.over(rewrite.apply(operand.input())))
                            .toList(),
                    operation.spec());
        }
        if (node instanceof KeyCheck check) {
            return new KeyCheck(check.id(), rewrite.apply(check.input()), check.key(), check.tableName());
        }
        if (node instanceof LatestByKey latest) {
            return new LatestByKey(latest.id(), rewrite.apply(latest.input()), latest.key(), latest.appendOnlyInput());
        }
        if (node instanceof History history) {
            return new History(history.id(), rewrite.apply(history.input()), history.key(), history.marked());
        }
        checkArgument(node.inputs().isEmpty(), "Cannot replace the inputs of %s", node.getClass());
        return node;
    }

    /** A query's operator with another id. Any other node stays as it is. */
    static PlanNode numbered(PlanNode node, int id) {
        if (node instanceof Join join) {
            return new Join(id, join.sides(), join.condition(), join.outputs());
        }
        if (node instanceof Aggregate group) {
            return new Aggregate(id, group.input(), group.key(), group.calls(), group.appendOnlyInput());
        }
        if (node instanceof Operation operation) {
            return new Operation(id, operation.operands(), operation.spec());
        }
        return node instanceof KeyCheck check ? new KeyCheck(id, check.input(), check.key(), check.tableName()) : node;
    }

    /** The rows that meet all these conditions, tried in order. */
    static PlanNode filter(PlanNode input, List<Expression> conjuncts) {
        Expression condition = Expressions.and(conjuncts);
        return condition == null ? input : new Filter(input, condition);
    }

    /** A projection, or the input itself if the projection would change nothing. */
    static PlanNode project(PlanNode input, List<Expression> expressions) {
        return expressions.equals(columns(input)) ? input : new Project(input, List.copyOf(expressions));
    }

    /** A reference to each of a node's columns. */
    static List<Expression> columns(PlanNode node) {
        List<Type> types = node.types();
        return IntStream.range(0, types.size())
                .<Expression>mapToObj(index -> new Expression.ColumnRef(index, types.get(index)))
                .toList();
    }

    /** Where each side's columns start among those of all sides, and last, where they end. */
    static int[] offsets(List<JoinSide> sides) {
        int[] offsets = new int[sides.size() + 1];
        for (int side = 0; side < sides.size(); side++) {
            offsets[side + 1] = offsets[side] + sides.get(side).input().types().size();
        }
        return offsets;
    }

    /** A side that is keyed by expressions. Those that are not plain columns are projected after the input's own. */
    static JoinSide keyedSide(PlanNode input, List<Expression> key, boolean optional) {
        List<Expression> columns = new ArrayList<>(columns(input));
        for (Expression part : key) {
            if (!columns.contains(part)) {
                columns.add(part);
            }
        }
        return new JoinSide(
                project(input, columns), key.stream().map(columns::indexOf).toList(), optional, false);
    }

    /** A logical join: it has no key, and gives all columns. */
    static PlanNode join(
            PlanNode left, PlanNode right, boolean leftOptional, boolean rightOptional, List<Expression> conjuncts) {
        return new Join(
                0,
                List.of(
                        new JoinSide(left, List.of(), leftOptional, false),
                        new JoinSide(right, List.of(), rightOptional, false)),
                Expressions.and(conjuncts),
                range(0, left.types().size() + right.types().size()));
    }

    static boolean isInner(Join join) {
        return join.sides().stream().noneMatch(JoinSide::optional);
    }

    static List<Integer> range(int from, int to) {
        return IntStream.range(from, to).boxed().toList();
    }

    static int count(PlanNode node) {
        return 1 + node.inputs().stream().mapToInt(Nodes::count).sum();
    }
}
