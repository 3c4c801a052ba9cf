package io.freshet.engine.source;

import java.io.Serializable;

/** A bounded, repeatable piece of a source. */
public interface Split extends Serializable {
    /** Splits of one lane are read by one task, in order, and by the same partition from step to step. Not negative. */
    int lane();
}
