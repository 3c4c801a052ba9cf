package io.freshet.sql.bind;

import io.freshet.engine.expression.Evaluator;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.plan.SortKey;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.sql.Dialect;
import io.freshet.sql.QueryContext;
import io.freshet.sql.RelationInfo;
import io.freshet.sql.Relations;
import io.freshet.sql.StoredFunction;
import io.freshet.sql.dialect.Term;
import io.freshet.sql.statement.Query;
import io.freshet.sql.statement.Statement;
import io.freshet.sql.syntax.Errors;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.calcite.sql.SqlDelete;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlUpdate;
import org.jspecify.annotations.Nullable;

/** Binds one statement. */
public final class StatementBinder {
    /**
     * A logical plan, and what is left to do with its rows.
     *
     * @param schema all of the root's columns, of which those past the visible ones serve only the order
     */
    public record Logical(
            PlanNode root,
            Schema schema,
            int visibleColumns,
            List<SortKey> order,
            long offset,
            @Nullable Long limit) {}

    private final Binding binding;

    /** A binder for a query that is maintained, as that of a view is, or for one that runs once. */
    public StatementBinder(Relations relations, QueryContext context, boolean maintained) {
        binding = new Binding(relations, context, maintained);
    }

    public Logical query(Query query) {
        Rows rows = new QueryBinder(binding).bind(query.syntax()).renamed(query.columnNames(), query.syntax());
        if (binding.maintained()) {
            Set<String> seen = new HashSet<>();
            for (String name : rows.schema().names()) {
                if (!seen.add(binding.dialect().fold(name))) {
                    throw Errors.invalid(
                            query.syntax(),
                            "column \"" + name + "\" is in the result more than once; give each an alias of its own");
                }
            }
        }
        return finish(rows);
    }

    /** The text of an expression that needs no relation and is the same at any time. */
    public static String constant(SqlNode syntax) {
        Binding binding = new Binding(Relations.NONE, QueryContext.of(Dialect.POSTGRES, "", ZoneOffset.UTC), true);
        Expression value = new ExpressionBinder(binding, Scope.empty(binding.dialect()), "a constant")
                .bind(syntax)
                .expression();
        return Evaluator.fold(value, ZoneOffset.UTC)
                .map(Expression.Literal::text)
                .orElseThrow(() -> Errors.invalid(syntax, "this must be a constant"));
    }

    /** A call of a function whose arguments are all NULL. */
    public Logical call(StoredFunction function, SqlNode place) {
        List<Term> arguments = Collections.nCopies(function.parameters().size(), Term.NULL);
        Term result = new StoredDefinitions(binding).call(function, "", arguments, place);
        return finish(new Rows(
                RowExtension.project(binding, Steps.ONE_ROW, List.of(result.expression()), "a function"),
                Schema.of(new Field("result", result.type()))));
    }

    public Logical insert(Statement.Insert insert, RelationInfo table) {
        return finish(new ChangeBinder(binding, table).insert(insert));
    }

    public Logical update(Statement.Update update, RelationInfo table) {
        return finish(new ChangeBinder(binding, table).update((SqlUpdate) update.syntax()));
    }

    public Logical delete(Statement.Delete delete, RelationInfo table) {
        return finish(new ChangeBinder(binding, table).delete((SqlDelete) delete.syntax()));
    }

    private Logical finish(Rows bound) {
        Rows rows = binding.maintained() ? bound.unordered() : bound;
        List<Field> fields = new ArrayList<>(rows.schema().fields());
        rows.node().types().stream().skip(fields.size()).forEach(type -> fields.add(new Field("?order?", type)));
        Rows.Order order = rows.order();
        return new Logical(
                rows.node(), new Schema(fields), rows.schema().size(), order.keys(), order.offset(), order.limit());
    }
}
