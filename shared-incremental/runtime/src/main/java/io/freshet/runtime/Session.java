package io.freshet.runtime;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.DeltaStream;
import io.freshet.runtime.deployment.Deployment;
import io.freshet.runtime.maintain.Maintenance;
import io.freshet.runtime.session.Call;
import io.freshet.runtime.session.Cursors;
import io.freshet.runtime.session.RecentViews;
import io.freshet.runtime.session.SessionSettings;
import io.freshet.runtime.session.Statements;
import io.freshet.runtime.session.Subscriptions;
import io.freshet.runtime.session.Views;
import io.freshet.runtime.subscribe.ChangeFeed;
import io.freshet.sql.parser.DefinitionText;
import io.freshet.sql.parser.ScriptStatement;
import io.freshet.sql.statement.Name;
import io.freshet.sql.statement.Statement;
import java.time.ZoneId;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One user's statements and settings. It runs one statement at a time; any number of sessions may be open. */
public final class Session {
    private final Deployment deployment;
    private final Maintenance maintenance;
    private final RecentViews recent;
    private final SessionSettings settings;
    private volatile AtomicBoolean cancelled = new AtomicBoolean();

    Session(Deployment deployment, Maintenance maintenance, RecentViews recent, SessionContext context) {
        this.recent = recent;
        settings = new SessionSettings(context);
        this.deployment = deployment;
        this.maintenance = maintenance;
    }

    /** Runs one statement, whose lines count from its first token. */
    public Result execute(String statement) {
        return execute(ScriptStatement.of(statement), progress -> {});
    }

    /**
     * Runs one statement.
     *
     * @param progress told now and then, on this thread, how far a long statement has come
     * @throws FreshetException whatever went wrong
     */
    public Result execute(ScriptStatement statement, Consumer<Progress> progress) {
        return run(statement.text(), progress, call -> Statements.run(call.parse(statement), call));
    }

    /** The rows of a query. If it only filters and projects one relation, they are read as the caller takes them. The caller closes them. */
    public DeltaStream stream(String query) {
        return call(query, progress -> {}, call -> {
            if (!(call.parse(ScriptStatement.of(query)) instanceof Statement.Select select)) {
                throw new FreshetException(ErrorCode.INVALID_STATEMENT, "only a query has rows to stream");
            }
            return Statements.stream(select, call);
        });
    }

    /** Refuses any later query, that of a DML statement too, which would hold more than this many bytes of rows. */
    public void limitQueries(long bytes) {
        settings.limitQueries(bytes);
    }

    /** Runs a statement that a host has built, and that defines nothing which SHOW CREATE would show. */
    public Result execute(Statement statement) {
        return execute(statement, "", progress -> {});
    }

    /** Creates a source or table that a host has built. SHOW CREATE gives it as the shell would have it. */
    public Result create(Statement.CreateRelation statement) {
        return execute(
                statement,
                DefinitionText.of(statement, settings.context().dialect()).text(),
                progress -> {});
    }

    /** Runs a statement that a host has built. The text is what SHOW CREATE gives for it. */
    public Result execute(Statement statement, String text, Consumer<Progress> progress) {
        return run(text, progress, call -> Statements.run(statement, call));
    }

    public Result createView(ViewRequest request, Consumer<Progress> progress) {
        return run("CREATE MATERIALIZED VIEW " + quoted(request.name()) + " AS\n" + request.query(), progress, call -> {
            if (!(call.parse(ScriptStatement.of(request.query())) instanceof Statement.Select select)) {
                throw new FreshetException(
                        ErrorCode.INVALID_STATEMENT, "a materialized view must be defined by a query");
            }
            Statement.CreateView statement = new Statement.CreateView(
                    request.name(), request.replace(), false, request.options(), select.query());
            return new Views(call).create(statement, request.notes(), request.columnCheck());
        });
    }

    private String quoted(Name name) {
        String quote = settings.context().dialect().isSpark() ? "`" : "\"";
        return Stream.concat(Stream.ofNullable(name.schema()), Stream.of(name.name()))
                .map(part -> quote + part.replace(quote, quote + quote) + quote)
                .collect(Collectors.joining("."));
    }

    /** Changes what the host keeps with a view. The function may be called more than once. */
    public void annotate(Name view, UnaryOperator<Map<String, String>> change) {
        run("", progress -> {}, call -> new Views(call).annotate(view, change));
    }

    /**
     * The changes that a subscription keeps, for a host to read without a cursor.
     *
     * @throws FreshetException if there is no such subscription, or the user may not read its relation
     */
    public ChangeFeed changes(Name subscription) {
        return call("", progress -> {}, call -> new Subscriptions(call).feed(subscription));
    }

    /** For a host that opens a session for each statement: the cursors that those of one user share. */
    public void useCursors(Cursors cursors) {
        settings.useCursors(cursors);
    }

    /** Closes the session's cursors, each of which may hold a file open. */
    public void closeCursors() {
        settings.cursors().close();
    }

    private Result run(String text, Consumer<Progress> progress, Function<Call, Result> work) {
        try {
            return call(text, progress, work);
        } finally {
            recent.changed();
        }
    }

    SessionSettings settings() {
        return settings;
    }

    synchronized <T> T call(String text, Consumer<Progress> progress, Function<Call, T> work) {
        cancelled = new AtomicBoolean();
        try {
            return work.apply(new Call(deployment, maintenance, settings, text, progress, cancelled));
        } catch (FreshetException e) {
            throw e;
        } catch (RuntimeException e) {
            throw new FreshetException(ErrorCode.UNAVAILABLE, FreshetException.describe(e), e);
        }
    }

    /** Stops the running statement, if there is one, and undoes it. Any thread may call this. */
    public void cancel() {
        cancelled.set(true);
    }

    public ZoneId timeZone() {
        return settings.timeZone();
    }
}
