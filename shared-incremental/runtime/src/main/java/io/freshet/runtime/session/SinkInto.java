package io.freshet.runtime.session;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Options;
import io.freshet.engine.plan.Plan;
import io.freshet.runtime.Access;
import io.freshet.runtime.Result;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.definition.TableDefinition;
import io.freshet.runtime.definition.TableSink;
import io.freshet.sql.rewrite.SinkPlans;
import io.freshet.sql.statement.ObjectKind;
import io.freshet.sql.statement.Query;
import io.freshet.sql.statement.Statement;
import java.util.List;
import java.util.Set;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.parser.SqlParserPos;

/** CREATE SINK INTO. A table of the Iceberg engine then has that one writer, and any other is shared. */
final class SinkInto {
    private final Call call;
    private final SinkCreation sinks;

    SinkInto(Call call) {
        this.call = call;
        sinks = new SinkCreation(call);
    }

    Result create(Statement.CreateSink statement) {
        Registry registry = new Registry(call);
        Definition.Header header = registry.header(ObjectKind.SINK, statement.name(), statement.options(), null);
        Options options = Creation.optionsOf(ObjectKind.SINK, statement);
        TableDefinition table = target(statement);
        SinkCreation.Shaped shaped = shape(statement, table);
        if (table.icebergEngine()) {
            sinks.stream(header, shaped, table, options);
            return call.done("CREATE SINK");
        }

        Plan plan = shaped.plan();
        if (plan.key() == null && !plan.appendOnly()) {
            throw new FreshetException(
                    ErrorCode.INVALID_STATEMENT,
                    "the query's rows can change, but " + table.title()
                            + " has no primary key to find them by; give it one, or add force_append_only = 'true'");
        }
        if (plan.key() != null && table.appendOnly()) {
            throw new FreshetException(
                    ErrorCode.INVALID_STATEMENT,
                    table.title() + " is APPEND ONLY, but a sink would replace the row of a key that it has");
        }
        if (options.get(Creation.COMMIT_INTERVAL).isPresent()) {
            throw new FreshetException(
                    ErrorCode.INVALID_OPTION,
                    "a sink into " + table.title()
                            + " commits at each checkpoint; only one into a table with ENGINE = iceberg takes "
                            + Creation.COMMIT_INTERVAL);
        }
        call.maintenance().requireMaintainer();
        TableSink sink = new TableSink(
                header.using(call.names().used(Definition.Expanded.class)),
                plan,
                Creation.starts(call, plan, Creation.skipsExpired(options)),
                table.id());
        sinks.refuseLoop(sink, table.place());
        new QueuedCreation(call).add(sink, () -> registry.await(List.of(sink)));
        return call.done("CREATE SINK");
    }

    SinkCreation.Shaped shape(Statement.CreateSink statement) {
        return shape(statement, target(statement));
    }

    private TableDefinition target(Statement.CreateSink statement) {
        Options options = Creation.optionsOf(ObjectKind.SINK, statement);
        options.allowOnly(Set.of("type", "force_append_only", Creation.COMMIT_INTERVAL, Creation.BACKFILL));
        if (statement.format() != null) {
            throw new FreshetException(ErrorCode.INVALID_STATEMENT, "a sink into a table takes no FORMAT");
        }
        Definition found =
                call.names().requireDefined(requireNonNull(statement.into()), ObjectKind.TABLE, Access.Action.INSERT);
        if (!(found instanceof TableDefinition table)) {
            throw new FreshetException(
                    ErrorCode.INVALID_STATEMENT,
                    found.title() + " is filled by its connector, so no sink can write it");
        }
        call.access()
                .check(
                        Access.Action.DELETE,
                        ObjectKind.TABLE,
                        table.header().schema(),
                        table.header().name());
        return table;
    }

    SinkCreation.Shaped shape(Statement.CreateSink statement, TableDefinition table) {
        Options options = Creation.optionsOf(ObjectKind.SINK, statement);
        Query query = statement.query();
        SqlParserPos position = query.syntax().getParserPosition();
        SqlNodeList columns = new SqlNodeList(
                Lists.transform(query.columnNames(), name -> new SqlIdentifier(name, position)), position);
        Statement.Insert insert = new Statement.Insert(
                requireNonNull(statement.into()), columns, new Query(query.syntax(), List.of(), query.emitOnClose()));
        Plan plan = call.authorized(
                call.planner(true).stream(insert, call.relations(true).byId(table.id())));
        boolean appendOnly =
                options.choice("type", "upsert", "append-only").orElse("upsert").equals("append-only");
        boolean force = options.flag("force_append_only").orElse(false) && !plan.appendOnly();
        if (appendOnly && !force && !plan.appendOnly()) {
            throw new FreshetException(
                    ErrorCode.INVALID_STATEMENT,
                    "the query's rows can change, so an append-only sink into a table needs force_append_only = 'true'");
        }
        return new SinkCreation.Shaped(sinks.fitted(force ? SinkPlans.history(plan, false) : plan, table), force);
    }
}
