package io.freshet.runtime.maintain;

import static java.util.Objects.requireNonNull;

import io.freshet.runtime.Statistics;
import io.freshet.runtime.control.Control;
import io.freshet.runtime.control.EpochRecord;
import io.freshet.runtime.control.Status;
import io.freshet.runtime.definition.Definitions;
import io.freshet.runtime.deployment.Deployment;
import io.freshet.runtime.execute.StageExecutor;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Maintenance from one taking of the lease to its loss. It starts from the durable record, and owns nothing else. */
final class Term implements AutoCloseable {
    /** How long a sink that has written its table waits for the others, so that one record serves them all. */
    private static final long AMENDMENT_MILLIS = 500;

    private final Deployment deployment;
    private final Mailbox mailbox;
    private final Tickets tickets = new Tickets();
    private final Tally tally = new Tally();
    private final StageExecutor executor;
    private final ErrorLog errors;
    private final Roster roster;
    private final Stepper stepper;
    private final CommonFlow common;
    private final CatchUp catchUp;
    private final Checkpoints checkpoints;
    private final Housekeeping housekeeping;
    private final EpochFiles files;
    private final Lanes lanes;
    private final Rounds rounds;
    private long amendedMillis;
    private volatile Overview overview = Overview.NONE;

    Term(Deployment deployment, Leaseholder leaseholder, Mailbox mailbox) {
        this.deployment = deployment;
        this.mailbox = mailbox;
        Control control = deployment.control();
        String recordFile = leaseholder.verify().recordFile();
        EpochRecord record =
                recordFile == null ? EpochRecord.NONE : control.documents().read(recordFile, EpochRecord.class);
        errors = ErrorLog.of(record, control.documents());
        files = new EpochFiles(deployment, leaseholder.term(), record.epoch());
        Stream.concat(record.files().stream(), Stream.ofNullable(recordFile)).forEach(files::written);
        executor = deployment
                .host()
                .executor(
                        deployment.settings().parallelism(),
                        deployment.threads().steps(),
                        deployment.scratch());
        lanes = new Lanes(Math.max(4, executor.partitions()), deployment::nowMillis);
        rounds = new Rounds(deployment::nowMillis);
        roster = new Roster(
                new Workshop(deployment, tickets, mailbox, files, lanes, tally, executor.partitions()), record);
        roster.follow(control.latest().definitions());
        stepper = new Stepper(deployment, executor, roster, errors, files, tally);
        common = new CommonFlow(roster, stepper, deployment.host().stepRows(), deployment::nowMillis);
        catchUp = new CatchUp(roster, stepper, deployment.host().stepRows());
        checkpoints = new Checkpoints(deployment, leaseholder, roster, errors, files, tickets);
        housekeeping = new Housekeeping(deployment);
        overview = survey();
    }

    Tickets tickets() {
        return tickets;
    }

    Roster roster() {
        return roster;
    }

    Stepper stepper() {
        return stepper;
    }

    /** Whether a step would now close, free or expire something. */
    boolean timersDue() {
        return !checkpoints.pausesInputs() && common.isDue();
    }

    Checkpoints checkpoints() {
        return checkpoints;
    }

    /** Any thread may call this. */
    Overview overview() {
        return overview;
    }

    /** Any thread may call this. */
    List<ErrorLog.Entry> errors(Definitions definitions) {
        return errors.entries(definitions, deployment.nowMillis());
    }

    long lagMillis(Job job) {
        return requireNonNull(overview.statuses().get(job.id())).lagMillis(deployment.nowMillis());
    }

    void tablesChanged(Predicate<Input> changed) {
        roster.inputs().stream().filter(changed).forEach(input -> input.demand(tickets.next()));
    }

    /** Does what is due, and says whether there may be more to do at once. */
    boolean advance(List<Wait> waits) {
        if (roster.follow(deployment.control().latest().definitions())) {
            if (!roster.jobs().isEmpty() || !roster.durable().jobs().isEmpty()) {
                checkpoints.changed();
            }
            stepper.release();
        }
        waits.forEach(wait -> wait.begin(this));
        roster.inputs().forEach(input -> input.pollIfDue(mailbox));
        boolean busy = common.ready() && step(waits);
        overview = survey();
        for (Wait wait : waits) {
            busy |= wait.advance(this) || (wait.awaitsTimers() && common.ready());
        }
        amendIfAwaited();
        boolean ready = common.ready();
        roster.jobs().forEach(this::tend);
        rounds.advance(roster.jobs());
        busy |= !ready && common.ready();
        if (files.takeReleased()) {
            checkpoints.changed();
        }
        housekeeping.startIfDue(roster, mailbox);
        return busy;
    }

