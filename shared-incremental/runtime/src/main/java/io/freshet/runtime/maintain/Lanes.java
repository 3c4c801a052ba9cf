package io.freshet.runtime.maintain;

import java.util.HashMap;
import java.util.Map;
import java.util.function.LongSupplier;

/**
 * Limits how many sinks write their tables in the background at once, and so the memory that they take. One that has been
 * at it for long no longer counts, as it may be hanging.
 */
final class Lanes {
    private static final long COUNTED_MILLIS = 2000;

    private final int limit;
    private final LongSupplier clock;
    private final Map<Output, Long> started = new HashMap<>();

    Lanes(int limit, LongSupplier clock) {
        this.limit = limit;
        this.clock = clock;
    }

    boolean tryEnter(Output output) {
        if (inUse() >= limit) {
            return false;
        }
        started.put(output, clock.getAsLong());
        return true;
    }

    void leave(Output output) {
        started.remove(output);
    }

    long inUse() {
        long now = clock.getAsLong();
        return started.values().stream()
                .filter(millis -> now < millis + COUNTED_MILLIS)
                .count();
    }
}
