package io.freshet.connectors.cdc;

import com.google.common.primitives.Longs;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Options;
import io.freshet.engine.capture.Capture;
import io.freshet.engine.capture.LogSource;
import io.freshet.engine.capture.Spool;
import io.freshet.engine.capture.UpstreamTable;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.io.FileStore;
import io.freshet.engine.row.KeyGroups;
import io.freshet.engine.source.SourceConnector;
import io.freshet.engine.source.SourceSpec;
import io.freshet.engine.source.Split;
import io.freshet.engine.source.SplitReader;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The source over any {@link Database}. Its splits are the segments of the spool. */
public final class CdcSource implements LogSource {
    private static final Logger LOG = LoggerFactory.getLogger(CdcSource.class);
    private static final String TABLE = "table.name";
    private static final String EVOLVES = "auto.schema.change";
    private static final String CHUNK_ROWS = "snapshot.batch_size";

    /** Accepted with either value, as a transaction is never split. */
    private static final String TRANSACTIONAL = "transactional";

    private static final long DEFAULT_CHUNK_ROWS = 200_000;

    /** The options that every CDC connector takes. */
    public static final Set<String> OPTION_NAMES = Set.of("connector", TABLE, EVOLVES, CHUNK_ROWS, TRANSACTIONAL);

    private final String name;
    private final Database database;
    private final Optional<String> table;
    private final boolean evolves;
    private final int chunkRows;
    private @Nullable Spool spool;
    private @Nullable Spooler spooler;
    private List<String> acknowledged = List.of();

    private record Segment(String location, int lane) implements Split {}

    public CdcSource(SourceSpec spec, Database database) {
        name = spec.name();
        this.database = database;
        Options options = new Options("source \"" + name + "\"", spec.options());
        options.flag(TRANSACTIONAL);
        table = options.get(TABLE);
        evolves = options.flag(EVOLVES).orElse(true);
        chunkRows = options.number(CHUNK_ROWS, 1, 10_000_000)
                .orElse(DEFAULT_CHUNK_ROWS)
                .intValue();
    }

    /** A connector's {@link SourceConnector#complete}. Columns are inferred later, from {@link #describe}. */
    public static SourceSpec complete(SourceSpec spec) {
        boolean plain = spec.format() == null || (spec.format().equals("PLAIN") && "JSON".equals(spec.encoding()));
        if (!plain || !spec.includes().isEmpty()) {
            throw new FreshetException(
                    ErrorCode.NOT_SUPPORTED,
                    "source \"" + spec.name() + "\" reads a database's log, so it takes neither FORMAT nor INCLUDE");
        }
        return spec;
    }

    @Override
    public Optional<String> table() {
        return table;
    }

    @Override
    public boolean evolves() {
        return evolves;
    }

    @Override
    public Optional<String> claim() {
        return database.claim();
    }

    @Override
    public UpstreamTable describe(String tableName) {
        return database.describe(tableName);
    }

    @Override
    public void admit(UpstreamTable upstream) {
        database.admit(upstream);
    }

    @Override
    public void dismiss(UpstreamTable upstream) {
        database.dismiss(upstream);
    }

    @Override
    public void release() {
        database.release();
    }

    @Override
    public String start() {
        return LogPosition.at(database.start(), 0, 0).text();
    }

    @Override
    public Map<String, String> pinnedOptions() {
        return database.pinnedOptions();
    }

    @Override
    public void attach(Spool folder, String position) {
        spool = folder;
        spooler = new Spooler(database, folder, LogPosition.parse(position), chunkRows);
    }

    @Override
    public Poll poll(List<Capture> captures, long demand) {
        try {
            return Objects.requireNonNull(spooler).poll(captures, demand);
        } catch (IOException | SQLException e) {
            throw new FreshetException(
                    ErrorCode.UNAVAILABLE, "cannot read the database's log: " + FreshetException.describe(e), e);
        } catch (FreshetException e) {
            if (e.code() != ErrorCode.HISTORY_LOST) {
                throw e;
            }
            throw new FreshetException(
                    e.code(),
                    "%s. To copy its tables again and pass on only the difference: ALTER SOURCE %s RESUME RESNAPSHOT"
                            .formatted(e.getMessage(), name),
                    e);
        }
    }

    @Override
    public String end() {
        throw new FreshetException(
                ErrorCode.INVALID_STATEMENT,
                "source \"" + name + "\" has no rows of its own; query a table that was created from it");
    }

    @Override
    public boolean hasCopied(String position, String captureId) {
        LogPosition.Copy copy = LogPosition.parse(position).copies().get(captureId);
        return copy != null && copy.phase() == LogPosition.Phase.FOLLOWING;
    }

    @Override
    public void acknowledge(String durable, List<String> others) {
        List<String> all = Stream.concat(Stream.of(durable), others.stream()).toList();
        if (all.equals(acknowledged)) {
            return;
        }
        acknowledged = all;
        LogPosition position = LogPosition.parse(durable);
        long firstNeeded = all.stream()
                .flatMap(other -> position.resolve(other).stream())
                .mapToLong(LogPosition::segments)
                .min()
                .orElseThrow();
        Objects.requireNonNull(spooler).acknowledge(position, firstNeeded);
        Spool folder = Objects.requireNonNull(spool);
        folder.background().execute(() -> sweep(folder, position, firstNeeded));
    }

    /** Every later record descends from the durable one, so this is safe even in a process that has lost the lease. */
    private static void sweep(Spool folder, LogPosition durable, long firstNeeded) {
        try {
            for (String file : folder.lister().names()) {
                Long segment = Longs.tryParse(file.replaceFirst("-.*", ""));
                if (segment != null
                        && segment < durable.segments()
                        && (segment < firstNeeded || !file.equals(durable.nameOf(segment)))) {
                    folder.files().delete(folder.folder() + file);
                }
            }
        } catch (IOException | RuntimeException e) {
            LOG.debug("Cannot delete old segments", e);
        }
    }

    @Override
    public Range next(String from, String to, long rowBudget) {
        LogPosition end = LogPosition.parse(to);
        LogPosition start = end.resolve(from).orElse(null);
        if (start == null || start.segments() > end.segments()) {
            return new Range(List.of(), from);
        }
        long available = end.segments() - start.segments();
        long changesEach = Math.max(1, (end.changes() - start.changes()) / Math.max(1, available));
        long count = Math.min(available, Math.max(1, rowBudget / changesEach));
        String folder = Objects.requireNonNull(spool).folder();
        List<Split> splits = LongStream.range(start.segments(), start.segments() + count)
                .<Split>mapToObj(
                        segment -> new Segment(folder + end.nameOf(segment), (int) (segment % KeyGroups.COUNT)))
                .toList();
        return new Range(
                splits,
                count == available
                        ? to
                        : LogPosition.at("", start.segments() + count, start.changes() + count * changesEach)
                                .text());
    }

    @Override
    public long backlog(String from, String to) {
        LogPosition end = LogPosition.parse(to);
        return end.resolve(from)
                .filter(start -> start.segments() < end.segments())
                .map(start -> Math.max(1, end.changes() - start.changes()))
                .orElse(0L);
    }

    @Override
    public SplitReader.Factory readers(List<Integer> columns) {
        FileStore files = Objects.requireNonNull(spool).files();
        List<Integer> chosen = List.copyOf(columns);
        return () -> (splits, errors) -> DeltaStream.concat(
                        splits, split -> SegmentFile.read(files, ((Segment) split).location()))
                .map(delta -> delta.withColumns(delta.columns(chosen)));
    }

    @Override
    public void close() {
        if (spooler != null) {
            spooler.close();
        }
    }
}
