package io.freshet.spark.execute;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import io.freshet.engine.stage.Channel;
import io.freshet.engine.stage.Route;
import io.freshet.engine.stage.StageWork;
import io.freshet.engine.stage.StepFacts;
import io.freshet.engine.stage.TaskReport;
import io.freshet.runtime.execute.StageExecutor;
import io.freshet.spark.function.CallPlans;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Future;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import org.apache.iceberg.util.SerializationUtil;
import org.apache.spark.HashPartitioner;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.rdd.ShuffledRDD;
import org.apache.spark.serializer.JavaSerializer;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.Tuple2;
import scala.reflect.ClassTag$;

/**
 * Runs each step as one Spark job, a chain of {@link Levels}. Only the tasks' reports come back to the driver.
 *
 * <p>Spark may run a task any number of times, since each attempt starts from the state that the step names. If it gives
 * up on one, the job is run again without the stage that failed, so that the other views go on.
 */
public final class SparkExecutor implements StageExecutor {
    private static final Logger LOG = LoggerFactory.getLogger(SparkExecutor.class);

    private final SparkSession session;
    private final JavaSparkContext spark;
    private final Worker.Setup setup;
    private final Pacer pacer;
    private final Shares shares;
    private Placement placement;
    private Set<String> retained = Set.of();
    private boolean used;

    /** Decides when a step may run. */
    public interface Pacer {
        /** Waits for the step's turn and runs it on this thread. The step gives the number of rows that it read. */
        void run(LongSupplier step);
    }

    /**
     * An executor for one taking of the lease.
     *
     * @param session has the functions that views may call
     * @param deployment tells the deployments of one application apart
     * @param memoryBytes the budget of each executor; absent for half its heap
     * @param probe absent unless the warehouse is local
     */
    public SparkExecutor(
            SparkSession session,
            String deployment,
            int partitions,
            @Nullable Long memoryBytes,
            @Nullable WarehouseProbe probe,
            Pacer pacer,
            Shares shares) {
        this(
                session,
                new Worker.Setup(deployment, UUID.randomUUID().toString(), Worker.MAIN_LANE, memoryBytes, probe),
                partitions,
                pacer,
                shares);
    }

    private SparkExecutor(SparkSession session, Worker.Setup setup, int partitions, Pacer pacer, Shares shares) {
        this.session = session;
        spark = new JavaSparkContext(session.sparkContext());
        this.pacer = pacer;
        this.shares = shares;
        this.setup = setup;
        placement = Placement.unplaced(partitions);
    }

    /** An executor of the same term and memory, whose steps take no turn among this one's. */
    public SparkExecutor beside(int partitions) {
        Worker.Setup side = new Worker.Setup(
                setup.deployment(), setup.termId(), UUID.randomUUID().toString(), setup.memoryBytes(), setup.probe());
        return new SparkExecutor(session, side, partitions, this::runAtOnce, new Shares());
    }

    /** A pooled thread has inherited some statement's job group, whose cancelling must not reach a sink. */
    private void runAtOnce(LongSupplier step) {
        Properties before = spark.sc().getLocalProperties();
        try {
            spark.sc().setLocalProperties(new Properties());
            long unused = step.getAsLong();
        } finally {
            spark.sc().setLocalProperties(before);
        }
    }

    @Override
    public int partitions() {
        return placement.owners().size();
    }

    @Override
    public boolean checkpointsEveryStep() {
        return true;
    }

    @Override
    public Outcome run(StepFacts facts, List<StageWork> stages) {
        Outcome outcome = new Outcome(new HashMap<>(), new HashMap<>());
        if (!Levels.of(stages, Set.of()).isEmpty()) {
            pacer.run(() -> {
                CallPlans calls = CallPlans.of(session, stages);
                runUntilDone(facts, calls, calls.sift(stages, outcome.failures()::put), outcome);
                return stages.stream()
                        .filter(work -> work.stage().source())
                        .flatMap(work -> outcome.reportsOf(work.stage().id()).stream())
                        .mapToLong(TaskReport::rows)
                        .sum();
            });
        }
        return outcome;
    }

