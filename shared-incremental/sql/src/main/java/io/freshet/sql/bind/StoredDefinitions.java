package io.freshet.sql.bind;

import com.google.common.collect.Comparators;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.Plan;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import io.freshet.sql.StoredFunction;
import io.freshet.sql.StoredQuery;
import io.freshet.sql.StoredText;
import io.freshet.sql.dialect.Term;
import io.freshet.sql.parser.ScriptStatement;
import io.freshet.sql.rewrite.Expressions;
import io.freshet.sql.syntax.Errors;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlNode;

/** Expands plain views and SQL functions, each under the dialect and the default schema that it was defined with. */
final class StoredDefinitions {
    private static final Pattern QUERY = Pattern.compile("(?is)\\s*(select|with|values|table)\\b.*");
    private static final Set<String> ZONELESS = Set.of(
            "=", "<>", "<", "<=", ">", ">=", "is_null", "is_not_null", "case", "coalesce", "greatest", "least", "now");

    private final Binding binding;

    StoredDefinitions(Binding binding) {
        this.binding = binding;
    }

    Rows view(StoredQuery view, String name, SqlNode place) {
        return expand("view \"" + name + "\"", view.query(), place, own -> {
            SqlNode query = own.parse(ScriptStatement.of(view.query().sql()));
            Rows rows = asDefined(own.queries().subquery(query), view.columnNames(), query);
            return checked(rows.renamed(view.columnNames(), query), own);
        });
    }

    /** Leaves out the columns that a {@code *} has come to stand for since the view was made. */
    private static Rows asDefined(Rows rows, List<String> names, SqlNode place) {
        if (names.isEmpty() || rows.schema().size() <= names.size()) {
            return rows;
        }
        List<Integer> kept = names.stream().map(rows.schema()::indexOf).toList();
        if (kept.contains(-1) || !Comparators.isInStrictOrder(kept, Comparator.naturalOrder())) {
            throw Errors.invalid(place, "a relation that it reads with * has gained columns; create the view again");
        }
        List<Expression> columns = Steps.columns(rows.schema().types());
        return new Rows(
                Steps.project(rows.cut().node(), kept.stream().map(columns::get).toList()),
                rows.schema().select(kept));
    }

    /** Of the functions that take these arguments, the one that converts the fewest is called. */
    Term call(List<StoredFunction> overloads, String name, List<Term> arguments, SqlNode place) {
        Map<Long, List<StoredFunction>> byConversions = overloads.stream()
                .filter(function -> function.parameters().size() == arguments.size()
                        && IntStream.range(0, arguments.size())
                                .allMatch(index -> converts(
                                        arguments.get(index),
                                        function.parameters().get(index).type())))
                .collect(Collectors.groupingBy(function -> IntStream.range(0, arguments.size())
                        .filter(index -> arguments.get(index).type().kind()
                                != function.parameters().get(index).type().kind())
                        .count()));
        List<StoredFunction> best = byConversions.entrySet().stream()
                .min(Map.Entry.comparingByKey())
                .map(Map.Entry::getValue)
                .orElse(List.of());
        if (best.size() != 1) {
            String types = arguments.stream()
                    .map(argument -> argument.type().toString())
                    .collect(Collectors.joining(", "));
            throw Errors.at(
                    place,
                    ErrorCode.NOT_FOUND,
                    "function %s(%s) %s; cast its arguments to types that it takes"
                            .formatted(name, types, best.isEmpty() ? "does not exist" : "is ambiguous"));
        }
        if (arguments.stream().map(Term::expression).anyMatch(Expressions::callsRandom)) {
            throw Errors.unsupported(place, "random() as an argument of a SQL function");
        }
        return call(best.get(0), name, arguments, place);
    }

    /** The body is a subquery, to which the arguments are the columns of an outer row. */
    Term call(StoredFunction function, String name, List<Term> arguments, SqlNode place) {
        List<Scope.Entry> entries = new ArrayList<>();
        for (int index = 0; index < arguments.size(); index++) {
            Field parameter = function.parameters().get(index);
            Term value = binding.convert(arguments.get(index), parameter.type(), place);
            entries.add(new Scope.Entry(null, "$" + (index + 1), value.expression(), value.detail(), false));
            entries.add(new Scope.Entry(
                    new Scope.Range(null, name), parameter.name(), value.expression(), value.detail(), false));
        }
        String sql = function.body().sql();
        String text = ScriptStatement.of(sql).text();
        ScriptStatement body =
                QUERY.matcher(text).matches() ? ScriptStatement.of(sql) : new ScriptStatement("SELECT\n" + text, 0, 1);
        return expand(name.isEmpty() ? "the function" : "function \"" + name + "\"", function.body(), place, own -> {
            Scope parameters = new Scope(own.dialect(), Steps.ONE_ROW, entries);
            Correlation correlation =
                    new Correlation(own, new ExpressionBinder(own, parameters, "a function's arguments"));
            SqlNode query = own.parse(body);
            Rows rows = own.queries().correlated(correlation).bind(query).cut();
            if (rows.schema().size() != 1) {
                throw Errors.invalid(
                        query,
                        "a function's query must have one column, not "
                                + rows.schema().size());
            }
            checked(rows, own);
            Expression result = own.assign(rows.column(0), new Field("result", function.result()), query);
            if (rows.node() instanceof PlanNode.Project project
                    && project.input().equals(Steps.ONE_ROW)) {
                Expression value = Expressions.inline(result, project.expressions());
                return Term.of(correlation.parameters().substitute(value));
            }
            PlanNode first = rows.ordered(new Rows.Order(rows.order().keys(), 0, 1L))
                    .unordered()
                    .node();
            return Term.of(correlation.scalar(Steps.project(first, List.of(result)), place));
        });
    }

    private boolean converts(Term value, Type target) {
        return value.untyped()
                || value.type().kind() == target.kind()
                || binding.dialect()
                        .commonType(List.of(value.type(), target))
                        .filter(common -> common.kind() == target.kind())
                        .isPresent();
    }

    /** A plan has one time zone, so a definition from another must not depend on it. */
    private Rows checked(Rows rows, Binding own) {
        if (!own.zone().normalized().equals(binding.zone().normalized())
                && Plan.nodes(rows.node())
                        .flatMap(node -> node.expressions().stream())
                        .anyMatch(StoredDefinitions::usesZone)) {
            throw new FreshetException(
                    ErrorCode.NOT_SUPPORTED,
                    "it computes times in the zone %s, and cannot be used in %s".formatted(own.zone(), binding.zone()));
        }
        return rows;
    }

    private static boolean usesZone(Expression expression) {
        return expression instanceof Expression.Call call
                && (call.arguments().stream().anyMatch(StoredDefinitions::usesZone)
                        || Set.of("current_date", "localtime", "localtimestamp").contains(call.function())
                        || (!ZONELESS.contains(call.function())
                                && Stream.concat(Stream.of(call), call.arguments().stream())
                                        .anyMatch(part -> part.type().kind() == Kind.TIMESTAMPTZ)));
    }

    private <T> T expand(String title, StoredText text, SqlNode place, Function<Binding, T> bind) {
        Binding own = binding.within(text, place);
        try {
            return bind.apply(own);
        } catch (FreshetException e) {
            throw e.code() == ErrorCode.LIMIT_EXCEEDED && binding.isNested()
                    ? e
                    : Errors.at(place, e.code(), "in " + title + ": " + FreshetException.describe(e));
        }
    }
}