    private void amendIfAwaited() {
        long now = deployment.nowMillis();
        if (roster.jobs().stream().noneMatch(job -> job.output().awaitsAmendment())) {
            amendedMillis = now;
        } else if (lanes.inUse() == 0 || now >= amendedMillis + AMENDMENT_MILLIS) {
            checkpoints.amend();
        }
    }

    /** The new subscriptions that the next checkpoint starts. They begin with the changes after it. */
    private List<Job> startingSubscriptions() {
        return roster.laggingJobs().stream()
                .filter(job -> job.output() instanceof Retention && job.output().isOpen() && !job.hasCaughtUp())
                .filter(job -> roster.viewsOf(job).stream().allMatch(Job::common)
                        && roster.inputsOf(job).stream().allMatch(input -> input.hasReached(job.ticket())))
                .toList();
    }

    private boolean step(List<Wait> waits) {
        boolean read = !checkpoints.pausesInputs();
        boolean checkpoint = checkpoints.trouble().mayTry()
                && (checkpoints.due()
                        || catchUp.wantsCheckpoint()
                        || !startingSubscriptions().isEmpty()
                        || waits.stream().anyMatch(wait -> wait.wantsCheckpoint(this))
                        || roster.commonJobs().stream()
                                .anyMatch(job -> job.output().awaitsCheckpoint()));
        long startNanos = System.nanoTime();
        boolean stepped = common.step(checkpoint, read, waits.stream().anyMatch(Wait::awaitsTimers));
        if (checkpoint) {
            long commonEpoch = stepper.epoch();
            catchUp.checkpoint(commonEpoch);
            for (Job job : startingSubscriptions()) {
                ((Retention) job.output()).start();
                job.stepped(commonEpoch);
                job.reachedCommon(commonEpoch);
            }
            stepper.takeUnsaved();
            checkpoints.record(commonEpoch, stepper.epoch());
            if (!checkpoints.unsaved()) {
                tally.checkpointed(startNanos);
            }
            stepper.release();
        } else {
            stepped |= read && catchUp.step();
            if (stepper.takeUnsaved()) {
                checkpoints.changed();
            }
        }
        return stepped;
    }

    private void tend(Job job) {

        List<Input> fed = roster.inputsFedBy(job);
        // A job that is behind reads this one's rows from the files of an old checkpoint.
        boolean mayDeleteFiles = job.common()
                && Stream.concat(Stream.of(job.id()), fed.stream().map(Input::id))
                        .flatMap(id -> roster.readersOf(id).stream())
                        .allMatch(Job::common);
        job.tend(new Output.Leave(job.common(), mayDeleteFiles), new Output.Listener() {
            @Override
            public void broken(Throwable failure) {
                roster.fail(job, failure);
            }

            @Override
            public void committed() {
                fed.forEach(input -> input.demand(tickets.next()));
            }
        });
    }

    private Overview survey() {
        List<Job> jobs = roster.jobs();
        Map<String, Status> statuses =
                Health.statuses(roster, checkpoints.trouble().message());
        long now = deployment.nowMillis();
        long oldest = statuses.values().stream()
                .filter(status -> status.phase() != Status.Phase.PAUSED)
                .flatMap(status -> Stream.ofNullable(status.behindSinceMillis()))
                .reduce(now, Math::min);
        return new Overview(
                statuses,
                jobs.stream().filter(Job::hasCaughtUp).collect(Collectors.toMap(Job::id, Job::epoch)),
                jobs.stream()
                        .filter(job -> job.output()
                                .tableOutput()
                                .filter(TableOutput::ready)
                                .isPresent())
                        .collect(Collectors.toMap(
                                Job::id, job -> job.output().table().published().metadataLocation())),
                tally.figures(roster, now),
                tally.checkpoints(),
                new Statistics(
                        stepper.epoch(),
                        stepper.sourceRows(),
                        roster.inputs().stream().mapToLong(Input::backlog).sum()
                                + jobs.stream().mapToLong(Job::backlog).sum(),
                        now - oldest,
                        jobs.stream().mapToLong(Job::stateBytes).sum(),
                        stepper.firstReadNanos(),
                        jobs.stream()
                                .mapToLong(job -> job.output().lastCommitNanos())
                                .max()
                                .orElse(0)));
    }

    @Override
    public void close() {
        try {
            roster.close();
        } finally {
            executor.close();
        }
    }
}
