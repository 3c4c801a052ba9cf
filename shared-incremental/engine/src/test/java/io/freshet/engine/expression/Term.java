package io.freshet.engine.expression;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.Delta;
import io.freshet.engine.operator.Step;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.TextForms;
import java.math.BigDecimal;
import java.time.ZoneId;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * An expression in prefix notation, both as the engine's and as SQL.
 *
 * <p>{@code (+ 1 (abs ?INTEGER))} calls two functions on a number and a new input column. {@code 'a'} and {@code null}
 * are untyped, and {@code (DATE x)} is a cast. {@code ?INTEGER/small} also names the samples that fill the column.
 */
record Term(Expression expression, String sql, List<Input> inputs) {
    private static final Pattern TOKEN = Pattern.compile("'[^']*'|[()]|[^\\s()]+");
    private static final Pattern DECIMAL = Pattern.compile("DECIMAL_(\\d+)_(\\d+)");
    private static final Set<String> INFIX =
            Set.of("and", "or", "like", "ilike", "is_distinct_from", "is_not_distinct_from");

    record Input(Type type, String samples) {}

    static Term parse(String text) {
        Deque<String> tokens = new ArrayDeque<>();
        TOKEN.matcher(text).results().forEach(token -> tokens.add(token.group()));
        return read(tokens, new ArrayList<>());
    }

    static Type type(String name) {
        if (name.endsWith("[]")) {
            return Type.array(type(name.substring(0, name.length() - 2)));
        }
        Matcher decimal = DECIMAL.matcher(name);
        return decimal.matches()
                ? Type.decimal(Integer.parseInt(decimal.group(1)), Integer.parseInt(decimal.group(2)))
                : new Type(Kind.valueOf(name), 0, 0, List.of());
    }

    /** The rows, which are given as text, in columns of the inputs' types. */
    Delta delta(List<List<String>> rows, ZoneId zone) {
        List<Column> columns = new ArrayList<>();
        for (Input input : inputs) {
            int index = columns.size();
            columns.add(TextForms.column(
                    input.type(),
                    rows.stream()
                            .map(row -> new Expression.Literal(row.get(index), input.type()))
                            .toList(),
                    zone));
        }
        return Delta.inserts(rows.size(), columns);
    }

    /** The text of the value for each row. */
    List<String> evaluate(Delta input, ZoneId zone, Step step) {
        Column result = Evaluator.compile(List.of(expression), zone)
                .evaluate(input, step)
                .get(0);
        assertThat(result.size()).isEqualTo(input.size());
        return IntStream.range(0, input.size())
                .mapToObj(row -> TextForms.format(expression.type(), result, row, zone))
                .toList();
    }

    private static Term read(Deque<String> tokens, List<Input> inputs) {
        String token = tokens.pop();
        if (token.startsWith("?")) {
            List<String> parts = Splitter.on('/').splitToList(token.substring(1));
            Type type = type(parts.get(0));
            inputs.add(new Input(type, parts.size() > 1 ? parts.get(1) : ""));
            return new Term(new Expression.ColumnRef(inputs.size() - 1, type), "c" + (inputs.size() - 1), inputs);
        }
        if (!token.equals("(")) {
            return new Term(literal(token), token.startsWith("-") ? "(" + token + ")" : token, inputs);
        }
        String name = tokens.pop();
        List<Expression> arguments = new ArrayList<>();
        List<String> sql = new ArrayList<>();
        Set<Integer> untyped = new HashSet<>();
        while (!tokens.element().equals(")")) {
            if (tokens.element().startsWith("'") || tokens.element().equals("null")) {
                untyped.add(arguments.size());
            }
            Term argument = read(tokens, inputs);
            arguments.add(argument.expression());
            sql.add(argument.sql());
        }
        tokens.pop();
        if (Character.isUpperCase(name.charAt(0))) {
            return new Term(
                    Functions.cast(arguments.get(0), type(name)),
                    "CAST(" + sql.get(0) + " AS " + type(name) + ")",
                    inputs);
        }
        return new Term(Functions.call(name, arguments, untyped), "(" + spell(name, sql) + ")", inputs);
    }

    private static Expression literal(String token) {
        if (token.startsWith("'") || token.equals("null")) {
            return new Expression.Literal(
                    token.equals("null") ? null : token.substring(1, token.length() - 1), Type.VARCHAR);
        }
        if (token.equals("true") || token.equals("false")) {
            return new Expression.Literal(token, Type.BOOLEAN);
        }
        BigDecimal number = new BigDecimal(token);
        return new Expression.Literal(
                token,
                number.scale() > 0
                        ? Type.decimal(Math.max(number.precision(), number.scale()), number.scale())
                        : number.toBigInteger().bitLength() < 32 ? Type.INTEGER : Type.BIGINT);
    }

    private static String spell(String name, List<String> arguments) {
        if (INFIX.contains(name) || !Character.isLetter(name.charAt(0))) {
            return name.endsWith("like") && arguments.size() == 3
                    ? "%s %s %s ESCAPE %s".formatted(arguments.get(0), name, arguments.get(1), arguments.get(2))
                    : String.join(" " + name.replace('_', ' ') + " ", arguments);
        }
        if (name.startsWith("is_")) {
            return arguments.get(0) + " " + name.replace('_', ' ');
        }
        return switch (name) {
            case "negate" -> "-" + arguments.get(0);
            case "in" -> arguments.get(0) + " IN (" + String.join(", ", arguments.subList(1, arguments.size())) + ")";
            case "array" -> "ARRAY[" + String.join(", ", arguments) + "]";
            case "similar_to" ->
                arguments.get(0) + " SIMILAR TO " + String.join(" ESCAPE ", arguments.subList(1, arguments.size()));
            case "element" -> arguments.get(0) + "[" + arguments.get(1) + "]";
            case "extract" -> "extract(" + arguments.get(0) + " FROM " + arguments.get(1) + ")";
            case "position" -> "position(" + arguments.get(0) + " IN " + arguments.get(1) + ")";
            case "case" ->
                IntStream.range(0, arguments.size())
                        .mapToObj(
                                index -> (index % 2 == 1 ? "THEN " : index == arguments.size() - 1 ? "ELSE " : "WHEN ")
                                        + arguments.get(index))
                        .collect(Collectors.joining(" ", "CASE ", " END"));
            default -> name + "(" + String.join(", ", arguments) + ")";
        };
    }
}
