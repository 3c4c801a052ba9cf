package io.freshet.engine.plan;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * A declared WATERMARK.
 *
 * @param delay how far it trails the column's greatest value, in the column's units
 * @param idleMillis if present, how long a partition or the whole relation may be silent before time goes on without it
 * @param maxSkewMicros how far ahead of the clock a timestamp may be and still move it; absent for a column of numbers
 */
public record Watermark(
        int column,
        long delay,
        @Nullable Long idleMillis,
        @Nullable Long maxSkewMicros) implements Serializable {}
