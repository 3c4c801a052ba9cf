package io.freshet.iceberg.edit;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.freshet.engine.row.KeyGroups;
import io.freshet.engine.type.Schema;
import io.freshet.iceberg.catalog.Backoff;
import io.freshet.iceberg.read.FileReader;
import io.freshet.iceberg.read.ImageFiles;
import io.freshet.iceberg.read.LiveFile;
import io.freshet.iceberg.read.Positions;
import io.freshet.iceberg.read.StagedFile;
import io.freshet.iceberg.read.TableImage;
import io.freshet.iceberg.schema.BoundColumn;
import io.freshet.iceberg.write.Commits;
import io.freshet.iceberg.write.DeleteFileWriter;
import io.freshet.iceberg.write.Offload;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.exceptions.CleanableFailure;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Commits what many {@link UpsertWriter}s have written, by merge-on-read, with all reading and writing of files offloaded.
 *
 * <p>The commit asserts the snapshot that was searched. If another writer gets in first, the files that are new since are
 * searched too, and it tries again.
 */
public final class Upsert {
    private static final Logger LOG = LoggerFactory.getLogger(Upsert.class);
    private static final int MOST_TRIES = 20;
    private static final long KEYS_PER_SLICE = 1 << 21;
    private static final long LEAST_TASK_ROWS = 1 << 18;

    private final Table table;
    private final List<BoundColumn> key;
    private final List<UpsertWriter.Written> written;
    private final Offload offload;
    private final Map<String, Positions> replaced = new HashMap<>();
    private final Set<String> searched = new HashSet<>();

    /** A batch of a stream, which a table takes once. The table notes it in a property, where expiry cannot erase it. */
    public record Batch(String stream, long number) {
        /** The number of a stream's last batch that a table has, if it has any. */
        public static OptionalLong lastIn(Table table, String stream) {
            String last = table.properties().get(propertyOf(stream));
            return last == null ? OptionalLong.empty() : OptionalLong.of(Long.parseLong(last));
        }

        private static String propertyOf(String stream) {
            return "freshet.stream." + stream;
        }

        private boolean isIn(Table table) {
            return lastIn(table, stream).orElse(-1) >= number;
        }
    }

    private Upsert(Table table, Schema key, List<UpsertWriter.Written> written, Offload offload) {
        this.table = table;
        this.key = BoundColumn.bind(key, table);
        this.written = List.copyOf(written);
        this.offload = offload;
    }

    /**
     * Commits, unless the table already has the batch.
     *
     * @param key the columns that the writers were given as the key
     * @param written in order: of several rows of one key, the last wins
     */
    public static void commit(
            Table table, Schema key, List<UpsertWriter.Written> written, @Nullable Batch batch, Offload offload) {
        try {
            if (written.stream().anyMatch(part -> !part.files().isEmpty() || part.keys() != null)) {
                new Upsert(table, key, written, offload).commit(batch);
            }
        } finally {
            written.forEach(part -> discard(table.io(), new UpsertWriter.Written(List.of(), part.keys())));
        }
    }

    private void commit(@Nullable Batch batch) {
        for (int attempt = 1; attempt <= MOST_TRIES; attempt++) {
            table.refresh();
            Transaction transaction = table.newTransaction();
            if (batch != null && batch.isIn(transaction.table())) {
                // After a try of our own, the files may be the very ones that the table has.
                if (attempt == 1) {
                    written.forEach(part -> discard(table.io(), part));
                }
                return;
            }
            if (tryCommit(transaction, batch, attempt == 1)) {
                return;
            }
            Backoff.pause(attempt);
        }
        throw CommitFailures.overtaken(table);
    }

