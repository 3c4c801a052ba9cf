package io.freshet.sql.bind;

import com.google.common.base.Ascii;
import com.google.common.collect.Lists;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.type.Type;
import io.freshet.sql.dialect.DialectRules;
import io.freshet.sql.dialect.Term;
import io.freshet.sql.syntax.Errors;
import io.freshet.sql.syntax.Operators;
import io.freshet.sql.syntax.WrittenType;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlBetweenOperator;
import org.apache.calcite.sql.fun.SqlCase;
import org.apache.calcite.sql.fun.SqlLikeOperator;

/** Binds operators, and the forms such as CASE that SQL spells with keywords. */
final class OperatorBinder {
    private static final Pattern WHOLE = Pattern.compile("[+-]?\\d+");
    private static final Pattern FRACTIONAL = Pattern.compile("[+-]?\\d*\\.\\d+");

    private final Binding binding;
    private final ExpressionBinder expressions;

    OperatorBinder(Binding binding, ExpressionBinder expressions) {
        this.binding = binding;
        this.expressions = expressions;
    }

    Term bind(SqlCall call) {
        SqlOperator operator = call.getOperator();
        return switch (call.getKind()) {
            case PLUS,
                    MINUS,
                    TIMES,
                    DIVIDE,
                    MOD,
                    EQUALS,
                    NOT_EQUALS,
                    LESS_THAN,
                    LESS_THAN_OR_EQUAL,
                    GREATER_THAN,
                    GREATER_THAN_OR_EQUAL -> apply(operator.getName(), call);
            case MINUS_PREFIX -> apply("negate", call);
            case PLUS_PREFIX -> positive(call);
            case AND, OR -> connective(call);
            case NOT -> not(expressions.truth(call.operand(0), "NOT"), call);
            case IS_NULL -> nullTest("is_null", call);
            case IS_NOT_NULL -> nullTest("is_not_null", call);
            case IS_TRUE -> truthTest("is_true", call);
            case IS_FALSE -> truthTest("is_false", call);
            case IS_NOT_TRUE -> not(truthTest("is_true", call), call);
            case IS_NOT_FALSE -> not(truthTest("is_false", call), call);
            case IS_DISTINCT_FROM -> apply("is_distinct_from", call);
            case IS_NOT_DISTINCT_FROM -> apply("is_not_distinct_from", call);
            case IN -> in(call);
            case NOT_IN -> not(in(call), call);
            case BETWEEN -> between(call, (SqlBetweenOperator) operator);
            case LIKE -> like(call, (SqlLikeOperator) operator);
            case CASE -> choice((SqlCase) call);
            case ROW -> apply("row", call);
            case ARRAY_VALUE_CONSTRUCTOR -> apply("array", call);
            case ITEM -> subscript(call);
            case SIMILAR -> similar(call, (SqlLikeOperator) operator);
            case DOT -> member(call);
            case OTHER -> added(call);
            default -> throw Refusals.of(call);
        };
    }

    /** The operators of {@link Operators}. */
    private Term added(SqlCall call) {
        SqlOperator operator = call.getOperator();
        DialectRules dialect = binding.dialect();
        if (operator.equals(Operators.TYPED_LITERAL)) {
            WrittenType type = dialect.type(call.operand(1));
            return Errors.locating(
                    call, () -> dialect.typedLiteral(call.<SqlLiteral>operand(0).getValueAs(String.class), type));
        }
        if (operator.equals(Operators.CAST) || operator.equals(Operators.TRY_CAST)) {
            Term value = expressions.bind(call.operand(0));
            WrittenType type = dialect.type(call.operand(1));
            return Errors.locating(call, () -> dialect.cast(value, type, operator.equals(Operators.TRY_CAST)));
        }
        if (operator.equals(Operators.AT_TIME_ZONE)) {
            return binding.operator("timezone", Lists.reverse(expressions.bindAll(call.getOperandList())), call);
        }
        if (operator.equals(Operators.INTERVAL_OF)) {
            return interval(call);
        }
        if (!dialect.infixOperators().contains(operator.getName())) {
            throw Errors.unsupported(call, "operator " + operator.getName());
        }
        return switch (operator.getName()) {
            case "<=>" -> apply("is_not_distinct_from", call);
            case "not rlike" -> not(apply("rlike", call), call);
            default -> apply(operator.getName(), call);
        };
    }

    private Term apply(String name, SqlCall call) {
        return binding.operator(name, expressions.bindAll(call.getOperandList()), call);
    }

    private Term not(Term condition, SqlNode place) {
        return binding.operator("not", List.of(condition), place);
    }

    private Term positive(SqlCall call) {
        Term value = expressions.bind(call.operand(0));
        if (!value.type().isNumeric()) {
            throw Errors.invalid(call, "operator does not exist: + " + value.type());
        }
        return value;
    }

