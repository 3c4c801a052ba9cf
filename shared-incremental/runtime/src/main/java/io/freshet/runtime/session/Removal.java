package io.freshet.runtime.session;

import com.google.common.collect.Lists;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.iceberg.catalog.Lake;
import io.freshet.runtime.Access;
import io.freshet.runtime.Result;
import io.freshet.runtime.SessionContext;
import io.freshet.runtime.control.Goal;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.maintain.Overview;
import io.freshet.sql.statement.Name;
import io.freshet.sql.statement.ObjectKind;
import io.freshet.sql.statement.Statement;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;

/** DROP of a definition or a schema. */
final class Removal {
    private final Call call;

    Removal(Call call) {
        this.call = call;
    }

    Result drop(Statement.Drop statement) {
        ObjectKind kind = statement.kind();
        if (statement.ifExists() && call.names().find(statement.name()).isEmpty()) {
            call.notice(kind.noun() + " \"" + statement.name().name() + "\" does not exist, so nothing was dropped");
        } else {
            Definition definition = call.names().requireDefined(statement.name(), kind, Access.Action.DROP);
            prepare(List.of(definition), statement.cascade());
            new Captures(call).dropped(remove(definition, statement.cascade()));
        }
        return call.done("DROP " + kind.noun().toUpperCase(Locale.ROOT));
    }

    /** It never drops a table that Freshet does not define, such as the one that a sink leaves. */
    Result dropSchema(Statement.DropSchema statement) {
        String schema = statement.name();
        call.access().checkDropSchema(schema);
        if (schema.equals(SessionContext.SHELL.schema())) {
            throw new FreshetException(ErrorCode.INVALID_STATEMENT, "the default schema cannot be dropped");
        }
        if (!new Registry(call).schemaExists(schema)) {
            if (!statement.ifExists()) {
                throw new FreshetException(ErrorCode.NOT_FOUND, "schema \"" + schema + "\" does not exist");
            }
            call.notice("schema \"" + schema + "\" does not exist, so nothing was dropped");
            return call.done("DROP SCHEMA");
        }
        List<Definition> held = call.names()
                .definitions()
                .named()
                .filter(definition -> definition.header().schema().equals(schema))
                .toList();
        Lake lake = call.deployment().tables().lake(null);
        List<String> inTheWay = Stream.concat(
                        statement.cascade() ? Stream.empty() : held.stream().map(Definition::title),
                        lake.tableNames(schema).stream()
                                .filter(name -> call.names()
                                        .find(new Name(schema, name))
                                        .filter(Definition.Relation.class::isInstance)
                                        .isEmpty())
                                .map(name -> "Iceberg table \"" + name + "\""))
                .toList();
        if (!inTheWay.isEmpty()) {
            throw new FreshetException(
                    ErrorCode.HAS_DEPENDENTS,
                    "cannot drop schema \"%s\", which holds %s; CASCADE drops only what Freshet defines"
                            .formatted(schema, String.join(", ", inTheWay)));
        }
        prepare(held, true);
        List<Definition> gone = new ArrayList<>();
        Lists.reverse(held).forEach(definition -> gone.addAll(remove(definition, true)));
        new Captures(call).dropped(gone);
        lake.dropSchema(schema);
        return call.done("DROP SCHEMA");
    }

    private void prepare(List<Definition> dropped, boolean cascade) {
        Set<Definition> all = new LinkedHashSet<>(dropped);
        dropped.stream()
                .filter(definition -> cascade)
                .forEach(definition -> all.addAll(call.names().definitions().dependents(definition.id())));
        all.forEach(gone -> call.access()
                .check(
                        Access.Action.DROP,
                        gone.kind(),
                        gone.header().schema(),
                        gone.header().name()));
        commit(all.stream().filter(gone -> gone.kind() == ObjectKind.SINK).toList());
    }

    private List<Definition> remove(Definition definition, boolean cascade) {
        List<Definition> dependents =
                new Registry(call).remove(definition, cascade, definition.kind() != ObjectKind.SINK);
        dependents.forEach(dependent -> call.notice(dependent.title() + " was dropped too"));
        return Stream.concat(dependents.stream(), Stream.of(definition)).toList();
    }

    /** A sink's table outlives it, so it gets all that the sink has taken. One that is failing must still be dropped. */
    private void commit(List<Definition> sinks) {
        if (sinks.isEmpty()) {
            return;
        }
        try {
            call.maintenance().await(new Goal(Goal.Aim.CLOSE, Lists.transform(sinks, Definition::id)), call);
            Overview overview = call.maintenance().overview();
            sinks.stream()
                    .filter(sink -> !SystemTable.statusOf(sink, overview, true).equals("running"))
                    .forEach(sink ->
                            call.notice(sink.title() + " was not up to date, so its table lacks the latest changes"));
        } catch (FreshetException e) {
            call.checkCancelled();
            call.notice("the table of a dropped sink may lack the latest changes: " + e.getMessage());
        }
    }
}
