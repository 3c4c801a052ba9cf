package io.freshet.sql.rewrite;

import io.freshet.engine.expression.Functions;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.Expression.Call;
import io.freshet.engine.plan.Expression.Literal;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Set;

/**
 * Says which expressions may be moved. A <i>safe</i> one is deterministic and fails for no input, so it may be evaluated
 * on rows that the query as written would not show it. A function that is not known to be safe is taken to fail.
 */
public final class Safety {
    private static final Set<String> NEVER_FAIL = Set.of(
            "=",
            "<>",
            "<",
            "<=",
            ">",
            ">=",
            "and",
            "or",
            "not",
            "is_null",
            "is_not_null",
            "is_distinct_from",
            "is_not_distinct_from",
            "is_true",
            "is_false",
            "case",
            "coalesce",
            "nullif",
            "in",
            "field",
            "row",
            "greatest",
            "least",
            "->",
            "->>",
            "#>",
            "#>>",
            "@>",
            "<@",
            "?",
            "element",
            "concat",
            "lower",
            "upper",
            "length",
            "char_length",
            "octet_length",
            "trim",
            "btrim",
            "ltrim",
            "rtrim",
            "starts_with",
            "md5");

    private static final List<String> NEVER_FAILING_FAMILIES =
            List.of(Functions.TRY, "ieee.", "bits.", "unicode.upper", "unicode.lower", "trino.substr", "spark.substr");

    private Safety() {}

    public static boolean isSafe(Expression expression) {
        return !(expression instanceof Call call)
                || ((neverFails(call) || shiftsTimestamp(call))
                        && call.arguments().stream().allMatch(Safety::isSafe));
    }

    /** This fails only at the ends of a range of 300,000 years, and a join must take it early to be bounded by it. */
    private static boolean shiftsTimestamp(Call call) {
        return (call.type().kind() == Kind.TIMESTAMP || call.type().kind() == Kind.TIMESTAMPTZ)
                && Offset.of(call, ZoneOffset.UTC).isPresent();
    }

    static boolean isDeterministic(Expression expression) {
        return !(expression instanceof Call call)
                || (Functions.isDeterministic(call.function())
                        && call.arguments().stream().allMatch(Safety::isDeterministic));
    }

    /** Whether a cast keeps every value, and keeps different values apart. */
    static boolean isLossless(Type from, Type to) {
        if (from.equals(to) || (from.kind() == Kind.REAL && to.kind() == Kind.DOUBLE)) {
            return true;
        }
        if (!isExact(from)) {
            return false;
        }
        if (to.kind() == Kind.DOUBLE) {
            return from.isInteger() && from.kind() != Kind.BIGINT;
        }
        return (to.kind() == Kind.DECIMAL || (to.isInteger() && from.isInteger()))
                && wholeDigits(to) >= wholeDigits(from)
                && to.scale() >= from.scale();
    }

    private static boolean neverFails(Call call) {
        List<Expression> arguments = call.arguments();
        return switch (call.function()) {
            case "cast" -> castNeverFails(arguments.get(0).type(), call.type());
            case "+", "-", "*" -> hasRoom(call);
            // Joining JSON values may nest them past the limit.
            case "||" -> call.type().kind() != Kind.JSONB;
            // Only a misplaced escape character spoils a pattern.
            case "like", "ilike" ->
                (arguments.size() == 2 || arguments.get(2).equals(new Literal("", Type.VARCHAR)))
                        && arguments.get(1) instanceof Literal pattern
                        && (pattern.text() == null || !pattern.text().endsWith("\\"));
            default ->
                NEVER_FAIL.contains(call.function())
                        || NEVER_FAILING_FAMILIES.stream().anyMatch(call.function()::startsWith);
        };
    }

    /** Whether arithmetic on exact numbers has a decimal type that holds every result, unrounded. */
    private static boolean hasRoom(Call call) {
        List<Type> operands = call.arguments().stream().map(Expression::type).toList();
        if (call.type().kind() != Kind.DECIMAL
                || operands.size() != 2
                || !operands.stream().allMatch(Safety::isExact)) {
            return false;
        }
        Type left = operands.get(0);
        Type right = operands.get(1);
        return call.function().equals("*")
                ? wholeDigits(call.type()) >= wholeDigits(left) + wholeDigits(right)
                        && call.type().scale() >= left.scale() + right.scale()
                : wholeDigits(call.type()) > Math.max(wholeDigits(left), wholeDigits(right))
                        && call.type().scale() >= Math.max(left.scale(), right.scale());
    }

    /** A date fails to be a timestamp only some 300,000 years away, as in {@link #shiftsTimestamp}. */
    private static boolean castNeverFails(Type from, Type to) {
        return isLossless(from, to)
                || to.kind() == Kind.VARCHAR
                || (isExact(from) && to.isFloating())
                || (from.kind() == Kind.DATE && (to.kind() == Kind.TIMESTAMP || to.kind() == Kind.TIMESTAMPTZ));
    }

    private static boolean isExact(Type type) {
        return type.isInteger() || type.kind() == Kind.DECIMAL;
    }

    private static int wholeDigits(Type type) {
        return switch (type.kind()) {
            case TINYINT -> 3;
            case SMALLINT -> 5;
            case INTEGER -> 10;
            case BIGINT -> 19;
            default -> type.precision() - type.scale();
        };
    }
}
