package io.freshet.runtime.session;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Options;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.plan.Plan;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.type.Schema;
import io.freshet.runtime.Access;
import io.freshet.runtime.Quantities;
import io.freshet.runtime.Result;
import io.freshet.runtime.control.Goal;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.definition.Subscription;
import io.freshet.runtime.subscribe.ChangeFeed;
import io.freshet.runtime.subscribe.Cursor;
import io.freshet.sql.statement.Name;
import io.freshet.sql.statement.ObjectKind;
import io.freshet.sql.statement.Statement;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/** CREATE SUBSCRIPTION, and the statements of cursors. */
public final class Subscriptions {
    private static final String RETENTION = "retention";
    private static final String TIMEOUT = "timeout";
    private static final long POLL_MILLIS = 100;

    private final Call call;
    private final Cursors cursors;

    public Subscriptions(Call call) {
        this.call = call;
        cursors = call.settings().cursors();
    }

    Result run(Statement statement) {
        if (statement instanceof Statement.DeclareCursor declare) {
            return declare(declare);
        }
        if (statement instanceof Statement.Fetch fetch) {
            return fetch(fetch);
        }
        return statement instanceof Statement.CloseCursor close ? close(close) : cursors();
    }

    /** Whether {@link #run} takes the statement. */
    static boolean handles(Statement statement) {
        return statement instanceof Statement.DeclareCursor
                || statement instanceof Statement.Fetch
                || statement instanceof Statement.CloseCursor
                || statement instanceof Statement.ShowCursors;
    }

    /** The changes of a subscription, whose relation the user must be allowed to read. They include the DML so far. */
    public ChangeFeed feed(Name name) {
        Subscription subscription =
                (Subscription) call.names().require(name, ObjectKind.SUBSCRIPTION, Access.Action.SHOW);
        call.authorized(subscription.plan());
        awaitRecord(subscription);
        return new ChangeFeed(call.deployment(), subscription);
    }

    Result create(Statement.CreateSubscription statement) {
        Registry registry = new Registry(call);
        Definition.Header header =
                registry.header(ObjectKind.SUBSCRIPTION, statement.name(), statement.options(), null);
        Options options = Creation.optionsOf(ObjectKind.SUBSCRIPTION, statement);
        options.allowOnly(Set.of(RETENTION));
        options.require(RETENTION);
        long retention = Quantities.millis(options, RETENTION).orElseThrow();
        Definition found = call.names().require(statement.relation(), "relation");
        if (!(found instanceof Definition.Relation relation && found instanceof Definition.Located)) {
            throw new FreshetException(
                    ErrorCode.INVALID_STATEMENT,
                    "a subscription reads a table or a materialized view, not " + found.title());
        }
        Schema columns = relation.columns();
        PlanNode scan = new PlanNode.Scan(
                relation.id(), IntStream.range(0, columns.size()).boxed().toList(), columns.types());
        Plan plan = call.authorized(new Plan(scan, columns, relation.appendOnly(), relation.key(), "UTC"));
        call.maintenance().requireMaintainer();
        Subscription subscription = new Subscription(header, plan, retention);
        new QueuedCreation(call).add(subscription, () -> await(Goal.Aim.CATCH_UP, subscription));
        return call.done("CREATE SUBSCRIPTION");
    }

    private Result declare(Statement.DeclareCursor statement) {
        cursors.requireFree(statement.cursor());
        long writes = call.maintenance().writes();
        ChangeFeed feed = feed(statement.subscription());
        Cursor cursor =
                switch (statement.start()) {
                    case FULL -> new Cursor(feed, feed.snapshot());
                    case NOW -> new Cursor(feed, feed.latestEpoch(), 0);
                    case BEGIN -> new Cursor(feed, feed.oldestEpoch(), 0);
                    case TIME -> new Cursor(feed, feed.epochBefore(statement.sinceMillis()), statement.sinceMillis());
                };
        cursors.add(statement.cursor(), new Cursors.Open(cursor, feed.subscription(), new AtomicLong(writes)));
        return call.done("DECLARE CURSOR");
    }

    private Result fetch(Statement.Fetch statement) {
        Options options = new Options("FETCH", statement.options());
        options.allowOnly(Set.of(TIMEOUT));
        long timeout =
                options.get(TIMEOUT).filter(text -> text.matches("0\\s*[a-z]*")).isPresent()
                        ? 0
                        : Quantities.millis(options, TIMEOUT).orElse(0L);
        long deadline = call.deployment().nowMillis() + timeout;
        Cursors.Open open = cursors.require(statement.cursor());
        long writes = call.maintenance().writes();
        if (open.writes().get() != writes) {
            awaitRecord(open.subscription());
            open.writes().set(writes);
        }
        List<Delta> rows = open.cursor().fetch(statement.count());
        while (rows.isEmpty() && statement.count() > 0 && call.deployment().nowMillis() < deadline) {
            call.maintenance().sleep(POLL_MILLIS);
            call.checkCancelled();
            rows = open.cursor().fetch(statement.count());
        }
        return call.rows(
                "FETCH " + rows.stream().mapToLong(Delta::size).sum(),
                open.cursor().columns(),
                rows);
    }

    /** Waits until the DML so far is among the changes, if anything maintains them. */
    private void awaitRecord(Subscription subscription) {
        if (call.maintenance().holder().isPresent()) {
            await(Goal.Aim.RECORD, subscription);
        } else {
            call.notice("no process maintains " + subscription.title() + ", so it gains no changes");
        }
    }

    private void await(Goal.Aim aim, Subscription subscription) {
        call.maintenance().await(new Goal(aim, List.of(subscription.id())), call);
    }

    private Result close(Statement.CloseCursor statement) {
        String name = statement.cursor();
        if (name == null) {
            cursors.close();
        } else {
            cursors.close(name);
        }
        return call.done("CLOSE CURSOR");
    }

    private Result cursors() {
        Schema schema = Schema.of(SystemTable.text("name"), SystemTable.text("subscription"));
        List<List<String>> rows = cursors.all().entrySet().stream()
                .map(open -> List.of(
                        open.getKey(), open.getValue().subscription().header().name()))
                .toList();
        return call.rows("SHOW", schema, List.of(JavaValues.inserts(schema.types(), rows)));
    }
}
