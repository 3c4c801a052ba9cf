package io.freshet.sql.rewrite;

import io.freshet.engine.expression.Functions;
import io.freshet.engine.plan.Expression;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A condition {@code left = right} whose operands each read a column, so that it can be a join key. A null-safe equality is one of two structs, which are never NULL. */
record Equality(Expression left, Expression right) {
    static Optional<Equality> of(Expression condition) {
        boolean nullSafe = Expressions.isCall(condition, "is_not_distinct_from");
        if (!(nullSafe || Expressions.isCall(condition, "=")) || !Safety.isDeterministic(condition)) {
            return Optional.empty();
        }
        List<Expression> operands = Expressions.arguments(condition);
        Expression left = operands.get(0);
        Expression right = operands.get(1);
        if (left.equals(right)
                || Expressions.columns(left).isEmpty()
                || Expressions.columns(right).isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(nullSafe ? new Equality(wrapped(left), wrapped(right)) : new Equality(left, right));
    }

    private static Expression wrapped(Expression value) {
        return Functions.call("row", List.of(value));
    }

    boolean isSafe() {
        return Safety.isSafe(left) && Safety.isSafe(right);
    }

    /** This equality or its mirror image, whichever has its operands where these tests want them. */
    Optional<Equality> between(Predicate<Expression> isLeft, Predicate<Expression> isRight) {
        return Stream.of(this, new Equality(/* left= */ right, /* right= */ left))
                .filter(equality -> isLeft.test(equality.left) && isRight.test(equality.right))
                .findFirst();
    }
}
