package io.freshet.engine.data;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the batches that one thread makes. A batch has a bounded number of rows, but each of its values may be large, so
 * that one query could otherwise fill the heap before any budget had counted it.
 */
public final class BatchLimit {
    /** Up to this much is always allowed, and costs no look at the thread's limit. */
    private static final long FREE_BYTES = 32 << 20;

    private static final ThreadLocal<Long> LIMIT = ThreadLocal.withInitial(() -> Long.MAX_VALUE);

    private BatchLimit() {}

    /** Does work in which a batch of more than this many bytes fails. */
    public static <T extends @Nullable Object> T within(long bytes, Supplier<T> work) {
        long outer = LIMIT.get();
        LIMIT.set(bytes);
        try {
            return work.get();
        } finally {
            LIMIT.set(outer);
        }
    }

    /** Fails if this thread may not make a batch of this size. */
    public static void check(long bytes) {
        if (bytes > FREE_BYTES && bytes > LIMIT.get()) {
            throw new FreshetException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "one batch of the statement's values takes more than %d MiB, the limit for one query"
                            .formatted(Math.max(FREE_BYTES, LIMIT.get()) >> 20));
        }
    }
}
