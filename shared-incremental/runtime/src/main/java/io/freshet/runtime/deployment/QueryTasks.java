package io.freshet.runtime.deployment;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * Runs the tasks of one query. All queries together have a fixed number of places, which bounds what they take from
 * maintenance. A task gives way between two batches, so a long query slows the others but never stops them.
 */
public final class QueryTasks implements Executor {
    private final Executor threads;
    private final @Nullable Semaphore places;
    private final int mostWorkers;
    private final Queue<Runnable> waiting = new ArrayDeque<>();
    private int workers;

    /** With no places, each task goes straight to the threads. */
    QueryTasks(Executor threads, @Nullable Semaphore places, int mostWorkers) {
        this.threads = threads;
        this.places = places;
        this.mostWorkers = mostWorkers;
    }

    @Override
    public void execute(Runnable task) {
        Semaphore shared = places;
        if (shared == null) {
            threads.execute(task);
        } else if (needsWorker(task)) {
            threads.execute(() -> work(shared));
        }
    }

    /** Lets the tasks that wait for a place go first. Only a running task may call this. */
    public void giveWay() {
        if (places != null && places.hasQueuedThreads()) {
            places.release();
            places.acquireUninterruptibly();
        }
    }

    private void work(Semaphore shared) {
        shared.acquireUninterruptibly();
        try {
            for (Runnable task = next(); task != null; task = next()) {
                task.run();
                giveWay();
            }
        } finally {
            shared.release();
        }
    }

    private synchronized boolean needsWorker(Runnable task) {
        waiting.add(task);
        if (workers == mostWorkers) {
            return false;
        }
        workers++;
        return true;
    }

    private synchronized @Nullable Runnable next() {
        Runnable task = waiting.poll();
        if (task == null) {
            workers--;
        }
        return task;
    }
}
