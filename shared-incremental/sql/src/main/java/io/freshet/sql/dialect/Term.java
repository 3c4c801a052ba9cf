package io.freshet.sql.dialect;

import io.freshet.engine.plan.Expression;
import io.freshet.engine.type.Type;

/**
 * A bound expression whose type may still be open.
 *
 * @param untyped whether it is a NULL or a quoted literal that takes the type its place needs; it is VARCHAR until then
 */
public record Term(Expression expression, boolean untyped) {
    public static final Term NULL = new Term(new Expression.Literal(null, Type.VARCHAR), true);

    public static Term of(Expression expression) {
        return new Term(expression, false);
    }

    public Type type() {
        return expression.type();
    }
}
