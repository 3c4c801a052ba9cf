package io.freshet.runtime.maintain;

import io.freshet.engine.FreshetException;
import io.freshet.iceberg.read.TableImage;
import io.freshet.runtime.Progress;
import io.freshet.runtime.control.Goal;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A statement that waits for a {@link Goal}. The coordinator moves it on; any thread may watch it. */
final class Wait {
    private final Goal goal;
    private final @Nullable Vacuums vacuums;
    private final CompletableFuture<Map<String, ViewRows>> done = new CompletableFuture<>();
    private volatile Progress progress = new Progress("Waiting", 0, 0);

    private List<Job> jobs = List.of();
    private Map<Input, Long> needed = Map.of();
    private long ticket = -1;
    private long firstSourceRows;

    /** How many more times a sink may pass changes on to the views over its table. */
    private long hops;

    /** The first epoch that holds all that the statement waits for; negative until the inputs have been read. */
    private long epoch = -1;

    private long readEpoch = -1;
    private boolean awaitsTimers;

    Wait(Goal goal) {
        this.goal = goal;
        vacuums = goal.aim() == Goal.Aim.VACUUM || goal.aim() == Goal.Aim.VACUUM_FULL
                ? new Vacuums(goal.ids(), goal.aim() == Goal.Aim.VACUUM_FULL)
                : null;
    }

    /** For a read, it completes with the rows of the views that have any. */
    CompletableFuture<Map<String, ViewRows>> done() {
        return done;
    }

    Progress progress() {
        return progress;
    }

    private boolean strict() {
        return goal.aim() == Goal.Aim.REFRESH || goal.aim() == Goal.Aim.CATCH_UP || goal.aim() == Goal.Aim.FLUSH;
    }

    private boolean commits() {
        return goal.aim() == Goal.Aim.FLUSH || goal.aim() == Goal.Aim.CLOSE;
    }

    /** Fixes what is waited for, at the first call. */
    void begin(Term term) {
        if (ticket >= 0) {
            return;
        }
        Roster roster = term.roster();
        ticket = term.tickets().next();
        if (goal.aim() == Goal.Aim.SKIP_LOST) {
            try {
                goal.ids().forEach(id -> LostInput.skip(roster, id));
                term.checkpoints().changed();
            } catch (RuntimeException e) {
                done.completeExceptionally(e);
            }
        }
        firstSourceRows = term.stepper().sourceRows();
        Set<String> ids = roster.definitions().upstream(goal.ids(), false);
        jobs = roster.jobs().stream()
                .filter(job -> (goal.aim() != Goal.Aim.READ && goal.ids().isEmpty()) || ids.contains(job.id()))
                .toList();
        needed = new LinkedHashMap<>();
        for (Job job : jobs) {
            for (Input input : roster.inputsOf(job)) {
                if (strict()) {
                    input.demand(ticket);
                }
                if (strict() || input.isTable()) {
                    needed.put(input, input.demandedTicket());
                }
            }
            if (strict()) {
                job.trouble().retryNow();
                job.output().trouble().retryNow();
            }
            if (goal.aim() == Goal.Aim.FLUSH
                    && goal.ids().isEmpty()
                    && !roster.inputsFedBy(job).isEmpty()) {
                hops++;
            }
        }
        term.checkpoints().trouble().retryNow();
    }

    boolean awaitsTimers() {
        return awaitsTimers;
    }

    boolean wantsCheckpoint(Term term) {
        return epoch > term.checkpoints().recordedEpoch();
    }

