package io.freshet.sql.dialect;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.expression.Evaluator;
import io.freshet.engine.expression.Functions;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.TextForms;
import java.time.ZoneId;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Builds the engine's expressions for Trino's and Spark's rules. Nothing here converts an argument by their rules. */
final class Terms {
    private Terms() {}

    /** A call whose arguments already have the types that it takes. */
    static Term call(String function, Type result, Term... arguments) {
        return call(function, result, List.of(arguments));
    }

    static Term call(String function, Type result, List<Term> arguments) {
        return Term.of(new Expression.Call(function, expressions(arguments), result));
    }

    /** A call that has PostgreSQL's meaning and type. */
    static Term plain(String function, Term... arguments) {
        return plain(function, List.of(arguments));
    }

    static Term plain(String function, List<Term> arguments) {
        return Term.of(Functions.call(function, expressions(arguments)));
    }

    static Term plainCast(Term value, Type target) {
        return Term.of(Functions.cast(value.expression(), target)).with(value.detail());
    }

    static List<Expression> expressions(List<Term> terms) {
        return terms.stream().map(Term::expression).toList();
    }

    static Term literal(@Nullable String text, Type type) {
        return Term.of(new Expression.Literal(text, type));
    }

    static Term text(String value) {
        return literal(value, Type.VARCHAR);
    }

    static Term whole(long value) {
        return literal(Long.toString(value), Type.BIGINT);
    }

    static Term floating(double value) {
        return literal(Double.toString(value), Type.DOUBLE);
    }

    /** The value where a condition holds, and otherwise NULL. */
    static Term when(Term condition, Term value) {
        return plain("case", condition, value, literal(null, value.type())).with(value.detail());
    }

    static Term unlessAnyIsNull(List<Term> arguments, Term value) {
        return when(
                plain(
                        "and",
                        arguments.stream()
                                .map(argument -> plain("is_not_null", argument))
                                .toList()),
                value);
    }

    /** Joins texts or bytes, giving NULL if any is. The tree is balanced, so that many parts are not a deep nesting. */
    static Term joined(List<Term> parts) {
        int half = parts.size() / 2;
        return half == 0
                ? parts.get(0)
                : plain("||", joined(parts.subList(0, half)), joined(parts.subList(half, parts.size())));
    }

    /** The same result, but NULL and unreported where a call that was built on top of these operands fails. */
    static Term quiet(Term result, List<Term> operands) {
        return new Term(quiet(result.expression(), expressions(operands)), result.untyped(), result.detail());
    }

    private static Expression quiet(Expression expression, List<Expression> operands) {
        if (!(expression instanceof Expression.Call call) || operands.contains(call)) {
            return expression;
        }
        boolean failsNot = call.function().startsWith(Functions.TRY)
                || (call.function().equals("cast") && call.type().kind() == Kind.DOUBLE);
        return new Expression.Call(
                failsNot ? call.function() : Functions.TRY + call.function(),
                call.arguments().stream()
                        .map(argument -> quiet(argument, operands))
                        .toList(),
                call.type());
    }

    /** The literal that a conversion of some text comes to. */
    static Term folded(Term value, String text, ZoneId zone) {
        return Term.of(Evaluator.fold(value.expression(), zone)
                        .filter(literal -> literal.text() != null)
                        .orElseThrow(() -> new FreshetException(
                                ErrorCode.INVALID_VALUE, TextForms.refusal(value.type(), text, false))))
                .with(value.detail());
    }

    static boolean isMoment(Type type) {
        return type.kind() == Kind.DATE || type.kind() == Kind.TIMESTAMP || type.kind() == Kind.TIMESTAMPTZ;
    }

    /** Whether a type, or any member of it, passes a test. */
    static boolean holds(Type type, Predicate<Type> test) {
        return test.test(type) || type.fieldTypes().stream().anyMatch(member -> holds(member, test));
    }

    static FreshetException unsupported(String feature) {
        return new FreshetException(ErrorCode.NOT_SUPPORTED, feature + " is not supported");
    }

    static FreshetException unsupported(String name, List<Term> arguments) {
        return unsupported(arguments.stream()
                .map(argument -> argument.untyped() ? "NULL" : argument.type().toString())
                .collect(Collectors.joining(", ", (name.matches("\\W+") ? "operator " : "") + name + "(", ")")));
    }
}
