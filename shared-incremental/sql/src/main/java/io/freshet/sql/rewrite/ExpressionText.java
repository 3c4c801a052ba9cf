package io.freshet.sql.rewrite;

import io.freshet.engine.expression.HostCalls;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.Expression.Call;
import io.freshet.engine.plan.Expression.ColumnRef;
import io.freshet.engine.plan.Expression.Literal;
import io.freshet.engine.type.Kind;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;

/** Writes expressions for people to read, close to how SQL spells them. */
final class ExpressionText {
    private static final Set<String> INFIX = Set.of(
            "+",
            "-",
            "*",
            "/",
            "%",
            "=",
            "<>",
            "<",
            "<=",
            ">",
            ">=",
            "||",
            "and",
            "or",
            "like",
            "ilike",
            "is_distinct_from",
            "is_not_distinct_from");
    private static final Set<String> POSTFIX = Set.of("is_null", "is_not_null", "is_true", "is_false");

    private final List<String> columns;

    /** @param columns the names of the input's columns */
    ExpressionText(List<String> columns) {
        this.columns = columns;
    }

    String of(Expression expression) {
        if (expression instanceof ColumnRef column) {
            return columns.get(column.index());
        }
        return expression instanceof Call call ? call(call) : literal((Literal) expression);
    }

    /** As {@link #of}, in parentheses if an operator next to it could be misread. */
    String operand(Expression expression) {
        boolean loose = expression instanceof Call call
                && (INFIX.contains(call.function())
                        || POSTFIX.contains(call.function())
                        || Set.of("not", "in", "negate").contains(call.function()));
        return loose ? "(" + of(expression) + ")" : of(expression);
    }

    private String call(Call call) {
        List<Expression> arguments = call.arguments();
        String keyword = call.function().replace('_', ' ').toUpperCase(Locale.ROOT);
        if (INFIX.contains(call.function())) {
            return arguments.stream().map(this::operand).collect(Collectors.joining(" " + keyword + " "));
        }
        if (POSTFIX.contains(call.function())) {
            return operand(arguments.get(0)) + " " + keyword;
        }
        return switch (call.function()) {
            case "not" -> "NOT " + operand(arguments.get(0));
            case "negate" -> "-" + operand(arguments.get(0));
            case "cast" -> "CAST(" + of(arguments.get(0)) + " AS " + call.type() + ")";
            case "in" -> operand(arguments.get(0)) + " IN " + list(arguments.subList(1, arguments.size()));
            case "case" -> choice(arguments);
            default ->
                call.function()
                        + list(
                                HostCalls.isHosted(call.function())
                                        ? arguments.subList(0, arguments.size() - 1)
                                        : arguments);
        };
    }

    private String choice(List<Expression> arguments) {
        StringBuilder text = new StringBuilder("CASE");
        for (int index = 0; index + 1 < arguments.size(); index += 2) {
            text.append(" WHEN ")
                    .append(of(arguments.get(index)))
                    .append(" THEN ")
                    .append(of(arguments.get(index + 1)));
        }
        return text + " ELSE " + of(arguments.get(arguments.size() - 1)) + " END";
    }

    private String list(List<Expression> expressions) {
        return expressions.stream().map(this::of).collect(Collectors.joining(", ", "(", ")"));
    }

    private static String literal(Literal literal) {
        String text = literal.text();
        if (text == null) {
            return "NULL";
        }
        if (literal.type().kind() == Kind.BOOLEAN) {
            return Expressions.isConstant(literal, true) ? "TRUE" : "FALSE";
        }
        if (literal.type().isNumeric()) {
            return text;
        }
        String quoted = "'" + text.replace("'", "''") + "'";
        return literal.type().kind() == Kind.VARCHAR ? quoted : literal.type() + " " + quoted;
    }
}
