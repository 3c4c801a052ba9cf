package io.freshet.engine.source;

import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.data.InputError;
import java.io.Serializable;
import java.util.List;
import java.util.function.Consumer;

/** Reads splits in one partition. It lives from step to step, so it may keep connections and read ahead. */
public interface SplitReader extends AutoCloseable {
    /**
     * The changes in all these splits, in order within each lane. It throws, within a bounded time, if it cannot read all
     * of them; the reader is then discarded.
     */
    DeltaStream read(List<Split> splits, Consumer<InputError> errors);

    @Override
    default void close() {}

    /** Makes readers in whichever process runs the tasks. */
    @FunctionalInterface
    interface Factory extends Serializable {
        SplitReader create();
    }
}
