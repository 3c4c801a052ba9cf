package io.freshet.engine.state;

import io.freshet.engine.io.FileStore;
import io.freshet.engine.row.KeyGroups;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The files that make up a partition: replayed in order, they give its tables as of the last checkpoint.
 *
 * <p>A checkpoint adds a file of changes. When the log has outgrown the live entries, it writes those as a base file
 * instead, which replaces all others. When there are merely too many files, the new one takes in the small ones at the
 * end, so that a large base is not rewritten for a trickle of changes.
 *
 * <p>While the tables grow, the next checkpoint's file is written ahead, a little after each step, so that the checkpoint
 * has little left to do. Until then the file is unfinished and in no list.
 */
final class StateLog implements AutoCloseable {
    static final int MAX_FILES = 32;
    private static final long TOLERATED_BYTES = 64 << 10;

    private static final long WRITE_AHEAD_BYTES = 2 << 20;

    private final KeyGroups groups;
    private final FileStore store;
    private final Residency residency;
    private final Journal journal;
    private final List<Part> parts = new ArrayList<>();

    /** The next checkpoint's file, once it has been started. It follows the parts that are kept. */
    private @Nullable StateFileWriter next;

    private int keptParts;

    // The size of the tables when they last had no unwritten change.
    private long cleanBytes;
    private long cleanEntries;

    /** A file, and how many of its bytes are this partition's. */
    private record Part(StateFile file, long bytes) {}

    StateLog(KeyGroups groups, FileStore store, Residency residency, Journal journal) {
        this.groups = groups;
        this.store = store;
        this.residency = residency;
        this.journal = journal;
    }

    void restore(List<StateFile> files) {
        for (StateFile listed : new LinkedHashSet<>(files)) {
            listed.narrowTo(groups).ifPresent(this::replay);
        }
        markClean();
    }

    private void replay(StateFile file) {
        long bytes = StateFileReader.read(
                store,
                file,
                spec -> {
                    Table table = residency.table(spec);
                    return change -> table.shardToChange(change).apply(change);
                },
                () -> {
                    residency.tables().forEach(Table::settle);
                    residency.trim();
                });
        if (bytes > 0) {
            parts.add(new Part(file, bytes));
        }
    }

    /** Writes the changes so far if there are many, and most are new entries: those that change often are better left. */
    void writeAhead(String location) {
        long grownBytes = residency.liveBytes() - cleanBytes;
        if (grownBytes >= Math.min(WRITE_AHEAD_BYTES, residency.budget().workingBytes())
                && durableTables().mapToLong(Table::touchedRecords).sum() <= entries() - cleanEntries) {
            writeChanges(location);
        }
    }

    List<StateFile> checkpoint(String location) {
        if (journal.isAbandoned() || journal.bytes() > 0 || durableTables().anyMatch(Table::hasChanges)) {
            writeChanges(location);
        }
        if (next != null) {
            Optional<StateFile> written =
                    next.finish(residency.tables().stream().map(Table::spec).toList(), groups);
            next = null;
            parts.subList(keptParts, parts.size()).clear();
            written.ifPresent(file -> parts.add(new Part(file, file.indexOffset())));
        }
        return parts.stream().map(Part::file).toList();
    }

    private int partsToKeep() {
        long logBytes = journal.bytes() + parts.stream().mapToLong(Part::bytes).sum();
        if (journal.isAbandoned() || logBytes > 2 * residency.liveBytes() + TOLERATED_BYTES) {
            return 0;
        }
        if (parts.size() < MAX_FILES) {
            return parts.size();
        }
        // Merging only files of like size rewrites each byte O(log n) times.
        int kept = parts.size();
        long mergedBytes = 0;
        while (kept > MAX_FILES / 2 || (kept > 0 && parts.get(kept - 1).bytes() <= mergedBytes)) {
            mergedBytes += parts.get(--kept).bytes();
        }
        return kept;
    }

    /** Adds to the next file, which starts at this location if it has yet to. After no parts, it starts with every live entry. */
    private void writeChanges(String location) {
        if (journal.isAbandoned()) {
            close();
        }
        boolean base = false;
        if (next == null) {
            keptParts = partsToKeep();
            base = keptParts == 0;
            next = new StateFileWriter(store, location, residency.budget().workingBytes());
            if (!base) {
                copy(parts.subList(keptParts, parts.size()), next);
            }
        }
        if (!base) {
            journal.replay(next);
        }
        for (int shard = 0; shard < Table.SHARDS; shard++) {
            for (Table table : durableTables().toList()) {
                if (base) {
                    table.scan(shard, sink(table, next));
                } else {
                    table.scanChanges(shard, sink(table, next));
                }
            }
            next.flush();
        }
        markClean();
    }

    private void copy(List<Part> merged, StateFileWriter writer) {
        for (Part part : merged) {
            StateFileReader.read(store, part.file(), spec -> sink(residency.table(spec), writer), () -> {});
        }
    }

    private static Consumer<Entry> sink(Table table, StateFileWriter writer) {
        return change -> writer.add(table.number(), change);
    }

    private void markClean() {
        durableTables().forEach(Table::markClean);
        journal.restart();
        cleanBytes = residency.liveBytes();
        cleanEntries = entries();
    }

    private long entries() {
        return durableTables().mapToLong(Table::entries).sum();
    }

    /** Gives up the unfinished file, if there is one. */
    @Override
    public void close() {
        if (next != null) {
            next.discard();
            next = null;
        }
    }

    private Stream<Table> durableTables() {
        return residency.tables().stream().filter(table -> table.spec().durable());
    }
}
