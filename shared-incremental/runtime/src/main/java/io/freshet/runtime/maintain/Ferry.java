package io.freshet.runtime.maintain;

import com.google.common.base.Throwables;
import com.google.common.collect.Iterables;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.stage.Dataflow;
import io.freshet.engine.stage.StageWork;
import io.freshet.engine.stage.StepFacts;
import io.freshet.engine.stage.TaskReport;
import io.freshet.runtime.control.OutboxRecord;
import io.freshet.runtime.definition.SinkDefinition;
import io.freshet.runtime.deployment.Deployment;
import io.freshet.runtime.execute.StageExecutor;
import io.freshet.runtime.outbox.ChangeFile;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Takes an outbox's entries to a table, in steps of the table's writer that run in the background, one at a time. */
final class Ferry {
    private final Output owner;
    private final Workshop workshop;
    private @Nullable StageExecutor executor;
    private int generation;
    private boolean busy;

    private record Ran(StageWork writer, StageExecutor.Outcome outcome) {}

    Ferry(Output owner, Workshop workshop) {
        this.owner = owner;
        this.workshop = workshop;
    }

    static List<ChangeFile> filesOf(List<OutboxRecord.Entry> entries) {
        return entries.stream().flatMap(entry -> entry.files().stream()).toList();
    }

    boolean busy() {
        return busy;
    }

    /** Brings the writer to an epoch, if a lane is free. The table must have no task until that has ended. */
    void start(SinkDefinition sink, TableOutput table, Outbox outbox, long epoch, Consumer<Throwable> onFailure) {
        if (!workshop.lanes().tryEnter(owner, sink.place().catalog())) {
            return;
        }
        busy = true;
        int started = generation;
        Output.Turn turn = new Output.Turn(epoch, true, true, true);
        LastStage writer = table.beginStep(turn);
        OutboxRecord due = outbox.durable();
        StageExecutor used = executor();
        EpochFiles.Hold hold = workshop.files().hold();
        StepFacts facts = new StepFacts(
                epoch, workshop.nowMillis() * 1000, true, workshop.files().store(), hold.prefix());
        Consumer<Runnable> ending = then -> {
            busy = false;
            workshop.lanes().leave(owner);
            workshop.files().release(hold);
            if (generation != started) {
                used.close();
                return;
            }
            try {
                then.run();
            } catch (RuntimeException e) {
                onFailure.accept(e);
            }
        };
        workshop.mailbox()
                .inBackground(
                        () -> run(used, facts, sink, writer.with(outbox.reading(sink.plan(), filesUpTo(epoch, due)))),
                        ran -> ending.accept(() -> {
                            List<TaskReport> reports = ran.outcome().reportsOf(writer.id());
                            workshop.files().written(reports);
                            writer.states().ran(ran.writer(), true, reports);
                            table.finishStep(turn, writer.reports(ran.outcome()));
                            owner.trouble().clear();
                        }),
                        failure -> ending.accept(() -> onFailure.accept(failure)));
    }

    private List<ChangeFile> filesUpTo(long epoch, OutboxRecord due) {
        List<OutboxRecord.Entry> entries = new ArrayList<>();
        for (long after = 0; after < epoch; ) {
            List<OutboxRecord.Entry> next =
                    due.next(after, workshop.deployment().control().documents());
            next.stream().filter(entry -> entry.epoch() <= epoch).forEach(entries::add);
            after = next.isEmpty() ? epoch : next.get(next.size() - 1).epoch();
        }
        return filesOf(entries);
    }

    private static Ran run(StageExecutor executor, StepFacts facts, SinkDefinition sink, LastStage writer) {
        Dataflow dataflow = new Dataflow();
        writer.addTo(dataflow, sink.id(), sink.plan().schema().types(), channel -> {});
        List<StageWork> stages = dataflow.stages().stream()
                .map(stage -> writer.work(stage, true, executor.partitions()).orElseThrow())
                .toList();
        StageExecutor.Outcome outcome = executor.run(facts, stages);
        Throwable failure = Iterables.getFirst(outcome.failures().values(), null);
        if (failure != null) {
            Throwables.throwIfUnchecked(failure);
            throw new FreshetException(ErrorCode.UNAVAILABLE, FreshetException.describe(failure), failure);
        }
        return new Ran(stages.get(stages.size() - 1), outcome);
    }

    private StageExecutor executor() {
        if (executor == null) {
            Deployment deployment = workshop.deployment();
            // Threads of its own, so that if they hang, no step lacks any.
            Executor threads = deployment.host().driver().isPresent()
                    ? Runnable::run
                    : deployment.threads().background();
            executor = deployment.host().sideExecutor(workshop.partitions(), threads, deployment.scratch());
        }
        return executor;
    }

    /** Frees the writer's state, unless a step is running. */
    void rest() {
        if (!busy) {
            stop();
        }
    }

    /** Frees the writer's state, and drops the outcome of a step that is running. */
    void stop() {
        generation++;
        if (executor != null && !busy) {
            executor.close();
        }
        executor = null;
    }
}
