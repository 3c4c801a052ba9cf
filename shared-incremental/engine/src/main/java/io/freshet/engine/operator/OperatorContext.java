package io.freshet.engine.operator;

import io.freshet.engine.memory.Scratch;
import io.freshet.engine.state.StateStore;

/**
 * What one partition of a stage owns for as long as it stays in a process.
 *
 * @param state the partition's keyed state, already restored
 * @param scratch room for what an operator holds during a step
 */
public record OperatorContext(int partition, int partitions, StateStore state, Scratch scratch) {
    /** Whether this partition gets an input that is partitioned by no columns. */
    public boolean ownsEmptyKey() {
        return partition == 0;
    }
}
