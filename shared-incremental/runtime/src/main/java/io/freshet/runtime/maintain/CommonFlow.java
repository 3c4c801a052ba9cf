package io.freshet.runtime.maintain;

import static java.util.Objects.requireNonNull;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.source.Source;
import io.freshet.sql.statement.ObjectKind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;

/** Steps the jobs that are at the common epoch, reading each input once for all of them. */
final class CommonFlow {
    static final String NAME = "common";
    /** The least time between steps that only the passing of time calls for. */
    private static final long TIMER_MILLIS = 100;

    private static final long SINK_OPENING_MILLIS = 3000;

    private final Roster roster;
    private final Stepper stepper;
    private final long stepRows;

    private final LongSupplier clock;
    private long lastStepMillis;

    CommonFlow(Roster roster, Stepper stepper, long stepRows, LongSupplier clock) {
        this.clock = clock;
        this.roster = roster;
        this.stepper = stepper;
        this.stepRows = stepRows;
    }

    /** Whether recovery has opened the table of every job, or given up on it for now. It waits only so long for a sink. */
    boolean ready() {
        for (Job job : roster.commonJobs()) {
            if (!job.output().ready()
                    && job.definition().kind() == ObjectKind.SINK
                    && clock.getAsLong() > job.behindSinceMillis() + SINK_OPENING_MILLIS) {
                roster.leaveBehind(job);
            }
        }
        return roster.commonJobs().stream().allMatch(job -> job.output().ready());
    }

    /** Runs a step if it is a checkpoint or there is something to do, and says whether it did. */
    boolean step(boolean checkpoint, boolean read, boolean awaited) {
        List<Input> pending = new ArrayList<>();
        for (Input input : roster.inputs()) {
            input.follow(roster.definitions(), roster.durable());
            // A log's progress takes a step even with no reader, so that it is recorded and then acknowledged.
            if (commonReaders(input).isEmpty() && !input.isLog()) {
                input.skip();
            } else if (input.pending() && read) {
                pending.add(input);
            }
        }
        Map<String, Stepper.Read> reads = new HashMap<>();
        Map<Input, String> ends = new LinkedHashMap<>();
        for (Input input : pending) {
            try {
                boolean inOrder = commonReaders(input).stream()
                        .anyMatch(job -> job.definition().plan().dependsOnOrder());
                Source source = requireNonNull(input.source(inOrder));
                Job.announce(commonReaders(input), input.id(), source);
                Source.Range range = input.next(source, Math.max(1, stepRows / pending.size()));
                reads.put(
                        input.id(), new Stepper.Read(source, range.splits(), !input.isTable(), input.completes(range)));
                ends.put(input, range.end());
            } catch (RuntimeException e) {
                readFailed(input, e);
            }
        }
        List<Job> jobs = roster.commonJobs();
        boolean timely = read && (awaited || clock.getAsLong() >= lastStepMillis + TIMER_MILLIS);
        if (!checkpoint
                && reads.isEmpty()
                && !(timely && isDue())
                && jobs.stream().noneMatch(job -> job.needsStep())) {
            return false;
        }
        lastStepMillis = clock.getAsLong();
        Stepper.Result result = stepper.step(NAME, jobs, reads, checkpoint, true);
        ends.forEach((input, end) -> {
            Throwable failure = result.failedReads().get(input.id());
            if (failure == null) {
                input.advance(end);
            } else {
                readFailed(input, failure);
            }
        });
        if (checkpoint) {
            roster.commonJobs().forEach(job -> job.reachedCommon(stepper.epoch()));
        }
        return true;
    }

    /** Whether a watermark or the clock has passed something that a step would close, free or expire. */
    boolean isDue() {
        return stepper.isDue(roster.commonJobs());
    }

    private List<Job> commonReaders(Input input) {
        return roster.readersOf(input.id()).stream().filter(Job::common).toList();
    }

    private void readFailed(Input input, Throwable failure) {
        if (input.isTable() && Trouble.is(failure, ErrorCode.HISTORY_LOST)) {
            commonReaders(input).forEach(job -> roster.rebuild(job, failure));
        } else {
            input.readFailed(failure);
        }
    }
}
