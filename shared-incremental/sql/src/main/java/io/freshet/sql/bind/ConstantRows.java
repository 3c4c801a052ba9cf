package io.freshet.sql.bind;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import io.freshet.engine.expression.Functions;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.type.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Plans rows that read no input as one node of constants and one projection.
 *
 * <p>A cell is split into constants, which are stored, and a shape that computes the cell from them. So
 * {@code now() - INTERVAL '1' DAY} and {@code now() - INTERVAL '2' DAY} cost one expression. A column with several shapes
 * also stores which one each row has. Computing a column costs its rows times its shapes.
 */
final class ConstantRows {
    /** The functions that do not care whether an argument is a constant. */
    private static final ImmutableSet<String> OPEN = ImmutableSet.of("+", "-", "*", "/", "||", "cast");

    /** The place of a constant: the result column, and which of its cell's constants it is. */
    private record Slot(int column, int occurrence, Type type) {}

    private final int rows;
    private final Map<Slot, Expression.ColumnRef> slots = new HashMap<>();
    private final List<Expression.Literal[]> stored = new ArrayList<>();
    private int occurrence;

    private ConstantRows(int rows) {
        this.rows = rows;
    }

    static PlanNode plan(List<List<Expression>> columns) {
        ConstantRows table = new ConstantRows(columns.get(0).size());
        List<Expression> results = new ArrayList<>();
        for (List<Expression> cells : columns) {
            results.add(table.add(results.size(), cells));
        }
        List<List<Expression.Literal>> rows = IntStream.range(0, table.rows)
                .mapToObj(row -> List.copyOf(Lists.transform(table.stored, column -> column[row])))
                .toList();
        return Steps.project(
                new PlanNode.Values(
                        rows, rows.get(0).stream().map(Expression::type).toList()),
                results);
    }

    private Expression add(int column, List<Expression> cells) {
        Map<Expression, Expression.Literal> shapes = new LinkedHashMap<>();
        Expression.Literal[] chosen = new Expression.Literal[rows];
        for (int row = 0; row < rows; row++) {
            occurrence = 0;
            chosen[row] = shapes.computeIfAbsent(
                    shape(cells.get(row), column, row),
                    added -> new Expression.Literal(Integer.toString(shapes.size()), Type.INTEGER));
        }
        if (shapes.size() == 1) {
            return shapes.keySet().iterator().next();
        }
        Expression choice = store(chosen, Type.INTEGER);
        List<Expression> branches = new ArrayList<>();
        shapes.forEach((shape, number) -> {
            branches.add(Functions.call("=", List.of(choice, number)));
            branches.add(shape);
        });
        return Functions.call("case", branches);
    }

    private Expression shape(Expression cell, int column, int row) {
        if (cell instanceof Expression.Literal constant) {
            Expression.ColumnRef slot =
                    slots.computeIfAbsent(new Slot(column, occurrence++, constant.type()), added -> {
                        Expression.Literal[] values = new Expression.Literal[rows];
                        Arrays.fill(values, new Expression.Literal(null, added.type()));
                        return store(values, added.type());
                    });
            stored.get(slot.index())[row] = constant;
            return slot;
        }
        if (!(cell instanceof Expression.Call call)) {
            return cell;
        }
        List<Expression> arguments = new ArrayList<>();
        for (Expression argument : call.arguments()) {
            boolean fixed = argument instanceof Expression.Literal && !OPEN.contains(call.function());
            arguments.add(fixed ? argument : shape(argument, column, row));
        }
        return new Expression.Call(call.function(), arguments, call.type());
    }

    private Expression.ColumnRef store(Expression.Literal[] values, Type type) {
        stored.add(values);
        return new Expression.ColumnRef(stored.size() - 1, type);
    }
}
