package io.freshet.sql.bind;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.PlanNode;
import io.freshet.sql.dialect.Term;
import io.freshet.sql.rewrite.Expressions;
import io.freshet.sql.rewrite.SubqueryJoins;
import io.freshet.sql.syntax.Errors;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.calcite.sql.JoinType;
import org.apache.calcite.sql.SqlJoin;
import org.jspecify.annotations.Nullable;

/** Plans the join of two inputs whose condition may hold subqueries, and whose right input may read the left one's row. */
final class JoinPlans {
    private final Binding binding;
    private final SqlJoin join;
    private final PlanNode left;
    private final PlanNode right;
    private final Correlation correlation;
    private final int width;
    private final List<Expression> columns;

    JoinPlans(Binding binding, SqlJoin join, PlanNode left, PlanNode right, Correlation correlation) {
        this.binding = binding;
        this.join = join;
        this.left = left;
        this.right = right;
        this.correlation = correlation;
        width = left.types().size();
        columns = Steps.columns(Steps.join(left, right, JoinType.INNER, null).types());
    }

    static boolean onlyFilters(SqlJoin join) {
        return join.getJoinType() == JoinType.LEFT_SEMI_JOIN || join.getJoinType() == JoinType.LEFT_ANTI_JOIN;
    }

    PlanNode plan(@Nullable Expression written) {
        JoinType type = join.getJoinType();
        boolean lateral = correlation.parameters().areReadBy(right);
        boolean deferred = written != null && binding.placeholders().occurIn(written);
        if (onlyFilters(join)) {
            Expression found = correlation.exists(written == null ? right : matching(right, written, width), join);
            return RowExtension.filter(
                    binding, left, type == JoinType.LEFT_SEMI_JOIN ? found : Expressions.test("not", found), "ON");
        }
        if (lateral && type.generatesNullsOnLeft()) {
            throw Errors.invalid(join, "the right side of a RIGHT or FULL join cannot read its left side");
        }
        if (!lateral && !deferred) {
            return Steps.join(left, right, type, written);
        }
        if (!type.generatesNullsOnLeft() && !type.generatesNullsOnRight()) {
            PlanNode pairs = lateral ? lateral(left, right, false, null) : Steps.join(left, right, type, null);
            return written == null ? pairs : RowExtension.filter(binding, pairs, written, "ON");
        }
        if (written == null || !deferred) {
            return lateral(left, right, true, written);
        }
        Expression condition = RowExtension.whereTrue(written);
        return Optional.of(condition)
                .filter(unused -> !lateral)
                .flatMap(this::withValuesOfSides)
                .orElseGet(() -> rowByRow(condition));
    }

    /** An outer join, if each of its subqueries reads one side, and so can be computed below it. */
    private Optional<PlanNode> withValuesOfSides(Expression condition) {
        List<Expression> first = new ArrayList<>(columns.subList(0, width));
        List<Expression> second = new ArrayList<>(columns.subList(width, columns.size()));
        for (Placeholders.Use use : binding.placeholders().within(List.of(condition))) {
            if (Expressions.readsOnly(use.call(), 0, width)) {
                first.add(use.call());
            } else if (Expressions.readsOnly(use.call(), width, columns.size())) {
                second.add(use.call());
            } else {
                return Optional.empty();
            }
        }
        List<Expression> all = ImmutableList.copyOf(Iterables.concat(first, second));
        UnaryOperator<Expression> moved = expression -> Expressions.transform(
                expression,
                part -> all.contains(part) ? new Expression.ColumnRef(all.indexOf(part), part.type()) : null);
        PlanNode joined = Steps.join(
                RowExtension.project(binding, left, first, "ON"),
                RowExtension.project(
                        binding,
                        right,
                        second.stream()
                                .map(part -> Expressions.shift(part, -width))
                                .toList(),
                        "ON"),
                join.getJoinType(),
                moved.apply(condition));
        return Optional.of(Steps.project(joined, columns.stream().map(moved).toList()));
    }

    /** An outer join as one with a LATERAL subquery that finds each row's matches. */
    private PlanNode rowByRow(Expression condition) {
        if (join.getJoinType() == JoinType.FULL) {
            throw Errors.unsupported(join, "a subquery that reads both sides of a FULL JOIN in its ON");
        }
        if (join.getJoinType() == JoinType.LEFT) {
            return lateral(left, matching(right, condition, width), true, null);
        }
        int other = columns.size() - width;
        UnaryOperator<Expression> swapped =
                expression -> Expressions.renumber(expression, column -> (column + other) % columns.size());
        PlanNode mirrored = lateral(right, matching(left, swapped.apply(condition), other), true, null);
        return Steps.project(mirrored, columns.stream().map(swapped).toList());
    }

    /** The rows that meet a condition whose leading columns are those of the outer row. */
    private PlanNode matching(PlanNode rows, Expression condition, int outerWidth) {
        Expression correlated = Expressions.transform(
                condition,
                part -> part instanceof Expression.ColumnRef column
                                && column.index() >= 0
                                && column.index() < outerWidth
                        ? correlation.capture(Term.of(part)).expression()
                        : null);
        return RowExtension.filter(binding, rows, Expressions.shift(correlated, -outerWidth), "ON");
    }

    private PlanNode lateral(PlanNode outer, PlanNode item, boolean keepsOuter, @Nullable Expression condition) {
        PlanNode joined = Errors.locating(
                join,
                () -> new SubqueryJoins(outer, correlation.parameters(), binding.relations())
                        .lateral(item, keepsOuter, condition));
        binding.sizes().check(joined, join);
        return joined;
    }
}
