package io.freshet.iceberg.edit;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.Lists;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.Delta;
import io.freshet.engine.type.Schema;
import io.freshet.iceberg.catalog.Backoff;
import io.freshet.iceberg.read.Deletion;
import io.freshet.iceberg.read.ImageFiles;
import io.freshet.iceberg.read.LiveFile;
import io.freshet.iceberg.read.TableImage;
import io.freshet.iceberg.write.Arrangement;
import io.freshet.iceberg.write.Commits;
import io.freshet.iceberg.write.DeleteFileWriter;
import io.freshet.iceberg.write.RollingWriter;
import io.freshet.iceberg.write.WriteTarget;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.CleanableFailure;
import org.apache.iceberg.util.ContentFileUtil;
import org.jspecify.annotations.Nullable;

/**
 * Applies one statement's changes to a plain table as one commit, by merge-on-read.
 *
 * <p>The commit asserts the snapshot in which its rows were found, so of all its tries at most one can apply. If another
 * writer gets in first, the rows are looked for again. The isolation is by snapshot: two edits conflict only if both
 * remove the same row.
 */
public final class TableEditor {
    private static final String EDIT_ID = "freshet.edit";
    private static final long FILE_BYTES = 128L << 20;
    private static final int MOST_RIVALS = 100;
    private static final int MOST_FAILURES = 3;

    private final Table table;
    private final Edit edit;
    private final String id = UUID.randomUUID().toString();
    private final List<DataFile> dataFiles = new ArrayList<>();
    /** The delete files of the tries on the latest parent. */
    private final List<DeleteFile> deleteFiles = new ArrayList<>();
    /** Whether a commit may have been applied, or may yet be, so that its files must stay. */
    private boolean inDoubt;

    private TableEditor(Table table, Edit edit) {
        this.table = table;
        this.edit = edit;
    }

    /**
     * Removes the rows of negative weight, which are rows of {@code basis}, and adds those of positive weight. With a key,
     * an added row replaces any row of that key, and the last of several wins.
     *
     * @return false, with nothing changed, if a row to remove has been changed or removed since {@code basis}; the
     *     caller then works its changes out again
     * @throws FreshetException with nothing changed, unless its message says that the outcome is unknown
     */
    public static boolean apply(
            Table table, Schema schema, @Nullable List<Integer> key, TableImage basis, List<Delta> changes) {
        Edit edit = new Edit(table.name(), schema, key == null || key.isEmpty() ? null : key, changes);
        if (!edit.removes() && edit.additions().isEmpty()) {
            return true;
        }
        TableEditor editor = new TableEditor(table, edit);
        boolean applied = false;
        try {
            editor.writeRows();
            applied = editor.commit(basis);
            return applied;
        } finally {
            if (!applied && !editor.inDoubt) {
                editor.dataFiles.forEach(file -> Commits.discard(table.io(), file.location()));
                editor.discardDeleteFiles();
            }
        }
    }

    private void writeRows() {
        WriteTarget target = WriteTarget.of(table);
        RollingWriter files =
                new RollingWriter(target, edit.schema(), FILE_BYTES, number -> id + "-" + number + ".parquet");
        try (files;
                Arrangement rows = Arrangement.of(target, edit.schema(), Arrangement.Room.temporary(), files::write)) {
            edit.additions().forEach(rows::add);
            rows.drain();
            files.finishFile();
        } finally {
            files.files().forEach(file -> dataFiles.add(file.toDataFile(table)));
        }
    }

    private boolean commit(TableImage basis) {
        TableImage head = TableImage.of(refresh());
        int rivals = 0;
        int failures = 0;
        while (true) {
            Optional<Targets> targets = Targets.find(table, head, edit);
            if (targets.isEmpty()) {
                checkState(
                        !Objects.equals(head.snapshotId(), basis.snapshotId()),
                        "A row to remove is not in table %s",
                        table.name());
                return false;
            }
            RuntimeException failure = tryCommit(head.snapshotId(), targets.get());
            if (failure == null) {
                return true;
            }
            TableMetadata now = look();
            TableImage parent = head;
            head = TableImage.of(now);
            if (Objects.equals(head.snapshotId(), parent.snapshotId())) {
                if (++failures == MOST_FAILURES) {
                    throw inDoubt
                            ? CommitFailures.unknownOutcome(table, failure)
                            : CommitFailures.refused(table, failure);
                }
            } else if (wasApplied(now, parent.snapshotId(), failure)) {
                return true;
            } else {
                inDoubt = false;
                discardDeleteFiles();
                if (++rivals == MOST_RIVALS) {
                    throw CommitFailures.overtaken(table);
                }
            }
            Backoff.pause(rivals + failures);
        }
    }

    /** Gives null on success. */
    private @Nullable RuntimeException tryCommit(@Nullable Long parent, Targets targets) {
        RowDelta commit = table.newRowDelta().set(EDIT_ID, id);
        Commits.assertParent(commit, parent);
        Commits.readLocalManifestsInline(commit, table);
        dataFiles.forEach(commit::addRows);
        for (LiveFile file : targets.emptied()) {
            commit.removeRows(file.file());
            file.deletions().stream()
                    .map(Deletion::file)
                    .filter(ContentFileUtil::isFileScoped)
                    .forEach(commit::removeDeletes);
        }
        deleteFiles.addAll(DeleteFileWriter.delete(table, commit, List.of(), targets.positions()));
        boolean earlierDoubt = inDoubt;
        inDoubt = true;
        try {
            commit.commit();
            return null;
        } catch (RuntimeException e) {
            inDoubt = earlierDoubt || !(e instanceof CleanableFailure);
            return e;
        }
    }

    /** Settles the tries on a parent that is no longer the head, none of which can be applied from now on. */
    private boolean wasApplied(TableMetadata now, @Nullable Long parent, RuntimeException failure) {
        for (Snapshot snapshot = now.currentSnapshot();
                snapshot != null;
                snapshot = snapshot.parentId() == null ? null : now.snapshot(snapshot.parentId())) {
            if (Objects.equals(snapshot.parentId(), parent)) {
                return snapshot.summary() != null
                        && id.equals(snapshot.summary().get(EDIT_ID));
            }
        }
        if (!inDoubt) {
            return false;
        }
        // The history is cut short, as it always is in some catalogs; but our files may show.
        try {
            if (holdsOurFiles(now)) {
                return true;
            }
        } catch (FreshetException e) {
            failure.addSuppressed(e);
        }
        throw CommitFailures.unknownOutcome(table, failure);
    }

    private boolean holdsOurFiles(TableMetadata now) {
        Set<String> ours = new HashSet<>(Lists.transform(dataFiles, DataFile::location));
        ours.addAll(Lists.transform(deleteFiles, DeleteFile::location));
        return ImageFiles.of(table, TableImage.of(now)).all().stream()
                .anyMatch(file -> ours.contains(file.location())
                        || file.deletions().stream()
                                .anyMatch(deletion ->
                                        ours.contains(deletion.file().location())));
    }

    private TableMetadata look() {
        for (int attempt = 1; ; attempt++) {
            try {
                return refresh();
            } catch (RuntimeException e) {
                if (!inDoubt) {
                    throw e;
                } else if (attempt == MOST_FAILURES) {
                    throw CommitFailures.unknownOutcome(table, e);
                }
                Backoff.pause(attempt);
            }
        }
    }

    private TableMetadata refresh() {
        return ((HasTableOperations) table).operations().refresh();
    }

    private void discardDeleteFiles() {
        deleteFiles.forEach(file -> Commits.discard(table.io(), file.location()));
        deleteFiles.clear();
    }
}