    private void runUntilDone(StepFacts facts, CallPlans calls, List<StageWork> stages, Outcome outcome) {
        used = true;
        while (true) {
            try {
                for (Packet.Report report :
                        runJob(facts, calls, stages, outcome.failures().keySet())) {
                    outcome.reports()
                            .computeIfAbsent(report.stageId(), unused -> new ArrayList<>())
                            .add(report.report());
                    shares.add(report);
                }
                return;
            } catch (Exception e) {
                StageFailure failure =
                        Iterables.getFirst(Iterables.filter(Throwables.getCausalChain(e), StageFailure.class), null);
                if (failure == null) {
                    throw SparkOffload.failure(e);
                }
                outcome.failures().put(failure.stageId(), failure.asReported());
            }
        }
    }

    private List<Packet.Report> runJob(StepFacts facts, CallPlans calls, List<StageWork> stages, Set<String> failed) {
        List<List<StageWork>> levels = Levels.of(stages, failed);
        if (levels.isEmpty()) {
            return List.of();
        }
        Set<StageWork> running = Sets.newIdentityHashSet();
        levels.forEach(running::addAll);
        Map<String, Integer> ranks = new HashMap<>();
        stages.stream()
                .filter(running::contains)
                .forEach(work -> ranks.put(work.stage().id(), ranks.size()));
        Set<String> kept = new HashSet<>(retained);
        stages.forEach(work -> kept.add(work.stage().id()));
        placement = placement.spreadOver(Placement.executors(spark.sc()));
        RDD<Tuple2<Integer, Packet>> chain = null;
        for (List<StageWork> level : levels) {
            chain = new LevelRdd(
                    chain == null
                            ? spark.<Tuple2<Integer, Packet>>parallelize(List.of(), partitions())
                                    .rdd()
                            : shuffle(chain),
                    new Level(setup, facts, calls, level, channelsInto(level, stages), ranks, kept, placement.owners()),
                    placement);
            chain.setName(level.stream().map(work -> work.stage().id()).collect(Collectors.joining(", ")));
        }
        try {
            // As bytes, since the application's serializer may be Kryo.
            return requireNonNull(chain)
                    .toJavaRDD()
                    .map(packet -> SerializationUtil.serializeToBytes(packet._2()))
                    .collect()
                    .stream()
                    .map(SerializationUtil::<Packet.Report>deserializeFromBytes)
                    .toList();
        } finally {
            if (!spark.sc().isStopped()) {
                requireNonNull(chain).cleanShuffleDependencies(false);
            }
        }
    }

    private static List<Channel> channelsInto(List<StageWork> level, List<StageWork> stages) {
        Set<String> ids = Set.copyOf(Lists.transform(level, work -> work.stage().id()));
        return stages.stream()
                .flatMap(work -> work.stage().routes().stream())
                .map(Route::channel)
                .filter(channel -> ids.contains(channel.stageId()))
                .toList();
    }

    /** With no ordering and no combiner, Spark keeps the order of what one task sends to another. */
    private RDD<Tuple2<Integer, Packet>> shuffle(RDD<Tuple2<Integer, Packet>> packets) {
        return new ShuffledRDD<Integer, Packet, Packet>(
                        packets,
                        new HashPartitioner(partitions()),
                        ClassTag$.MODULE$.apply(Integer.class),
                        ClassTag$.MODULE$.apply(Packet.class),
                        ClassTag$.MODULE$.apply(Packet.class))
                .setSerializer(new JavaSerializer(spark.getConf()));
    }

    @Override
    public void retain(Set<String> stageIds) {
        retained = Set.copyOf(stageIds);
        shares.retain(retained);
    }

    /** Asks the executors to free the state, without waiting. One that no task reaches does so in the next term. */
    @Override
    public void close() {
        shares.retain(Set.of());
        Worker.Setup ended = setup;
        if (spark.isLocal()) {
            Worker.release(ended);
        } else if (used && !spark.sc().isStopped()) {
            try {
                Future<?> unused = spark.parallelize(List.of(), Math.max(partitions(), spark.defaultParallelism()))
                        .foreachPartitionAsync(nothing -> Worker.release(ended));
            } catch (RuntimeException e) {
                LOG.debug("Cannot free the executors' state", e);
            }
        }
    }
}
