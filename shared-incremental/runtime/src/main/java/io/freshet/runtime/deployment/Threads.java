package io.freshet.runtime.deployment;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.freshet.runtime.Host;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A process's thread pools, or their stand-ins where the host runs all work. */
public final class Threads implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Threads.class);
    private static final long CLOSE_SECONDS = 10;

    private final List<ExecutorService> pools = new ArrayList<>();
    private final Executor steps;
    private final Executor queries;
    private final @Nullable Semaphore queryPlaces;
    private final int parallelism;
    private final Executor background;

    Threads(Host host, int parallelism) {
        Host.Driver driver = host.driver().orElse(null);
        steps = driver != null ? Runnable::run : own(Executors.newFixedThreadPool(parallelism, named("step")));
        queries = driver != null ? Runnable::run : own(Executors.newCachedThreadPool(named("query")));
        queryPlaces = driver != null ? null : new Semaphore(parallelism, true);
        this.parallelism = parallelism;
        background = driver != null ? driver::background : own(Executors.newCachedThreadPool(named("background")));
    }

    /** Daemon threads that load classes as Freshet does, whatever thread starts them. */
    public static ThreadFactory named(String name) {
        return new ThreadFactoryBuilder()
                .setNameFormat("freshet-" + name + "-%d")
                .setDaemon(true)
                .setThreadFactory(work -> {
                    Thread thread = new Thread(work);
                    thread.setContextClassLoader(Threads.class.getClassLoader());
                    return thread;
                })
                .build();
    }

    private ExecutorService own(ExecutorService pool) {
        pools.add(pool);
        return pool;
    }

    public Executor steps() {
        return steps;
    }

    public QueryTasks newQuery() {
        return new QueryTasks(queries, queryPlaces, parallelism);
    }

    public Executor background() {
        return background;
    }

    @Override
    public void close() {
        pools.forEach(ExecutorService::shutdownNow);
        try {
            for (ExecutorService pool : pools) {
                if (!pool.awaitTermination(CLOSE_SECONDS, TimeUnit.SECONDS)) {
                    LOG.warn("Some work has not stopped after {} s", CLOSE_SECONDS);
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
