package io.freshet.runtime.maintain;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.freshet.engine.data.InputError;
import io.freshet.engine.plan.Bound;
import io.freshet.engine.plan.Plan;
import io.freshet.engine.plan.Watermark;
import io.freshet.engine.source.Source;
import io.freshet.engine.source.Split;
import io.freshet.engine.source.SplitReader;
import io.freshet.engine.stage.Dataflow;
import io.freshet.engine.stage.Stage;
import io.freshet.engine.stage.StageWork;
import io.freshet.engine.stage.StepFacts;
import io.freshet.engine.stage.TaskReport;
import io.freshet.engine.time.EventTimes;
import io.freshet.runtime.deployment.Deployment;
import io.freshet.runtime.execute.StageExecutor;
import java.io.Serializable;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Runs one step of some jobs: it lays out their stages, has them executed, and books what they report. */
final class Stepper {
    private final Deployment deployment;
    private final StageExecutor executor;
    private final Roster roster;
    private final ErrorLog errors;
    private final EpochFiles files;
    private final Tally tally;
    private final SharedStages shared;
    private final Map<String, String> readerStages = new HashMap<>();
    private long epoch;
    private long sourceRows;
    private long firstReadNanos;
    private boolean unsaved;

    /**
     * What a step reads of a relation that none of its jobs makes.
     *
     * @param external whether it is a source, whose readers are worth keeping from step to step
     * @param complete whether it reaches an end of the relation
     */
    record Read(Source source, List<Split> splits, boolean external, boolean complete) {}

    /** How many rows a step read, and by relation id, why some reads failed and so count for nothing. */
    record Result(long rows, Map<String, Throwable> failedReads) {}

    Stepper(
            Deployment deployment,
            StageExecutor executor,
            Roster roster,
            ErrorLog errors,
            EpochFiles files,
            Tally tally) {
        this.tally = tally;
        this.deployment = deployment;
        this.executor = executor;
        this.roster = roster;
        this.errors = errors;
        this.files = files;
        shared = new SharedStages(roster, executor.partitions());
        epoch = roster.durable().epoch();
    }

    long epoch() {
        return epoch;
    }

    long sourceRows() {
        return sourceRows;
    }

    long firstReadNanos() {
        return firstReadNanos;
    }

    /** Whether there has been a step since this was last asked. */
    boolean takeUnsaved() {
        boolean was = unsaved;
        unsaved = false;
        return was;
    }

    /**
     * Runs a step. A job that fails in it is put back to the durable record.
     *
     * @param flow names this set of jobs from step to step
     * @param caughtUp whether the step leaves the jobs at the common epoch
     */
    Result step(String flow, List<Job> jobs, Map<String, Read> reads, boolean checkpoint, boolean caughtUp) {
        epoch++;
        unsaved = true;
        boolean saves = checkpoint || executor.checkpointsEveryStep();
        long nowMillis = deployment.nowMillis();
        moments(jobs, nowMillis).forEach((job, moment) -> job.time().begin(moment));
        shared.prune();
        if (flow.equals(CommonFlow.NAME)) {
            shared.match(jobs);
        }
        Output.Turn turn = new Output.Turn(epoch, saves, checkpoint, caughtUp);
        Layout layout = new Layout(flow, jobs, reads, turn);
        List<StageWork> stages = layout.work(saves);
        if (firstReadNanos == 0
                && reads.values().stream()
                        .anyMatch(read -> read.external() && !read.splits().isEmpty())) {
            firstReadNanos = System.nanoTime();
        }
        StepFacts facts = new StepFacts(epoch, nowMillis * 1000, saves, files.store(), files.prefix(epoch));
        StageExecutor.Outcome outcome = executor.run(facts, stages);

        long rows = 0;
        Map<String, Throwable> failures = new HashMap<>();
        for (StageWork work : stages) {
            Stage stage = work.stage();
            List<TaskReport> reports = outcome.reportsOf(stage.id());
            Optional.ofNullable(outcome.failures().get(stage.id()))
                    .ifPresent(failure ->
                            shared.relationsOf(stage.owner()).forEach(id -> failures.putIfAbsent(id, failure)));
            reports.forEach(report -> report.errors().forEach(this::noteErrors));
            Read read = reads.get(stage.owner());
            if (read != null) {
                long count = reports.stream().mapToLong(TaskReport::rows).sum();
                rows += count;
                // A view that is read from its table has had its rows counted.
                tally.addRows(stage.owner(), roster.input(stage.owner()).isPresent() ? count : 0);
                sourceRows += read.external() ? count : 0;
                List<EventTimes.Report> times = reports.stream()
                        .map(TaskReport::report)
                        .filter(EventTimes.Report.class::isInstance)
                        .map(EventTimes.Report.class::cast)
                        .toList();
                jobs.stream()
                        .filter(job -> !failures.containsKey(stage.owner())
                                && job.time().follows(stage.owner()))
                        .forEach(job -> job.time()
                                .read(
                                        stage.owner(),
                                        times,
                                        read.source().hasOrderedLanes(),
                                        read.complete(),
                                        nowMillis));
            } else if (shared.has(stage)) {
                files.written(reports);
                shared.ran(work, saves, reports);
            } else if (!stage.source()) {
                files.written(reports);
                layout.statesOf(stage).ran(work, saves, reports);
            }
        }
        for (Job job : jobs) {
            finish(job, turn, layout.lastOf(job.id()), failures.get(job.id()), outcome);
        }
        release();
        return new Result(rows, Map.copyOf(Maps.filterKeys(failures, reads::containsKey)));
    }

