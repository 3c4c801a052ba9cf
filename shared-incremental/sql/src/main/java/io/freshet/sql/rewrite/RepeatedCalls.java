package io.freshet.sql.rewrite;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Multiset;
import com.google.common.graph.Traverser;
import io.freshet.engine.expression.Functions;
import io.freshet.engine.expression.HostCalls;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.Expression.Call;
import io.freshet.engine.plan.Expression.ColumnRef;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.plan.PlanNode.Filter;
import io.freshet.engine.plan.PlanNode.Project;
import io.freshet.engine.type.Kind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Computes once a costly call that a projection and the filter below it make more than once. It gives up unless one of the
 * places evaluates the call for every row that reaches any of them, so no row fails that would not have. It also gives up
 * under Trino's {@code try}, which must see its operands fail.
 */
final class RepeatedCalls {
    private static final Pattern COSTLY = Pattern.compile("regex|json|to_char|format|parse|md5|sha\\d");

    /** They are not strict, and yet evaluate their first operand for every row. */
    private static final Set<String> FIRST_OPERAND =
            Set.of("and", "or", "case", "coalesce", "nullif", "in", "is_null", "is_not_null", "is_true", "is_false");

    private RepeatedCalls() {}

    static PlanNode apply(PlanNode root) {
        return Nodes.bottomUp(root, node -> node instanceof Project project ? rewrite(project) : node);
    }

    private static PlanNode rewrite(Project project) {
        PlanNode below = project.input();
        PlanNode input = below instanceof Filter filter ? filter.input() : below;
        List<Expression> conjuncts = Expressions.conjuncts(below instanceof Filter filter ? filter.condition() : null);
        List<Expression> all = Stream.concat(conjuncts.stream(), project.expressions().stream())
                .flatMap(expression -> parts(expression).stream())
                .toList();
        if (all.stream().noneMatch(RepeatedCalls::isCostly)
                || all.stream().anyMatch(part -> Expressions.isCall(part, "trino.try"))) {
            return project;
        }
        // Each conjunct sees only the rows that have passed those before it.
        Multiset<Expression> remaining = HashMultiset.create(all);
        for (int place = 0; place <= conjuncts.size(); place++) {
            List<Expression> here = place < conjuncts.size() ? List.of(conjuncts.get(place)) : project.expressions();
            Set<Expression> repeated = new LinkedHashSet<>();
            here.forEach(expression -> findRepeated(expression, remaining, repeated));
            if (!repeated.isEmpty()) {
                return computeFirst(
                        Nodes.filter(input, conjuncts.subList(0, place)),
                        List.copyOf(repeated),
                        conjuncts.subList(place, conjuncts.size()),
                        project.expressions());
            }
            here.forEach(expression -> parts(expression).forEach(remaining::remove));
        }
        return project;
    }

    /** Adds the largest parts that are costly, repeated and evaluated whenever the expression is. */
    private static void findRepeated(Expression expression, Multiset<Expression> uses, Set<Expression> found) {
        if (!(expression instanceof Call call)) {
            return;
        }
        if (uses.count(call) > 1
                && Safety.isDeterministic(call)
                && parts(call).stream().anyMatch(RepeatedCalls::isCostly)) {
            found.add(call);
        } else if (Functions.isStrict(call.function())) {
            call.arguments().forEach(argument -> findRepeated(argument, uses, found));
        } else if (FIRST_OPERAND.contains(call.function())) {
            call.arguments().stream().limit(1).forEach(argument -> findRepeated(argument, uses, found));
        }
    }

    private static PlanNode computeFirst(
            PlanNode input, List<Expression> calls, List<Expression> conjuncts, List<Expression> results) {
        List<Expression> columns = new ArrayList<>(Nodes.columns(input));
        Map<Expression, Expression> computed = new HashMap<>();
        for (Expression call : calls) {
            computed.put(call, new ColumnRef(columns.size(), call.type()));
            columns.add(call);
        }
        UnaryOperator<List<Expression>> reading = expressions -> expressions.stream()
                .map(expression -> Expressions.transform(expression, computed::get))
                .toList();
        PlanNode first = rewrite(new Project(input, List.copyOf(columns)));
        return rewrite(new Project(Nodes.filter(first, reading.apply(conjuncts)), reading.apply(results)));
    }

    private static boolean isCostly(Expression part) {
        return part instanceof Call call
                && (COSTLY.matcher(call.function()).find()
                        || HostCalls.isHosted(call.function())
                        || (call.function().equals("cast") && call.type().kind() == Kind.JSONB));
    }

    private static List<Expression> parts(Expression expression) {
        return ImmutableList.copyOf(
                Traverser.<Expression>forTree(Expressions::arguments).depthFirstPreOrder(expression));
    }
}
