package io.freshet.spark.pipeline;

import static java.util.Objects.requireNonNull;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.spark.execute.JobProperties;
import io.freshet.spark.execute.SparkExecutor;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a streaming query running while there are steps, and gives each step its turn. Any thread may use it. */
final class Pipeline implements SparkExecutor.Pacer {
    private static final Logger LOG = LoggerFactory.getLogger(Pipeline.class);
    private static final long RESTART_SECONDS = 2;

    private final SparkSession spark;
    private final String name;
    private final Runnable flush;
    private final Runnable onStop;
    private final Turns turns = new Turns();
    private Pace pace;
    private @Nullable PipelineQuery query;
    private boolean closing;

    /**
     * A pipeline whose query has yet to start.
     *
     * @param onStop called when the query has ended unasked
     */
    Pipeline(SparkSession spark, String name, Pace pace, Runnable flush, Runnable onStop) {
        this.spark = spark;
        this.name = name;
        this.pace = pace;
        this.flush = flush;
        this.onStop = onStop;
    }

    /** Takes another trigger, with which a running query starts again. */
    synchronized void setPace(Pace newPace) {
        if (!newPace.equals(pace)) {
            pace = newPace;
            PipelineQuery old = query;
            if (old != null) {
                query = null;
                old.stop();
            }
            startUnlessOnDemand();
        }
    }

    synchronized void startUnlessOnDemand() {
        if (!pace.availableNow() && !closing) {
            start();
        }
    }

    private synchronized PipelineQuery start() {
        return query == null || (query.pace().availableNow() && query.ended().isDone()) ? startAnother() : query;
    }

    private synchronized PipelineQuery startAnother() {
        PipelineQuery started = new PipelineQuery(spark, name, pace, turns, flush);
        query = started;
        Future<?> unused = started.ended().whenCompleteAsync((nothing, failure) -> {
            if (stoppedByUser()) {
                onStop.run();
            } else if (failure != null && isRestarted(started)) {
                restartLater(failure);
            }
        });
        return started;
    }

    /** Whether an ended query is followed by another. */
    private synchronized boolean isRestarted(PipelineQuery ended) {
        return !closing && !ended.pace().availableNow() && ended.hasFailed();
    }

    private void restartLater(Throwable failure) {
        LOG.warn("The streaming query has failed, and will start again: {}", FreshetException.describe(failure));
        CompletableFuture.delayedExecutor(RESTART_SECONDS, TimeUnit.SECONDS).execute(this::restart);
    }

    private synchronized void restart() {
        try {
            if (query != null && isRestarted(query)) {
                startAnother();
            }
        } catch (Exception e) {
            // Scala throws checked exceptions without declaring them.
            restartLater(e);
        }
    }

    /** Whether the query has ended unasked. */
    synchronized boolean stoppedByUser() {
        return query != null && !query.isActive() && !closing && !query.pace().availableNow() && !query.hasFailed();
    }

    /** Runs the query until it ends for good. */
    void await() {
        try {
            while (!endsForGood(start())) {
                TimeUnit.SECONDS.sleep(RESTART_SECONDS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new FreshetException(ErrorCode.CANCELLED, "AWAIT was interrupted", e);
        }
    }

    private boolean endsForGood(PipelineQuery running) throws InterruptedException {
        try {
            running.ended().get();
            return true;
        } catch (ExecutionException e) {
            if (isRestarted(running)) {
                return false;
            }
            throw new FreshetException(
                    ErrorCode.UNAVAILABLE, FreshetException.describe(requireNonNull(e.getCause())), e.getCause());
        }
    }

    /** Runs work that may wait for steps. They do not wait for a trigger meanwhile. */
    <T> T promptly(Supplier<T> work) {
        int passes;
        synchronized (this) {
            passes = pace.stepwise() ? 0 : 1;
        }
        turns.pass(passes);
        try {
            return work.get();
        } finally {
            turns.pass(-passes);
        }
    }

    @Override
    public void run(LongSupplier step) {
        startUnlessOnDemand();
        Map<String, String> properties;
        try {
            properties = turns.begin().map(Turns.Batch::jobProperties).orElse(Map.of("spark.job.description", name));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new FreshetException(ErrorCode.CANCELLED, "the step was interrupted", e);
        }
        long rows = 0;
        try {
            rows = JobProperties.only(properties, spark.sparkContext(), step::getAsLong);
        } finally {
            turns.end(rows);
        }
    }

    /** Stops the query, and lets the last steps through without it. */
    void close() {
        PipelineQuery last;
        synchronized (this) {
            closing = true;
            last = query;
        }
        turns.pass(1);
        if (last != null) {
            last.stop();
        }
    }
}
