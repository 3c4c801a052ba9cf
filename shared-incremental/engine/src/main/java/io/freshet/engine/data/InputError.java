package io.freshet.engine.data;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * A message or value that could not be used.
 *
 * @param origin where it came from, such as a topic, partition and offset; it is the same in a replay
 * @param column the column whose value was bad; absent for a broken message
 * @param payload the whole message, or the operands of the expression that failed
 */
public record InputError(String origin, @Nullable String column, String reason, String payload)
        implements Serializable {}
