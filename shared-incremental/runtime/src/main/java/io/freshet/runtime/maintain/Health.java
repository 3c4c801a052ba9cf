package io.freshet.runtime.maintain;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Streams;
import io.freshet.runtime.control.Status;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out how jobs and inputs are doing, for users to read. */
final class Health {
    private Health() {}

    /** Why a job's rows are not up to date, if they are not. */
    static @Nullable String staleness(Roster roster, Job job) {
        String error = job.common() ? upstreamError(roster, job) : error(roster, job);
        return error != null || job.common() ? error : "it is catching up";
    }

    private static @Nullable String error(Roster roster, Job job) {
        return job.error() != null ? job.error() : upstreamError(roster, job);
    }

    private static @Nullable String upstreamError(Roster roster, Job job) {
        for (String id : roster.definitions().upstream(job.definition().inputs(), false)) {
            Optional<String> error = roster.input(id)
                    .map(Input::error)
                    .or(() -> roster.job(id).map(view -> view.trouble().message()));
            if (error.isPresent()) {
                return roster.definitions().require(id).title() + " is failing: " + error.get();
            }
        }
        return null;
    }

    /** The status of every job and input. A checkpoint that fails holds all jobs' commits back. */
    static Map<String, Status> statuses(Roster roster, @Nullable String checkpointError) {
        Map<String, Status> statuses = new HashMap<>();
        for (Input input : roster.inputs()) {
            Status.Phase phase = input.error() == null ? Status.Phase.RUNNING : Status.Phase.FAILING;
            statuses.put(input.id(), new Status(phase, input.behindSinceMillis(), input.error()));
        }
        for (Job job : roster.jobs()) {
            String error = Optional.ofNullable(error(roster, job))
                    .orElse(checkpointError == null ? null : "the checkpoint is failing: " + checkpointError);
            Long behindSince = Streams.concat(
                            job.paused() || job.error() != null
                                    ? job.output().waitingSinceMillis().stream().boxed()
                                    : Stream.<Long>empty(),
                            job.definition().inputs().stream()
                                    .flatMap(id -> Stream.ofNullable(
                                            requireNonNull(statuses.get(id)).behindSinceMillis())),
                            job.common() ? Stream.empty() : Stream.of(job.behindSinceMillis()))
                    .min(Comparator.naturalOrder())
                    .orElse(null);
            statuses.put(
                    job.id(),
                    new Status(
                            error == null || job.paused() ? phaseOf(job) : Status.Phase.FAILING, behindSince, error));
        }
        return statuses;
    }

    private static Status.Phase phaseOf(Job job) {
        if (job.paused()) {
            return Status.Phase.PAUSED;
        }
        if (job.common()) {
            return Status.Phase.RUNNING;
        }
        return !job.hasCaughtUp() ? Status.Phase.BACKFILLING : Status.Phase.CATCHING_UP;
    }
}
