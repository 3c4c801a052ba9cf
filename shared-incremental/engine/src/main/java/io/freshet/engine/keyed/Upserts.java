package io.freshet.engine.keyed;

import io.freshet.engine.operator.Operator;
import io.freshet.engine.operator.OperatorContext;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.OperatorSpec;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.source.KeyedChanges;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import java.time.ZoneId;
import java.util.List;

/**
 * Turns {@link KeyedChanges} into the changes of a table. The first operand is the upserts and deletes, and the second
 * the sequence and marks of the truncations.
 */
public record Upserts(Schema columns) implements OperatorSpec {
    /** The table that a node's keyed changes make, which may hold truncations. */
    public static PlanNode.Operation over(PlanNode changes, Schema columns, List<Integer> key) {
        List<Expression> operands = List.of(
                new Expression.ColumnRef(KeyedChanges.OPERATION, Type.TINYINT),
                new Expression.Literal(Integer.toString(KeyedChanges.TRUNCATE), Type.TINYINT));
        return over(
                new PlanNode.Filter(changes, new Expression.Call("<>", operands, Type.BOOLEAN)),
                new PlanNode.Project(
                        new PlanNode.Filter(changes, new Expression.Call("=", operands, Type.BOOLEAN)),
                        List.of(
                                new Expression.ColumnRef(KeyedChanges.SEQUENCE, Type.BIGINT),
                                new Expression.ColumnRef(KeyedChanges.MARKS, Type.VARBINARY))),
                columns,
                key);
    }

    public static PlanNode.Operation over(PlanNode changes, PlanNode truncations, Schema columns, List<Integer> key) {
        List<Integer> shifted =
                key.stream().map(column -> column + KeyedChanges.FIRST_COLUMN).toList();
        return new PlanNode.Operation(
                new Upserts(columns),
                new PlanNode.Operand(changes, shifted, List.of(), false),
                new PlanNode.Operand(truncations, List.of(1), List.of(), false));
    }

    @Override
    public List<Field> addedColumns() {
        return columns.fields();
    }

    @Override
    public Operator create(PlanNode.Operation node, OperatorContext context, ZoneId zone) {
        return new UpsertTable(node.operand(0), columns.types(), context);
    }

    @Override
    public boolean isAppendOnly(PlanNode.Operation node) {
        return false;
    }

    @Override
    public String title(List<List<String>> arguments) {
        return "Upsert";
    }

    @Override
    public String state(PlanNode.Operation node) {
        return "unbounded: the row of each key";
    }
}
