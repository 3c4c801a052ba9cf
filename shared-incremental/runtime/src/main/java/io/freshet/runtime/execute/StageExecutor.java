package io.freshet.runtime.execute;

import io.freshet.engine.stage.StageWork;
import io.freshet.engine.stage.StepFacts;
import io.freshet.engine.stage.TaskReport;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Runs steps, on this process's threads or on a cluster. One thread calls it. */
public interface StageExecutor extends AutoCloseable {
    int partitions();

    /** Whether state may not outlast a step in memory, so that every step must be a checkpoint. */
    boolean checkpointsEveryStep();

    /**
     * Runs stages, which are given in an order that puts each after those that feed it.
     *
     * <p>A channel delivers rows by producing stage, then by partition, then in the order made. A partition runs if it
     * gets rows or {@link StageWork#runsWithoutInput}. A source stage that fails counts as having read nothing. After any
     * other failure, the stages downstream do not run.
     */
    Outcome run(StepFacts facts, List<StageWork> stages);

    /** Frees what is held for all stages but these. */
    void retain(Set<String> stageIds);

    @Override
    void close();

    /** By stage id: the reports of the partitions that ran, or else why the stage failed. */
    record Outcome(Map<String, List<TaskReport>> reports, Map<String, Throwable> failures) {
        public List<TaskReport> reportsOf(String stageId) {
            return reports.getOrDefault(stageId, List.of());
        }
    }
}
