package io.freshet.sql.dialect;

import io.freshet.engine.plan.Expression;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import org.jspecify.annotations.Nullable;

/**
 * A bound expression whose type may still be open.
 *
 * @param untyped whether it is a NULL or a quoted literal that takes the type its place needs; it is VARCHAR until then
 */
public record Term(Expression expression, boolean untyped, Detail detail) {
    public static final Term NULL = new Term(new Expression.Literal(null, Type.VARCHAR), true, Detail.STORED);

    public static Term of(Expression expression) {
        return new Term(expression, false, Detail.STORED);
    }

    public Type type() {
        return expression.type();
    }

    public Term with(Detail other) {
        return new Term(expression, untyped, other);
    }

    Kind kind() {
        return type().kind();
    }

    /** The text of a literal other than NULL. */
    @Nullable
    String literal() {
        return expression instanceof Expression.Literal literal ? literal.text() : null;
    }
}
