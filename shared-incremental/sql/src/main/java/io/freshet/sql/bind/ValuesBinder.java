package io.freshet.sql.bind;

import com.google.common.collect.Lists;
import io.freshet.engine.data.Delta;
import io.freshet.engine.expression.Evaluator;
import io.freshet.engine.expression.Functions;
import io.freshet.engine.operator.SimpleStep;
import io.freshet.engine.operator.Step;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.sql.dialect.Detail;
import io.freshet.sql.dialect.Term;
import io.freshet.sql.syntax.Errors;
import io.freshet.sql.syntax.Limit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlNode;

/** Binds VALUES to one node of constants, in the order written, whatever the number of rows. */
final class ValuesBinder {
    private final Binding binding;
    private final ExpressionBinder expressions;

    ValuesBinder(Binding binding) {
        this.binding = binding;
        expressions = new ExpressionBinder(binding, Scope.empty(binding.dialect()), "VALUES");
    }

    /** Each column takes the common type of its values. */
    Rows bind(SqlCall values) {
        List<Field> fields = new ArrayList<>();
        List<Detail> details = new ArrayList<>();
        List<List<Expression>> columns = new ArrayList<>();
        for (List<SqlNode> cells : cellsByColumn(values)) {
            List<Term> terms = cells.stream().map(expressions::bind).toList();
            Type type = binding.commonType(terms, "VALUES", cells.get(0));
            fields.add(new Field("column" + (fields.size() + 1), type));
            List<Term> converted = IntStream.range(0, cells.size())
                    .mapToObj(row -> binding.convert(terms.get(row), type, cells.get(row)))
                    .toList();
            details.add(Detail.common(converted));
            columns.add(IntStream.range(0, cells.size())
                    .mapToObj(row -> fold(converted.get(row).expression(), cells.get(row)))
                    .toList());
        }
        return assemble(new Schema(fields), columns).detailed(details);
    }

    /** Each value is converted straight to the type of the column that it is inserted into. */
    Rows bind(SqlCall values, Schema target) {
        List<List<Expression>> columns = new ArrayList<>();
        for (List<SqlNode> cells : cellsByColumn(values)) {
            Field field = target.field(columns.size());
            columns.add(cells.stream()
                    .map(cell -> fold(binding.assign(expressions.assigned(cell), field, cell), cell))
                    .toList());
        }
        return assemble(target, columns);
    }

    static int width(SqlCall values) {
        return values.<SqlCall>operand(0).operandCount();
    }

    private static List<List<SqlNode>> cellsByColumn(SqlCall values) {
        int width = width(values);
        Limit.COLUMNS.check(width, values);
        List<List<SqlNode>> rows = new ArrayList<>();
        for (SqlNode row : values.getOperandList()) {
            List<SqlNode> cells = ((SqlCall) row).getOperandList();
            if (cells.size() != width) {
                throw Errors.invalid(
                        row,
                        "the rows of VALUES must be of one length: the first has %d values, and this one %d"
                                .formatted(width, cells.size()));
            }
            rows.add(cells);
        }
        return IntStream.range(0, width)
                .mapToObj(column -> Lists.transform(rows, cells -> cells.get(column)))
                .toList();
    }

    /** In a query that runs once, a value that fails does so now, while its position is known. */
    private Expression fold(Expression value, SqlNode place) {
        Optional<Expression.Literal> constant = Evaluator.fold(value, binding.zone());
        if (constant.isPresent()) {
            return constant.get();
        }
        if (!binding.maintained() && isConstant(value)) {
            Step strict = new SimpleStep(0, true, false).strictly();
            Evaluator trial = Evaluator.compile(List.of(value), binding.zone());
            Errors.locating(place, () -> trial.evaluate(Delta.inserts(1, List.of()), strict));
        }
        return value;
    }

    private static boolean isConstant(Expression value) {
        return value instanceof Expression.Call call
                ? Functions.isDeterministic(call.function())
                        && call.arguments().stream().allMatch(ValuesBinder::isConstant)
                : value instanceof Expression.Literal;
    }

    private Rows assemble(Schema schema, List<List<Expression>> columns) {
        PlanNode node = ConstantRows.plan(columns);
        return new Rows(
                node instanceof PlanNode.Project project
                        ? RowExtension.project(binding, project.input(), project.expressions(), "VALUES")
                        : node,
                schema);
    }
}
