package io.freshet.engine.expression;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.Column;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.Integers;
import io.freshet.engine.value.TextForms;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Which types convert to which, and where. */
final class Coercions {
    /** The cost of a conversion that is not implicit. */
    static final int NONE = -1;

    /** Each kind converts implicitly to those after it, but that nothing becomes a REAL. */
    private static final List<Kind> NUMBERS =
            List.of(Kind.TINYINT, Kind.SMALLINT, Kind.INTEGER, Kind.BIGINT, Kind.DECIMAL, Kind.REAL, Kind.DOUBLE);

    private static final List<Kind> MOMENTS = List.of(Kind.DATE, Kind.TIMESTAMP, Kind.TIMESTAMPTZ);

    enum Context {
        ASSIGNMENT,
        EXPLICIT
    }

    private Coercions() {}

    /** How far an implicit conversion goes: 0 for none at all, or {@link #NONE}. */
    static int cost(Type from, Type to) {
        if (from.equals(to)) {
            return 0;
        }
        if (from.kind() == to.kind()) {
            return allMembers(from, to, (source, target) -> cost(source, target) != NONE) ? 1 : NONE;
        }
        List<Kind> chain = from.isNumeric() ? NUMBERS : MOMENTS;
        int start = chain.indexOf(from.kind());
        int end = chain.indexOf(to.kind());
        return start >= 0 && end > start && to.kind() != Kind.REAL ? end - start : NONE;
    }

    static @Nullable Type common(List<Type> types) {
        Type common = types.get(0);
        for (int index = 1; index < types.size() && common != null; index++) {
            common = common(common, types.get(index));
        }
        return common;
    }

    /** A decimal type with these digits before and after the point, giving up those before it past 38 in all. */
    static Type decimal(int whole, int scale) {
        return Type.decimal(Math.max(1, Math.min(Type.MAX_PRECISION, whole + scale)), scale);
    }

    static int wholeDigits(Type decimal) {
        return decimal.precision() - decimal.scale();
    }

    static Expression convert(Expression value, Type target, Context context) {
        Type source = value.type();
        if (source.equals(target)) {
            return value;
        }
        if (value instanceof Expression.Literal literal && source.kind() == Kind.VARCHAR) {
            return retype(literal, target);
        }
        if (value instanceof Expression.Call call && builds(call, target)) {
            List<Expression> members = new ArrayList<>();
            for (Expression member : call.arguments()) {
                Type type = target.kind() == Kind.ARRAY
                        ? target.element()
                        : target.fields().get(members.size()).type();
                members.add(convert(member, type, context));
            }
            return new Expression.Call(call.function(), members, target);
        }
        if (!allows(source, target, context)) {
            throw new FreshetException(
                    ErrorCode.INVALID_STATEMENT,
                    allows(source, target, Context.EXPLICIT)
                            ? "cannot assign %s to %s; add a cast".formatted(source, target)
                            : "cannot cast %s to %s".formatted(source, target));
        }
        if (value instanceof Expression.Literal literal
                && (literal.text() == null || (source.isInteger() && Casts.keepsValues(source, target)))) {
            return new Expression.Literal(literal.text(), target);
        }
        return new Expression.Call(Casts.NAME, List.of(value), target);
    }

    /** A TIMESTAMPTZ keeps its text, since only the plan knows in which zone to read it. */
    private static Expression retype(Expression.Literal literal, Type target) {
        Column value = TextForms.column(target, List.of(literal), ZoneOffset.UTC);
        return new Expression.Literal(
                hasZone(target) ? literal.text() : TextForms.format(target, value, 0, ZoneOffset.UTC), target);
    }

    private static boolean hasZone(Type type) {
        return type.kind() == Kind.TIMESTAMPTZ || type.fieldTypes().stream().anyMatch(Coercions::hasZone);
    }

    /** Whether the call is a constructor of such a value, whose members may be literals that have no type yet. */
    private static boolean builds(Expression.Call call, Type target) {
        return switch (target.kind()) {
            case ARRAY -> call.function().equals("array");
            case STRUCT ->
                call.function().equals("row")
                        && call.arguments().size() == target.fields().size();
            default -> false;
        };
    }

    private static boolean allows(Type from, Type to, Context context) {
        if (from.kind() == to.kind()) {
            return allMembers(from, to, (source, target) -> allows(source, target, context));
        }
        if (to.kind() == Kind.VARCHAR || (from.isNumeric() && to.isNumeric())) {
            return true;
        }
        return switch (from.kind()) {
            case VARCHAR -> context == Context.EXPLICIT;
            case JSONB -> context == Context.EXPLICIT && (to.isNumeric() || to.kind() == Kind.BOOLEAN);
            case BOOLEAN -> context == Context.EXPLICIT && to.isInteger();
            case TINYINT, SMALLINT, INTEGER, BIGINT -> context == Context.EXPLICIT && to.kind() == Kind.BOOLEAN;
            case DATE -> MOMENTS.contains(to.kind());
            case TIMESTAMP, TIMESTAMPTZ -> MOMENTS.contains(to.kind()) || to.kind() == Kind.TIME;
            case TIME -> to.kind() == Kind.INTERVAL;
            case INTERVAL -> to.kind() == Kind.TIME;
            default -> false;
        };
    }

    private static boolean allMembers(Type from, Type to, BiPredicate<Type, Type> test) {
        return from.fields().size() == to.fields().size()
                && IntStream.range(0, from.fields().size())
                        .allMatch(index -> test.test(
                                from.fields().get(index).type(),
                                to.fields().get(index).type()));
    }

    private static @Nullable Type common(Type left, Type right) {
        if (left.equals(right)) {
            return left;
        }
        if (left.isNumeric() && right.isNumeric() && !(left.isInteger() && right.isInteger())) {
            if (left.isFloating() || right.isFloating()) {
                return Type.DOUBLE;
            }
            Type first = Integers.asDecimal(left);
            Type second = Integers.asDecimal(right);
            return decimal(Math.max(wholeDigits(first), wholeDigits(second)), Math.max(first.scale(), second.scale()));
        }
        if (left.kind() != right.kind()) {
            return cost(left, right) != NONE ? right : cost(right, left) != NONE ? left : null;
        }
        if (left.fields().size() != right.fields().size()) {
            return null;
        }
        List<Field> fields = new ArrayList<>();
        for (Field field : left.fields()) {
            Type member = common(field.type(), right.fields().get(fields.size()).type());
            if (member == null) {
                return null;
            }
            fields.add(new Field(field.name(), member));
        }
        return new Type(left.kind(), 0, 0, fields);
    }
}
