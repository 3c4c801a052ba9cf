package io.freshet.sql;

import io.freshet.engine.FreshetException;
import io.freshet.engine.plan.Plan;
import io.freshet.sql.bind.StatementBinder;
import io.freshet.sql.rewrite.Optimizer;
import io.freshet.sql.rewrite.Optimizer.Emission;
import io.freshet.sql.statement.Query;
import io.freshet.sql.statement.Statement;
import io.freshet.sql.syntax.Errors;
import io.freshet.sql.syntax.Limit;
import java.time.ZoneId;
import java.util.function.Function;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParserPos;

/**
 * Plans statements against a host's relations. Each method throws a {@link FreshetException} that starts with a line and a
 * column if the statement is wrong, is not supported or is past a limit.
 */
public final class QueryPlanner {
    private final Relations relations;
    private final QueryContext context;

    /** A planner for the shell's dialect. */
    public QueryPlanner(Relations relations, String defaultSchema, ZoneId zone) {
        this(relations, QueryContext.of(Dialect.POSTGRES, defaultSchema, zone));
    }

    public QueryPlanner(Relations relations, QueryContext context) {
        this.relations = relations;
        this.context = context;
    }

    /** The query of a view or sink. What cannot be maintained is refused, and ORDER BY has no effect. */
    public Plan view(Query query) {
        return plan(
                        query.syntax(),
                        query.emitOnClose() ? Emission.ON_WINDOW_CLOSE : Emission.ON_CHANGE,
                        binder -> binder.query(query))
                .plan();
    }

    /** A query that runs once. */
    public Selection select(Query query) {
        return plan(query.syntax(), Emission.ONCE, binder -> binder.query(query));
    }

    /** Plans a function's body once, to find its mistakes and what it reads. */
    public Plan check(StoredFunction function) {
        SqlNode place = SqlLiteral.createNull(new SqlParserPos(1, 1));
        return plan(place, Emission.ONCE, binder -> binder.call(function, place))
                .plan();
    }

    /** The rows that an INSERT adds, in the table's columns. */
    public Selection insert(Statement.Insert insert, RelationInfo table) {
        return plan(insert.query().syntax(), Emission.ONCE, binder -> binder.insert(insert, table));
    }

    /** As {@link #insert}, under the rules of {@link #view}. */
    public Plan stream(Statement.Insert insert, RelationInfo table) {
        return plan(insert.query().syntax(), Emission.ON_CHANGE, binder -> binder.insert(insert, table))
                .plan();
    }

    /** One row for each that an UPDATE matches: the table's columns as they are, and then as they will be. */
    public Plan update(Statement.Update update, RelationInfo table) {
        return plan(update.syntax(), Emission.ONCE, binder -> binder.update(update, table))
                .plan();
    }

    /** The rows that a DELETE removes. */
    public Plan delete(Statement.Delete delete, RelationInfo table) {
        return plan(delete.syntax(), Emission.ONCE, binder -> binder.delete(delete, table))
                .plan();
    }

    private Selection plan(SqlNode syntax, Emission emission, Function<StatementBinder, StatementBinder.Logical> bind) {
        try {
            StatementBinder.Logical logical =
                    bind.apply(new StatementBinder(relations, context, emission != Emission.ONCE));
            Plan plan = Errors.locating(
                    syntax,
                    () -> Optimizer.optimize(
                            logical.root(),
                            logical.schema(),
                            relations,
                            context.zone().getId(),
                            emission));
            return new Selection(plan, logical.visibleColumns(), logical.order(), logical.offset(), logical.limit());
        } catch (StackOverflowError e) {
            // Each kind of nesting has its limit, but several kinds together can still exhaust a small stack.
            throw Limit.NESTING.refusal(syntax.getParserPosition());
        }
    }
}
