package io.freshet.spark.pipeline;

import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Where the coordinator, which runs steps, meets the streaming query, whose micro-batches admit them. A step runs only
 * within a micro-batch, unless it has been let through.
 */
final class Turns {
    private @Nullable Batch open;
    private boolean wanted;
    private boolean running;
    private int passes;

    /** A micro-batch that admits steps. */
    static final class Batch {
        private final Map<String, String> jobProperties;
        private long stepsLeft;
        private long rows;

        Batch(Map<String, String> jobProperties, long steps) {
            this.jobProperties = jobProperties;
            stepsLeft = steps;
        }

        /** What marks a Spark job as a part of this micro-batch. */
        Map<String, String> jobProperties() {
            return jobProperties;
        }
    }

    /** Waits for a turn, and gives its micro-batch if it has one. {@link #end} must follow. */
    synchronized Optional<Batch> begin() throws InterruptedException {
        wanted = true;
        notifyAll();
        try {
            while (passes == 0 && (open == null || open.stepsLeft == 0)) {
                wait();
            }
        } finally {
            wanted = false;
        }
        running = true;
        Optional<Batch> batch = Optional.ofNullable(open).filter(current -> current.stepsLeft > 0);
        batch.ifPresent(current -> current.stepsLeft--);
        return batch;
    }

    synchronized void end(long rows) {
        running = false;
        if (open != null) {
            open.rows += rows;
        }
        notifyAll();
    }

    /** Lets steps through with no micro-batch, until as many calls have taken that back with -1. */
    synchronized void pass(int change) {
        passes += change;
        notifyAll();
    }

    /** Says whether a step is waiting, after giving one this long to come. */
    synchronized boolean awaitWanted(Duration limit) throws InterruptedException {
        long deadline = System.nanoTime() + limit.toNanos();
        while (!wanted && deadline - System.nanoTime() > 0) {
            TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
        }
        return wanted;
    }

    /** Admits the batch's steps while some work runs, and then until the last has ended. Gives the rows that they read. */
    long admit(Batch batch, Runnable meanwhile) throws InterruptedException {
        synchronized (this) {
            open = batch;
            notifyAll();
        }
        try {
            meanwhile.run();
            synchronized (this) {
                batch.stepsLeft = Math.min(batch.stepsLeft, wanted ? 1 : 0);
                while (running || (wanted && batch.stepsLeft > 0)) {
                    wait();
                }
                return batch.rows;
            }
        } finally {
            synchronized (this) {
                open = null;
            }
        }
    }
}
