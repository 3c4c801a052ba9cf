package io.freshet.runtime.maintain;

/** How often something has been done, and how long that took in all. */
public record Timing(long count, long nanos) {
    static final Timing NONE = new Timing(0, 0);

    /** With one more, which began at this {@link System#nanoTime} and ends now. */
    Timing plusOneSince(long startNanos) {
        return new Timing(count + 1, nanos + System.nanoTime() - startNanos);
    }

    public double seconds() {
        return nanos / 1e9;
    }
}
