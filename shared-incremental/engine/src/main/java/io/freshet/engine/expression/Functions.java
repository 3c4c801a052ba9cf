package io.freshet.engine.expression;

import io.freshet.engine.FreshetException;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.type.Type;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Builds typed expressions by PostgreSQL's rules. A refusal is a {@link FreshetException} that names the types. */
public final class Functions {
    /** Before a function's name, makes it NULL where it would fail, without a report. Its arguments may still fail. */
    public static final String TRY = "try.";

    private Functions() {}

    /** Picks the overload, and converts the arguments to its parameters. */
    public static Expression call(String name, List<Expression> arguments) {
        return call(name, arguments, Set.of());
    }

    /**
     * As the other form, where some arguments are quoted literals or NULLs, which take the type that the call needs.
     *
     * @param untyped their positions; each is given as a VARCHAR literal
     */
    public static Expression call(String name, List<Expression> arguments, Set<Integer> untyped) {
        Expression expanded = RowComparisons.expand(name, arguments);
        if (expanded != null) {
            return expanded;
        }
        Resolver.Resolved resolved = Resolver.resolve(name, new Operands(arguments, untyped));
        return new Expression.Call(name, resolved.arguments(), resolved.result());
    }

    /** An explicit cast. A VARCHAR literal is read at once, and refused if it is no value of the type. */
    public static Expression cast(Expression value, Type target) {
        return Coercions.convert(value, target, Coercions.Context.EXPLICIT);
    }

    /** The type in which a quoted literal is compared with values of this one. Decimals keep their own digits. */
    public static Type comparedType(Expression untyped, Type other) {
        Type exact = untyped instanceof Expression.Literal literal && literal.text() != null
                ? Resolver.exactType(literal.text(), other)
                : null;
        return exact == null ? other : exact;
    }

    /** The cast of INSERT and UPDATE, which reads text only from a literal. */
    public static Expression assign(Expression value, Type target) {
        return Coercions.convert(value, target, Coercions.Context.ASSIGNMENT);
    }

    /** The type to which all of these convert implicitly, as in CASE and UNION. */
    public static Optional<Type> commonType(List<Type> types) {
        return types.isEmpty() ? Optional.empty() : Optional.ofNullable(Coercions.common(types));
    }

    public static Set<String> names() {
        return Library.names();
    }

    /** The qualified names of the functions that serve Trino's and Spark's dialects, which type their calls themselves. */
    public static Set<String> variantNames() {
        return Library.variantNames();
    }

    public static boolean isDeterministic(String name) {
        return Library.overloads(name).stream().allMatch(ScalarFunction::isDeterministic);
    }

    /** Whether any NULL argument makes the result NULL. */
    public static boolean isStrict(String name) {
        List<ScalarFunction> overloads = Library.overloads(name);
        return !overloads.isEmpty() && overloads.stream().allMatch(ScalarFunction::isStrict);
    }

    /** What a function's overloads on times declare. One that is NULL where it fails is no exact shift. */
    public static Trend trend(String name) {
        return Library.overloads(name).stream()
                .map(ScalarFunction::trend)
                .filter(trend -> trend != Trend.UNKNOWN)
                .findFirst()
                .map(trend -> name.startsWith(TRY) ? Trend.RISING : trend)
                .orElse(Trend.UNKNOWN);
    }
}
