package io.freshet.runtime.maintain;

import io.freshet.iceberg.maintain.MaintainedTable;
import io.freshet.runtime.control.EpochRecord.JobRecord;
import io.freshet.runtime.control.OutputRecord;
import io.freshet.runtime.definition.Definition;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** Where a job's result goes. The coordinator calls every method, and none of them waits for the consumer. */
interface Output {
    /** What the coordinator does when the job must go back to the last record, and when it has been committed. */
    interface Listener {
        void broken(Throwable failure);

        void committed();
    }

    /**
     * A step, as far as outputs care.
     *
     * @param saves whether its state is written to files
     * @param checkpoint whether a record of it follows
     * @param caughtUp whether it leaves the job at the common epoch
     */
    record Turn(long epoch, boolean saves, boolean checkpoint, boolean caughtUp) {}

    /** What may be done in the background. */
    record Leave(boolean upkeep, boolean deleteFiles) {}

    /** Forgets all that is not in this record, and closes. The next {@link #tend} begins to open it again. */
    void reset(JobRecord record);

    void redefine(Definition.Computed definition);

    /** Stops for good. With {@code dropped}, the definition is gone too. */
    void close(boolean dropped);

    boolean isOpen();

    /** Whether the job may be stepped. */
    boolean ready();

    /** Whether the job should be stepped soon, even with no input. */
    default boolean needsStep() {
        return false;
    }

    LastStage beginStep(Turn turn);

    void finishStep(Turn turn, List<Serializable> reports);

    /** The stages that the job's steps will run again. */
    Set<String> stageIds();

    /** Its part of a record; if the job has been stepped, its last step must have been a checkpoint. */
    OutputRecord record();

    /** Notes that the last {@link #record} is durable. */
    void recorded(long epoch);

    /** Its part of the durable record, with what the consumer has taken since. */
    default OutputRecord amend(OutputRecord durable) {
        return durable;
    }

    /** Notes that the last {@link #amend} is durable. */
    default void amended() {}

    /** Whether it can go on once the record has been amended. */
    default boolean awaitsAmendment() {
        return false;
    }

    /** Whether it can go on once there has been another checkpoint. */
    default boolean awaitsCheckpoint() {
        return false;
    }

    /** Starts whatever is due in the background, but for the commits that {@link Rounds} starts. */
    void tend(Leave leave, Listener listener);

    /** Whether some recorded changes have yet to reach the consumer. */
    boolean behind();

    /** An epoch up to which the consumer has all changes. */
    long committedEpoch();

    default boolean hasCommitted(long epoch) {
        return !behind() || committedEpoch() >= epoch;
    }

    /** When the oldest change was recorded, if one waits for the consumer. */
    default OptionalLong waitingSinceMillis() {
        return OptionalLong.empty();
    }

    /** Its table, if it has one. */
    default Optional<TableOutput> tableOutput() {
        return Optional.empty();
    }

    /** Its table, which must be open. */
    default MaintainedTable table() {
        return tableOutput().orElseThrow().table();
    }

    /** What commits its table, if it has one. */
    default Optional<Rounds.Member> committer() {
        return Optional.empty();
    }

    /** The table as last opened, for reading. */
    default @Nullable Table iceberg() {
        return null;
    }

    /** The failure of the last task, which does not stop the job. */
    Trouble trouble();

    /** Whether a task is running that may change what the consumer has. */
    boolean busy();

    long lastCommitNanos();
}
