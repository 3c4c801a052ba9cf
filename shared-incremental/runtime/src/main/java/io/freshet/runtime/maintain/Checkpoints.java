package io.freshet.runtime.maintain;

import io.freshet.runtime.control.EpochRecord;
import io.freshet.runtime.control.EpochRecord.JobRecord;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.definition.ViewDefinition;
import io.freshet.runtime.deployment.Deployment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides when to take a checkpoint, and makes it durable by swapping in its record under the lease. */
final class Checkpoints {
    /** After this many failures in a row, inputs are no longer read, so that tails stop growing. */
    private static final int FAILURES_BEFORE_PAUSE = 8;

    private final Deployment deployment;
    private final Leaseholder leaseholder;
    private final Roster roster;
    private final ErrorLog errors;
    private final EpochFiles files;
    private final Trouble trouble;
    private @Nullable String errorsFile;
    private boolean unsaved;
    private long lastMillis;
    private long recordedEpoch;

    Checkpoints(
            Deployment deployment,
            Leaseholder leaseholder,
            Roster roster,
            ErrorLog errors,
            EpochFiles files,
            Tickets tickets) {
        this.deployment = deployment;
        this.leaseholder = leaseholder;
        this.roster = roster;
        this.errors = errors;
        this.files = files;
        trouble = new Trouble("the checkpoint", tickets, deployment::nowMillis);
        errorsFile = roster.durable().errorsFile();
        lastMillis = deployment.nowMillis();
    }

    Trouble trouble() {
        return trouble;
    }

    /** Notes that the durable record is out of date. */
    void changed() {
        unsaved = true;
    }

    boolean unsaved() {
        return unsaved;
    }

    /** The common epoch of the last record that this process made durable. */
    long recordedEpoch() {
        return recordedEpoch;
    }

    boolean pausesInputs() {
        return trouble.failuresInARow() >= FAILURES_BEFORE_PAUSE;
    }

    /** Whether the clock has passed a multiple of the interval, which is also when tables with that interval commit. */
    boolean due() {
        long interval = roster.jobs().stream()
                .flatMap(job -> intervalsOf(job.definition()))
                .reduce(deployment.settings().checkpointInterval().toMillis(), Math::min);
        return unsaved && (deployment.nowMillis() / interval != lastMillis / interval || trouble.message() != null);
    }

    /** Other processes read the last checkpoint, so it must be well within a view's {@code max_staleness}. */
    private static Stream<Long> intervalsOf(Definition.Computed definition) {
        Long staleness = definition instanceof ViewDefinition view ? view.maxStalenessMillis() : null;
        return Stream.concat(
                Stream.ofNullable(definition.commitSeconds()).map(seconds -> seconds * 1000),
                Stream.ofNullable(staleness).map(millis -> millis / 2 + 1));
    }

    /** Records what all jobs have just checkpointed. */
    void record(long commonEpoch, long lastEpoch) {
        lastMillis = deployment.nowMillis();
        unsaved = true;
        Map<String, String> positions = new HashMap<>();
        roster.inputs()
                .forEach(input -> Optional.ofNullable(input.position()).ifPresent(at -> positions.put(input.id(), at)));
        Map<String, JobRecord> jobs = roster.jobs().stream().collect(Collectors.toMap(Job::id, Job::record));
        EpochRecord record;
        String file;
        try {
            errors.save(roster.definitions(), lastMillis, saved -> errorsFile = files.write(lastEpoch, saved));
            record = new EpochRecord(lastEpoch, positions, jobs, errorsFile);
            file = files.write(lastEpoch, record);
            leaseholder.commit(file);
        } catch (RuntimeException e) {
            trouble.failed(e);
            return;
        }
        trouble.clear();
        unsaved = false;
        recordedEpoch = commonEpoch;
        files.recorded(roster.durable(), record, file);
        roster.recorded(record);
        roster.jobs().forEach(job -> job.recorded(commonEpoch, lastEpoch));
        files.takeReleased();
    }

    /**
     * Records what consumers have taken since the last checkpoint, with no step. After a failure only a checkpoint will do,
     * as the record that failed may yet be the durable one.
     */
    void amend() {
        EpochRecord before = roster.durable();
        Map<String, JobRecord> jobs = new HashMap<>(before.jobs());
        List<Job> amended = roster.jobs().stream()
                .filter(job -> jobs.containsKey(job.id())
                        && jobs.get(job.id()).revision().equals(job.definition().revision()))
                .toList();
        amended.forEach(job -> jobs.computeIfPresent(job.id(), (id, durable) -> job.amend(durable)));
        if (trouble.message() != null || jobs.equals(before.jobs())) {
            return;
        }
        unsaved = true;
        EpochRecord record = new EpochRecord(before.epoch(), before.positions(), jobs, before.errorsFile());
        try {
            leaseholder.commit(files.writeAmendment(record));
        } catch (RuntimeException e) {
            trouble.failed(e);
            return;
        }
        files.amended(before, record);
        roster.recorded(record);
        amended.forEach(job -> job.output().amended());
    }
}
