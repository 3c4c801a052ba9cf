package io.freshet.sql.rewrite;

import io.freshet.engine.expression.Functions;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.plan.PlanNode.Join;
import io.freshet.engine.plan.PlanNode.JoinSide;
import io.freshet.engine.plan.PlanNode.Project;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import java.util.function.Predicate;

/**
 * Gives every join its key. A tree of inner joins is taken apart and handed to {@link InnerJoinOrder}. An outer join stays
 * where it is: its equalities become its key, and the rest stays its condition.
 *
 * <p>An equality that can fail is a key only if the join has no other, because a key is computed for every row of its
 * input. The conditions on that input that were written before it still guard it.
 */
final class JoinKeyExtraction {
    private JoinKeyExtraction() {}

    static PlanNode apply(PlanNode node) {
        if (!(node instanceof Join join)) {
            return Nodes.mapInputs(node, JoinKeyExtraction::apply);
        }
        if (!Nodes.isInner(join)) {
            return keyOuterJoin(join);
        }
        InnerJoinOrder order = new InnerJoinOrder();
        return order.build(flatten(join, order));
    }

    /** Hands over the inputs and conditions of a tree of inner joins, and gives its columns in terms of the inputs'. */
    private static List<Expression> flatten(PlanNode node, InnerJoinOrder order) {
        if (!isInnerJoinTree(node)) {
            return order.addInput(apply(node));
        }
        List<Expression> columns = new ArrayList<>();
        for (PlanNode input : node.inputs()) {
            columns.addAll(flatten(input, order));
        }
        if (node instanceof Join join) {
            Expressions.conjuncts(join.condition())
                    .forEach(conjunct -> order.addCondition(Expressions.inline(conjunct, columns)));
            return columns;
        }
        return ((Project) node)
                .expressions().stream()
                        .map(column -> Expressions.inline(column, columns))
                        .toList();
    }

    private static boolean isInnerJoinTree(PlanNode node) {
        if (node instanceof Project project) {
            return project.expressions().stream().allMatch(JoinKeyExtraction::isTrivial)
                    && isInnerJoinTree(project.input());
        }
        return node instanceof Join join && Nodes.isInner(join);
    }

    private static boolean isTrivial(Expression expression) {
        List<Expression> arguments = Expressions.arguments(expression);
        return Safety.isSafe(expression)
                && arguments.size() <= 1
                && arguments.stream().allMatch(JoinKeyExtraction::isTrivial);
    }

    private static PlanNode keyOuterJoin(Join join) {
        int[] offsets = Nodes.offsets(join.sides());
        Predicate<Expression> isLeft = operand -> Expressions.readsOnly(operand, 0, offsets[1]);
        Predicate<Expression> isRight = operand -> Expressions.readsOnly(operand, offsets[1], offsets[2]);
        Function<Expression, Optional<Equality>> asKey =
                conjunct -> Equality.of(conjunct).flatMap(equality -> equality.between(isLeft, isRight));
        List<Equality> key = new ArrayList<>();
        List<Expression> residual = new ArrayList<>();
        for (Expression conjunct : Expressions.conjuncts(join.condition())) {
            asKey.apply(conjunct).filter(Equality::isSafe).ifPresentOrElse(key::add, () -> residual.add(conjunct));
        }
        for (int index = 0; key.isEmpty() && index < residual.size(); index++) {
            Optional<Equality> unsafe = asKey.apply(residual.get(index));
            if (unsafe.isPresent()) {
                List<Expression> earlier = residual.subList(0, index);
                key.add(new Equality(
                        guarded(unsafe.get().left(), earlier, isLeft),
                        guarded(unsafe.get().right(), earlier, isRight)));
                residual.remove(index);
            }
        }
        JoinSide left =
                keyed(join.sides().get(0), key.stream().map(Equality::left).toList());
        JoinSide right = keyed(
                join.sides().get(1),
                key.stream()
                        .map(part -> Expressions.shift(part.right(), -offsets[1]))
                        .toList());
        int added = left.input().types().size() - offsets[1];
        IntUnaryOperator position = column -> column < offsets[1] ? column : column + added;
        return new Join(
                join.id(),
                List.of(left, right),
                Expressions.and(residual.stream()
                        .map(conjunct -> Expressions.renumber(conjunct, position))
                        .toList()),
                join.outputs().stream().map(position::applyAsInt).toList());
    }

    private static JoinSide keyed(JoinSide side, List<Expression> key) {
        return Nodes.keyedSide(apply(side.input()), key, side.optional());
    }

    /** A key that is NULL, and so matches nothing, unless the row meets the earlier conditions on its own side. */
    private static Expression guarded(Expression key, List<Expression> earlier, Predicate<Expression> onSameSide) {
        if (Safety.isSafe(key)) {
            return key;
        }
        List<Expression> guards = earlier.stream()
                .filter(onSameSide)
                .filter(Safety::isDeterministic)
                .map(guard -> Functions.call("is_true", List.of(guard)))
                .toList();
        Expression passes = Expressions.and(guards);
        return passes == null
                ? key
                : new Expression.Call(
                        "case", List.of(passes, key, new Expression.Literal(null, key.type())), key.type());
    }
}
