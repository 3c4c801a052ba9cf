package io.freshet.sql.rewrite;

import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.PlanNode;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A correlated plan as one filter and one projection over a core. They are gathered from above and between its inner joins,
 * which often leaves a core that reads no parameter.
 */
record Peeled(PlanNode core, List<Expression> conjuncts, List<Expression> columns) {
    static Peeled of(PlanNode node, Parameters parameters) {
        if (!parameters.areReadBy(node)) {
            return whole(node);
        }
        if (node instanceof PlanNode.Join join && Nodes.isInner(join)) {
            Peeled pairs =
                    of(join.inputs().get(0), parameters).times(of(join.inputs().get(1), parameters));
            return pairs.filtered(Expressions.conjuncts(join.condition())).orElseGet(() -> whole(node));
        }
        if (node instanceof PlanNode.Filter filter) {
            List<Expression> own = Expressions.conjuncts(filter.condition());
            return of(filter.input(), parameters)
                    .filtered(own)
                    .orElseGet(() -> new Peeled(filter.input(), own, Nodes.columns(node)));
        }
        if (node instanceof PlanNode.Project project) {
            Peeled below = of(project.input(), parameters);
            return below.inlined(project.expressions())
                    .map(columns -> new Peeled(below.core, below.conjuncts, columns))
                    .orElseGet(() -> new Peeled(project.input(), List.of(), project.expressions()));
        }
        return whole(node);
    }

    private static Peeled whole(PlanNode node) {
        return new Peeled(node, List.of(), Nodes.columns(node));
    }

    private Peeled times(Peeled right) {
        int width = core.types().size();
        return new Peeled(
                Nodes.join(core, right.core, false, false, List.of()),
                beside(conjuncts, right.conjuncts, width),
                beside(columns, right.columns, width));
    }

    private static List<Expression> beside(List<Expression> left, List<Expression> right, int distance) {
        return Stream.concat(left.stream(), right.stream().map(part -> Expressions.shift(part, distance)))
                .toList();
    }

    private Optional<Peeled> filtered(List<Expression> more) {
        return inlined(more).map(own -> new Peeled(core, beside(conjuncts, own, 0), columns));
    }

    private Optional<List<Expression>> inlined(List<Expression> expressions) {
        return columns.stream().noneMatch(Expressions::callsRandom)
                        && expressions.stream().allMatch(expression -> Expressions.staysSmall(expression, columns))
                ? Optional.of(expressions.stream()
                        .map(expression -> Expressions.inline(expression, columns))
                        .toList())
                : Optional.empty();
    }
}
