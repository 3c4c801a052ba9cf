package io.freshet.runtime.maintain;

import static java.util.Objects.requireNonNull;

import io.freshet.engine.capture.LogSource;
import io.freshet.engine.source.Source;
import io.freshet.iceberg.read.TableSource;
import io.freshet.runtime.control.EpochRecord;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.definition.Definitions;
import io.freshet.runtime.definition.ForeignTable;
import io.freshet.runtime.definition.IcebergSource;
import io.freshet.runtime.definition.SourceDefinition;
import io.freshet.runtime.deployment.Deployment;
import io.freshet.runtime.deployment.Spools;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** Finds where an input ends, in the background: at intervals, and on demand. It owns the open source. */
final class Polls implements AutoCloseable {
    private static final long SOURCE_POLL_MILLIS = 100;
    private static final long LIVE_POLL_MILLIS = 20;
    private static final long TABLE_POLL_MILLIS = 1000;

    private final Definition.Relation definition;
    private final Deployment deployment;
    private final Tickets tickets;
    private final Consumer<Poll> listener;
    private final Trouble polling;
    private final @Nullable LogPolls log;
    private @Nullable EpochRecord durable;
    private @Nullable String acknowledged;
    private @Nullable Poll lastPoll;
    private @Nullable Source source;
    private @Nullable Source orderedSource;
    private @Nullable Table table;
    private long demandedTicket;
    private long polledTicket = -1;
    private long nextPollMillis;
    private long polledMillis;
    private boolean busy;
    private boolean closed;

    record Poll(
            Source source, @Nullable Table table, String end, long ticket, long millis, LogSource.@Nullable Poll log) {
        Poll(Source source, @Nullable Table table, String end, long ticket, long millis) {
            this(source, table, end, ticket, millis, null);
        }
    }

    Polls(Definition.Relation definition, Deployment deployment, Tickets tickets, Consumer<Poll> listener) {
        this.definition = definition;
        this.deployment = deployment;
        this.tickets = tickets;
        this.listener = listener;
        polling = new Trouble(definition.title(), tickets, deployment::nowMillis);
        demandedTicket = tickets.next();
        polledMillis = deployment.nowMillis();
        log = definition instanceof SourceDefinition external && external.form() == SourceDefinition.Form.LOG
                ? new LogPolls(definition.id(), deployment)
                : null;
    }

    void follow(Definitions definitions, EpochRecord record) {
        durable = record;
        if (log != null) {
            log.follow(definitions);
        }
    }

    boolean isLog() {
        return log != null;
    }

    private boolean isTable() {
        return definition instanceof Definition.Located;
    }

    Optional<LogSource.Poll> lastOfLog() {
        return Optional.ofNullable(lastPoll).map(Poll::log);
    }

    @Nullable
    Source source(boolean inOrder) {
        return inOrder && table != null ? orderedSource : source;
    }

    private Source follow(Table followed, boolean inOrder) {
        return TableSource.following(followed, definition.columns(), definition.appendOnly(), inOrder);
    }

    void demand(long ticket) {
        demandedTicket = Math.max(demandedTicket, ticket);
        polling.retryNow();
    }

    long demandedTicket() {
        return demandedTicket;
    }

    Trouble trouble() {
        return polling;
    }

    /** When the last one that succeeded began. */
    long lastMillis() {
        return polledMillis;
    }

    boolean areRecent() {
        return deployment.nowMillis() - polledMillis < 3 * TABLE_POLL_MILLIS;
    }

    /** Polls if it is time, for a reader at this position. */
    void startIfDue(Mailbox mailbox, @Nullable String position) {
        long now = deployment.nowMillis();
        if (busy
                || (log != null && durable == null)
                || !polling.mayTry()
                || (polledTicket >= demandedTicket && now < nextPollMillis)) {
            return;
        }
        busy = true;
        long ticket = tickets.current();
        nextPollMillis = now + (isTable() ? TABLE_POLL_MILLIS : SOURCE_POLL_MILLIS);
        if (source == null && definition instanceof SourceDefinition external) {
            try {
                source = deployment.connectors().open(external.spec());
                if (source instanceof LogSource opened) {
                    opened.attach(Spools.of(deployment, definition.id()), requireNonNull(position));
                }
            } catch (RuntimeException e) {
                pollFailed(e);
                return;
            }
        }
        mailbox.inBackground(nextPoll(position, ticket, now), this::polled, this::pollFailed);
    }

    private Supplier<Poll> nextPoll(@Nullable String position, long ticket, long now) {
        Source open = source;
        Table loaded = table;
        boolean paused = definition.header().paused();
        if (paused && isTable() && position != null) {
            return () -> {
                Poll poll = poll(open, loaded, ticket, now);
                return new Poll(poll.source(), poll.table(), position, ticket, now);
            };
        }
        if (paused && open != null && definition instanceof SourceDefinition external) {
            Poll still = new Poll(open, null, position == null ? external.start() : position, ticket, now);
            return () -> still;
        }
        if (log != null && open instanceof LogSource logSource) {
            Supplier<Optional<LogSource.Poll>> work = log.next(logSource, requireNonNull(durable), demandedTicket);
            Poll again = new Poll(
                    open, null, lastPoll == null ? requireNonNull(position) : lastPoll.end(), polledTicket, now);
            return () -> work.get()
                    .map(poll -> new Poll(open, null, poll.end(), poll.metDemand(), now, poll))
                    .orElse(again);
        }
        String saved = durable == null ? null : durable.positions().get(definition.id());
        boolean news = !Objects.equals(saved, acknowledged);
        acknowledged = saved;
        return () -> {
            if (news && open != null && saved != null) {
                open.acknowledge(saved);
            }
            return poll(open, loaded, ticket, now);
        };
    }

    private Poll poll(@Nullable Source open, @Nullable Table loaded, long ticket, long now) {
        if (open != null && !(definition instanceof ForeignTable || definition instanceof IcebergSource)) {
            return new Poll(open, loaded, open.end(), ticket, now);
        }
        // Another engine may have put a new table under the name.
        Table found = deployment.tables().load((Definition.Located) definition);
        if (open != null
                && loaded != null
                && found.uuid().equals(loaded.uuid())
                && found.schema().schemaId() == loaded.schema().schemaId()) {
            return new Poll(open, loaded, open.end(), ticket, now);
        }
        return new Poll(follow(found, false), found, TableSource.endOf(found), ticket, now);
    }

    private void polled(Poll poll) {
        busy = false;
        if (!closed) {
            polling.clear();
            if (poll.table() != null && !poll.source().equals(source)) {
                orderedSource = follow(poll.table(), true);
            }
            source = poll.source();
            table = poll.table();
            polledTicket = poll.ticket();
            polledMillis = poll.millis();
            listener.accept(poll);
            if (poll.log() != null && poll.log().more()) {
                nextPollMillis = 0;
            } else if (!isTable() && !isLog() && lastPoll != null && !poll.end().equals(lastPoll.end())) {
                // Not for a log, as each of its polls writes a file.
                nextPollMillis = Math.min(nextPollMillis, poll.millis() + LIVE_POLL_MILLIS);
            }
            lastPoll = poll;
        }
    }

    private void pollFailed(Throwable failure) {
        busy = false;
        if (!closed && !(log != null && source != null && log.isOutdated())) {
            polling.failed(failure);
        }
    }

    @Override
    public void close() {
        closed = true;
        if (source != null) {
            source.close();
        }
    }
}
