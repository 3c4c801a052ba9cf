package io.freshet.runtime.maintain;

import static java.util.Objects.requireNonNull;

import io.freshet.engine.FreshetException;
import io.freshet.engine.capture.LogSource;
import io.freshet.engine.plan.Watermark;
import io.freshet.engine.source.Source;
import io.freshet.iceberg.read.TableSource;
import io.freshet.runtime.control.EpochRecord;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.definition.Definitions;
import io.freshet.runtime.definition.ForeignTable;
import io.freshet.runtime.definition.IcebergSource;
import io.freshet.runtime.definition.SourceDefinition;
import io.freshet.runtime.definition.TablePlace;
import io.freshet.runtime.definition.ViewDefinition;
import io.freshet.runtime.deployment.Deployment;
import io.freshet.runtime.deployment.Spools;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * A source or table that some view or sink reads, and how far the common epoch has read it.
 *
 * <p>Its end is polled in the background. The common epoch heads for one poll's end until it gets there, so a request is
 * met once a poll that came after it has been reached.
 */
final class Input implements AutoCloseable {
    private static final long SOURCE_POLL_MILLIS = 100;
    private static final long LIVE_POLL_MILLIS = 20;
    private static final long TABLE_POLL_MILLIS = 1000;

    private final Definition.Relation definition;
    private final Deployment deployment;
    private final Tickets tickets;
    private final long openedMillis;
    private final Trouble polling;
    private final Trouble reading;
    private final @Nullable LogPolls log;
    private @Nullable EpochRecord durable;
    private @Nullable String acknowledged;
    private @Nullable Poll lastPoll;
    private @Nullable Source source;
    private @Nullable Source orderedSource;
    private @Nullable Table table;
    private @Nullable String position;
    private @Nullable Poll heading;
    private @Nullable Poll latest;
    private long demandedTicket;
    private long polledTicket = -1;
    private long reachedTicket = -1;
    private long nextPollMillis;
    private long polledMillis;
    private boolean busy;
    private boolean closed;

    private record Poll(
            Source source, @Nullable Table table, String end, long ticket, long millis, LogSource.@Nullable Poll log) {
        Poll(Source source, @Nullable Table table, String end, long ticket, long millis) {
            this(source, table, end, ticket, millis, null);
        }
    }

    Input(Definition.Relation definition, @Nullable String position, Deployment deployment, Tickets tickets) {
        this.definition = definition;
        this.position = position;
        this.deployment = deployment;
        this.tickets = tickets;
        polling = new Trouble(definition.title(), tickets, deployment::nowMillis);
        reading = new Trouble(definition.title(), tickets, deployment::nowMillis);
        demandedTicket = tickets.next();
        openedMillis = deployment.nowMillis();
        polledMillis = openedMillis;
        if (definition instanceof SourceDefinition external && external.form() == SourceDefinition.Form.LOG) {
            log = new LogPolls(id(), deployment);
            this.position = position == null ? external.start() : position;
        } else {
            log = null;
        }
    }

    /** Notes what is defined and what is durable. A log is not polled before this. */
    void follow(Definitions definitions, EpochRecord record) {
        durable = record;
        if (log != null) {
            log.follow(definitions);
        }
    }

    boolean isLog() {
        return log != null;
    }

    /** Whether a job has all of its first copy once it has read as far as the common epoch. */
    boolean hasCopied(Job job) {
        return !(job.definition() instanceof ViewDefinition table)
                || table.capture()
                        .map(capture -> source instanceof LogSource open
                                && open.hasCopied(requireNonNull(position), capture.id()))
                        .orElse(true);
    }

    /** How many bytes of log a database keeps for this source, if it is one that tells. */
    @Nullable
    Long retainedBytes() {
        return lastLogPoll().map(LogSource.Poll::retainedBytes).orElse(null);
    }

    private Optional<LogSource.Poll> lastLogPoll() {
        return Optional.ofNullable(lastPoll).map(Poll::log);
    }

    /** Goes on from another position. */
    void moveTo(String newPosition) {
        position = newPosition;
        heading = null;
        latest = null;
        reading.clear();
    }

    String id() {
        return definition.id();
    }

    Definition.Relation definition() {
        return definition;
    }

    /** A source of its own for the caller to close. */
    Source open(SourceDefinition external) {
        return deployment.connectors().open(external.spec());
    }

    private boolean paused() {
        return definition.header().paused();
    }

    boolean isTable() {
        return definition instanceof Definition.Located;
    }

    boolean isAt(TablePlace place) {
        return definition instanceof Definition.Located located
                && located.place().sameTable(place, deployment.settings().catalog());
    }

    /** Absent until the first poll, if no record has it. */
    @Nullable
    String position() {
        return position;
    }

    /** Absent until a poll has succeeded. With {@code inOrder}, a table's files are read in the order of their commits. */
    @Nullable
    Source source(boolean inOrder) {
        return inOrder && table != null ? orderedSource : source;
    }

    private Source follow(Table followed, boolean inOrder) {
        return TableSource.following(followed, definition.columns(), definition.appendOnly(), inOrder);
    }

    /** Asks for a poll that comes after this ticket. */
    void demand(long ticket) {
        demandedTicket = Math.max(demandedTicket, ticket);
        polling.retryNow();
        reading.retryNow();
    }

