package io.freshet.testing;

import com.google.common.base.Stopwatch;
import com.google.common.base.Throwables;
import com.google.common.primitives.Longs;
import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import org.junit.jupiter.api.function.Executable;

/** Waits for what must come true by itself, through time-outs and back-offs. The longer it waits, the less often it looks. */
public final class Patience {
    private static final Duration LIMIT = Duration.ofMinutes(3);
    private static final long LEAST_PAUSE_MILLIS = 30;
    private static final long MOST_PAUSE_MILLIS = 1000;

    private Patience() {}

    /** Repeats a check until its assertions hold. Any other failure ends the wait. */
    public static void until(Executable check) {
        repeat(check, AssertionError.class);
    }

    /** Repeats a check until it passes, however it fails meanwhile. */
    public static void eventually(Executable check) {
        repeat(check, Throwable.class);
    }

    private static void repeat(Executable check, Class<? extends Throwable> notYet) {
        Stopwatch waited = Stopwatch.createStarted();
        while (true) {
            try {
                check.execute();
                return;
            } catch (Throwable failure) {
                if (!notYet.isInstance(failure)) {
                    Throwables.throwIfUnchecked(failure);
                    throw new IllegalStateException(failure);
                }
                if (waited.elapsed().compareTo(LIMIT) > 0) {
                    throw new AssertionError("it never came true: " + failure, failure);
                }
            }
            long pause = Longs.constrainToRange(waited.elapsed().toMillis() / 5, LEAST_PAUSE_MILLIS, MOST_PAUSE_MILLIS);
            Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(pause));
        }
    }
}
