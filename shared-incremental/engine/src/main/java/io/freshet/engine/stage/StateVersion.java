package io.freshet.engine.stage;

import io.freshet.engine.state.StateFile;
import java.io.Serializable;
import java.util.List;
import java.util.UUID;

/**
 * Names the state of one partition of a stage.
 *
 * @param id the attempt that last changed it
 * @param files the state at its last checkpoint
 * @param durable whether the files hold this very version, so that any process can restore it
 */
public record StateVersion(String id, List<StateFile> files, boolean durable) implements Serializable {
    /** State that no process holds yet. */
    public static StateVersion stored(List<StateFile> files) {
        return new StateVersion(UUID.randomUUID().toString(), files, true);
    }
}