    long demandedTicket() {
        return demandedTicket;
    }

    @Nullable
    Watermark watermark() {
        return definition.watermark();
    }

    /** Whether a poll of the last few seconds has been reached, and none has found more. */
    boolean drained() {
        return error() == null
                && !paused()
                && reachedTicket >= 0
                && deployment.nowMillis() - polledMillis < 3 * TABLE_POLL_MILLIS
                && Stream.of(heading, latest)
                        .allMatch(poll -> poll == null || poll.end().equals(position));
    }

    /** Whether a range that {@link #next} gave reaches the end that the common epoch is heading for. */
    boolean completes(Source.Range range) {
        return isTable() || requireNonNull(heading).source().backlog(range.end(), heading.end()) == 0;
    }

    boolean hasReached(long ticket) {
        return reachedTicket >= ticket;
    }

    void pollIfDue(Mailbox mailbox) {
        long now = deployment.nowMillis();
        if (busy || !polling.mayTry() || (polledTicket >= demandedTicket && now < nextPollMillis)) {
            return;
        }
        if (log != null
                && (durable == null
                        || (latest != null
                                && !latest.equals(heading)
                                && !latest.end().equals(position)))) {
            // The log waits in its database while the common epoch is two polls behind.
            return;
        }
        busy = true;
        long ticket = tickets.current();
        nextPollMillis = now + (isTable() ? TABLE_POLL_MILLIS : SOURCE_POLL_MILLIS);
        if (source == null && definition instanceof SourceDefinition external) {
            try {
                source = open(external);
                if (source instanceof LogSource opened) {
                    opened.attach(Spools.of(deployment, id()), requireNonNull(position));
                }
            } catch (RuntimeException e) {
                pollFailed(e);
                return;
            }
        }
        mailbox.inBackground(nextPoll(ticket, now), this::polled, this::pollFailed);
    }

    private Supplier<Poll> nextPoll(long ticket, long now) {
        Source open = source;
        Table loaded = table;
        String held = position;
        if (paused() && isTable() && held != null) {
            return () -> {
                Poll poll = poll(open, loaded, ticket, now);
                return new Poll(poll.source(), poll.table(), held, ticket, now);
            };
        }
        if (paused() && open != null && definition instanceof SourceDefinition external) {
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
        String saved = durable == null ? null : durable.positions().get(id());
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
            latest = poll;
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

    /** Moves to the latest end without reading, as no view at the common epoch wants the rows. */
    void skip() {
        reading.clear();
        heading = latest;
        if (latest != null) {
            String end = skipped(latest);
            arrive(latest);
            position = end;
        }
    }

    /** A source's position may remember what it no longer holds, which a backfill must be told of. */
    private String skipped(Poll poll) {
        try {
            return position == null || isTable()
                    ? poll.end()
                    : poll.source().next(position, poll.end(), Long.MAX_VALUE).end();
        } catch (FreshetException lost) {
            return poll.end();
        }
    }

    /** Whether there is something to read, and it may be tried now. */
    boolean pending() {
        if (heading == null) {
            heading = latest;
        }
        while (heading != null && heading.end().equals(position)) {
            arrive(heading);
        }
        return heading != null && reading.mayTry();
    }

    /** What the next step should read, once {@link #pending}. A table's commits and a log's polls are never split. */
    Source.Range next(Source reader, long rowBudget) {
        Poll goal = requireNonNull(heading);
        return reader.next(requireNonNull(position), goal.end(), isTable() || isLog() ? Long.MAX_VALUE : rowBudget);
    }

    void advance(String end) {
        Poll goal = requireNonNull(heading);
        position = end;
        reading.clear();
        if (end.equals(goal.end()) || (!isTable() && goal.source().backlog(end, goal.end()) == 0)) {
            arrive(goal);
            position = end;
        }
    }

    private void arrive(Poll poll) {
        position = poll.end();
        reachedTicket = poll.ticket();
        if (latest != null && latest.equals(poll)) {
            latest = null;
        }
        heading = latest;
    }

    void readFailed(Throwable failure) {
        reading.failed(LostInput.withRemedy(definition, failure));
        if (latest != null && heading != null) {
            // The newer end may be readable, but the backlog is as old as it was.
            latest = new Poll(latest.source(), latest.table(), latest.end(), latest.ticket(), heading.millis());
            heading = latest;
        }
    }

    /** About how many rows of a source the common epoch has yet to read. */
    long backlog() {
        return lastLogPoll().map(LogSource.Poll::uncopiedRows).orElse(0L) + polledBacklog();
    }

    private long polledBacklog() {
        Poll end = latest == null ? heading : latest;
        return end == null || position == null || isTable() || error() != null
                ? 0
                : end.source().backlog(position, end.end());
    }

    @Nullable
    Long behindSinceMillis() {
        if (paused()) {
            return openedMillis;
        }
        if (heading != null) {
            return heading.millis();
        }
        return polling.message() == null ? null : polledMillis;
    }

    @Nullable
    String error() {
        return reading.message() != null ? reading.message() : polling.message();
    }

    String title() {
        return definition.title();
    }

    Optional<FreshetException> failureSince(long ticket) {
        return reading.since(ticket).or(() -> polling.since(ticket));
    }

    @Override
    public void close() {
        closed = true;
        if (source != null) {
            source.close();
        }
    }
}
