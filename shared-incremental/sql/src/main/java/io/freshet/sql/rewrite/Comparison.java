package io.freshet.sql.rewrite;

import static java.util.Objects.requireNonNull;

import io.freshet.engine.plan.Expression;
import java.util.Map;
import java.util.Optional;

/** A condition that compares two values with {@code =}, {@code <}, {@code <=}, {@code >} or {@code >=}. */
public record Comparison(Expression left, String operator, Expression right) {
    private static final Map<String, String> MIRRORS = Map.of("=", "=", "<", ">", "<=", ">=", ">", "<", ">=", "<=");

    public static Optional<Comparison> of(Expression condition) {
        return condition instanceof Expression.Call call && MIRRORS.containsKey(call.function())
                ? Optional.of(new Comparison(
                        call.arguments().get(0),
                        call.function(),
                        call.arguments().get(1)))
                : Optional.empty();
    }

    /** The same condition, written the other way round. */
    public Comparison mirrored() {
        return new Comparison(/* left= */ right, requireNonNull(MIRRORS.get(operator)), /* right= */ left);
    }
}
