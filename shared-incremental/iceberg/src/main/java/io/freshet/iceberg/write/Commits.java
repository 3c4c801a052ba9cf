package io.freshet.iceberg.write;

import com.google.common.collect.Iterables;
import com.google.common.util.concurrent.MoreExecutors;
import io.freshet.iceberg.catalog.LocalFileIO;
import java.util.Objects;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What the writers of a table have in common when they commit. */
public final class Commits {
    private static final Logger LOG = LoggerFactory.getLogger(Commits.class);

    private Commits() {}

    /** Has an update refused unless it lands directly on a snapshot, or on an empty table if none is given. */
    public static void assertParent(SnapshotUpdate<?> update, @Nullable Long parent) {
        update.validateWith(ancestors -> {
            Snapshot head = Iterables.getFirst(ancestors, null);
            return Objects.equals(parent, head == null ? null : head.snapshotId());
        });
        if (parent != null && update instanceof RowDelta delta) {
            delta.validateFromSnapshot(parent);
        }
    }

    /** Iceberg polls its thread pool every 10 ms, which is longer than local manifests take to read. */
    public static void readLocalManifestsInline(SnapshotUpdate<?> update, Table table) {
        if (LocalFileIO.handles(table.location())) {
            update.scanManifestsWith(MoreExecutors.newDirectExecutorService());
        }
    }

    /** Deletes a file that no commit uses. One that stays is only an orphan, so a failure is logged. */
    public static void discard(FileIO io, String location) {
        try {
            io.deleteFile(location);
        } catch (RuntimeException e) {
            LOG.warn("Could not delete {}, which no commit uses", location, e);
        }
    }
}