    private void noteErrors(String owner, List<InputError> found) {
        shared.relationsOf(owner).forEach(id -> tally.addErrors(id, errors.add(id, found, deployment.nowMillis())));
    }

    /** Whether a step of these jobs would have something to do even with no input. */
    boolean isDue(List<Job> jobs) {
        return moments(jobs, deployment.nowMillis()).entrySet().stream()
                .anyMatch(next -> next.getKey().time().isDue(next.getValue(), executor.partitions()));
    }

    /** The bounds of the timed jobs in a step now. A view's watermark reaches only the jobs that share its step. */
    private Map<Job, Timekeeper.Moment> moments(List<Job> jobs, long nowMillis) {
        Map<Job, Timekeeper.Moment> moments = new LinkedHashMap<>();
        for (Job job : jobs) {
            if (job.time().isTimed()) {
                moments.put(
                        job,
                        job.time()
                                .propose(
                                        leaf -> roster.input(leaf.relationId())
                                                .map(input -> job.time()
                                                        .watermark(
                                                                input.id(),
                                                                requireNonNull(input.watermark()),
                                                                job.common() && input.drained(),
                                                                nowMillis))
                                                .or(() -> roster.job(leaf.relationId())
                                                        .map(moments::get)
                                                        .map(view ->
                                                                view.columns().get(leaf.column())))
                                                .orElse(Bound.NONE),
                                        nowMillis));
            }
        }
        return moments;
    }

    private void finish(
            Job job, Output.Turn turn, LastStage last, @Nullable Throwable failure, StageExecutor.Outcome outcome) {
        if (!job.output().isOpen()) {
            return;
        }
        job.stepped(epoch);
        job.definition()
                .plan()
                .schedule()
                .operators()
                .keySet()
                .forEach(operator -> job.time().ran(operator, outcome.reportsOf(Dataflow.stageOf(job.id(), operator))));
        if (failure != null) {
            roster.fail(job, failure);
            return;
        }
        tally.addRows(
                job.id(),
                outcome.reportsOf(last.id()).stream()
                        .mapToLong(TaskReport::takenRows)
                        .sum());
        List<Serializable> reports = last.reports(outcome);
        if (!reports.isEmpty()) {
            job.timeline().changed();
        }
        try {
            job.output().finishStep(turn, reports);
        } catch (RuntimeException e) {
            roster.fail(job, e);
        }
    }

