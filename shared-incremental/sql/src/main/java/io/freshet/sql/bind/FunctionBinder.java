package io.freshet.sql.bind;

import com.google.common.base.Ascii;
import com.google.common.collect.Sets;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.Spelling;
import io.freshet.engine.expression.Functions;
import io.freshet.engine.plan.Expression;
import io.freshet.sql.dialect.DialectRules;
import io.freshet.sql.dialect.Term;
import io.freshet.sql.syntax.Errors;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlSelectKeyword;
import org.jspecify.annotations.Nullable;

/** Binds calls of scalar and aggregate functions. */
final class FunctionBinder {
    private final Binding binding;
    private final DialectRules dialect;
    private final ExpressionBinder expressions;

    FunctionBinder(Binding binding, ExpressionBinder expressions) {
        this.binding = binding;
        this.expressions = expressions;
        dialect = binding.dialect();
    }

    static boolean binds(SqlCall call) {
        return call.getOperator() instanceof SqlFunction || call.getKind() == SqlKind.FILTER;
    }

    Term bind(SqlCall call) {
        if (call.getKind() == SqlKind.FILTER) {
            SqlCall filtered = call.operand(0);
            if (!(filtered.getOperator() instanceof SqlFunction)) {
                throw Refusals.of(filtered);
            }
            return named(filtered, call.operand(1));
        }
        return named(call, null);
    }

    private Term named(SqlCall call, @Nullable SqlNode filter) {
        String name = nameOf((SqlFunction) call.getOperator());
        SqlLiteral quantifier = call.getFunctionQuantifier();
        boolean distinct = quantifier != null && quantifier.getValue() == SqlSelectKeyword.DISTINCT;
        if (dialect.aggregateNames().contains(name)) {
            return aggregate(name, call, distinct, filter);
        }
        Optional<String> missing = dialect.functionNames().contains(name) ? Optional.empty() : dialect.missing(name);
        if (missing.isPresent()) {
            String hint = Spelling.hint(name, Sets.union(dialect.functionNames(), dialect.aggregateNames()));
            throw Errors.at(call, ErrorCode.NOT_FOUND, missing.get() + hint);
        }
        if (distinct || filter != null) {
            throw Errors.invalid(
                    call,
                    name + " is not an aggregate function"
                            + (dialect.functionNames().contains(name) ? "" : " that Freshet has") + ", so it takes no "
                            + (distinct ? "DISTINCT" : "FILTER"));
        }
        return scalar(name, expressions.bindAll(call.getOperandList()), call);
    }

    private String nameOf(SqlFunction function) {
        SqlIdentifier written = function.getSqlIdentifier();
        if (written == null) {
            return Ascii.toLowerCase(function.getName());
        }
        List<String> parts = written.names;
        return dialect.fold(
                parts.size() == 2 && parts.get(0).equals("pg_catalog") ? parts.get(1) : String.join(".", parts));
    }

    private Term scalar(String name, List<Term> arguments, SqlNode place) {
        Term result = Errors.locating(place, () -> dialect.function(name, arguments));
        if (result.expression() instanceof Expression.Call call && !Functions.isDeterministic(call.function())) {
            if (binding.maintained() && (call.function().equals("random") || !expressions.filters())) {
                throw Errors.at(
                        place,
                        ErrorCode.NOT_SUPPORTED,
                        name
                                + "() cannot be maintained in a view or sink, because its value changes while the input does not");
            }
            if (call.function().equals("random")) {
                binding.countRandomCall();
            }
        }
        return result;
    }

    private Term aggregate(String name, SqlCall call, boolean distinct, @Nullable SqlNode filter) {
        Aggregation aggregation = expressions.aggregation(call);
        List<SqlNode> written = call.getOperandList();
        boolean counts = name.equals("count");
        if (counts && written.isEmpty()) {
            throw Errors.invalid(call, "count takes an argument; to count rows, write count(*)");
        }
        boolean star = counts
                && !distinct
                && written.size() == 1
                && written.get(0) instanceof SqlIdentifier only
                && only.names.equals(List.of(""));
        List<Term> arguments =
                star ? List.of() : expressions.perRow("the argument of another").bindAll(written);
        if (distinct && name.equals("count_if")) {
            throw Errors.unsupported(call, "DISTINCT in " + name + "()");
        }
        Expression condition =
                filter == null ? null : expressions.perRow("FILTER").condition(filter);
        return Errors.locating(
                call,
                () -> dialect.aggregate(
                        name,
                        arguments,
                        (function, values, type) -> aggregation.addCall(function, values, distinct, condition, type)));
    }
}
