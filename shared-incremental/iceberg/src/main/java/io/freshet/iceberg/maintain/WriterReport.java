package io.freshet.iceberg.maintain;

import io.freshet.iceberg.read.Positions;
import io.freshet.iceberg.read.StagedFile;
import java.io.Serializable;
import java.util.List;
import java.util.Map;

/**
 * What one partition of the writer did in a step.
 *
 * @param flushed whether all its memory rows are now in files
 * @param held the rows that it added to memory
 * @param released the ordinals of the memory rows that it took away
 * @param deleted by file id
 * @param remapped how many index entries followed a compaction
 */
record WriterReport(
        int partition,
        boolean flushed,
        HeldRows held,
        Positions released,
        List<StagedFile> staged,
        Map<Long, Positions> deleted,
        long remapped)
        implements Serializable {}
