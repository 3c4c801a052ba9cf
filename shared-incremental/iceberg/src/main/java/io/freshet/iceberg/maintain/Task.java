package io.freshet.iceberg.maintain;

/** Slow work for a table, which goes on while it is stepped. */
@FunctionalInterface
public interface Task {
    /** Does the I/O, on any thread, and returns what the coordinator's thread must then run. */
    Runnable run();
}