    /** Completes the wait, fails it, or asks for what it needs next. Says whether it has got further. */
    boolean advance(Term term) {
        Roster roster = term.roster();
        if (ticket < 0) {
            return false;
        }
        if (goal.aim() == Goal.Aim.STOP) {
            return goal.ids().stream().noneMatch(roster::writes) && done.complete(Map.of());
        }
        if (goal.aim() == Goal.Aim.PAUSE) {
            return goal.ids().stream()
                            .flatMap(id -> roster.job(id).stream())
                            .noneMatch(job -> job.paused() && job.output().busy())
                    && done.complete(Map.of());
        }
        if (goal.aim() == Goal.Aim.NOTE) {
            term.checkpoints().amend();
            return done.complete(Map.of());
        }
        if (vacuums != null) {
            return vacuums.advance(roster, ticket, done);
        }
        jobs = jobs.stream().filter(job -> roster.job(job.id()).isPresent()).toList();
        needed.keySet().removeIf(input -> !roster.inputs().contains(input));
        Optional<FreshetException> failure = failure(term);
        if (failure.isPresent()) {
            return done.completeExceptionally(failure.get());
        }
        boolean further = false;
        if (epoch < 0) {
            progress = reading(term);
            if (!caughtUp()) {
                return false;
            }
            // The watermarks that the last rows have raised take effect in one more step.
            readEpoch = readEpoch < 0 ? term.stepper().epoch() : readEpoch;
            awaitsTimers = readEpoch == term.stepper().epoch() && term.timersDue();
            if (awaitsTimers) {
                return false;
            }
            readEpoch = -1;
            if (goal.aim() == Goal.Aim.READ || goal.aim() == Goal.Aim.REFRESH) {
                return done.complete(rows(term));
            }
            boolean settled = !term.checkpoints().unsaved()
                    && committing().noneMatch(job -> job.output().behind());
            epoch = settled ? 0 : term.stepper().epoch() + 1;
            further = true;
        }
        progress = new Progress("Committing", progress.doneRows(), 0);
        if (wantsCheckpoint(term) || !committed()) {
            return further;
        }
        if (hops-- > 0) {
            long next = term.tickets().next();
            needed.keySet().stream().filter(Input::isTable).toList().forEach(input -> {
                input.demand(next);
                needed.put(input, next);
            });
            epoch = -1;
            return true;
        }
        if (goal.aim() == Goal.Aim.CLOSE) {
            // A target may forget what it has taken before the next process starts.
            term.checkpoints().amend();
        }
        return done.complete(Map.of());
    }

    private Optional<FreshetException> failure(Term term) {
        Stream<Optional<FreshetException>> failures = Stream.of(
                epoch < 0 ? Optional.empty() : term.checkpoints().trouble().since(ticket));
        if (strict()) {
            failures = Stream.of(
                            needed.keySet().stream().map(input -> input.failureSince(ticket)),
                            jobs.stream().map(job -> job.failureSince(ticket)),
                            Stream.of(term.checkpoints().trouble().since(ticket)))
                    .flatMap(stream -> stream);
        }
        return failures.flatMap(Optional::stream).findFirst();
    }

    private boolean caughtUp() {
        boolean inputsRead = needed.entrySet().stream()
                .allMatch(need -> need.getKey().hasReached(need.getValue())
                        || (!strict() && need.getKey().error() != null));
        return inputsRead
                && jobs.stream().allMatch(job -> job.common() ? job.output().ready() : !strict());
    }

    private Stream<Job> committing() {
        return jobs.stream()
                .filter(job -> goal.ids().isEmpty() || goal.ids().contains(job.id()))
                .filter(job -> commits() && job.common() && !job.paused() && (strict() || job.error() == null));
    }

    private boolean committed() {
        if (strict() && !jobs.stream().allMatch(Job::common)) {
            epoch = -1;
            return false;
        }
        List<Job> waiting =
                committing().filter(job -> !job.output().hasCommitted(epoch)).toList();
        waiting.forEach(Job::commitSoon);
        return waiting.isEmpty();
    }

    private Progress reading(Term term) {
        long remaining = jobs.stream().mapToLong(Job::backlog).sum()
                + needed.keySet().stream().mapToLong(Input::backlog).sum();
        List<Job> behind = jobs.stream().filter(job -> !job.common()).toList();
        return behind.isEmpty()
                ? new Progress("Reading", term.stepper().sourceRows() - firstSourceRows, remaining)
                : new Progress(
                        "Backfilling", behind.stream().mapToLong(Job::rowsRead).sum(), remaining);
    }

    private Map<String, ViewRows> rows(Term term) {
        Map<String, ViewRows> rows = new HashMap<>();
        for (Job job : jobs) {
            TableImage image = job.image();
            if (goal.ids().contains(job.id()) && image != null) {
                String staleness = Health.staleness(term.roster(), job);
                long lag = term.lagMillis(job);
                rows.put(
                        job.id(),
                        job.common()
                                ? new ViewRows(
                                        job.output().table().image(),
                                        job.output().table().memoryRows(),
                                        staleness,
                                        lag)
                                : new ViewRows(image, List.of(), staleness, lag));
            }
        }
        return rows;
    }
}
