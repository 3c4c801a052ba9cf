package io.freshet.engine.expression;

import io.freshet.engine.plan.Expression;
import io.freshet.engine.type.Type;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The arguments of a call that is being typed.
 *
 * @param untyped the positions of quoted literals and NULLs, which are VARCHAR unless a parameter says otherwise
 */
public record Operands(List<Expression> arguments, Set<Integer> untyped) {
    public int size() {
        return arguments.size();
    }

    public Type type(int index) {
        return arguments.get(index).type();
    }

    public List<Type> types() {
        return arguments.stream().map(Expression::type).toList();
    }

    public boolean isUntyped(int index) {
        return untyped.contains(index);
    }

    /** The argument's text, if it is a literal other than NULL. */
    public @Nullable String literal(int index) {
        return arguments.get(index) instanceof Expression.Literal literal ? literal.text() : null;
    }

    /** The type that all the arguments convert to, if there is one. */
    public @Nullable Type common() {
        return common(index -> true);
    }

    /** The type that the chosen arguments convert to, if there is one. It is VARCHAR if they are all untyped. */
    public @Nullable Type common(IntPredicate chosen) {
        List<Type> typed = IntStream.range(0, size())
                .filter(index -> chosen.test(index) && !isUntyped(index))
                .mapToObj(this::type)
                .toList();
        return typed.isEmpty() ? Type.VARCHAR : Coercions.common(typed);
    }

    /** The numeric type that the first {@code count} arguments convert to, if any. Untyped ones alone are doubles. */
    public @Nullable Type numeric(int count) {
        if (IntStream.range(0, count).allMatch(this::isUntyped)) {
            return Type.DOUBLE;
        }
        Type common = common(index -> index < count);
        return common != null && common.isNumeric() ? common : null;
    }
}
