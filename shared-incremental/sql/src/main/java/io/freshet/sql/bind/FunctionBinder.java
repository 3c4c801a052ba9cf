package io.freshet.sql.bind;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.Spelling;
import io.freshet.engine.expression.Functions;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.type.Type;
import io.freshet.sql.StoredFunction;
import io.freshet.sql.dialect.DialectRules;
import io.freshet.sql.dialect.Term;
import io.freshet.sql.syntax.Errors;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.util.SqlBasicVisitor;
import org.jspecify.annotations.Nullable;

/** Binds calls of functions: scalar and aggregate ones itself, and the other kinds through their binders. */
final class FunctionBinder {
    /** The aggregates whose result is the same in any order. */
    private static final Set<String> UNORDERED = Set.of("count", "sum", "avg", "min", "max");

    private final Binding binding;
    private final DialectRules dialect;
    private final ExpressionBinder expressions;

    FunctionBinder(Binding binding, ExpressionBinder expressions) {
        this.binding = binding;
        this.expressions = expressions;
        dialect = binding.dialect();
    }

    Term bind(SqlCall written) {
        CallParts parts = CallParts.of(written);
        SqlCall call = parts.call();
        String name = parts.name(dialect);
        if (parts.over() != null) {
            return new WindowBinder(binding, expressions, parts).bind();
        }
        if (parts.ignoresNulls()) {
            throw Errors.unsupported(call, "IGNORE NULLS without OVER");
        }
        if (dialect.aggregateNames().contains(name)) {
            Correlation owner = owner(written);
            return owner == null
                    ? aggregate(name, parts)
                    : owner.capture(owner.outer().bind(written));
        }
        if (WindowBinder.isWindowFunction(name)) {
            throw Errors.invalid(call, "window function " + name + " needs an OVER clause");
        }
        boolean grouping = name.equals("grouping")
                || (name.equals("grouping_id") && binding.language().isSpark());
        boolean known = grouping
                || SetFunctionBinder.binds(binding, name)
                || dialect.functionNames().contains(name);
        List<StoredFunction> stored = known ? List.of() : binding.functions(name);
        Optional<String> missing = known || !stored.isEmpty() ? Optional.empty() : dialect.missing(name);
        if (missing.isPresent()) {
            String hint = Spelling.hint(name, Sets.union(dialect.functionNames(), dialect.aggregateNames()));
            throw Errors.at(call, ErrorCode.NOT_FOUND, missing.get() + hint);
        }
        parts.aggregateClause().ifPresent(clause -> {
            throw Errors.invalid(
                    call,
                    name + " is not an aggregate function" + (known ? "" : " that Freshet has") + ", so it takes no "
                            + clause);
        });
        List<Term> arguments = expressions.bindAll(call.getOperandList());
        if (!stored.isEmpty()) {
            return new StoredDefinitions(binding).call(stored, name, arguments, call);
        }
        if (grouping) {
            return grouping(name, arguments, call);
        }
        return SetFunctionBinder.binds(binding, name) ? set(name, arguments, call) : scalar(name, arguments, call);
    }

    private Term grouping(String name, List<Term> arguments, SqlCall call) {
        expressions.aggregation(call).require();
        boolean oneBit = name.equals("grouping") && binding.language().isSpark();
        if (name.equals("grouping") && (arguments.isEmpty() || (oneBit && arguments.size() > 1))) {
            throw Errors.invalid(
                    call, "grouping() takes " + (oneBit ? "one" : "some") + " of the expressions of GROUP BY");
        }
        Type type = oneBit ? Type.TINYINT : name.equals("grouping") ? Type.INTEGER : Type.BIGINT;
        return Term.of(binding.placeholders()
                .defer(new Deferred.GroupingMask(), Lists.transform(arguments, Term::expression), type, call));
    }

    private Term set(String name, List<Term> arguments, SqlCall call) {
        List<SelectList.Item> columns = new SetFunctionBinder(binding, call).selected(name, arguments);
        if (columns.size() != 1) {
            throw Errors.invalid(
                    call, name + " gives " + columns.size() + " columns; to name them, use it in LATERAL VIEW");
        }
        return columns.get(0).value();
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

    /** An aggregate that reads only an enclosing query's columns is the nearest such query's. */
    private @Nullable Correlation owner(SqlCall call) {
        List<Correlation> enclosing = expressions.queries().correlations();
        if (enclosing.isEmpty()) {
            return null;
        }
        List<SqlIdentifier> names = new ArrayList<>();
        call.accept(new SqlBasicVisitor<@Nullable Void>() {
            @Override
            public @Nullable Void visit(SqlIdentifier name) {
                names.add(name);
                return null;
            }
        });
        return names.stream().anyMatch(expressions::knows)
                ? null
                : enclosing.stream()
                        .filter(correlation -> names.stream().anyMatch(correlation.outer()::knows))
                        .findFirst()
                        .orElse(null);
    }

    private Term aggregate(String name, CallParts parts) {
        SqlCall call = parts.call();
        Aggregation aggregation = expressions.aggregation(call);
        Function<SqlNode, Term> perRow = node -> {
            Term value = expressions.perRow("the argument of another").bind(node);
            aggregation.checkPerRow(value.expression(), node);
            return value;
        };
        List<Term> arguments = parts.aggregated(name).stream().map(perRow).toList();
        List<OrderBinder.Key<Expression>> order = parts.order().stream()
                .map(new OrderBinder(binding)::key)
                .map(key -> key.of(perRow.apply(key.value()).expression()))
                .toList();
        List<Expression> values = Lists.transform(arguments, Term::expression);
        if (parts.distinct() && !order.stream().map(OrderBinder.Key::value).allMatch(values::contains)) {
            throw Errors.invalid(call, "with DISTINCT, an aggregate's ORDER BY can use only its arguments");
        }
        Expression filter =
                parts.filter() == null ? null : expressions.perRow("FILTER").condition(parts.filter());
        if (filter != null) {
            aggregation.checkPerRow(filter, call);
        }
        return Errors.locating(
                call,
                () -> dialect.aggregate(
                        name,
                        arguments,
                        (function, operands, type) -> aggregation.addCall(new Aggregation.Call(
                                function,
                                operands,
                                parts.distinct(),
                                filter,
                                UNORDERED.contains(function) ? List.of() : order,
                                type))));
    }
}
