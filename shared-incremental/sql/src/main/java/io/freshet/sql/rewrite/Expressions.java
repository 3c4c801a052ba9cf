package io.freshet.sql.rewrite;

import io.freshet.engine.data.Column;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.Expression.Call;
import io.freshet.engine.plan.Expression.ColumnRef;
import io.freshet.engine.plan.Expression.Literal;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.TextForms;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/** Takes expressions apart and puts them together. */
public final class Expressions {
    /** The terms that inlining may grow an expression to. Unchecked, each projection could double them. */
    private static final int MOST_INLINED_TERMS = 128;

    private Expressions() {}

    public static boolean isCall(Expression expression, String function) {
        return expression instanceof Call call && call.function().equals(function);
    }

    public static List<Expression> arguments(Expression expression) {
        return expression instanceof Call call ? call.arguments() : List.of();
    }

    /** Whether this is the boolean constant of this value. */
    static boolean isConstant(Expression expression, boolean value) {
        if (!(expression instanceof Literal literal)
                || literal.text() == null
                || !literal.type().equals(Type.BOOLEAN)) {
            return false;
        }
        Column parsed = TextForms.column(Type.BOOLEAN, List.of(literal), ZoneOffset.UTC);
        return Boolean.valueOf(value).equals(JavaValues.get(Type.BOOLEAN, parsed, 0));
    }

    /** The operands of nested calls of one function, in order; or the expression itself if it is no such call. */
    static List<Expression> operands(Expression expression, String function) {
        if (!isCall(expression, function)) {
            return List.of(expression);
        }
        List<Expression> operands = new ArrayList<>();
        arguments(expression).forEach(argument -> operands.addAll(operands(argument, function)));
        return operands;
    }

    /** The conditions that AND joins, in order, leaving out TRUE. */
    public static List<Expression> conjuncts(@Nullable Expression condition) {
        if (condition == null) {
            return List.of();
        }
        return operands(condition, "and").stream()
                .filter(conjunct -> !isConstant(conjunct, true))
                .toList();
    }

    /** The AND of these conditions; absent if there are none. */
    public static @Nullable Expression and(List<Expression> conjuncts) {
        if (conjuncts.isEmpty()) {
            return null;
        }
        return conjuncts.size() == 1 ? conjuncts.get(0) : new Call("and", conjuncts, Type.BOOLEAN);
    }

    /** A call that gives a boolean, whose operands already have the types that it takes. */
    public static Expression test(String function, Expression... operands) {
        return new Call(function, List.of(operands), Type.BOOLEAN);
    }

    public static boolean callsRandom(Expression expression) {
        return isCall(expression, "random") || arguments(expression).stream().anyMatch(Expressions::callsRandom);
    }

    /** Every reference to a column, as often as it occurs. {@link Parameters} are no columns, here or below. */
    static void forEachColumn(Expression expression, IntConsumer action) {
        if (expression instanceof ColumnRef column && column.index() >= 0) {
            action.accept(column.index());
        }
        arguments(expression).forEach(argument -> forEachColumn(argument, action));
    }

    public static BitSet columns(Expression expression) {
        BitSet columns = new BitSet();
        forEachColumn(expression, columns::set);
        return columns;
    }

    /** Whether it reads no column outside a range. */
    public static boolean readsOnly(Expression expression, int from, int to) {
        return columns(expression).stream().allMatch(column -> column >= from && column < to);
    }

    public static Expression renumber(Expression expression, IntUnaryOperator position) {
        return replaceColumns(expression, column -> new ColumnRef(position.applyAsInt(column.index()), column.type()));
    }

    public static Expression shift(Expression expression, int distance) {
        return renumber(expression, column -> column + distance);
    }

    /** An expression over a projection's result, as one over its input. */
    public static Expression inline(Expression expression, List<Expression> projection) {
        return replaceColumns(expression, column -> projection.get(column.index()));
    }

    /** Whether {@link #inline} gives an expression that is small, or no larger than one that is already there. */
    static boolean staysSmall(Expression expression, List<Expression> projection) {
        return expression instanceof ColumnRef
                || terms(inline(expression, projection)) <= Math.max(MOST_INLINED_TERMS, terms(expression));
    }

    private static int terms(Expression expression) {
        return 1 + arguments(expression).stream().mapToInt(Expressions::terms).sum();
    }

    private static Expression replaceColumns(Expression expression, Function<ColumnRef, Expression> replacement) {
        return transform(
                expression,
                part -> part instanceof ColumnRef column && column.index() >= 0 ? replacement.apply(column) : null);
    }

    /** Replaces the outermost parts for which a function gives something. */
    public static Expression transform(Expression expression, Function<Expression, @Nullable Expression> replacement) {
        Expression replaced = replacement.apply(expression);
        if (replaced != null) {
            return replaced;
        }
        if (!(expression instanceof Call call)) {
            return expression;
        }
        List<Expression> arguments = new ArrayList<>();
        for (Expression argument : call.arguments()) {
            arguments.add(transform(argument, replacement));
        }
        return new Call(call.function(), arguments, call.type());
    }
}
