package io.freshet.sql.bind;

import com.google.common.collect.Lists;
import io.freshet.engine.expand.Repeat;
import io.freshet.engine.expression.Functions;
import io.freshet.engine.plan.AggregateCall;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.sql.dialect.Detail;
import io.freshet.sql.dialect.Term;
import io.freshet.sql.syntax.Errors;
import io.freshet.sql.syntax.Mark;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlSetOperator;
import org.jspecify.annotations.Nullable;

/** Binds UNION, INTERSECT and EXCEPT. A run of unions of one kind becomes one operator, however long it is. */
final class SetOperationBinder {
    private static final Expression TRUE = new Expression.Literal("true", Type.BOOLEAN);
    private static final Expression ABSENT = new Expression.Literal(null, Type.BOOLEAN);

    private record Branch(Rows rows, SqlNode place) {}

    private final QueryBinder queries;
    private final Binding binding;

    SetOperationBinder(QueryBinder queries) {
        this.queries = queries;
        binding = queries.binding();
    }

    Rows bind(SqlCall last) {
        Deque<SqlCall> chain = new ArrayDeque<>();
        SqlNode first = last;
        while (first instanceof SqlCall call && call.getOperator() instanceof SqlSetOperator) {
            chain.push(call);
            first = call.operand(0);
        }
        Rows result = queries.subquery(first);
        while (!chain.isEmpty()) {
            SqlCall call = chain.pop();
            List<SqlNode> names = correspondence(call);
            List<Branch> branches =
                    new ArrayList<>(List.of(new Branch(result, first), right(names == null ? call : chain.pop())));
            if (names != null) {
                List<String> shared = sharedNames(names, branches);
                branches.replaceAll(branch -> only(shared, branch));
            }
            while (call.getKind() == SqlKind.UNION
                    && names == null
                    && !chain.isEmpty()
                    && correspondence(chain.element()) == null
                    && chain.element().getOperator().equals(call.getOperator())) {
                branches.add(right(chain.pop()));
            }
            result = combine(call, branches);
            binding.sizes().check(result.node(), call);
        }
        return result;
    }

    /** The names after CORRESPONDING BY, or none without BY; absent if the operator matches columns by position. */
    private static @Nullable List<SqlNode> correspondence(SqlCall call) {
        return call.operand(1) instanceof SqlCall values
                        && values.getKind() == SqlKind.VALUES
                        && values.operand(0) instanceof SqlCall row
                        && row.operandCount() > 0
                        && Mark.CORRESPONDING.is(row.operand(0))
                ? row.getOperandList().subList(1, row.operandCount())
                : null;
    }

    private List<String> sharedNames(List<SqlNode> listed, List<Branch> branches) {
        List<String> names = listed.isEmpty()
                ? names(branches.get(0)).stream()
                        .filter(names(branches.get(1))::contains)
                        .toList()
                : SqlIdentifier.simpleNames(listed).stream()
                        .map(binding.dialect()::fold)
                        .toList();
        if (names.isEmpty()) {
            throw Errors.invalid(branches.get(1).place(), "CORRESPONDING needs a column name that both queries have");
        }
        return names;
    }

    private Branch only(List<String> wanted, Branch branch) {
        List<String> own = names(branch);
        for (String name : wanted) {
            if (Collections.frequency(own, name) != 1 || Collections.frequency(wanted, name) != 1) {
                throw Errors.invalid(
                        branch.place(),
                        "CORRESPONDING needs column \"" + name + "\" exactly once in each query and in its list");
            }
        }
        Rows rows = branch.rows();
        List<Integer> columns = wanted.stream().map(own::indexOf).toList();
        List<Term> values = columns.stream().map(rows::column).toList();
        Map<Integer, Term> untyped = new HashMap<>();
        IntStream.range(0, values.size())
                .filter(index -> values.get(index).untyped())
                .forEach(index -> untyped.put(index, values.get(index)));
        PlanNode node = Steps.project(rows.node(), Lists.transform(values, Term::expression));
        return new Branch(
                new Rows(node, rows.schema().select(columns), untyped, Rows.Order.NONE)
                        .detailed(Lists.transform(values, Term::detail)),
                branch.place());
    }

