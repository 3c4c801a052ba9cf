package io.freshet.spark.pipeline;

import static java.util.Objects.requireNonNull;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.runtime.deployment.Threads;
import io.freshet.spark.bridge.Scala;
import io.freshet.spark.bridge.SparkErrors;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.datasources.v2.MicroBatchScanExec;
import org.apache.spark.sql.streaming.DataStreamWriter;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.StreamingQueryException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One run of the Structured Streaming query whose micro-batches are the pipeline's steps. */
final class PipelineQuery {
    private static final Logger LOG = LoggerFactory.getLogger(PipelineQuery.class);
    private static final Map<String, PipelineQuery> STARTING = new ConcurrentHashMap<>();
    private static final Duration POLL = Duration.ofMillis(200);
    static final List<String> JOB_PROPERTIES = List.of(
            "spark.job.description",
            "spark.scheduler.pool",
            "spark.sql.execution.id",
            "sql.streaming.queryId",
            "streaming.sql.batchId");

    private final SparkSession spark;
    private final Pace pace;
    private final Turns turns;
    private final Runnable flush;
    private final CompletableFuture<StreamingQuery> query = new CompletableFuture<>();
    private final CompletableFuture<Void> ended = new CompletableFuture<>();

    /**
     * Starts the query.
     *
     * @param flush returns when all that the sources hold now is committed
     */
    PipelineQuery(SparkSession spark, String name, Pace pace, Turns turns, Runnable flush) {
        this.spark = spark;
        this.pace = pace;
        this.turns = turns;
        this.flush = flush;
        String id = UUID.randomUUID().toString();
        Path log = Path.of(System.getProperty("java.io.tmpdir"), "freshet-ticks-" + id);
        STARTING.put(id, this);
        try {
            DataStreamWriter<Row> writer = spark.readStream()
                    .format(Ticks.class.getName())
                    .option(Ticks.QUERY_OPTION, id)
                    .load()
                    .writeStream()
                    .queryName(freeName(name))
                    .trigger(pace.trigger())
                    .foreachBatch((VoidFunction2<Dataset<Row>, Long>) (ticks, batchId) -> runBatch());
            Scala.call(writer, "option", "checkpointLocation", log.toUri().toString());
            query.complete(writer.start());
        } catch (TimeoutException e) {
            throw new FreshetException(ErrorCode.UNAVAILABLE, "cannot start the streaming query: " + e, e);
        } finally {
            STARTING.remove(id);
        }
        Threads.named("query-watch").newThread(() -> watch(log)).start();
    }

    static PipelineQuery starting(String id) {
        return requireNonNull(STARTING.get(id), "Only Freshet reads its ticks");
    }

    private String freeName(String name) {
        Set<String> taken = Arrays.stream(spark.streams().active())
                .map(StreamingQuery::name)
                .collect(Collectors.toSet());
        String free = name;
        for (int number = 2; taken.contains(free); number++) {
            free = name + "_" + number;
        }
        return free;
    }

    Pace pace() {
        return pace;
    }

    /** Completes when the query has ended, for whatever reason. */
    CompletableFuture<Void> ended() {
        return ended;
    }

    boolean isActive() {
        return query.join().isActive();
    }

    /** Whether the query has ended with an error, while Spark goes on. */
    boolean hasFailed() {
        return query.join().exception().isDefined() && !spark.sparkContext().isStopped();
    }

    boolean hasWork() {
        try {
            return turns.awaitWanted(POLL);
        } catch (InterruptedException e) {
            throw SparkErrors.unchecked(e);
        }
    }

    private void runBatch() throws InterruptedException {
        Map<String, String> properties = new HashMap<>();
        JOB_PROPERTIES.forEach(name -> properties.put(name, spark.sparkContext().getLocalProperty(name)));
        long rows = pace.stepwise()
                ? turns.admit(new Turns.Batch(properties, 1), () -> {})
                : turns.admit(new Turns.Batch(properties, Long.MAX_VALUE), this::catchUp);
        // Spark takes a micro-batch's input rows from the metric of its scan.
        QueryExecution batch = (QueryExecution) Scala.call(Scala.call(query.join(), "streamingQuery"), "lastExecution");
        Scala.findAll(batch.executedPlan(), MicroBatchScanExec.class)
                .forEach(scan -> scan.longMetric("numOutputRows").add(rows));
    }

    /** A failing source or sink ends only a query that must catch up; any other goes on with the rest. */
    private void catchUp() {
        try {
            flush.run();
        } catch (FreshetException e) {
            if (Thread.interrupted()) {
                throw SparkErrors.unchecked(new InterruptedException());
            }
            if (pace.availableNow()) {
                throw e;
            }
            LOG.warn("A micro-batch is incomplete: {}", e.getMessage());
        }
    }

    private void watch(Path log) {
        Throwable failure = null;
        try {
            query.join().awaitTermination();
        } catch (StreamingQueryException e) {
            failure = e.getCause();
        }
        try {
            MoreFiles.deleteRecursively(log, RecursiveDeleteOption.ALLOW_INSECURE);
        } catch (IOException e) {
            LOG.debug("Cannot remove {}", log, e);
        }
        if (failure == null) {
            ended.complete(null);
        } else {
            ended.completeExceptionally(failure);
        }
    }

    void stop() {
        try {
            query.join().stop();
        } catch (TimeoutException | RuntimeException e) {
            // Once Spark is stopping, this only marks the query, which needs a moment to notice.
            LOG.debug("Cannot wait for the streaming query", e);
            ended.exceptionally(failure -> null)
                    .completeOnTimeout(null, 5, TimeUnit.SECONDS)
                    .join();
        }
    }
}
