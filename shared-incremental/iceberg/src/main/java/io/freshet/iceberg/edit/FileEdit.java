package io.freshet.iceberg.edit;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.Delta;
import io.freshet.engine.row.Keys;
import io.freshet.engine.row.RowCodec;
import io.freshet.engine.type.Schema;
import io.freshet.iceberg.catalog.Backoff;
import io.freshet.iceberg.read.FileReader;
import io.freshet.iceberg.read.ImageFiles;
import io.freshet.iceberg.read.KeyNumbers;
import io.freshet.iceberg.read.LiveFile;
import io.freshet.iceberg.read.Positions;
import io.freshet.iceberg.read.TableImage;
import io.freshet.iceberg.schema.BoundColumn;
import io.freshet.iceberg.write.Commits;
import io.freshet.iceberg.write.DeleteFileWriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.CleanableFailure;
import org.roaringbitmap.RoaringBitmap;

/**
 * Commits data files that a host's workers have written to a keyed table, as an upsert.
 *
 * <p>The files are kept as they are, and only key columns are read: those of the new files, which are held in memory,
 * and those of the stored files whose statistics admit a match. The commit asserts the snapshot in which the replaced rows
 * were found, so no race leaves two rows with one key.
 */
public final class FileEdit {
    private static final int MOST_RIVALS = 100;

    private final Table table;
    private final Schema keySchema;
    private final List<BoundColumn> keyColumns;
    private final FileReader reader;
    private final List<DataFile> added;
    private final List<Delta> addedKeys = new ArrayList<>();
    private final KeyNumbers keys = new KeyNumbers();

    /** The rows of the new files that a later row with the same key replaces. */
    private final Map<String, Positions> superseded = new HashMap<>();

    private FileEdit(Table table, Schema keySchema, List<DataFile> added) {
        this.table = table;
        this.keySchema = keySchema;
        this.added = added;
        keyColumns = BoundColumn.bind(keySchema, table);
        reader = new FileReader(table);
    }

    /**
     * Adds files and deletes rows in one commit. An added row replaces any row of its key, and the last of several wins.
     *
     * @param added Parquet files, which are deleted if the edit is known to have failed
     * @param removed by data file location, the rows that an UPDATE or MERGE takes out
     * @throws FreshetException with nothing changed, unless its message says that the outcome is unknown; with
     *     {@link ErrorCode#CONFLICT} if a row to remove has been changed or removed since it was read
     */
    public static void apply(
            Table table, Schema schema, List<Integer> key, List<DataFile> added, Map<String, Positions> removed) {
        Optional<RuntimeException> doubt;
        try {
            FileEdit edit = new FileEdit(table, schema.select(key), added);
            Lists.reverse(added).forEach(edit::readKeys);
            doubt = edit.commit(removed);
        } catch (RuntimeException e) {
            added.forEach(file -> Commits.discard(table.io(), file.location()));
            throw e;
        }
        if (doubt.isPresent()) {
            throw CommitFailures.unknownOutcome(table, doubt.get());
        }
    }

    /** Goes from the last row to the first, so that the first sight of a key is the row that stays. */
    private void readKeys(DataFile file) {
        List<Delta> batches = new ArrayList<>();
        LiveFile live = new LiveFile(
                file, requireNonNull(table.specs().get(file.specId())), Long.MAX_VALUE, 0, List.of(), Positions.NONE);
        reader.read(live, keyColumns, Positions.range(0, file.recordCount())).forEach(batches::add);
        RoaringBitmap replaced = new RoaringBitmap();
        int position = Math.toIntExact(file.recordCount());
        for (Delta batch : Lists.reverse(batches)) {
            checkNotNull(batch);
            Keys encoded = encode(batch);
            for (int row = batch.size() - 1; row >= 0; row--) {
                position--;
                int known = keys.size();
                if (keys.add(encoded, row) < known) {
                    replaced.add(position);
                }
            }
        }
        addedKeys.addAll(batches);
        superseded.put(file.location(), Positions.of(replaced));
    }

    /** Gives the failure of a commit that may have been applied. */
    private Optional<RuntimeException> commit(Map<String, Positions> removed) {
        KeyRange range = new KeyRange(
                addedKeys, IntStream.range(0, keySchema.size()).boxed().toList(), keyColumns);
        for (int attempt = 1; attempt <= MOST_RIVALS; attempt++) {
            table.refresh();
            TableImage head = TableImage.of(table);
            RowDelta commit = table.newRowDelta();
            Commits.assertParent(commit, head.snapshotId());
            Commits.readLocalManifestsInline(commit, table);
            added.forEach(commit::addRows);
            List<DeleteFile> deleteFiles = DeleteFileWriter.delete(table, commit, added, doomed(head, range, removed));
            try {
                commit.commit();
                return Optional.empty();
            } catch (RuntimeException e) {
                if (!(e instanceof CleanableFailure)) {
                    return Optional.of(e);
                }
                deleteFiles.forEach(file -> Commits.discard(table.io(), file.location()));
                CommitFailures.requireRace(table, e);
            }
            Backoff.pause(attempt);
        }
        throw CommitFailures.overtaken(table);
    }

    private Map<String, Positions> doomed(TableImage head, KeyRange range, Map<String, Positions> removed) {
        Map<String, Positions> doomed = new HashMap<>(superseded);
        Map<String, Positions> missing = new HashMap<>(removed);
        for (LiveFile file : ImageFiles.of(table, head).all()) {
            Positions named = removed.getOrDefault(file.location(), Positions.NONE);
            boolean mayMatch = keys.size() > 0 && range.mayBeIn(file);
            if (mayMatch || !named.isEmpty()) {
                Positions live = reader.live(file);
                missing.put(file.location(), named.minus(live));
                doomed.put(
                        file.location(),
                        mayMatch ? named.union(reader.select(file, keyColumns, live, this::replaces)) : named);
            }
        }
        if (!missing.values().stream().allMatch(Positions::isEmpty)) {
            throw new FreshetException(
                    ErrorCode.CONFLICT,
                    "another writer has changed rows of table \"" + table.name()
                            + "\" that this statement changes; try again");
        }
        return doomed;
    }

    private IntPredicate replaces(Delta storedKeys) {
        Keys encoded = encode(storedKeys);
        return row -> keys.find(encoded, row) >= 0;
    }

    private Keys encode(Delta batch) {
        return new RowCodec(keySchema.types()).keys(batch.columns(), batch.size());
    }

    private void checkNotNull(Delta batch) {
        for (int column = 0; column < keySchema.size(); column++) {
            if (IntStream.range(0, batch.size()).anyMatch(batch.column(column)::isNull)) {
                throw new FreshetException(
                        ErrorCode.INVALID_VALUE,
                        "column \"%s\" of table \"%s\" is part of the primary key, so it cannot be NULL"
                                .formatted(keySchema.field(column).name(), table.name()));
            }
        }
    }
}
