package io.freshet.spark.execute;

import io.freshet.engine.stage.TaskReport;
import java.io.Serializable;

/** What a task hands to the next level. */
sealed interface Packet extends Serializable {
    /**
     * An encoded delta on its way to one input of a stage.
     *
     * @param origin orders the senders: by the stage's place in the step, then by partition
     */
    @SuppressWarnings("ArrayRecordComponent")
    record Rows(String stageId, int input, long origin, byte[] delta) implements Packet {}

    /** A finished partition of a stage. It travels with the rows, so it reaches the driver only from an attempt that counts. */
    record Report(String stageId, String executorId, TaskReport report) implements Packet {}
}
