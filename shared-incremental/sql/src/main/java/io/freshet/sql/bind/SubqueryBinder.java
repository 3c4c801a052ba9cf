package io.freshet.sql.bind;

import com.google.common.collect.Lists;
import io.freshet.engine.expression.Functions;
import io.freshet.engine.plan.AggregateCall;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import io.freshet.sql.dialect.Term;
import io.freshet.sql.rewrite.Expressions;
import io.freshet.sql.syntax.Errors;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.fun.SqlQuantifyOperator;

/** Binds the subqueries within an expression. IN, ANY and ALL are spelled out in terms of scalar and EXISTS subqueries. */
final class SubqueryBinder {
    private static final Expression UNKNOWN = new Expression.Literal(null, Type.BOOLEAN);
    private static final Map<String, String> OPPOSITES =
            Map.of("=", "<>", "<>", "=", "<", ">=", ">=", "<", ">", "<=", "<=", ">");

    private final Binding binding;
    private final ExpressionBinder expressions;
    private final Correlation correlation;

    SubqueryBinder(Binding binding, ExpressionBinder expressions) {
        this.binding = binding;
        this.expressions = expressions;
        correlation = new Correlation(binding, expressions);
    }

    static boolean binds(SqlCall call) {
        return switch (call.getKind()) {
            case EXISTS, SOME, ALL, ARRAY_QUERY_CONSTRUCTOR -> true;
            case IN, NOT_IN -> !(call.operand(1) instanceof SqlNodeList);
            default -> call.isA(SqlKind.QUERY) || comparesRow(call);
        };
    }

    private static boolean comparesRow(SqlCall call) {
        return OPPOSITES.containsKey(call.getOperator().getName())
                && call.operand(0).getKind() == SqlKind.ROW
                && call.operand(1).isA(SqlKind.QUERY);
    }

    Term bind(SqlCall call) {
        if (comparesRow(call)) {
            return Term.of(rowComparison(call));
        }
        return switch (call.getKind()) {
            case EXISTS ->
                Term.of(correlation.exists(rows(call.operand(0)).unordered().node(), call));
            case IN -> Term.of(any(call, "=", false));
            case NOT_IN -> Term.of(not(any(call, "=", false)));
            case SOME, ALL -> quantified(call);
            case ARRAY_QUERY_CONSTRUCTOR -> array(oneColumn(call.operand(0)).cut(), call);
            default -> {
                Rows rows = oneColumn(call).unordered();
                yield Term.of(correlation.scalar(rows.node(), call))
                        .with(rows.column(0).detail());
            }
        };
    }

    /** The subquery's columns travel as one struct, so that they are those of one row. */
    private Expression rowComparison(SqlCall call) {
        Rows rows = rows(call.operand(1)).unordered();
        List<Term> left = compared(call, rows);
        Term row = binding.operator(
                "row", IntStream.range(0, left.size()).mapToObj(rows::column).toList(), call);
        Term found = Term.of(correlation.scalar(Steps.project(rows.node(), List.of(row.expression())), call));
        List<Term> right = row.type().fields().stream()
                .map(field -> expressions.member(found, field.name(), call))
                .toList();
        return compare(left, call.getOperator().getName(), right, call);
    }

    private Rows rows(SqlNode query) {
        return expressions.queries().correlated(correlation).bind(query);
    }

    private Rows oneColumn(SqlNode query) {
        Rows rows = rows(query);
        if (rows.schema().size() != 1) {
            throw Errors.invalid(
                    query,
                    "a subquery that stands for a value must have one column, not "
                            + rows.schema().size());
        }
        return rows;
    }

    private Term array(Rows rows, SqlCall call) {
        Type type = Type.array(rows.schema().field(0).type());
        AggregateCall elements = new AggregateCall(
                "array_agg", List.of(0), false, null, type, rows.order().keys());
        Expression found = correlation.scalar(Steps.aggregate(rows.node(), 0, List.of(elements)), call);
        return Term.of(new Expression.Call("coalesce", List.of(found, new Expression.Literal("{}", type)), type))
                .with(rows.column(0).detail());
    }

    /** A comparison holds for ALL unless it fails for some. */
    private Term quantified(SqlCall call) {
        String comparison = ((SqlQuantifyOperator) call.getOperator()).comparisonKind.sql;
        boolean all = call.getKind() == SqlKind.ALL;
        Expression some = call.operand(1) instanceof SqlNodeList list
                ? anyElement(call, list, comparison, all)
                : any(call, comparison, all);
        return Term.of(all ? not(some) : some);
    }

    private Expression any(SqlCall call, String comparison, boolean negated) {
        Rows rows = rows(call.operand(1)).unordered();
        return any(compared(call, rows), rows, comparison, negated, call);
    }

    /** The left operand, as one value for each of the subquery's columns. */
    private List<Term> compared(SqlCall call, Rows rows) {
        int randomCalls = binding.randomCalls();
        List<Term> left = call.operand(0) instanceof SqlCall row
                        && row.getKind() == SqlKind.ROW
                        && rows.schema().size() > 1
                ? expressions.bindAll(row.getOperandList())
                : List.of(expressions.bind(call.operand(0)));
        if (binding.randomCalls() > randomCalls) {
            throw Errors.unsupported(call, "random() in what is compared with a subquery's rows");
        }
        if (left.size() != rows.schema().size()) {
            throw Errors.invalid(
                    call.operand(1),
                    "the subquery has %d columns, but is compared with %d"
                            .formatted(rows.schema().size(), left.size()));
        }
        return left;
    }

