package io.freshet.iceberg.read;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.source.Source;
import io.freshet.engine.source.Split;
import io.freshet.engine.source.SplitReader;
import io.freshet.engine.type.Schema;
import io.freshet.iceberg.schema.BoundColumn;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * The change reader: a table as a source whose positions are its images.
 *
 * <p>Between any two positions it yields the difference, found by comparing their files. A rollback is a change like any
 * other, so no position is "past" another. The difference is one range, in which, in one lane, removals come before additions. A
 * row that was only rewritten may be both, unless a {@link NetSplit} cancels it. From {@link #EMPTY} an image is read in pieces instead, all with positive
 * weights; a reader that has begun one image finishes it before it turns to a newer one.
 *
 * <p>If files that the older position needs are gone, {@link #next} throws {@link ErrorCode#HISTORY_LOST}. A reader
 * throws the same for a file that goes later.
 */
public final class TableSource implements Source {
    /** The position before any row, which is also that of a table with no snapshot and no tail. */
    public static final String EMPTY = position(new TableImage("", null, List.of(), Map.of()));

    private static final long LEAST_PIECE_ROWS = 1 << 16;
    private static final int PIECES = 8;

    private final Table table;
    private final Schema schema;
    private final Supplier<TableImage> latest;
    private final boolean appendOnly;
    private final boolean oneLane;
    /** By position in the schema, the field that readers were given. */
    private final Map<Integer, NestedField> fieldsInUse = new ConcurrentHashMap<>();

    private @Nullable Listing listing;

    private record Listing(TableImage image, List<LiveFile> files, long rows) {}

    /**
     * A source over a table.
     *
     * @param schema its columns are found in the table by name
     * @param appendOnly never yield a negative weight; if rows were removed after all, throw {@link ErrorCode#HISTORY_LOST}
     * @param oneLane put all splits in one lane, in commit order
     */
    public TableSource(Table table, Schema schema, Supplier<TableImage> latest, boolean appendOnly, boolean oneLane) {
        this.table = table;
        this.schema = schema;
        this.latest = latest;
        this.appendOnly = appendOnly;
        this.oneLane = oneLane;
    }

    /** A source that looks at the table again whenever it is asked for its end. */
    public static TableSource following(Table table, Schema schema, boolean appendOnly, boolean oneLane) {
        Supplier<TableImage> latest = () -> {
            table.refresh();
            return imageOf(table);
        };
        return new TableSource(table, schema, latest, appendOnly, oneLane);
    }

    /** The end of a source that is {@link #following} a table, as this table object last saw it. */
    public static String endOf(Table table) {
        return position(imageOf(table));
    }

    /** A change of schema makes no snapshot, yet can give a name to another column. So the position notes the schema in force. */
    private static TableImage imageOf(Table table) {
        TableImage image = TableImage.of(table);
        TableImage.Anchor anchor = image.anchor();
        return anchor == null
                ? image
                : new TableImage(
                        image.metadataLocation(),
                        image.snapshotId(),
                        new TableImage.Anchor(
                                anchor.tableUuid(),
                                anchor.manifestList(),
                                anchor.sequenceNumber(),
                                table.schema().schemaId()),
                        List.of(),
                        Map.of());
    }

    /** The position after all rows of an image. */
    public static String position(TableImage image) {
        return TablePosition.of(image).text();
    }

    @Override
    public String start() {
        return EMPTY;
    }

    @Override
    public String end() {
        return position(latest.get());
    }

    @Override
    public synchronized Range next(String from, String to, long rowBudget) {
        if (from.equals(to)) {
            return new Range(List.of(), to);
        }
        TablePosition goal = TablePosition.parse(to);
        TablePosition start = startOf(from, goal);
        if (isLoading(start, goal)) {
            checkColumns(null);
            return load(start, goal, Math.max(1, rowBudget));
        }
        Difference difference = difference(start, goal);
        checkColumns(start.image());
        List<FileSplit> removals = difference.removals();
        List<FileSplit> additions = difference.additions();
        for (String location : difference.oldFiles()) {
            checkExists(location);
        }
        if (appendOnly && !removals.isEmpty()) {
            return new Range(List.of(new RewriteSplit(table.name(), removals, additions)), to);
        }
        return new Range(
                netAndSpread(
                        Stream.concat(removals.stream(), additions.stream()).toList()),
                to);
    }

    @Override
    public synchronized long backlog(String from, String to) {
        if (from.equals(to)) {
            return 0;
        }
        TablePosition goal = TablePosition.parse(to);
        TablePosition start = startOf(from, goal);
        try {
            if (isLoading(start, goal)) {
                return Math.max(1, loadEnd(start, goal) - requireNonNull(start.prefix()));
            }
            Difference difference = difference(start, goal);
            return Math.max(1, estimate(difference.removals()) + estimate(difference.additions()));
        } catch (FreshetException e) {
            if (e.code() == ErrorCode.HISTORY_LOST) {
                return 1;
            }
            throw e;
        }
    }

    /** Notes the columns that will be read, so that the next range fails if one of them has been replaced. */
    public void announce(List<Integer> columns) {
        use(columns);
    }

    @Override
    public SplitReader.Factory readers(List<Integer> columns) {
        return new TableReader(new FileReader(table), use(columns), false);
    }

    private List<BoundColumn> use(List<Integer> columns) {
        List<BoundColumn> bound = BoundColumn.bind(schema.select(columns), table);
        for (int index = 0; index < bound.size(); index++) {
            fieldsInUse.put(columns.get(index), bound.get(index).field());
        }
        return bound;
    }

    @Override
    public void close() {}

    private static TablePosition startOf(String from, TablePosition goal) {
        return from.equals(EMPTY) ? goal.withPrefix(0L) : TablePosition.parse(from);
    }

    /** Whether the way to the goal begins with more rows of the image that is partly read. */
    private static boolean isLoading(TablePosition start, TablePosition goal) {
        return start.prefix() != null
                && (!start.image().equals(goal.image()) || goal.prefix() == null || goal.prefix() > start.prefix());
    }

    private long loadEnd(TablePosition start, TablePosition goal) {
        return start.image().equals(goal.image()) && goal.prefix() != null
                ? goal.prefix()
                : list(start.image()).rows();
    }

    private Range load(TablePosition start, TablePosition goal, long rowBudget) {
        Listing files = list(start.image());
        long first = requireNonNull(start.prefix());
        long end = first + Math.min(rowBudget, loadEnd(start, goal) - first);
        List<FileSplit> splits = new ArrayList<>();
        long offset = 0;
        for (LiveFile file : files.files()) {
            if (offset < end && offset + file.rows() > first) {
                splits.add(new FileSplit(
                        0, file, null, Math.max(0, first - offset), Math.min(file.rows(), end - offset), false));
            }
            offset += file.rows();
        }
        return new Range(
                spread(splits),
                start.withPrefix(end < files.rows() ? end : null).text());
    }

    private Difference difference(TablePosition start, TablePosition goal) {
        if (start.prefix() != null || goal.prefix() != null) {
            return Difference.between(filesAt(start), filesAt(goal));
        }
        Difference difference =
                Difference.between(ImageFiles.of(table, start.image()), ImageFiles.of(table, goal.image()));
        difference.discountCompactions(table, start.image(), goal.image());
        return difference;
    }

    private List<LiveFile> filesAt(TablePosition position) {
        List<LiveFile> files = new ArrayList<>();
        long remaining = position.prefix() == null ? Long.MAX_VALUE : position.prefix();
        for (LiveFile file : list(position.image()).files()) {
            if (remaining > 0) {
                files.add(remaining < file.rows() ? file.cutAt(remaining) : file);
            }
            remaining -= file.rows();
        }
        return files;
    }

    private Listing list(TableImage image) {
        if (listing == null || !listing.image().equals(image)) {
            List<LiveFile> files = ImageFiles.of(table, image).all();
            listing = new Listing(
                    image, files, files.stream().mapToLong(LiveFile::rows).sum());
        }
        return listing;
    }

    /** In one lane the order of rows matters, so nothing is netted there. */
    private List<Split> netAndSpread(List<FileSplit> splits) {
        List<List<FileSplit>> groups = oneLane ? List.of() : NetSplit.groups(splits, table.specs());
        Set<FileSplit> netted = Sets.newIdentityHashSet();
        groups.forEach(netted::addAll);
        List<Split> all = new ArrayList<>(
                spread(splits.stream().filter(split -> !netted.contains(split)).toList()));
        groups.forEach(group -> all.add(new NetSplit(all.size(), group)));
        return all;
    }

    /** Gives each split a lane, cutting large files so that several tasks share them. */
    private List<Split> spread(List<FileSplit> splits) {
        if (oneLane) {
            return List.copyOf(splits);
        }
        long pieceRows = Math.max(LEAST_PIECE_ROWS, estimate(splits) / PIECES + 1);
        List<FileSplit> pieces = new ArrayList<>();
        for (FileSplit split : splits) {
            long step = split.unless() == null ? pieceRows : split.end();
            for (long start = split.start(); start < split.end(); start += step) {
                pieces.add(split.piece(0, start, Math.min(split.end(), start + step)));
            }
        }
        // Lanes are dealt to tasks in turn. A few rows of a long piece may cost all its pages, so the longest go first.
        List<Integer> longestFirst = IntStream.range(0, pieces.size())
                .boxed()
                .sorted(Comparator.comparingLong(
                        index -> pieces.get(index).start() - pieces.get(index).end()))
                .toList();
        for (int lane = 0; lane < longestFirst.size(); lane++) {
            FileSplit piece = pieces.get(longestFirst.get(lane));
            pieces.set(longestFirst.get(lane), piece.piece(lane, piece.start(), piece.end()));
        }
        return List.copyOf(pieces);
    }

    private static long estimate(List<FileSplit> splits) {
        return splits.stream().mapToLong(FileSplit::estimate).sum();
    }

    /** Rows must be retracted with the values that they were read with, so a column in use may not change. */
    private void checkColumns(@Nullable TableImage from) {
        Integer schemaId =
                from == null || from.anchor() == null ? null : from.anchor().schemaId();
        org.apache.iceberg.Schema older =
                schemaId == null ? null : table.schemas().get(schemaId);
        fieldsInUse.forEach((column, given) -> {
            BoundColumn now =
                    BoundColumn.bind(schema.select(List.of(column)), table).get(0);
            if (!FieldIdentity.continues(new org.apache.iceberg.Schema(given), now)
                    || (older != null && !FieldIdentity.continues(older, now))) {
                throw new FreshetException(
                        ErrorCode.HISTORY_LOST,
                        "column \"%s\" of Iceberg table \"%s\" was replaced by another of that name"
                                .formatted(given.name(), table.name()));
            }
        });
    }

    private void checkExists(String location) {
        boolean exists;
        try {
            exists = table.io().newInputFile(location).exists();
        } catch (RuntimeException e) {
            throw Failures.reading(location, e);
        }
        if (!exists) {
            throw Failures.gone(location);
        }
    }
}
