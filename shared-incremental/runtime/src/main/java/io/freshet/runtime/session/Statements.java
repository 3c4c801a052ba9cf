package io.freshet.runtime.session;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.DeltaStream;
import io.freshet.runtime.Result;
import io.freshet.runtime.control.Goal;
import io.freshet.sql.statement.Statement;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Hands each statement to what carries it out. */
public final class Statements {
    private Statements() {}

    /** A query's rows, which are read as they are taken if it only filters and projects one relation. */
    public static DeltaStream stream(Statement.Select select, Call call) {
        return new Queries(call).stream(select);
    }

    public static Result run(Statement statement, Call call) {
        if (statement instanceof Statement.Create create) {
            return create(create, call);
        }
        if (statement instanceof Statement.CreateSchema schema) {
            return new Creation(call).schema(schema);
        }
        if (statement instanceof Statement.Rename rename) {
            return new Renaming(call).rename(rename);
        }
        if (statement instanceof Statement.Alter alter) {
            return Alteration.run(new Sealing(call).alter(alter), call);
        }
        if (statement instanceof Statement.AlterSecret secret) {
            return new Secrets(call).alter(secret);
        }
        if (statement instanceof Statement.Refresh refresh) {
            return new Views(call).refresh(refresh.name());
        }
        if (statement instanceof Statement.Drop drop) {
            return new Removal(call).drop(drop);
        }
        if (statement instanceof Statement.DropSchema drop) {
            return new Removal(call).dropSchema(drop);
        }
        if (statement instanceof Statement.Returning returning) {
            return new Changes(call).returning(returning);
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
        if (Subscriptions.handles(statement)) {
            return new Subscriptions(call).run(statement);
        }
        if (statement instanceof Statement.Vacuum vacuum) {
            return Vacuuming.run(vacuum, call);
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
        if (statement instanceof Statement.Explain explain && explain.statement() instanceof Statement.Create create) {
            return new Listings(call).explain(new Sealing(call).create(create));
        }
        return list(statement, new Listings(call));
    }

    private static Result create(Statement.Create statement, Call call) {
        try {
            return skipped(statement, call).orElseGet(() -> createNew(new Sealing(call).create(statement), call));
        } catch (FreshetException e) {
            if (e.code() != ErrorCode.ALREADY_EXISTS || !statement.ifNotExists()) {
                throw e;
            }
            // Another statement may have taken the name meanwhile.
            call.refreshNames();
            return skipped(statement, call).orElseThrow(() -> e);
        }
    }

    private static Optional<Result> skipped(Statement.Create statement, Call call) {
        return call.names()
                .find(statement.name())
                .filter(unused -> statement.ifNotExists())
                .map(existing -> {
                    call.notice(existing.title() + " already exists, so nothing was created");
                    return call.done("CREATE " + existing.kind().noun().toUpperCase(Locale.ROOT));
                });
    }

    private static Result createNew(Statement.Create statement, Call call) {
        if (statement instanceof Statement.CreateSecret secret) {
            return new Secrets(call).create(secret);
        }
        if (statement instanceof Statement.CreateRelation relation && IcebergSources.isNamedBy(relation)) {
            return IcebergSources.create(relation, call);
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
        if (statement instanceof Statement.CreatePlainView view) {
            return new Expansions(call).view(view);
        }
        if (statement instanceof Statement.CreateFunction function) {
            return new Expansions(call).function(function);
        }
        if (statement instanceof Statement.CreateSink sink) {
            return new SinkCreation(call).sink(sink);
        }
        if (statement instanceof Statement.CreateSubscription subscription) {
            return new Subscriptions(call).create(subscription);
        }
        if (statement instanceof Statement.CreateConnection connection) {
            return new Creation(call).connection(connection);
        }
        throw unsupported();
    }

    private static Result list(Statement statement, Listings listings) {
        if (statement instanceof Statement.ShowObjects show) {
            return listings.objects(show.kind());
        }
        if (statement instanceof Statement.ShowBackpressure) {
            return listings.backpressure();
        }
        if (statement instanceof Statement.ShowSchemas) {
            return listings.schemas();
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
        if (statement instanceof Statement.Explain explain) {
            return listings.explain(explain.statement());
        }
        throw unsupported();
    }

    private static FreshetException unsupported() {
        return new FreshetException(ErrorCode.NOT_SUPPORTED, "this statement is not supported");
    }
}
