package io.freshet.engine.stage;

import io.freshet.engine.io.FileStore;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * What is the same for all tasks of a step.
 *
 * @param store where state is kept; absent in a one-off query, whose expressions are also strict
 * @param filePrefix how the locations of this step's state files start
 */
public record StepFacts(
        long epoch,
        long clockMicros,
        boolean checkpoint,
        @Nullable FileStore store,
        String filePrefix) implements Serializable {
    public static StepFacts oneOff(long clockMicros) {
        return new StepFacts(0, clockMicros, false, null, "");
    }
}
