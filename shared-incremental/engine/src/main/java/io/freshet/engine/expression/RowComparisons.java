package io.freshet.engine.expression;

import io.freshet.engine.plan.Expression;
import io.freshet.engine.type.Type;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Spells out a comparison of row constructors, such as {@code (a, b) < (c, d)}, member by member. A NULL member then
 * makes it unknown, as SQL says, whereas within stored structs NULL equals NULL.
 */
final class RowComparisons {
    private static final Set<String> OPERATORS =
            Set.of("=", "<>", "<", "<=", ">", ">=", "is_distinct_from", "is_not_distinct_from");

    private RowComparisons() {}

    /** The same test on the members; null if the call is not such a comparison. */
    static @Nullable Expression expand(String name, List<Expression> arguments) {
        boolean compares = name.equals("in") ? arguments.size() > 1 : OPERATORS.contains(name) && arguments.size() == 2;
        if (!compares) {
            return null;
        }
        List<Expression> left = members(arguments.get(0));
        if (left.isEmpty() || arguments.stream().anyMatch(row -> members(row).size() != left.size())) {
            return null;
        }
        return connect(
                "or",
                arguments.stream()
                        .skip(1)
                        .map(row -> compareRows(name.equals("in") ? "=" : name, left, members(row)))
                        .toList());
    }

    private static List<Expression> members(Expression row) {
        return row instanceof Expression.Call call && call.function().equals("row") ? call.arguments() : List.of();
    }

    private static Expression compareRows(String operator, List<Expression> left, List<Expression> right) {
        boolean equality = operator.equals("=") || operator.equals("is_not_distinct_from");
        if (equality || operator.equals("<>") || operator.equals("is_distinct_from")) {
            return connect(
                    equality ? "and" : "or",
                    IntStream.range(0, left.size())
                            .mapToObj(index -> compare(operator, left.get(index), right.get(index)))
                            .toList());
        }
        int last = left.size() - 1;
        Expression rest = compare(operator, left.get(last), right.get(last));
        for (int index = last - 1; index >= 0; index--) {
            Expression settled = compare(operator.substring(0, 1), left.get(index), right.get(index));
            Expression tied = compare("=", left.get(index), right.get(index));
            rest = connect("or", List.of(settled, connect("and", List.of(tied, rest))));
        }
        return rest;
    }

    private static Expression compare(String operator, Expression left, Expression right) {
        List<Expression> pair = List.of(left, right);
        Set<Integer> untyped = new HashSet<>();
        for (int index = 0; index < pair.size(); index++) {
            if (pair.get(index) instanceof Expression.Literal literal
                    && literal.type().equals(Type.VARCHAR)) {
                untyped.add(index);
            }
        }
        return Functions.call(operator, pair, untyped);
    }

    private static Expression connect(String connective, List<Expression> terms) {
        return terms.size() == 1 ? terms.get(0) : Functions.call(connective, terms);
    }
}
