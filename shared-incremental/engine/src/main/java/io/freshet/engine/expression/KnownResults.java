package io.freshet.engine.expression;

import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What a costly function has given for recent texts. Addresses, user agents and the like recur, and a look-up costs less
 * than a regular expression. Where texts do not recur, it stays out of the way for a while.
 */
final class KnownResults {
    private static final int MOST_BYTES = 4 << 20;
    private static final long OBJECT_BYTES = 64;
    private static final int CALLS_AT_REST = 1 << 20;

    private final Map<String, Optional<Object>> results = new HashMap<>();
    private long bytes;
    private long hits;
    private int resting;

    /** The function must be the same in every call, and its results must never be changed. */
    @Nullable
    Object get(String text, Function<String, @Nullable Object> function) {
        if (resting > 0) {
            resting--;
            return function.apply(text);
        }
        Optional<Object> known = results.get(text);
        if (known != null) {
            hits++;
            return known.orElse(null);
        }
        Object result = function.apply(text);
        results.put(text, Optional.ofNullable(result));
        bytes += bytesOf(text) + bytesOf(result);
        if (bytes > MOST_BYTES) {
            resting = hits < results.size() ? CALLS_AT_REST : 0;
            results.clear();
            bytes = 0;
            hits = 0;
        }
        return result;
    }

    private static long bytesOf(@Nullable Object value) {
        if (value instanceof Collection<?> parts) {
            return OBJECT_BYTES
                    + parts.stream().mapToLong(KnownResults::bytesOf).sum();
        }
        return OBJECT_BYTES + (value instanceof String text ? text.length() : 0);
    }
}
