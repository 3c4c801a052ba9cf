package io.freshet.engine.stage;

import io.freshet.engine.source.Split;
import java.io.Serializable;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a step asks of a stage. Splits are dealt to partitions by lane.
 *
 * @param first whether the stage has never run
 * @param forced whether partitions run even with no input
 * @param versions the state that each partition starts from
 */
public record StageWork(
        Stage stage,
        boolean first,
        boolean forced,
        List<Split> splits,
        @Nullable Serializable command,
        List<StateVersion> versions)
        implements Serializable {
    /** Work for a stage that starts with no state. */
    public static StageWork fresh(Stage stage, List<Split> splits, boolean forced, int partitions) {
        return new StageWork(
                stage, true, forced, splits, null, Collections.nCopies(partitions, StateVersion.stored(List.of())));
    }

    public int partitions() {
        return versions.size();
    }

    public List<Split> splitsOf(int partition) {
        return splits.stream()
                .filter(split -> split.lane() % partitions() == partition)
                .toList();
    }

    /** Whether a partition has something to do even if no rows reach it. */
    public boolean runsWithoutInput(int partition) {
        return forced || !splitsOf(partition).isEmpty();
    }
}
