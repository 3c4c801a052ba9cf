package io.freshet.spark.stream;

import io.freshet.spark.bridge.TextOffset;
import java.time.Duration;
import java.util.function.Supplier;
import org.apache.spark.sql.connector.read.streaming.Offset;

/** Where a stream ends now. Spark asks every few milliseconds, so the answer is kept for a while. */
final class StreamEnd {
    private static final long POLL_NANOS = Duration.ofMillis(250).toNanos();

    private final Supplier<String> poll;
    private String end = "";
    private long nextPollNanos = System.nanoTime();
    private boolean fixed;

    StreamEnd(Supplier<String> poll) {
        this.poll = poll;
    }

    /** Keeps the end where it is now. */
    void fix() {
        end = poll.get();
        fixed = true;
    }

    Offset offset() {
        if (!fixed && System.nanoTime() - nextPollNanos >= 0) {
            end = poll.get();
            nextPollNanos = System.nanoTime() + POLL_NANOS;
        }
        return new TextOffset(end);
    }
}
