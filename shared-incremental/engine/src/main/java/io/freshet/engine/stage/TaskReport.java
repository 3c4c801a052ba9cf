package io.freshet.engine.stage;

import io.freshet.engine.data.InputError;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one partition of a stage tells the coordinator when it has run.
 *
 * @param rows how many rows the head gave
 * @param takenRows how many it took from its first input
 * @param errors by relation id
 * @param report the operator's own
 */
public record TaskReport(
        int partition,
        StateVersion version,
        long rows,
        long takenRows,
        long stateBytes,
        Map<String, List<InputError>> errors,
        @Nullable Serializable report)
        implements Serializable {}
