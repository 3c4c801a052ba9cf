package io.freshet.runtime.session;

import io.freshet.engine.FreshetException;
import io.freshet.runtime.Access;
import io.freshet.runtime.Result;
import io.freshet.runtime.control.Goal;
import io.freshet.runtime.definition.Definition;
import io.freshet.sql.statement.ObjectKind;
import io.freshet.sql.statement.Statement;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Hands each statement to what carries it out. */
public final class Statements {
    private Statements() {}

    public static Result run(Statement statement, Call call) {
        if (statement instanceof Statement.Create create) {
            return create(create, call);
        }
        if (statement instanceof Statement.CreateSchema schema) {
            return new Creation(call).schema(schema);
        }
        if (statement instanceof Statement.Rename rename) {
            return new Views(call).rename(rename);
        }
        if (statement instanceof Statement.Refresh refresh) {
            return new Views(call).refresh(refresh.name());
        }
        if (statement instanceof Statement.Drop drop) {
            return drop(drop, call);
        }
        if (statement instanceof Statement.Select select) {
            return new Queries(call).select(select);
        }
        if (statement instanceof Statement.Insert insert) {
            return new Changes(call).insert(insert);
        }
        if (statement instanceof Statement.Update update) {
            return new Changes(call).update(update);
        }
        if (statement instanceof Statement.Delete delete) {
            return new Changes(call).delete(delete);
        }
        if (statement instanceof Statement.Flush) {
            call.deployment().control().refresh();
            call.maintenance().await(new Goal(Goal.Aim.FLUSH, List.of()), call);
            return call.done("FLUSH");
        }
        if (statement instanceof Statement.SetSetting setting) {
            call.settings().set(setting.name(), setting.value(), call.names());
            return call.done("SET");
        }
        return list(statement, new Listings(call));
    }

    private static Result create(Statement.Create statement, Call call) {
        Optional<Definition> existing = call.names().find(statement.name());
        if (statement.ifNotExists() && existing.isPresent()) {
            call.notice(existing.get().title() + " already exists, so nothing was created");
            return call.done("CREATE " + existing.get().kind().noun().toUpperCase(Locale.ROOT));
        }
        if (statement instanceof Statement.CreateSource source) {
            return new Creation(call).source(source);
        }
        if (statement instanceof Statement.CreateTable table) {
            return new Creation(call).table(table);
        }
        if (statement instanceof Statement.CreateView view) {
            return new Views(call).create(view, Map.of(), columns -> {});
        }
        if (statement instanceof Statement.CreateSink sink) {
            return new SinkCreation(call).sink(sink);
        }
        return new Creation(call).connection((Statement.CreateConnection) statement);
    }

    private static Result drop(Statement.Drop statement, Call call) {
        ObjectKind kind = statement.kind();
        if (statement.ifExists() && call.names().find(statement.name()).isEmpty()) {
            call.notice(kind.noun() + " \"" + statement.name().name() + "\" does not exist, so nothing was dropped");
        } else {
            Definition definition = call.names().requireDefined(statement.name(), kind, Access.Action.DROP);
            if (statement.cascade()) {
                for (Definition dependent : call.names().definitions().dependents(definition.id())) {
                    call.access()
                            .check(
                                    Access.Action.DROP,
                                    dependent.kind(),
                                    dependent.header().schema(),
                                    dependent.header().name());
                }
            }
            commitSinks(definition, statement.cascade(), call);
            new Registry(call)
                    .remove(definition, statement.cascade(), kind != ObjectKind.SINK)
                    .forEach(dependent -> call.notice(dependent.title() + " was dropped too"));
        }
        return call.done("DROP " + kind.noun().toUpperCase(Locale.ROOT));
    }

    /** A sink's table outlives it, so it gets all that the sink has taken. One that is failing must still be dropped. */
    private static void commitSinks(Definition dropped, boolean cascade, Call call) {
        List<String> sinks = Stream.concat(
                        Stream.of(dropped),
                        cascade ? call.names().definitions().dependents(dropped.id()).stream() : Stream.empty())
                .filter(definition -> definition.kind() == ObjectKind.SINK)
                .map(Definition::id)
                .toList();
        if (sinks.isEmpty()) {
            return;
        }
        try {
            call.maintenance().await(new Goal(Goal.Aim.CLOSE, sinks), call);
            if (sinks.stream()
                    .anyMatch(id -> !SystemTable.statusOf(
                                    call.names().byId(id), call.maintenance().overview(), true)
                            .equals("running"))) {
                call.notice("a dropped sink was not up to date, so its table lacks the latest changes");
            }
        } catch (FreshetException e) {
            call.checkCancelled();
            call.notice("the table of a dropped sink may lack the latest changes: " + e.getMessage());
        }
    }

    private static Result list(Statement statement, Listings listings) {
        if (statement instanceof Statement.ShowObjects show) {
            return listings.objects(show.kind());
        }
        if (statement instanceof Statement.ShowColumns show) {
            return listings.columns(show.name());
        }
        if (statement instanceof Statement.Describe describe) {
            return listings.columns(describe.name());
        }
        if (statement instanceof Statement.ShowCreate show) {
            return listings.creation(show);
        }
        if (statement instanceof Statement.ShowSetting show) {
            return listings.setting(show.name());
        }
        return listings.explain(((Statement.Explain) statement).statement());
    }
}