    /** TRUE if the test is true for a row, else NULL if it is NULL for one, else FALSE. */
    private Expression any(List<Term> outer, Rows rows, String comparison, boolean negated, SqlNode place) {
        List<Term> left = outer.stream().map(correlation::capture).toList();
        List<Term> right =
                IntStream.range(0, left.size()).mapToObj(rows::column).toList();
        Expression compared = compare(left, comparison, right, place);
        Expression test = negated ? opposite(compared) : compared;
        Expression found = correlation.exists(new PlanNode.Filter(rows.node(), test), place);
        List<Expression> operands = Expressions.arguments(compared);
        Expression unknown;
        if (left.size() == 1
                && operands.size() == 2
                && OPPOSITES.keySet().stream().anyMatch(name -> Expressions.isCall(compared, name))
                && Expressions.columns(operands.get(0)).isEmpty()) {
            // One flag, which is NULL for no rows, changes far less often than counts would.
            PlanNode nulls = new PlanNode.Project(rows.node(), List.of(Expressions.test("is_null", operands.get(1))));
            Expression hasNull = correlation.scalar(
                    Steps.aggregate(nulls, 0, List.of(new AggregateCall("max", List.of(0), false, null, Type.BOOLEAN))),
                    place);
            Expression isNull =
                    Expressions.test("is_null", correlation.parameters().substitute(operands.get(0)));
            unknown = Expressions.test(
                    "or",
                    Expressions.test("is_true", hasNull),
                    Expressions.test("and", isNull, Expressions.test("is_not_null", hasNull)));
        } else if (left.size() == 1) {
            unknown = correlation.exists(new PlanNode.Filter(rows.node(), Expressions.test("is_null", test)), place);
        } else {
            unknown = Expressions.test("or", unknownFor(left, rows, test, place), unknownFor(right, rows, test, place));
        }
        return Expressions.test("or", found, Expressions.test("and", unknown, UNKNOWN));
    }

    /** Only the rows of one side that hold a NULL need to meet all of the other's. */
    private Expression unknownFor(List<Term> side, Rows rows, Expression test, SqlNode place) {
        Expression hasNull = new Expression.Call(
                "or", Lists.transform(side, member -> Expressions.test("is_null", member.expression())), Type.BOOLEAN);
        return correlation.exists(
                new PlanNode.Filter(rows.node(), Expressions.test("and", hasNull, Expressions.test("is_null", test))),
                place);
    }

    private Expression compare(List<Term> left, String comparison, List<Term> right, SqlNode place) {
        List<Term> members = IntStream.range(0, left.size())
                .mapToObj(index -> binding.operator(comparison, List.of(left.get(index), right.get(index)), place))
                .toList();
        if (members.size() == 1) {
            return members.get(0).expression();
        }
        if (comparison.equals("=") || comparison.equals("<>")) {
            return binding.operator(comparison.equals("=") ? "and" : "or", members, place)
                    .expression();
        }
        List<Term> pair = List.of(binding.operator("row", left, place), binding.operator("row", right, place));
        return binding.operator(comparison, pair, place).expression();
    }

    private Expression anyElement(SqlCall call, SqlNodeList list, String comparison, boolean negated) {
        if (list.size() != 1) {
            throw Errors.invalid(call, "ANY and ALL take one subquery or one array");
        }
        Term value = expressions.bind(call.operand(0));
        if (list.get(0) instanceof SqlCall array
                && array.getKind() == SqlKind.ARRAY_VALUE_CONSTRUCTOR
                && array.operandCount() > 0) {
            List<Term> elements = expressions.bindAll(array.getOperandList());
            if (elements.stream().noneMatch(element -> element.type().kind() == Kind.ARRAY)) {
                List<Term> tests = elements.stream()
                        .map(element -> compare(List.of(value), comparison, List.of(element), call))
                        .map(test -> Term.of(negated ? opposite(test) : test))
                        .toList();
                return (tests.size() == 1 ? tests.get(0) : binding.operator("or", tests, call)).expression();
            }
        }
        Term written = expressions.bind(list.get(0));
        Term array = written.untyped()
                ? binding.convert(written, Functions.comparedType(written.expression(), Type.array(value.type())), call)
                : written;
        if (array.type().kind() != Kind.ARRAY) {
            throw Errors.invalid(list.get(0), "ANY and ALL take a subquery or an array, not " + array.type());
        }
        if (comparison.equals(negated ? "<>" : "=")
                && array.type().element().kind() != Kind.ARRAY
                && binding.dialect().functionNames().contains("array_has")) {
            return Errors.locating(call, () -> binding.dialect().function("array_has", List.of(array, value)))
                    .expression();
        }
        Rows elements = new SetFunctionBinder(binding, call).elements(correlation.capture(array));
        return new Expression.Call(
                "case",
                List.of(
                        Expressions.test("is_null", array.expression()),
                        UNKNOWN,
                        any(List.of(value), elements, comparison, negated, call)),
                Type.BOOLEAN);
    }

    private static Expression opposite(Expression test) {
        String opposite = test instanceof Expression.Call call ? OPPOSITES.get(call.function()) : null;
        return opposite == null ? not(test) : new Expression.Call(opposite, Expressions.arguments(test), Type.BOOLEAN);
    }

    private static Expression not(Expression test) {
        return Expressions.test("not", test);
    }
}
