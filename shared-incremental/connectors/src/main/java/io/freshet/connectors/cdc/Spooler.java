package io.freshet.connectors.cdc;

import com.google.common.base.Preconditions;
import com.google.common.collect.Lists;
import io.freshet.engine.FreshetException;
import io.freshet.engine.capture.Capture;
import io.freshet.engine.capture.LogSource;
import io.freshet.engine.capture.Spool;
import io.freshet.engine.capture.UpstreamColumn;
import io.freshet.engine.capture.UpstreamTable;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves a database's log into the spool, a segment for each poll, and copies new tables into it a chunk at a time.
 *
 * <p>A chunk is newer than the log around it, but every change that it already shows is still to come, and sets the whole
 * row again. So once the log has passed the moment of its last chunk, a table is exactly the upstream one as of the log's
 * position. Nothing is held open between chunks, and a copy goes on from its last key after a restart.
 */
final class Spooler implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Spooler.class);
    private static final long SHORTEST_SLICE_NANOS = Duration.ofMillis(50).toNanos();
    private static final long LONGEST_SLICE_NANOS = Duration.ofSeconds(1).toNanos();
    private static final long CHECK_NANOS = Duration.ofSeconds(5).toNanos();

    /** How often the position moves while the log has nothing for any table. */
    private static final long IDLE_NANOS = Duration.ofSeconds(1).toNanos();

    private static final long SEGMENT_BYTES = 32 << 20;
    private static final int FIRST_CHUNK_ROWS = 4096;

    private final Database database;
    private final Spool spool;
    private final int mostChunkRows;
    private final Map<String, Map<String, UpstreamColumn>> newColumns = new HashMap<>();
    private final Map<String, Integer> chunkRows = new HashMap<>();
    private final Map<String, Long> tableRows = new HashMap<>();
    private String run = newRun();
    private LogPosition position;
    private volatile @Nullable Log log;
    private volatile boolean closed;
    private @Nullable Mark mark;
    private long metDemand = -1;
    private long sliceNanos = SHORTEST_SLICE_NANOS;
    private long movedNanos = System.nanoTime();
    private long checkedNanos;
    private @Nullable List<UpstreamTable> checked;
    private @Nullable String unacknowledged;
    private long firstNeeded;

    /** What reaching the log's mark will meet: a demand, and the captures that wait to begin or to settle. */
    private record Mark(long demand, List<Capture> waiting) {}

    Spooler(Database database, Spool spool, LogPosition position, int mostChunkRows) {
        this.database = database;
        this.spool = spool;
        this.position = position;
        this.mostChunkRows = mostChunkRows;
    }

    void acknowledge(LogPosition durable, long firstNeededSegment) {
        unacknowledged = durable.log();
        firstNeeded = firstNeededSegment;
    }

    /** A server hangs up on a reader that has been busy for long, so only a new connection's failure counts. */
    LogSource.Poll poll(List<Capture> captures, long demand) throws IOException, SQLException {
        if (log != null) {
            try {
                return attempt(captures, demand);
            } catch (IOException | SQLException | FreshetException e) {
                LOG.debug("Connecting to the log again", e);
            }
        }
        return attempt(captures, demand);
    }

    /** After a failure, the next attempt goes on from where the last good one ended. */
    private LogSource.Poll attempt(List<Capture> captures, long demand) throws IOException, SQLException {
        boolean succeeded = false;
        try {
            LogSource.Poll poll = advance(captures, demand);
            succeeded = true;
            return poll;
        } finally {
            if (!succeeded || closed) {
                // A write that has timed out may still land, and must not replace the next attempt's segment.
                run = newRun();
                disconnect();
            }
        }
    }

    private static String newRun() {
        return UUID.randomUUID().toString().substring(0, 13);
    }

    private LogSource.Poll advance(List<Capture> captures, long demand) throws IOException, SQLException {
        Map<String, LogPosition.Copy> copies = new HashMap<>(position.copies());
        copies.keySet().retainAll(Lists.transform(captures, Capture::id));
        Log open = connect(copies.isEmpty() && !captures.isEmpty());
        if (unacknowledged != null) {
            open.acknowledge(unacknowledged);
            unacknowledged = null;
        }
        List<Capture> waiting = captures.stream()
                .filter(capture -> !copies.containsKey(capture.id()) || is(LogPosition.Phase.SETTLING, capture, copies))
                .toList();
        if (mark == null && (demand > metDemand || !waiting.isEmpty())) {
            open.mark();
            mark = new Mark(demand, waiting);
            checked = null;
        }
        long met = metDemand;
        boolean more;
        SegmentWriter segment = new SegmentWriter(
                spool.files(),
                spool.folder() + position.segments() + "-" + run,
                position.changes(),
                copies,
                newColumns);
        try (segment) {
            List<Capture> live = captures.stream()
                    .filter(capture ->
                            copies.containsKey(capture.id()) && !is(LogPosition.Phase.BROKEN, capture, copies))
                    .toList();
            ChangeSink sink = segment.logOf(live);
            checkIfDue(open, live, sink);
            more = read(open, sink, segment);
            if (mark != null && open.reachedMark()) {
                met = mark.demand();
                mark.waiting().stream().filter(waiting::contains).forEach(capture -> pass(capture, copies));
                mark = null;
            }
            for (Capture capture : live) {
                if (is(LogPosition.Phase.COPYING, capture, copies) && copy(open, capture, segment, copies)) {
                    more = true;
                    break;
                }
            }
            segment.flush();
        }
        more |= mark != null || !waiting.isEmpty();
        move(open, segment.sequence(), copies);
        metDemand = met;
        OptionalLong retained = open.retainedBytes();
        return new LogSource.Poll(
                position.text(),
                met,
                more,
                uncopiedRows(),
                additions(captures),
                retained.isPresent() ? retained.getAsLong() : null);
    }

    private static boolean is(LogPosition.Phase phase, Capture capture, Map<String, LogPosition.Copy> copies) {
        LogPosition.Copy copy = copies.get(capture.id());
        return copy != null && copy.phase() == phase;
    }

    /** If every table is yet to be copied, none needs the log's past, which may be lost. */
    private Log connect(boolean afresh) {
        Log open = log;
        if (open == null) {
            Preconditions.checkState(!closed, "The source is closed");
            open = database.open(afresh ? null : position.log());
            log = open;
            mark = null;
            checked = null;
        }
        return open;
    }

    private void checkIfDue(Log open, List<Capture> live, ChangeSink sink) throws IOException, SQLException {
        List<UpstreamTable> tables = live.stream().map(Capture::table).toList();
        if (!tables.equals(checked) || System.nanoTime() - checkedNanos > CHECK_NANOS) {
            open.check(tables, sink);
            checked = tables;
            checkedNanos = System.nanoTime();
        }
    }

    /** Reads for a slice of time, which grows while there is a backlog. Says whether there still is one. */
    private boolean read(Log open, ChangeSink sink, SegmentWriter segment) throws IOException, SQLException {
        long start = System.nanoTime();
        boolean found;
        do {
            found = open.read(sink);
        } while ((found || (mark != null && !open.reachedMark()))
                && System.nanoTime() - start < sliceNanos
                && segment.bytes() < SEGMENT_BYTES);
        sliceNanos =
                found ? Math.min(LONGEST_SLICE_NANOS, 2 * sliceNanos) : Math.max(SHORTEST_SLICE_NANOS, sliceNanos / 4);
        return found;
    }

    /** A capture begins only at a mark, so that it meets no change that is older than the columns that it knows. */
    private void pass(Capture capture, Map<String, LogPosition.Copy> copies) {
        if (is(LogPosition.Phase.SETTLING, capture, copies)) {
            copies.computeIfPresent(capture.id(), (id, copy) -> copy.in(LogPosition.Phase.FOLLOWING));
        }
        copies.putIfAbsent(
                capture.id(),
                new LogPosition.Copy(
                        position.segments(),
                        position.changes(),
                        LogPosition.Phase.COPYING,
                        List.of(),
                        0,
                        capture.used()));
    }

    /** Copies one chunk, if it can now. The next is sized to fill about one segment. */
    private boolean copy(Log open, Capture capture, SegmentWriter segment, Map<String, LogPosition.Copy> copies)
            throws IOException, SQLException {
        ChangeSink sink = segment.copyOf(capture);
        long bytesBefore = segment.bytes();
        int limit = Math.min(mostChunkRows, chunkRows.getOrDefault(capture.id(), FIRST_CHUNK_ROWS));
        List<String> after = Objects.requireNonNull(copies.get(capture.id())).lastKey();
        Log.Chunk chunk = open.copy(capture.table(), after, limit, sink).orElse(null);
        if (chunk == null) {
            return false;
        }
        segment.flush();
        long rowBytes = 1 + (segment.bytes() - bytesBefore) / limit;
        chunkRows.put(capture.id(), (int) Math.max(1, SEGMENT_BYTES / rowBytes));
        tableRows.put(capture.id(), chunk.tableRows());
        if (is(LogPosition.Phase.COPYING, capture, copies)) {
            copies.computeIfPresent(
                    capture.id(),
                    (id, copy) -> chunk.rows() < limit ? copy.in(LogPosition.Phase.SETTLING) : copy.after(chunk));
        }
        return true;
    }

    private void move(Log open, long changes, Map<String, LogPosition.Copy> copies) {
        boolean wrote = changes > position.changes();
        if (!wrote && copies.equals(position.copies()) && System.nanoTime() - movedNanos < IDLE_NANOS) {
            return;
        }
        NavigableMap<Long, String> runs = new TreeMap<>(position.runs());
        if (wrote) {
            runs.headMap(Objects.requireNonNullElse(runs.floorKey(firstNeeded), 0L))
                    .clear();
            if (!runs.containsValue(run)) {
                runs.put(position.segments(), run);
            }
        }
        position = new LogPosition(
                open.position(), position.segments() + (wrote ? 1 : 0), changes, runs, Map.copyOf(copies));
        movedNanos = System.nanoTime();
    }

    private long uncopiedRows() {
        return position.copies().entrySet().stream()
                .filter(copy -> copy.getValue().phase() == LogPosition.Phase.COPYING)
                .mapToLong(copy -> Math.max(
                        1,
                        tableRows.getOrDefault(copy.getKey(), 0L)
                                - copy.getValue().rows()))
                .sum();
    }

    private Map<String, List<UpstreamColumn>> additions(List<Capture> captures) {
        Map<String, List<UpstreamColumn>> additions = new HashMap<>();
        for (Capture capture : captures) {
            List<UpstreamColumn> unknown = newColumns.getOrDefault(capture.id(), Map.of()).values().stream()
                    .filter(column -> capture.evolves()
                            && capture.table().column(column.name()).isEmpty())
                    .toList();
            if (!unknown.isEmpty()) {
                additions.put(capture.id(), unknown);
            }
        }
        return additions;
    }

    private void disconnect() {
        Log open = log;
        log = null;
        if (open != null) {
            open.close();
        }
    }

    /** Any thread may call this. */
    @Override
    public void close() {
        closed = true;
        disconnect();
    }
}