    private List<String> names(Branch branch) {
        return branch.rows().schema().names().stream()
                .map(binding.dialect()::fold)
                .toList();
    }

    private Branch right(SqlCall call) {
        return new Branch(queries.subquery(call.operand(1)), call.operand(1));
    }

    private Rows combine(SqlCall call, List<Branch> branches) {
        SqlSetOperator operator = (SqlSetOperator) call.getOperator();
        Schema schema = commonSchema(call.getKind().name(), branches);
        if (call.getKind() == SqlKind.UNION) {
            PlanNode union = new PlanNode.Union(branches.stream()
                    .map(branch -> convert(branch, schema, List.of()))
                    .toList());
            return new Rows(operator.isAll() ? union : Steps.distinct(union), schema)
                    .detailed(details(branches, schema));
        }

        return new Rows(compare(call, schema, branches.get(0), branches.get(1)), schema)
                .detailed(details(branches, schema));
    }

    private List<Detail> details(List<Branch> branches, Schema schema) {
        return IntStream.range(0, schema.size())
                .mapToObj(index -> Detail.common(branches.stream()
                        .map(branch -> binding.convert(
                                branch.rows().column(index), schema.field(index).type(), branch.place()))
                        .toList()))
                .toList();
    }

    /** Counts each distinct row on either side, and keeps as many copies as the two counts say. */
    private PlanNode compare(SqlCall call, Schema schema, Branch left, Branch right) {
        int width = schema.size();
        PlanNode marked = new PlanNode.Union(
                List.of(convert(left, schema, List.of(TRUE, ABSENT)), convert(right, schema, List.of(ABSENT, TRUE))));
        PlanNode counted = Steps.aggregate(marked, width, List.of(count(width), count(width + 1)));
        if (((SqlSetOperator) call.getOperator()).isAll()) {
            List<Expression> columns = new ArrayList<>(Steps.columns(counted.types()));
            List<Expression> counts = columns.subList(width, width + 2);
            Expression copies =
                    Functions.call(call.getKind() == SqlKind.INTERSECT ? "least" : "-", List.copyOf(counts));
            counts.clear();
            columns.add(copies);
            PlanNode.Operand rows =
                    new PlanNode.Operand(Steps.project(counted, columns), List.of(), List.of(width), true);
            return Steps.project(new PlanNode.Operation(new Repeat(), rows), Steps.columns(schema.types()));
        }
        List<Term> tests =
                List.of(test(width, ">", call), test(width + 1, call.getKind() == SqlKind.INTERSECT ? ">" : "=", call));
        return Steps.project(
                new PlanNode.Filter(
                        counted, binding.operator("and", tests, call).expression()),
                Steps.columns(schema.types()));
    }

    private static AggregateCall count(int column) {
        return new AggregateCall("count", List.of(column), false, null, Type.BIGINT);
    }

    private Term test(int count, String comparison, SqlNode place) {
        Term zero = Term.of(new Expression.Literal("0", Type.BIGINT));
        return binding.operator(
                comparison, List.of(Term.of(new Expression.ColumnRef(count, Type.BIGINT)), zero), place);
    }

    private Schema commonSchema(String clause, List<Branch> branches) {
        Schema first = branches.get(0).rows().schema();
        for (Branch branch : branches) {
            int width = branch.rows().schema().size();
            if (width != first.size()) {
                throw Errors.invalid(
                        branch.place(),
                        "each query of %s must have the same number of columns: the first has %d, and this one %d"
                                .formatted(clause, first.size(), width));
            }
        }
        return new Schema(IntStream.range(0, first.size())
                .mapToObj(index -> {
                    String name = first.field(index).name();
                    List<Term> values = branches.stream()
                            .map(branch -> branch.rows().column(index))
                            .toList();
                    return new Field(
                            name,
                            binding.commonType(
                                    values,
                                    "column \"" + name + "\": " + clause,
                                    branches.get(1).place()));
                })
                .toList());
    }

    private PlanNode convert(Branch branch, Schema schema, List<Expression> marks) {
        List<Expression> columns = new ArrayList<>();
        for (Field field : schema.fields()) {
            columns.add(binding.cast(branch.rows().column(columns.size()), field.type(), branch.place()));
        }
        columns.addAll(marks);
        return Steps.project(branch.rows().node(), columns);
    }
}