    /** A run of ANDs or of ORs is one call, so that its length is not a depth. */
    private Term connective(SqlCall call) {
        String name = call.getOperator().getName();
        List<Term> operands = new ArrayList<>();
        Deque<SqlNode> pending = new ArrayDeque<>(List.of(call));
        while (!pending.isEmpty()) {
            SqlNode next = pending.pop();
            if (next.getKind() == call.getKind()) {
                Lists.reverse(((SqlCall) next).getOperandList()).forEach(pending::push);
            } else {
                operands.add(expressions.truth(next, name));
            }
        }
        return binding.operator(Ascii.toLowerCase(name), operands, call);
    }

    /** A row constructor passes the test if each of its members does. */
    private Term nullTest(String test, SqlCall call) {
        if (!(call.operand(0) instanceof SqlCall row)
                || row.getKind() != SqlKind.ROW
                || !binding.dialect().testsMembersForNull()) {
            return apply(test, call);
        }
        List<Term> members = expressions.bindAll(row.getOperandList());
        return binding.operator(
                "and",
                members.stream()
                        .map(member -> binding.operator(test, List.of(member), call))
                        .toList(),
                call);
    }

    private Term truthTest(String test, SqlCall call) {
        return binding.operator(
                test,
                List.of(expressions.truth(call.operand(0), call.getOperator().getName())),
                call);
    }

    private Term in(SqlCall call) {
        SqlNodeList list = call.operand(1);
        List<SqlNode> operands = new ArrayList<>(list);
        operands.add(0, call.operand(0));
        return binding.operator("in", expressions.bindAll(operands), call);
    }

    private Term between(SqlCall call, SqlBetweenOperator operator) {
        List<Term> operands = expressions.bindAll(call.getOperandList());
        Term within = within(operands.get(0), operands.get(1), operands.get(2), call);
        if (operator.flag == SqlBetweenOperator.Flag.SYMMETRIC) {
            within = binding.operator(
                    "or", List.of(within, within(operands.get(0), operands.get(2), operands.get(1), call)), call);
        }
        return operator.isNegated() ? not(within, call) : within;
    }

    private Term within(Term value, Term low, Term high, SqlNode place) {
        return binding.operator(
                "and",
                List.of(
                        binding.operator(">=", List.of(value, low), place),
                        binding.operator("<=", List.of(value, high), place)),
                place);
    }

    private Term like(SqlCall call, SqlLikeOperator operator) {
        Term matches = apply(operator.isCaseSensitive() ? "like" : "ilike", call);
        return operator.isNegated() ? not(matches, call) : matches;
    }

    private Term similar(SqlCall call, SqlLikeOperator operator) {
        Term matches = apply("similar_to", call);
        return operator.isNegated() ? not(matches, call) : matches;
    }

    private Term subscript(SqlCall call) {
        if (call.operand(1) instanceof SqlCall range
                && range.getOperator().getName().equals(":")) {
            return binding.operator(
                    "array_slice",
                    expressions.bindAll(List.of(call.operand(0), range.operand(0), range.operand(1))),
                    call);
        }
        return apply("element", call);
    }

    private Term choice(SqlCase call) {
        SqlNodeList conditions = call.getWhenOperands();
        List<Term> operands = new ArrayList<>();
        for (int index = 0; index < conditions.size(); index++) {
            int randomCalls = binding.randomCalls();
            operands.add(expressions.truth(conditions.get(index), "WHEN"));
            if (index > 0
                    && binding.randomCalls() > randomCalls
                    && sharesValue(conditions.get(0), conditions.get(index))) {
                throw Errors.unsupported(call, "random() between CASE and WHEN");
            }
            operands.add(expressions.bind(call.getThenOperands().get(index)));
        }
        operands.add(call.getElseOperand() == null ? Term.NULL : expressions.bind(call.getElseOperand()));
        return binding.operator("case", operands, call);
    }

    /** Calcite turns {@code CASE x WHEN a} into {@code CASE WHEN x = a}, with a copy of x for each branch. */
    private static boolean sharesValue(SqlNode first, SqlNode second) {
        return first instanceof SqlCall one
                && second instanceof SqlCall other
                && one.operandCount() == 2
                && other.operandCount() == 2
                && one.operand(0).getParserPosition().equals(other.operand(0).getParserPosition());
    }

    private Term member(SqlCall call) {
        if (!(call.operand(1) instanceof SqlIdentifier name) || !name.isSimple()) {
            throw Errors.unsupported(call.operand(1), "anything but a field's name after a dot");
        }
        return expressions.member(expressions.bind(call.operand(0)), name.getSimple(), name);
    }

    private Term interval(SqlCall call) {
        String amount = call.<SqlLiteral>operand(0).getValueAs(String.class).strip();
        String unit = call.<SqlIdentifier>operand(1).getSimple();
        if (!WHOLE.matcher(amount).matches()
                && !(unit.startsWith("second") && FRACTIONAL.matcher(amount).matches())) {
            throw Errors.invalid(
                    call,
                    "an interval with a unit after it takes a whole number; otherwise write the units within the string");
        }
        Term text = Term.of(new Expression.Literal(amount + " " + unit, Type.VARCHAR));
        return Term.of(binding.cast(text, Type.INTERVAL, call));
    }
}
