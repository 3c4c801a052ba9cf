/** Incremental joins. They store their inputs, never their results, and hand out their output in bounded batches. */
package io.freshet.engine.join;
