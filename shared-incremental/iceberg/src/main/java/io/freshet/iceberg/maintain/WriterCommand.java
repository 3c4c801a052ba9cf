package io.freshet.iceberg.maintain;

import io.freshet.iceberg.write.WriteTarget;
import java.io.Serializable;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the coordinator tells the writer. A step with no command only writes its input.
 *
 * @param indexed whether to keep the index, even for an append-only input
 * @param adopt whether the located rows are what the table held before this pipeline
 * @param replaced the files whose rows the located rows are, after a compaction
 * @param adopting whether the result is still incomplete, so that an unclaimed row may yet be claimed
 * @param sweep whether to end the adoption after this step's input
 * @param foreign whether unclaimed rows outlast the adoption
 * @param dropIndex whether to empty the index, and keep none from now on
 * @param target how to write files from now on, if the partitioning or the sort order has changed
 */
record WriterCommand(
        boolean indexed,
        boolean adopt,
        Set<Long> replaced,
        boolean adopting,
        boolean sweep,
        boolean foreign,
        boolean dropIndex,
        @Nullable WriteTarget target)
        implements Serializable {
    static final WriterCommand NONE = new WriterCommand(false, false, Set.of(), false, false, false, false, null);
}
