package io.freshet.engine.state;

import io.freshet.engine.io.FileStore;
import io.freshet.engine.row.KeyGroups;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The files that make up a partition: replayed in order, they give its tables as of the last checkpoint.
 *
 * <p>A checkpoint adds a file of changes. When the log has outgrown the live entries, it writes those as a base file
 * instead, which replaces all others. When there are merely too many files, the new one takes in the small ones at the
 * end, so that a large base is not rewritten for a trickle of changes.
 */
final class StateLog {
    static final int MAX_FILES = 32;
    private static final long TOLERATED_BYTES = 64 << 10;

    private final KeyGroups groups;
    private final FileStore store;
    private final Residency residency;
    private final Journal journal;
    private final List<Part> parts = new ArrayList<>();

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

    List<StateFile> checkpoint(String location) {
        if (journal.isAbandoned() || journal.bytes() > 0 || durableTables().anyMatch(Table::hasChanges)) {
            int kept = partsToKeep();
            Optional<StateFile> written = write(location, kept);
            parts.subList(kept, parts.size()).clear();
            written.ifPresent(file -> parts.add(new Part(file, file.indexOffset())));
            markClean();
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

    /** Writes what must follow the parts that are kept; after none, that is every live entry. */
    private Optional<StateFile> write(String location, int kept) {
        try (StateFileWriter writer =
                new StateFileWriter(store, location, residency.budget().workingBytes())) {
            if (kept > 0) {
                for (Part part : parts.subList(kept, parts.size())) {
                    StateFileReader.read(store, part.file(), spec -> sink(residency.table(spec), writer), () -> {});
                }
                journal.replay(writer);
            }
            for (int shard = 0; shard < Table.SHARDS; shard++) {
                for (Table table : durableTables().toList()) {
                    if (kept > 0) {
                        table.scanChanges(shard, sink(table, writer));
                    } else {
                        table.scan(shard, sink(table, writer));
                    }
                }
                writer.flush();
            }
            return writer.finish(residency.tables().stream().map(Table::spec).toList(), groups);
        }
    }

    private static Consumer<Entry> sink(Table table, StateFileWriter writer) {
        return change -> writer.add(table.number(), change);
    }

    private void markClean() {
        durableTables().forEach(Table::markClean);
        journal.restart();
    }

    private Stream<Table> durableTables() {
        return residency.tables().stream().filter(table -> table.spec().durable());
    }
}
