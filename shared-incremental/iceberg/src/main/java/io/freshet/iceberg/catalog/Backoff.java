package io.freshet.iceberg.catalog;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import java.util.concurrent.ThreadLocalRandom;

/** The wait between two tries of a commit: random, so that rivals part, and at most a quarter of a second. */
public final class Backoff {
    private Backoff() {}

    /** Waits after a try; the first is 1. */
    public static void pause(int attempt) {
        try {
            Thread.sleep(ThreadLocalRandom.current().nextLong(1, 2L << Math.min(attempt, 7)));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new FreshetException(ErrorCode.CANCELLED, "cancelled while waiting for the catalog", e);
        }
    }
}
