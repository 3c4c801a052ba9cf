package io.freshet.faults;

import java.time.Duration;

/** Waits for what must come true by itself, through time-outs and back-offs. */
final class Patience {
    private static final Duration LIMIT = Duration.ofMinutes(3);
    private static final long PAUSE_MILLIS = 1000;

    private Patience() {}

    /** A check that makes assertions. */
    interface Check {
        void run() throws Exception;
    }

    /** Repeats a check until its assertions hold. Any other failure ends the wait. */
    static void until(Check check) throws Exception {
        long deadline = System.nanoTime() + LIMIT.toNanos();
        while (true) {
            try {
                check.run();
                return;
            } catch (AssertionError notYet) {
                if (System.nanoTime() > deadline) {
                    throw notYet;
                }
                Thread.sleep(PAUSE_MILLIS);
            }
        }
    }
}
