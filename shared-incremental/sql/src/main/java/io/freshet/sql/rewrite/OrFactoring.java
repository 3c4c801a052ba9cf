package io.freshet.sql.rewrite;

import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.plan.PlanNode.Filter;
import io.freshet.engine.plan.PlanNode.Join;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Also states, before an OR, each condition that all its branches have. A join key or a filter that is written once in
 * every branch can then be used as one.
 *
 * <p>The OR stays as it is, and a condition that is not safe stays inside it.
 */
final class OrFactoring {
    private OrFactoring() {}

    static PlanNode apply(PlanNode root) {
        return Nodes.bottomUp(root, OrFactoring::rewrite);
    }

    private static PlanNode rewrite(PlanNode node) {
        if (node instanceof Filter filter && hasShared(filter.condition())) {
            return Nodes.filter(filter.input(), withShared(filter.condition()));
        }
        if (node instanceof Join join && hasShared(join.condition())) {
            return new Join(join.id(), join.sides(), Expressions.and(withShared(join.condition())), join.outputs());
        }
        return node;
    }

    private static boolean hasShared(@Nullable Expression condition) {
        return Expressions.conjuncts(condition).stream()
                .anyMatch(conjunct -> !shared(conjunct).isEmpty());
    }

    private static List<Expression> withShared(@Nullable Expression condition) {
        List<Expression> conjuncts = new ArrayList<>();
        for (Expression conjunct : Expressions.conjuncts(condition)) {
            conjuncts.addAll(shared(conjunct));
            conjuncts.add(conjunct);
        }
        return conjuncts;
    }

    private static Set<Expression> shared(Expression conjunct) {
        if (!Expressions.isCall(conjunct, "or")) {
            return Set.of();
        }
        List<Expression> branches = Expressions.operands(conjunct, "or");
        Set<Expression> shared = new LinkedHashSet<>(Expressions.conjuncts(branches.get(0)));
        branches.forEach(branch -> shared.retainAll(new HashSet<>(Expressions.conjuncts(branch))));
        shared.removeIf(condition -> !Safety.isSafe(condition));
        return shared;
    }
}
