package io.freshet.runtime.execute;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.memory.DeltaBuffer;
import io.freshet.engine.memory.Scratch;
import io.freshet.engine.stage.Route;
import io.freshet.engine.stage.StageRunners;
import io.freshet.engine.stage.StageWork;
import io.freshet.engine.stage.StepFacts;
import io.freshet.engine.stage.TaskOutput;
import io.freshet.engine.stage.TaskReport;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs stages on this process's threads. A stage starts as soon as all that feed it have ended. */
public final class LocalExecutor implements StageExecutor {
    private final int partitions;
    private final Executor threads;
    private final Scratch scratch;
    private final BooleanSupplier cancelled;
    private final long stageBytes;
    private final StageRunners runners;

    /** An executor whose tasks fail, between two batches, once {@code cancelled} holds. */
    public LocalExecutor(int partitions, Executor threads, Scratch scratch, BooleanSupplier cancelled) {
        this(partitions, threads, scratch, cancelled, Long.MAX_VALUE);
    }

    /** The same, where a stage also fails if it gives more than this many bytes of rows in one step. */
    public LocalExecutor(
            int partitions, Executor threads, Scratch scratch, BooleanSupplier cancelled, long stageBytes) {
        this.stageBytes = stageBytes;
        this.partitions = partitions;
        this.threads = threads;
        this.scratch = scratch;
        this.cancelled = cancelled;
        runners = new StageRunners(scratch);
    }

    @Override
    public int partitions() {
        return partitions;
    }

    @Override
    public boolean checkpointsEveryStep() {
        return false;
    }

    @Override
    public Outcome run(StepFacts facts, List<StageWork> stages) {
        Map<String, Set<StageRun>> producers = new HashMap<>();
        List<StageRun> runs = new ArrayList<>();
        for (StageWork work : stages) {
            StageRun run = new StageRun(
                    facts, work, List.copyOf(producers.getOrDefault(work.stage().id(), Set.of())));
            runs.add(run);
            for (Route route : work.stage().routes()) {
                producers
                        .computeIfAbsent(route.channel().stageId(), unused -> new LinkedHashSet<>())
                        .add(run);
            }
        }
        try {
            all(runs.stream().map(StageRun::schedule).toList()).join();
        } finally {
            runs.forEach(StageRun::discardOutput);
        }
        Map<String, List<TaskReport>> reports = new HashMap<>();
        Map<String, Throwable> failures = new LinkedHashMap<>();
        for (StageRun run : runs) {
            Throwable failure = run.failure.get();
            if (failure == null) {
                reports.put(run.work.stage().id(), List.copyOf(run.reports.values()));
            } else {
                failures.put(run.work.stage().id(), failure);
            }
        }
        return new Outcome(reports, failures);
    }

    private static CompletableFuture<Void> all(List<CompletableFuture<Void>> futures) {
        return CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new));
    }

    @Override
    public void retain(Set<String> stageIds) {
        runners.retain(stageIds);
    }

    @Override
    public void close() {
        runners.close();
    }

    /** One stage in one step. */
    private final class StageRun {
        private final StepFacts facts;
        private final StageWork work;
        private final List<StageRun> producers;
        private final List<Exchange> outputs =
                Stream.generate(() -> new Exchange(scratch)).limit(partitions).toList();
        private final Map<Integer, TaskReport> reports = Collections.synchronizedMap(new TreeMap<>());
        private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
        private final AtomicLong outputBytes = new AtomicLong();
        private CompletableFuture<Void> ended = new CompletableFuture<>();
        private volatile boolean skipped;

        StageRun(StepFacts facts, StageWork work, List<StageRun> producers) {
            this.facts = facts;
            this.work = work;
            this.producers = producers;
        }

        CompletableFuture<Void> schedule() {
            ended = all(producers.stream().map(producer -> producer.ended).toList())
                    .thenCompose(unused -> start())
                    .thenRun(() -> {
                        if (failure.get() != null) {
                            discardOutput();
                        }
                    });
            return ended;
        }

        private boolean spoilsConsumers() {
            return skipped || (failure.get() != null && (!work.stage().source() || facts.store() == null));
        }

        private CompletableFuture<Void> start() {
            skipped = producers.stream().anyMatch(StageRun::spoilsConsumers);
            List<CompletableFuture<Void>> tasks = new ArrayList<>();
            for (int index = 0; index < partitions && !skipped; index++) {
                int partition = index;
                List<List<DeltaBuffer>> inputs = IntStream.range(0, work.stage().inputs())
                        .mapToObj(input -> producers.stream()
                                .flatMap(producer -> producer.outputs.stream())
                                .flatMap(output -> output.find(work.stage().id(), input, partition))
                                .toList())
                        .toList();
                if (work.runsWithoutInput(partition) || inputs.stream().anyMatch(buffers -> !buffers.isEmpty())) {
                    tasks.add(CompletableFuture.runAsync(() -> runTask(partition, inputs), threads));
                }
            }
            return all(tasks);
        }

        private void runTask(int partition, List<List<DeltaBuffer>> buffers) {
            List<DeltaStream> inputs = buffers.stream()
                    .map(parts -> DeltaStream.concat(parts, DeltaBuffer::drain).map(this::unlessCancelled))
                    .toList();
            try (TaskOutput output = runners.run(facts, work, partition, inputs)) {
                for (TaskOutput.Parcel parcel = output.next(); parcel != null; parcel = output.next()) {
                    outputs.get(partition).add(unlessCancelled(parcel));
                    if (outputBytes.addAndGet(parcel.delta().retainedBytes()) > stageBytes) {
                        throw new FreshetException(
                                ErrorCode.LIMIT_EXCEEDED,
                                "the statement's intermediate rows take more than %d MiB, the limit for one query; add a filter"
                                        .formatted(stageBytes >> 20));
                    }
                }
                reports.put(partition, output.finish());
            } catch (RuntimeException | StackOverflowError | OutOfMemoryError e) {
                failure.compareAndSet(null, e);
            }
        }

        private <T> T unlessCancelled(T value) {
            if (cancelled.getAsBoolean()) {
                throw new FreshetException(ErrorCode.CANCELLED, "the statement was cancelled");
            }
            return value;
        }

        void discardOutput() {
            outputs.forEach(Exchange::close);
        }
    }
}
