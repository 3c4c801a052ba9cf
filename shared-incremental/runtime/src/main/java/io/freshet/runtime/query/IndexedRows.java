package io.freshet.runtime.query;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import com.google.common.collect.Lists;
import com.google.common.hash.Hashing;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.BatchLimit;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.data.Delta;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.iceberg.read.FileReader;
import io.freshet.iceberg.read.ImageFiles;
import io.freshet.iceberg.read.LiveFile;
import io.freshet.iceberg.read.Positions;
import io.freshet.iceberg.read.TableImage;
import io.freshet.iceberg.schema.BoundColumn;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a table or view at one moment, which are found by key. Any thread may use it.
 *
 * <p>Each data file has an index of its own, which outlasts this object, so nothing is kept up as a view changes. A lookup
 * costs one probe for each file and one for the rows in memory.
 */
public final class IndexedRows {
    /** Past this many matches a scan is as quick, and holds less. */
    private static final int MOST_MATCHES = 16_384;

    private static final int BLOCK_ROWS = 4096;

    private final FileCache cache;
    private final Table table;
    private final Schema columns;
    private final List<Type> types;
    private final TableImage image;
    private final List<Delta> memory;
    private final int[] memoryStarts;
    private final Map<String, KeyIndex> memoryIndexes = new ConcurrentHashMap<>();
    private final Supplier<List<Segment>> segments;
    private final Map<List<Object>, Use> used = new ConcurrentHashMap<>();

    private record Use(IndexKey key, boolean sorted) {}

    public IndexedRows(FileCache cache, Table table, Schema columns, TableImage image, List<Delta> memory) {
        this(cache, table, columns, image, memory, null);
    }

    private IndexedRows(
            FileCache cache,
            Table table,
            Schema columns,
            TableImage image,
            List<Delta> memory,
            @Nullable List<Segment> known) {
        this.cache = cache;
        this.table = table;
        this.columns = columns;
        this.image = image;
        this.memory = memory.stream().filter(delta -> delta.size() > 0).toList();
        types = columns.types();
        memoryStarts = new int[this.memory.size()];
        for (int index = 1; index < memoryStarts.length; index++) {
            memoryStarts[index] =
                    memoryStarts[index - 1] + this.memory.get(index - 1).size();
        }
        segments = known != null ? () -> known : Suppliers.memoize(this::listFiles);
    }

    /** The same relation at another moment, with the indexes that this one has used already built. */
    public IndexedRows at(TableImage newImage, List<Delta> newMemory) {
        boolean sameFiles = image.equals(newImage);
        if (sameFiles && memory.equals(newMemory)) {
            return this;
        }
        IndexedRows next =
                new IndexedRows(cache, table, columns, newImage, newMemory, sameFiles ? segments.get() : null);
        for (Use use : used.values()) {
            try {
                next.prepare(use);
            } catch (FreshetException e) {
                // An index that is too large must not stop the lookups by other keys.
                if (e.code() != ErrorCode.LIMIT_EXCEEDED) {
                    throw e;
                }
            }
        }
        return next;
    }

    private void prepare(Use use) {
        segments.get().forEach(segment -> segment.prepare(use));
        if (!memory.isEmpty()) {
            memoryIndex(use.key());
        }
    }

    private List<Segment> listFiles() {
        List<LiveFile> files = ImageFiles.of(table, image).all();
        List<BoundColumn> bound = BoundColumn.bind(columns, table);
        FileReader reader = new FileReader(table);
        String shape =
                Hashing.murmur3_128().hashUnencodedChars(bound.toString()).toString();
        return files.stream()
                .map(file -> new Segment(cache, columns, file, reader, bound, shape + file.location()))
                .toList();
    }