    /** Frees the stages of jobs that are gone or closed, and the readers that no flow uses. */
    void release() {
        Set<String> used = new HashSet<>();
        Set<String> kept = new HashSet<>();
        for (Job job : roster.jobs()) {
            if (job.output().isOpen()) {
                kept.addAll(job.states().stageIds());
                kept.addAll(job.output().stageIds());
                job.definition()
                        .inputs()
                        .forEach(id -> used.add((job.common() ? CommonFlow.NAME : job.id()) + "<" + id));
            }
        }
        readerStages.keySet().retainAll(used);
        kept.addAll(readerStages.values());
        shared.prune();
        shared.substitute(kept);
        executor.retain(kept);
    }

    /** The stages of one step. */
    private final class Layout {
        private final Dataflow dataflow = new Dataflow();
        private final Map<String, Dataflow.Feed> feeds = new HashMap<>();
        private final Map<String, List<Split>> splits = new HashMap<>();
        private final Map<String, LastStage> lastStages = new HashMap<>();

        Layout(String flow, List<Job> jobs, Map<String, Read> reads, Output.Turn turn) {
            Dataflow.columnsRead(Lists.transform(jobs, job -> job.definition().plan()))
                    .forEach((id, columns) -> addInput(
                            flow + "<" + id,
                            id,
                            columns,
                            reads.get(id),
                            jobs.stream().anyMatch(job -> job.time().follows(id))));
            jobs.forEach(job -> addJob(job, turn));
        }

        private void addInput(String name, String id, List<Integer> columns, @Nullable Read read, boolean timed) {
            Watermark watermark = timed ? roster.input(id).map(Input::watermark).orElse(null) : null;
            String stageId = name
                    + columns
                    + (watermark == null ? "" : "@")
                    // A source whose options have changed is another object, and must not get the old one's readers.
                    + (read != null && read.external() ? "#" + System.identityHashCode(read.source()) : "");
            feeds.put(id, new Dataflow.Feed(stageId, columns));
            if (read != null && !read.splits().isEmpty()) {
                SplitReader.Factory readers = read.source().readers(columns);
                if (watermark == null) {
                    dataflow.addSource(stageId, id, readers);
                } else {
                    dataflow.addSourceStage(
                            stageId,
                            id,
                            new EventTimes(
                                    readers,
                                    watermark,
                                    columns.indexOf(watermark.column()),
                                    read.source().hasOrderedLanes()));
                }
                splits.put(stageId, read.splits());
                if (read.external()) {
                    readerStages.put(name, stageId);
                }
            }
        }

        private void addJob(Job job, Output.Turn turn) {
            Plan plan = job.definition().plan();
            LastStage last = job.output().beginStep(turn);
            lastStages.put(job.id(), last);
            last.addTo(
                    dataflow,
                    job.id(),
                    plan.schema().types(),
                    channel -> dataflow.addPlan(job.id(), plan, feeds, shared.of(job), channel));
            feeds.put(
                    job.id(),
                    new Dataflow.Feed(
                            last.id(),
                            IntStream.range(0, plan.schema().size()).boxed().toList()));
        }

        LastStage lastOf(String jobId) {
            return requireNonNull(lastStages.get(jobId));
        }

        StageStates statesOf(Stage stage) {
            LastStage last = lastOf(stage.owner());
            return last.id().equals(stage.id())
                    ? last.states()
                    : roster.job(stage.owner()).orElseThrow().states();
        }

        List<StageWork> work(boolean checkpoint) {
            return dataflow.stages().stream()
                    .map(stage -> workOf(stage, checkpoint))
                    .toList();
        }

        private StageWork workOf(Stage stage, boolean checkpoint) {
            List<Split> read = splits.get(stage.id());
            if (read != null) {
                return StageWork.fresh(stage, read, false, executor.partitions());
            }
            if (shared.has(stage)) {
                return shared.work(stage, checkpoint);
            }
            Job job = roster.job(stage.owner()).orElseThrow();
            for (int operator : job.definition().plan().schedule().operators().keySet()) {
                if (stage.id().equals(Dataflow.stageOf(job.id(), operator))) {
                    return job.states()
                            .work(
                                    stage,
                                    checkpoint,
                                    job.time().mustRun(operator, executor.partitions()),
                                    job.time().marks(operator));
                }
            }
            return lastOf(job.id())
                    .work(stage, checkpoint, executor.partitions())
                    .orElseGet(() -> job.states().work(stage, checkpoint, false, null));
        }
    }
}
