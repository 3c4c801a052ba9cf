package io.freshet.sql.dialect;

import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.Integers;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One dialect's implicit conversions. What is the same in Trino and Spark is here. */
abstract class Conversions {
    private static final List<Kind> MOMENTS = List.of(Kind.DATE, Kind.TIMESTAMP, Kind.TIMESTAMPTZ);

    /** Converts a value that has a type, and another than the target. */
    abstract Term convert(Term value, Type target);

    /** A literal such as {@code DATE '2025-01-31'}. */
    abstract Term literal(String text, Type type);

    /** The type that holds both of two different numeric types, if there is one. */
    abstract @Nullable Type commonNumber(Type left, Type right);

    final Term cast(Term value, Type target) {
        if (value.untyped()) {
            return Terms.literal(null, target);
        }
        if (value.type().equals(target)) {
            return value;
        }
        return value.kind() == target.kind() && !target.fields().isEmpty()
                ? castMembers(value, target)
                : convert(value, target);
    }

    final Optional<Type> commonType(List<Type> types) {
        Type common = types.get(0);
        for (int index = 1; index < types.size() && common != null; index++) {
            common = common(common, types.get(index));
        }
        return Optional.ofNullable(common);
    }

    /** The values in their common type. The name is for the refusal if they have none. */
    final List<Term> unify(String name, List<Term> values) {
        List<Type> types = values.stream()
                .filter(value -> !value.untyped())
                .map(Term::type)
                .toList();
        Type common =
                types.isEmpty() ? Type.VARCHAR : commonType(types).orElseThrow(() -> Terms.unsupported(name, values));
        return values.stream().map(value -> cast(value, common)).toList();
    }

    private @Nullable Type common(Type left, Type right) {
        if (left.equals(right)) {
            return left;
        }
        if (left.isInteger() && right.isInteger()) {
            return Integers.bits(left) > Integers.bits(right) ? left : right;
        }
        if (left.isNumeric() && right.isNumeric()) {
            return commonNumber(left, right);
        }
        if (Terms.isMoment(left) && Terms.isMoment(right)) {
            return MOMENTS.indexOf(left.kind()) > MOMENTS.indexOf(right.kind()) ? left : right;
        }
        Type element = left.kind() == Kind.ARRAY && right.kind() == Kind.ARRAY
                ? common(left.element(), right.element())
                : null;
        return element == null ? null : Type.array(element);
    }

    /** Only the conversions of members on which all dialects agree. */
    private static Term castMembers(Term value, Type target) {
        if (!widens(value.type(), target)) {
            throw Terms.unsupported("a cast from " + value.type() + " to " + target);
        }
        return Terms.call("cast", target, value).with(value.detail());
    }

    private static boolean widens(Type from, Type to) {
        if (from.kind() == to.kind() && !from.fields().isEmpty()) {
            return from.fields().size() == to.fields().size()
                    && IntStream.range(0, from.fields().size())
                            .allMatch(index -> widens(
                                    from.fieldTypes().get(index),
                                    to.fieldTypes().get(index)));
        }
        if (from.isInteger() && to.isInteger()) {
            return Integers.bits(from) <= Integers.bits(to);
        }
        if (from.isNumeric() && !from.isFloating() && to.kind() == Kind.DECIMAL) {
            return to.scale() >= from.scale()
                    && to.precision() - to.scale() >= Integers.asDecimal(from).precision() - from.scale();
        }
        return from.equals(to) || (from.isNumeric() && to.kind() == Kind.DOUBLE);
    }
}
