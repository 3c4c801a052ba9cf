package io.freshet.engine.stage;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.memory.Scratch;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The stage partitions that a process holds. A task that finds another version of its state here, as after a failure or
 * when it is run again, restores the one that it was given. Any thread may use it.
 */
public final class StageRunners implements AutoCloseable {
    private final Scratch scratch;
    private final Map<Slot, StageRunner> idle = new ConcurrentHashMap<>();

    public StageRunners(Scratch scratch) {
        this.scratch = scratch;
    }

    /** Starts one partition's task. The caller closes the inputs. */
    public TaskOutput run(StepFacts facts, StageWork work, int partition, List<DeltaStream> inputs) {
        Slot slot = new Slot(work.stage().id(), partition);
        StateVersion wanted = work.versions().get(partition);
        StageRunner runner = idle.remove(slot);
        if (runner != null && !work.stage().source() && !runner.version().equals(wanted.id())) {
            runner.close();
            runner = null;
        }
        if (runner == null) {
            if (!wanted.durable()) {
                throw new FreshetException(
                        ErrorCode.UNAVAILABLE, "state that was newer than the last checkpoint is no longer in memory");
            }
            runner = new StageRunner(facts, work, partition, scratch);
        }
        return runner.run(facts, work, inputs, finished -> discard(idle.put(slot, finished)));
    }

    /** Frees the partitions of all stages but these. */
    public void retain(Set<String> stageIds) {
        for (Slot slot : List.copyOf(idle.keySet())) {
            if (!stageIds.contains(slot.stageId())) {
                discard(idle.remove(slot));
            }
        }
    }

    private static void discard(@Nullable StageRunner runner) {
        if (runner != null) {
            runner.close();
        }
    }

    @Override
    public void close() {
        retain(Set.of());
    }

    private record Slot(String stageId, int partition) {}
}
