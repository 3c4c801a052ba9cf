package io.freshet.engine.operator;

import io.freshet.engine.data.InputError;
import io.freshet.engine.source.Split;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One step as one partition of a stage sees it. Its values are the same on a rerun, but for the attempt. */
public interface Step {
    /** The step's number. Numbers rise, not always by one. */
    long epoch();

    /** The step's time, in microseconds since 1970. */
    long clockMicros();

    /** Whether the stage has never run before, so that its state is empty. */
    boolean first();

    /** Whether state is made durable when this step ends. What an operator holds elsewhere must be written by then. */
    boolean checkpoint();

    /** A name that no other run of any task has, for the files that this one writes. */
    String attempt();

    /** What a source stage reads in this partition, in order. */
    List<Split> splits();

    /** What the coordinator tells every partition of this stage for this step. */
    @Nullable
    Serializable command();

    /** Whether a failing expression fails the step, as in a one-off query, or is NULL and reported, as in a view. */
    boolean strict();

    void reportError(InputError error);

    /** Sets what this partition tells the coordinator when the step ends. */
    void report(Serializable report);
}
