package io.freshet.runtime.maintain;

import static java.util.Objects.requireNonNull;

import io.freshet.engine.FreshetException;
import io.freshet.engine.capture.LogSource;
import io.freshet.engine.plan.Watermark;
import io.freshet.engine.source.Source;
import io.freshet.runtime.control.EpochRecord;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.definition.Definitions;
import io.freshet.runtime.definition.SourceDefinition;
import io.freshet.runtime.definition.TablePlace;
import io.freshet.runtime.definition.ViewDefinition;
import io.freshet.runtime.deployment.Deployment;
import io.freshet.runtime.maintain.Polls.Poll;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A source or table that some view or sink reads, and how far the common epoch has read it.
 *
 * <p>Its end is polled in the background. The common epoch heads for one poll's end until it gets there, so a request is
 * met once a poll that came after it has been reached.
 */
final class Input implements AutoCloseable {
    private final Definition.Relation definition;
    private final Deployment deployment;
    private final long openedMillis;
    private final Polls polls;
    private final Trouble reading;
    private @Nullable String position;
    private @Nullable Poll heading;
    private @Nullable Poll latest;
    private long reachedTicket = -1;

    Input(Definition.Relation definition, @Nullable String position, Deployment deployment, Tickets tickets) {
        this.definition = definition;
        this.deployment = deployment;
        polls = new Polls(definition, deployment, tickets, poll -> latest = poll);
        reading = new Trouble(definition.title(), tickets, deployment::nowMillis);
        openedMillis = deployment.nowMillis();
        this.position = position == null && polls.isLog() && definition instanceof SourceDefinition log
                ? log.start()
                : position;
    }

    /** Notes what is defined and what is durable. A log is not polled before this. */
    void follow(Definitions definitions, EpochRecord record) {
        polls.follow(definitions, record);
    }

    boolean isLog() {
        return polls.isLog();
    }

    /** Whether a job has all of its first copy once it has read as far as the common epoch. */
    boolean hasCopied(Job job) {
        return !(job.definition() instanceof ViewDefinition table)
                || table.capture()
                        .map(capture -> polls.source(false) instanceof LogSource open
                                && open.hasCopied(requireNonNull(position), capture.id()))
                        .orElse(true);
    }

    /** How many bytes of log a database keeps for this source, if it is one that tells. */
    @Nullable
    Long retainedBytes() {
        return polls.lastOfLog().map(LogSource.Poll::retainedBytes).orElse(null);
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
        return polls.source(inOrder);
    }

    /** Asks for a poll that comes after this ticket. */
    void demand(long ticket) {
        polls.demand(ticket);
        reading.retryNow();
    }

    long demandedTicket() {
        return polls.demandedTicket();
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
                && polls.areRecent()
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
        // A log waits in its database while the common epoch is two polls behind.
        if (!(isLog()
                && latest != null
                && !latest.equals(heading)
                && !latest.end().equals(position))) {
            polls.startIfDue(mailbox, position);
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
        return polls.lastOfLog().map(LogSource.Poll::uncopiedRows).orElse(0L) + polledBacklog();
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
        return polls.trouble().message() == null ? null : polls.lastMillis();
    }

    @Nullable
    String error() {
        return reading.message() != null ? reading.message() : polls.trouble().message();
    }

    String title() {
        return definition.title();
    }

    Optional<FreshetException> failureSince(long ticket) {
        return reading.since(ticket).or(() -> polls.trouble().since(ticket));
    }

    @Override
    public void close() {
        polls.close();
    }
}
