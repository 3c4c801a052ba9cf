package io.freshet.engine.window;

import org.jspecify.annotations.Nullable;

/** A track that depends on the whole of a partition. It is brought up to date before the partition is swept. */
interface Summary extends Track {
    /**
     * Takes in the partition's changes, says there which rows they affect, and gives what to store.
     *
     * @param stored absent if the partition was empty
     */
    byte[] update(Partition partition, byte @Nullable [] stored);
}
