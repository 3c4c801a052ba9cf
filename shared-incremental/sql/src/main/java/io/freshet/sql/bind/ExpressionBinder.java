package io.freshet.sql.bind;

import io.freshet.engine.plan.Expression;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import io.freshet.sql.dialect.Detail;
import io.freshet.sql.dialect.DialectRules;
import io.freshet.sql.dialect.Term;
import io.freshet.sql.rewrite.Expressions;
import io.freshet.sql.syntax.Errors;
import io.freshet.sql.syntax.Limit;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.jspecify.annotations.Nullable;

/** Binds the expressions of one clause: their literals and names itself, and their calls through other binders. */
final class ExpressionBinder {
    private static final Set<String> CLAUSES_WITH_SUBQUERIES = Set.of(
            "SELECT",
            "DISTINCT ON",
            "FROM",
            "ON",
            "WHERE",
            "GROUP BY",
            "HAVING",
            "ORDER BY",
            "VALUES",
            "UPDATE",
            "FILTER",
            "the argument of another");

    private final Binding binding;
    private final Scope scope;
    private final String clause;
    private final @Nullable Aggregation aggregation;
    private final @Nullable SelectList aliases;
    private final @Nullable NamedWindows windows;
    private final QueryBinder queries;
    private final OperatorBinder operators;
    private final FunctionBinder functions;
    private int depth;
    private int terms;

    /** A binder for a clause that takes no aggregate function. */
    ExpressionBinder(Binding binding, Scope scope, String clause) {
        this(binding, scope, clause, null, null, null);
    }

    /** The aliases are those that a name may mean if it is no column. */
    ExpressionBinder(
            Binding binding,
            Scope scope,
            String clause,
            @Nullable Aggregation aggregation,
            @Nullable SelectList aliases,
            @Nullable NamedWindows windows) {
        this.windows = windows;
        queries = binding.queries();
        this.aliases = aliases;
        this.binding = binding;
        this.scope = scope;
        this.clause = clause;
        this.aggregation = aggregation;
        operators = new OperatorBinder(binding, this);
        functions = new FunctionBinder(binding, this);
    }

    Term bind(SqlNode node) {
        terms = depth == 0 ? 1 : terms + 1;
        Limit.TERMS.check(terms, node);
        Limit.CALL_DEPTH.check(depth, node);
        if (node instanceof SqlLiteral literal) {
            return literal(literal);
        }
        if (node instanceof SqlIdentifier identifier) {
            return column(identifier);
        }
        if (!(node instanceof SqlCall call)) {
            throw Refusals.of(node);
        }
        depth++;
        Term term = SubqueryBinder.binds(call)
                ? subquery(call)
                : CallParts.isCall(call) ? functions.bind(call) : operators.bind(call);
        if (--depth == 0) {
            PlanSize.check(term.expression(), node);
        }
        return term;
    }

    List<Term> bindAll(List<SqlNode> nodes) {
        List<Term> bound = new ArrayList<>();
        for (SqlNode node : nodes) {
            bound.add(bind(node));
        }
        return bound;
    }

    /** Binds the whole of a clause such as WHERE. */
    Expression condition(SqlNode node) {
        return truth(node, clause).expression();
    }

    /** Binds what must be a boolean, as the argument of a clause or an operator. */
    Term truth(SqlNode node, String owner) {
        Term term = bind(node);
        if (!term.untyped() && !term.type().equals(Type.BOOLEAN)) {
            throw Errors.invalid(node, "the argument of " + owner + " must be BOOLEAN, not " + term.type());
        }
        return Term.of(binding.cast(term, Type.BOOLEAN, node));
    }

    /** Binds a value of INSERT or UPDATE. No column declares a default, so DEFAULT is NULL. */
    Term assigned(SqlNode node) {
        return node.getKind() == SqlKind.DEFAULT ? Term.NULL : bind(node);
    }

    /** Whether the clause chooses rows, so that it may compare them with the clock. */
    boolean filters() {
        return Set.of("WHERE", "HAVING", "ON").contains(clause);
    }

    /** Where an aggregate call of this clause goes. */
    Aggregation aggregation(SqlNode call) {
        if (aggregation == null) {
            throw Errors.invalid(call, "an aggregate function is not allowed in " + clause);
        }
        return aggregation;
    }

    /** A binder for what an aggregate function computes on each row. */
    ExpressionBinder perRow(String part) {
        return binding.inside(queries, () -> new ExpressionBinder(binding, scope, part, null, aliases, windows));
    }

    NamedWindows windows(SqlNode call) {
        if (windows == null) {
            throw Errors.invalid(call, "a window function is not allowed in " + clause);
        }
        return windows;
    }

    QueryBinder queries() {
        return queries;
    }

    String clause() {
        return clause;
    }

    /** Whether a name is one of this clause's own rows. */
    boolean knows(SqlIdentifier name) {
        return !name.isStar() && scope.knows(name, binding.catalogs());
    }

    private Term subquery(SqlCall call) {
        if (!CLAUSES_WITH_SUBQUERIES.contains(clause)) {
            throw Errors.unsupported(call, "a subquery in " + clause);
        }
        return new SubqueryBinder(binding, this).bind(call);
    }

    Term member(Term struct, String name, SqlNode place) {
        if (struct.type().kind() != Kind.STRUCT) {
            throw Errors.invalid(
                    place, "cannot take field \"" + name + "\" of " + struct.type() + ", which is not a struct");
        }
        return binding.operator("field", List.of(struct, Term.of(new Expression.Literal(name, Type.VARCHAR))), place);
    }

    private Term column(SqlIdentifier identifier) {
        if (identifier.isStar()) {
            throw Errors.invalid(identifier, "* can stand only by itself in the select list, or in count(*)");
        }
        if (!knows(identifier)) {
            for (Correlation correlation : queries.correlations()) {
                if (correlation.outer().knows(identifier)) {
                    return correlation.capture(correlation.outer().column(identifier));
                }
            }
            SelectList.Item item = aliases == null ? null : aliases.referredToBy(identifier, clause);
            if (item != null) {
                if (Expressions.callsRandom(item.value().expression())) {
                    throw Errors.unsupported(identifier, "an expression over the alias of a call of random()");
                }
                return item.value();
            }
            if (identifier.names.get(0).matches("\\$\\d+")) {
                if (binding.relations().leavesParameters()) {
                    return new Term(
                            new Expression.Call(identifier.names.get(0), List.of(), Type.VARCHAR), true, Detail.STORED);
                }
                throw Errors.unsupported(identifier, "a parameter such as $1 that is not one of a SQL function");
            }
        }
        Scope.Path path = scope.resolve(identifier, binding.catalogs());
        Expression column = path.column().value();
        Term value = Term.of(aggregation == null ? column : aggregation.mention(column, identifier))
                .with(path.column().detail());
        for (String name : path.members()) {
            value = member(value, name, identifier);
        }
        return value;
    }

    private Term literal(SqlLiteral literal) {
        DialectRules dialect = binding.dialect();
        if (literal instanceof SqlNumericLiteral number) {
            return Term.of(Errors.locating(
                    number, () -> dialect.number(number.getValueAs(BigDecimal.class), !number.isExact())));
        }
        return switch (literal.getTypeName()) {
            case CHAR -> dialect.string(literal.getValueAs(String.class));
            case NULL -> Term.NULL;
            case BOOLEAN -> Term.of(new Expression.Literal(literal.booleanValue() ? "t" : "f", Type.BOOLEAN));
            default -> throw Errors.unsupported(literal, "a " + literal.getTypeName() + " literal");
        };
    }
}
