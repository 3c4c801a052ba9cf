package io.freshet.iceberg.maintain;

import io.freshet.iceberg.write.Commits;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;

/**
 * An empty snapshot that goes before a new writer's survey of a table. A catalog may still apply a commit of the writer
 * before, which timed out or whose process froze. That commit asserts its parent, so it fails once the fence is there.
 */
public final class Fence {
    private static final String RAISED_FOR = "freshet.fence";

    private Fence() {}

    /**
     * Fences the table if it has had a writer.
     *
     * @param revision tells the new writer from others, so that its retries share one fence
     * @param succeeds whether there is known to have been one, even if the table has no commit of it yet
     */
    public static void raise(Table table, WriteSpec spec, String revision, boolean succeeds) {
        TableMetadata metadata = PinnedOperations.operationsOf(table).current();
        Snapshot head = metadata.currentSnapshot();
        boolean raised = head != null
                && head.summary() != null
                && revision.equals(head.summary().get(RAISED_FOR));
        if (raised || (!succeeds && Stamp.read(metadata.properties()) == null)) {
            return;
        }
        Inspector.checkOurs(metadata, spec);
        AppendFiles nothing = table.newFastAppend();
        nothing.set(RAISED_FOR, revision);
        Commits.readLocalManifestsInline(nothing, table);
        nothing.commit();
    }
}