    private boolean tryCommit(Transaction transaction, @Nullable Batch batch, boolean first) {
        TableImage head = TableImage.of(table);
        List<StagedFile> files =
                written.stream().flatMap(part -> part.files().stream()).toList();
        Map<String, Positions> deleted = key.isEmpty() ? Map.of() : search(head, files, first);
        List<DataFile> added =
                files.stream().map(file -> file.toDataFile(table)).toList();
        List<DeleteFile> deleteFiles = List.of();
        SnapshotUpdate<?> update;
        if (deleted.isEmpty()) {
            AppendFiles append = transaction.newAppend();
            added.forEach(append::appendFile);
            update = append;
        } else {
            RowDelta delta = transaction.newRowDelta();
            added.forEach(delta::addRows);
            deleteFiles = DeleteFileWriter.delete(table, delta, added, deleted, offload);
            update = delta;
        }
        Commits.assertParent(update, head.snapshotId());
        Commits.readLocalManifestsInline(update, table);
        try {
            update.commit();
            if (batch != null) {
                transaction
                        .updateProperties()
                        .set(Batch.propertyOf(batch.stream()), Long.toString(batch.number()))
                        .commit();
            }
            transaction.commitTransaction();
            return true;
        } catch (RuntimeException e) {
            if (!(e instanceof CleanableFailure)) {
                throw CommitFailures.unknownOutcome(table, e);
            }
            deleteFiles.forEach(file -> Commits.discard(table.io(), file.location()));
            CommitFailures.requireRace(table, e);
            LOG.debug("Another writer overtook an upsert into {}", table.name(), e);
            return false;
        }
    }

    /** What the upsert replaces in a snapshot, and in its own files. */
    private Map<String, Positions> search(TableImage head, List<StagedFile> own, boolean first) {
        List<LiveFile> files = ImageFiles.of(table, head).all();
        List<List<KeySearch.Stretch>> shares = share(
                files.stream().filter(file -> searched.add(file.location())).toList());
        long keys = written.stream()
                .flatMap(part -> Stream.ofNullable(part.keys()))
                .mapToLong(KeyList::rows)
                .sum();
        int slices = (int) Math.min(KeyGroups.COUNT, keys / KEYS_PER_SLICE + 1);
        List<KeySearch> searches = new ArrayList<>();
        for (int slice = 0; slice < slices; slice++) {
            for (int share = 0; share < shares.size(); share++) {
                searches.add(new KeySearch(
                        table.io(),
                        new FileReader(table),
                        key,
                        written,
                        slice,
                        slices,
                        first && share == 0,
                        shares.get(share)));
            }
        }
        offload.run(searches)
                .forEach(
                        found -> found.forEach((file, positions) -> replaced.merge(file, positions, Positions::union)));
        Set<String> live = new HashSet<>(Lists.transform(files, LiveFile::location));
        live.addAll(Lists.transform(own, StagedFile::location));
        return Map.copyOf(Maps.filterEntries(
                replaced,
                entry -> live.contains(entry.getKey()) && !entry.getValue().isEmpty()));
    }

    /** Cuts files into shares of equal rows. There is always at least one. */
    private List<List<KeySearch.Stretch>> share(List<LiveFile> files) {
        long size = Math.max(
                LEAST_TASK_ROWS, files.stream().mapToLong(LiveFile::rows).sum() / offload.width() + 1);
        List<List<KeySearch.Stretch>> shares = new ArrayList<>(List.of(new ArrayList<>()));
        long room = size;
        for (LiveFile file : files) {
            long start = 0;
            while (start < file.rows()) {
                if (room == 0) {
                    shares.add(new ArrayList<>());
                    room = size;
                }
                long end = Math.min(file.rows(), start + room);
                shares.get(shares.size() - 1).add(new KeySearch.Stretch(file, start, end));
                room -= end - start;
                start = end;
            }
        }
        return shares;
    }

    /** Removes a writer's files, which no commit may have been given. */
    public static void discard(FileIO io, UpsertWriter.Written written) {
        written.files().forEach(file -> Commits.discard(io, file.location()));
        Optional.ofNullable(written.keys()).ifPresent(keys -> Commits.discard(io, keys.location()));
    }
}
