package io.freshet.runtime.session;

import com.google.common.collect.Maps;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.Delta;
import io.freshet.engine.plan.Plan;
import io.freshet.engine.stage.Dataflow;
import io.freshet.engine.type.Schema;
import io.freshet.runtime.Access;
import io.freshet.runtime.Progress;
import io.freshet.runtime.Result;
import io.freshet.runtime.SessionContext;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.definition.Definitions;
import io.freshet.runtime.definition.TablePlace;
import io.freshet.runtime.deployment.Deployment;
import io.freshet.runtime.maintain.Maintenance;
import io.freshet.sql.QueryContext;
import io.freshet.sql.QueryPlanner;
import io.freshet.sql.RelationInfo;
import io.freshet.sql.Relations;
import io.freshet.sql.parser.ScriptStatement;
import io.freshet.sql.parser.StatementParser;
import io.freshet.sql.statement.Statement;
import java.time.ZoneId;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One run of one statement: what it may use, and what it tells its user on the way. */
public final class Call implements Maintenance.Watcher {
    private final Deployment deployment;
    private final Maintenance maintenance;
    private final SessionSettings settings;
    private String text;
    private final Consumer<Progress> listener;
    private final AtomicBoolean cancelled;
    private final Set<String> notices = new LinkedHashSet<>();
    private @Nullable Names names;

    public Call(
            Deployment deployment,
            Maintenance maintenance,
            SessionSettings settings,
            String text,
            Consumer<Progress> listener,
            AtomicBoolean cancelled) {
        this.deployment = deployment;
        this.maintenance = maintenance;
        this.settings = settings;
        this.text = text;
        this.listener = listener;
        this.cancelled = cancelled;
    }

    Deployment deployment() {
        return deployment;
    }

    Maintenance maintenance() {
        return maintenance;
    }

    SessionSettings settings() {
        return settings;
    }

    String text() {
        return text;
    }

    /** Replaces the text with one that may be stored and shown. */
    void showAs(String shown) {
        text = shown;
    }

    /** The definitions as they were when the statement first asked. */
    Names names() {
        if (names == null) {
            names = new Names(deployment.control().refresh().definitions(), deployment.tables(), settings.context());
        }
        return names;
    }

    /** Forgets the definitions, which the statement has changed. */
    void refreshNames() {
        names = null;
    }

    public Statement parse(ScriptStatement statement) {
        return StatementParser.parse(
                statement, settings.context().dialect(), settings.context().catalogNames());
    }

    /** A call that reads a definition's statement as its own CREATE did, but among these definitions. */
    Call asAuthorOf(Definition.Header header, String timeZone, Definitions definitions) {
        Definition.Wording wording = header.wording();
        SessionContext context = new SessionContext(
                wording.dialect(),
                wording.catalog(),
                wording.schema(),
                ZoneId.of(timeZone),
                wording.catalogNames(),
                Access.ALL,
                settings.context().functions());
        Call author =
                new Call(deployment, maintenance, new SessionSettings(context), header.sql(), listener, cancelled);
        author.names = new Names(definitions, deployment.tables(), context);
        return author;
    }

    /** A planner for a query that runs once, or for one that is maintained. */
    QueryPlanner planner(boolean maintained) {
        SessionContext context = settings.context();
        return new QueryPlanner(
                relations(maintained),
                new QueryContext(
                        context.dialect(),
                        context.catalog(),
                        context.schema(),
                        settings.timeZone(),
                        context.catalogNames(),
                        context.functions()));
    }

    Relations relations(boolean maintained) {
        return new DefinedRelations(names(), maintained, this::notice);
    }

    Access access() {
        return settings.context().access();
    }

    boolean isRestricted() {
        return !access().equals(Access.ALL);
    }

    /** The plan, if the user may read all that it reads. */
    Plan authorized(Plan plan) {
        Dataflow.columnsRead(List.of(plan)).forEach((id, columns) -> {
            RelationInfo relation = relations(false).byId(id);
            access().checkSelect(
                            relation.schema(),
                            relation.name(),
                            Set.copyOf(relation.columns().select(columns).names()));
        });
        return plan;
    }

    /** Whether the user's rights apply to a table, because it is in the deployment's own catalog under whatever address. */
    boolean isGuarded(TablePlace place) {
        return place.isInOwnCatalog(deployment.settings().catalog())
                || (isRestricted()
                        && deployment
                                .tables()
                                .mayBeOwn(place, deployment.settings().deployment()));
    }

    /** Checks the places outside the deployment that a WITH clause names. */
    void checkLocations(Map<String, String> options) {
        Locations.namedBy(Maps.filterKeys(options, name -> !name.equals(Locations.JDBC_URL)))
                .forEach(access()::checkLocation);
        List<String> inUrl = Locations.namedBy(
                deployment.vault().unseal("the statement", Maps.filterKeys(options, Locations.JDBC_URL::equals)));
        try {
            inUrl.forEach(access()::checkLocation);
        } catch (RuntimeException refusal) {
            // The refusal repeats a part of the URL, which may be a password.
            throw new FreshetException(
                    ErrorCode.ACCESS_DENIED,
                    "option \"jdbc.url\" has a parameter that may name a local file outside the allowed folders");
        }
    }

    void notice(String message) {
        notices.add(message);
    }

    boolean cancelled() {
        return cancelled.get();
    }

    void checkCancelled() {
        if (cancelled()) {
            throw new FreshetException(ErrorCode.CANCELLED, "the statement was cancelled");
        }
    }

    @Override
    public void watch(Progress progress) {
        checkCancelled();
        listener.accept(progress);
    }

    Result done(String tag) {
        return Result.done(tag, List.copyOf(notices));
    }

    Result rows(String tag, Schema schema, List<Delta> rows) {
        return new Result(tag, schema, rows, List.copyOf(notices));
    }
}
