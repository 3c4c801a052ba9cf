package io.freshet.runtime.query;

import io.freshet.engine.data.Column;
import io.freshet.engine.data.Delta;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.Plan;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.TextForms;
import io.freshet.sql.rewrite.Expressions;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The places where a plan that was made without its parameters' values needs them: each parameter, as each type it is cast to. */
public final class Slots {
    static final Slots NONE = new Slots(List.of());
    static final Delta NO_VALUES = Delta.inserts(1, List.of());

    private final List<Expression> slots;

    private Slots(List<Expression> slots) {
        this.slots = slots;
    }

    public static Slots of(Plan plan) {
        Set<Expression> found = new LinkedHashSet<>();
        Plan.nodes(plan.root()).flatMap(node -> node.expressions().stream()).forEach(part -> collect(part, found));
        return new Slots(List.copyOf(found));
    }

    private static void collect(Expression expression, Set<Expression> found) {
        if (holds(expression)) {
            found.add(expression);
        } else {
            Expressions.arguments(expression).forEach(argument -> collect(argument, found));
        }
    }

    /** Whether this is a parameter, or the cast of one. */
    static boolean holds(Expression expression) {
        return uncast(expression) instanceof Expression.Call call
                && call.function().startsWith("$");
    }

    private static Expression uncast(Expression expression) {
        return Expressions.isCall(expression, "cast")
                ? Expressions.arguments(expression).get(0)
                : expression;
    }

    private static int indexOf(Expression slot) {
        return Integer.parseInt(((Expression.Call) uncast(slot)).function().substring(1)) - 1;
    }

    /** The type that the plan gives the parameter of this index, from 0, if it uses it. */
    public Optional<Type> typeOf(int parameter) {
        return slots.stream()
                .filter(slot -> indexOf(slot) == parameter)
                .map(Expression::type)
                .findFirst();
    }

    /** Whether a value may be rounded that as a literal would have kept its own digits. */
    boolean rounds(List<@Nullable Type> declared) {
        return slots.stream()
                .anyMatch(slot -> scalarOf(slot.type()).kind() == Kind.DECIMAL && declared.get(indexOf(slot)) == null);
    }

    /** The type itself, or that of an array's elements. */
    static Type scalarOf(Type type) {
        return type.kind() == Kind.ARRAY ? type.element() : type;
    }

    /** The same expression, over rows of this width that {@link #append} has extended. */
    Expression bind(Expression expression, int width) {
        return Expressions.transform(
                expression,
                part -> holds(part) ? new Expression.ColumnRef(width + slots.indexOf(part), part.type()) : null);
    }

    /** One row with the value of each slot. */
    Delta fill(List<@Nullable String> parameters, ZoneId zone) {
        List<Column> values = new ArrayList<>(slots.size());
        for (Expression slot : slots) {
            values.add(TextForms.column(
                    slot.type(), List.of(new Expression.Literal(parameters.get(indexOf(slot)), slot.type())), zone));
        }
        return Delta.inserts(1, values);
    }

    static Delta append(Delta rows, Delta values) {
        if (values.columns().isEmpty()) {
            return rows;
        }
        List<Column> columns = new ArrayList<>(rows.columns());
        int[] first = new int[rows.size()];
        values.columns().forEach(value -> columns.add(value.take(first, first.length)));
        return rows.withColumns(columns);
    }
}
