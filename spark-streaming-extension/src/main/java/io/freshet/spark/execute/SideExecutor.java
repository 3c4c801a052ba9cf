package io.freshet.spark.execute;

import io.freshet.engine.stage.StageWork;
import io.freshet.engine.stage.StepFacts;
import io.freshet.runtime.execute.StageExecutor;
import java.util.List;
import java.util.Set;

/**
 * Runs one sink's writer on the executors. After a failure it runs on the driver until a step succeeds, so that tasks
 * that wait for a store which is down do not keep the cluster's cores from the views.
 */
public final class SideExecutor implements StageExecutor {
    private final StageExecutor cluster;
    private final StageExecutor driver;
    private volatile boolean failing;

    public SideExecutor(StageExecutor cluster, StageExecutor driver) {
        this.cluster = cluster;
        this.driver = driver;
    }

    @Override
    public int partitions() {
        return cluster.partitions();
    }

    @Override
    public boolean checkpointsEveryStep() {
        return true;
    }

    @Override
    public Outcome run(StepFacts facts, List<StageWork> stages) {
        StageExecutor chosen = failing ? driver : cluster;
        failing = true;
        Outcome outcome = chosen.run(facts, stages);
        failing = !outcome.failures().isEmpty();
        if (!failing) {
            driver.retain(Set.of());
        }
        return outcome;
    }

    @Override
    public void retain(Set<String> stageIds) {
        cluster.retain(stageIds);
        driver.retain(stageIds);
    }

    @Override
    public void close() {
        try (driver) {
            cluster.close();
        }
    }
}