    /** The rows that a probe covers, with all columns; null if they are too many. */
    @Nullable
    Delta find(IndexKey key, Probe probe) {
        boolean sorted = probe instanceof Probe.Range;
        List<Object> name = List.of(key.name(), sorted);
        if (!used.containsKey(name)) {
            used.put(name, new Use(key, sorted));
        }
        List<Match> matches = new ArrayList<>();
        for (Segment segment : segments.get()) {
            boolean few = segment.index(key, sorted)
                    .find(
                            probe,
                            position -> !segment.live.get().contains(position)
                                    || (matches.add(new Match(segment, position)) && matches.size() <= MOST_MATCHES));
            if (!few) {
                return null;
            }
        }
        if (!memory.isEmpty()
                && !memoryIndex(key)
                        .find(probe, row -> matches.add(new Match(null, row)) && matches.size() <= MOST_MATCHES)) {
            return null;
        }
        return gather(matches);
    }

    private KeyIndex memoryIndex(IndexKey key) {
        return memoryIndexes.computeIfAbsent(
                key.name(),
                unused -> KeyIndex.hashed(key.encode(
                        columns, Lists.transform(memory, delta -> delta.withColumns(delta.columns(key.columns()))))));
    }

    private Delta gather(List<Match> matches) {
        // In the order of their positions, so that each block is read once however little the cache holds.
        matches.sort(Comparator.comparing((Match match) -> match.segment() == null ? "" : match.segment().name)
                .thenComparingInt(Match::position));
        List<ColumnBuilder> builders = ColumnBuilder.of(types, matches.size());
        Delta block = null;
        Match last = null;
        for (Match match : matches) {
            int row;
            if (match.segment() == null) {
                int found = Arrays.binarySearch(memoryStarts, match.position());
                int batch = found >= 0 ? found : -found - 2;
                block = memory.get(batch);
                row = match.position() - memoryStarts[batch];
            } else {
                int number = match.position() / BLOCK_ROWS;
                if (last == null || last.segment() != match.segment() || last.position() / BLOCK_ROWS != number) {
                    block = match.segment().block(number);
                }
                row = match.position() % BLOCK_ROWS;
            }
            for (int column = 0; column < builders.size(); column++) {
                builders.get(column).appendFrom(requireNonNull(block).column(column), row);
            }
            last = match;
        }
        Delta rows = Delta.inserts(matches.size(), ColumnBuilder.build(builders));
        BatchLimit.check(rows.retainedBytes());
        return rows;
    }

    /** A row of a file, or with no segment one in memory. */
    private record Match(@Nullable Segment segment, int position) {}

    private static final class Segment {
        private final FileCache cache;
        private final Schema columns;
        private final LiveFile file;
        private final FileReader reader;
        private final List<BoundColumn> bound;
        private final String name;
        private final Supplier<Positions> live;

        Segment(
                FileCache cache,
                Schema columns,
                LiveFile file,
                FileReader reader,
                List<BoundColumn> bound,
                String name) {
            this.cache = cache;
            this.columns = columns;
            this.file = file;
            this.reader = reader;
            this.bound = bound;
            this.name = name;
            live = Suppliers.memoize(() -> reader.live(file));
        }

        void prepare(Use use) {
            index(use.key(), use.sorted());
            Positions unused = live.get();
        }

        KeyIndex index(IndexKey key, boolean sorted) {
            return cache.index(name, key, sorted, () -> {
                BytesColumn keys =
                        key.encode(columns, read(Lists.transform(key.columns(), bound::get), 0, file.rows()));
                return sorted ? KeyIndex.sorted(keys) : KeyIndex.hashed(keys);
            });
        }

        Delta block(int number) {
            long start = (long) number * BLOCK_ROWS;
            return cache.block(
                    name,
                    number,
                    () -> Delta.concat(columns.types(), read(bound, start, Math.min(file.rows(), start + BLOCK_ROWS))));
        }

        private List<Delta> read(List<BoundColumn> wanted, long start, long end) {
            List<Delta> rows = new ArrayList<>();
            AtomicLong bytes = new AtomicLong();
            reader.read(file, wanted, Positions.range(start, end)).forEach(batch -> {
                BatchLimit.check(bytes.addAndGet(batch.retainedBytes()));
                rows.add(batch);
            });
            return rows;
        }
    }
}
