package io.freshet.spark.execute;

import io.freshet.engine.memory.MemoryBudget;
import io.freshet.engine.memory.Scratch;
import io.freshet.engine.stage.StageRunners;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntPredicate;
import org.apache.spark.SparkEnv;
import org.jspecify.annotations.Nullable;

/** What one executor holds for one deployment between tasks: the state of its partitions, as a cache of their files. */
final class Worker {
    static final String MAIN_LANE = "";

    private static final Map<String, Worker> BY_DEPLOYMENT = new HashMap<>();

    private final String termId;
    private final Scratch scratch;
    private final Map<Slot, StageRunners> slots = new ConcurrentHashMap<>();

    private record Slot(String lane, int partition) {}

    /**
     * What a driver tells its executors once.
     *
     * @param deployment tells the deployments of one application apart
     * @param termId new for each taking of the lease
     * @param lane tells apart the chains of stages whose steps may run at the same time
     * @param memoryBytes the budget of each executor; absent for half its heap
     */
    record Setup(
            String deployment,
            String termId,
            String lane,
            @Nullable Long memoryBytes,
            @Nullable WarehouseProbe probe) implements Serializable {}

    private Worker(Setup setup) {
        if (setup.probe() != null) {
            setup.probe().check("executor " + SparkEnv.get().executorId());
        }
        termId = setup.termId();
        long memory = Objects.requireNonNullElse(
                setup.memoryBytes(), Runtime.getRuntime().maxMemory() / 2);
        try {
            // Spark removes its local folders when the executor ends.
            Path folder = Files.createTempDirectory(
                    SparkEnv.get()
                            .blockManager()
                            .diskBlockManager()
                            .localDirs()[0]
                            .toPath(),
                    "freshet-");
            scratch = new Scratch(new MemoryBudget(memory), folder);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** This process's worker, which replaces that of an earlier term. */
    static synchronized Worker of(Setup setup) {
        Worker worker = BY_DEPLOYMENT.get(setup.deployment());
        if (worker != null && worker.termId.equals(setup.termId())) {
            return worker;
        }
        if (worker != null) {
            worker.free();
        }
        worker = new Worker(setup);
        BY_DEPLOYMENT.put(setup.deployment(), worker);
        return worker;
    }

    static synchronized void release(Setup setup) {
        Worker worker = BY_DEPLOYMENT.get(setup.deployment());
        if (worker == null || !worker.termId.equals(setup.termId())) {
            return;
        }
        if (setup.lane().equals(MAIN_LANE)) {
            BY_DEPLOYMENT.remove(setup.deployment());
            worker.free();
        } else {
            worker.retain(setup.lane(), Set.of(), partition -> false);
            worker.slots.keySet().removeIf(slot -> slot.lane().equals(setup.lane()));
        }
    }

    Scratch scratch() {
        return scratch;
    }

    StageRunners runners(String lane, int partition) {
        return slots.computeIfAbsent(new Slot(lane, partition), unused -> new StageRunners(scratch));
    }

    /** Frees all of a lane but these stages of these partitions. */
    void retain(String lane, Set<String> stageIds, IntPredicate kept) {
        slots.forEach((slot, runners) -> {
            if (slot.lane().equals(lane)) {
                runners.retain(kept.test(slot.partition()) ? stageIds : Set.of());
            }
        });
    }

    private void free() {
        slots.values().forEach(runners -> runners.retain(Set.of()));
    }
}
