package io.freshet.engine.expression;

import io.freshet.engine.data.Column;

/** Computes one call for a batch of rows. {@link Kernels} makes one from a function of a row. */
@FunctionalInterface
public interface Kernel {
    /** A column of the batch's size. For a strict function it is NULL wherever the batch skips a row. */
    Column apply(Batch batch);
}
