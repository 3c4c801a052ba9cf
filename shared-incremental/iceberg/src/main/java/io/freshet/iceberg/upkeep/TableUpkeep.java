package io.freshet.iceberg.upkeep;

import io.freshet.engine.type.Schema;
import io.freshet.iceberg.write.Offload;
import org.apache.iceberg.Table;

/**
 * Keeps a table quick to read and its history short, without changing its rows.
 *
 * <p>Each call starts from the state that the table object last saw. It commits nothing unless there is enough to do,
 * so it may be called often, and it is safe beside other writers.
 */
public final class TableUpkeep {
    private static final int COMMITS_BETWEEN_RUNS = 10;

    private TableUpkeep() {}

    /** After how many commits upkeep is worth a look. Each commit to a sorted table adds a file that no scan can skip. */
    public static int commitsBetweenRuns(Table table) {
        return table.sortOrder().isSorted() ? SortedRuns.MIN_RUNS : COMMITS_BETWEEN_RUNS;
    }

    /** Compacts, merges manifests, and expires. Returns whether any of them committed. */
    public static boolean run(Table table, Schema schema, long nowMillis) {
        return run(table, schema, nowMillis, Offload.NONE);
    }

    /** The same, with the rows copied elsewhere. */
    public static boolean run(Table table, Schema schema, long nowMillis, Offload offload) {
        boolean compacted = rewrite(table, schema, offload, Effort.ROUTINE);
        return expire(table, nowMillis) || compacted;
    }

    /**
     * Rewrites small files and those with many deleted rows, in one {@code replace} commit.
     *
     * @param schema the columns that Freshet knows; any others of the table are carried over too
     * @return false if too little was to gain, if another writer changed the chosen files first, or if the table has
     *     something that Freshet cannot write, which is logged
     */
    public static boolean compact(Table table, Schema schema) {
        return compact(table, schema, Offload.NONE);
    }

    /** The same, with the rows copied elsewhere. */
    public static boolean compact(Table table, Schema schema, Offload offload) {
        return Compaction.run(table, schema, offload, Effort.ROUTINE);
    }

    /** Compacts, then merges manifests. Beyond the routine effort, a compaction that cannot be done is an error. */
    public static boolean rewrite(Table table, Schema schema, Offload offload, Effort effort) {
        boolean compacted = Compaction.run(table, schema, offload, effort);
        return ManifestMerge.run(table, effort) || compacted;
    }

    /** Whether a commit of this many data files may by itself call for a compaction. */
    public static boolean areMany(int files) {
        return files >= FileChoice.MIN_FILES;
    }

    /** Drops the snapshots that are past {@link Expiry retention}, and their files. Returns whether there were any. */
    public static boolean expire(Table table, long nowMillis) {
        return expire(table, nowMillis, Effort.ROUTINE);
    }

    /** The same. Beyond the routine effort it does not wait for several snapshots to fall due. */
    public static boolean expire(Table table, long nowMillis, Effort effort) {
        return Expiry.run(table, nowMillis, effort);
    }
}
