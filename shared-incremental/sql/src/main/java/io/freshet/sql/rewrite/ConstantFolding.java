package io.freshet.sql.rewrite;

import io.freshet.engine.expression.Evaluator;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.Expression.Call;
import io.freshet.engine.plan.Expression.Literal;
import io.freshet.engine.plan.PlanNode;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * Replaces calls on constants by their values, and drops constants from AND and OR. It leaves a call that fails, which
 * then fails only if a row reaches it, and one that is not deterministic.
 */
final class ConstantFolding {
    private final ZoneId zone;

    private ConstantFolding(ZoneId zone) {
        this.zone = zone;
    }

    static PlanNode apply(PlanNode root, ZoneId zone) {
        return Nodes.bottomUp(root, new ConstantFolding(zone)::rewrite);
    }

    private PlanNode rewrite(PlanNode node) {
        if (node instanceof PlanNode.Filter filter) {
            return Nodes.filter(filter.input(), Expressions.conjuncts(fold(filter.condition())));
        }
        if (node instanceof PlanNode.Project project) {
            return new PlanNode.Project(
                    project.input(),
                    project.expressions().stream().map(this::fold).toList());
        }
        if (node instanceof PlanNode.Join join && join.condition() != null) {
            Expression condition = Expressions.and(Expressions.conjuncts(fold(join.condition())));
            return new PlanNode.Join(join.id(), join.sides(), condition, join.outputs());
        }
        return node;
    }

    private Expression fold(Expression expression) {
        if (!(expression instanceof Call original)) {
            return expression;
        }
        Call call = new Call(
                original.function(),
                original.arguments().stream().map(this::fold).toList(),
                original.type());
        if (call.arguments().stream().allMatch(Literal.class::isInstance)) {
            return Evaluator.fold(call, zone)
                    .<Expression>map(Function.identity())
                    .orElse(call);
        }
        return switch (call.function()) {
            case "and" -> withoutConstants(call, false);
            case "or" -> withoutConstants(call, true);
            default -> call;
        };
    }

    /** One operand of the deciding value settles the call, and one of the other value changes nothing. */
    private static Expression withoutConstants(Call call, boolean deciding) {
        List<Expression> kept = new ArrayList<>();
        for (Expression operand : call.arguments()) {
            if (Expressions.isConstant(operand, deciding)) {
                return operand;
            }
            if (!Expressions.isConstant(operand, !deciding)) {
                kept.add(operand);
            }
        }
        return kept.size() == 1 ? kept.get(0) : new Call(call.function(), kept, call.type());
    }
}
