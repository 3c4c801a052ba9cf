package io.freshet.runtime.maintain;

import com.google.common.collect.Maps;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.runtime.Progress;
import io.freshet.runtime.Statistics;
import io.freshet.runtime.control.Control;
import io.freshet.runtime.control.ControlState;
import io.freshet.runtime.control.ControlState.Lease;
import io.freshet.runtime.control.ControlState.Request;
import io.freshet.runtime.control.EpochRecord;
import io.freshet.runtime.control.Goal;
import io.freshet.runtime.control.HomeLock;
import io.freshet.runtime.control.Status;
import io.freshet.runtime.deployment.Deployment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Maintenance by another process, or by none, as the control table shows it. Any thread may use it. */
final class RemoteMaintenance {
    private static final Logger LOG = LoggerFactory.getLogger(RemoteMaintenance.class);

    private final Deployment deployment;

    RemoteMaintenance(Deployment deployment) {
        this.deployment = deployment;
    }

    /** The process that maintains the views, if one does. */
    Optional<String> holder() {
        Lease lease = deployment.control().refresh().state().lease();
        if (lease == null) {
            return Optional.empty();
        }
        boolean alive = lease.expiresMillis() == null ? homeIsLocked() : lease.expiresMillis() > deployment.nowMillis();
        return alive ? Optional.of(lease.holder()) : Optional.empty();
    }

    private boolean homeIsLocked() {
        Optional<HomeLock> free = HomeLock.tryLock(
                deployment.settings().home(), deployment.settings().deployment());
        free.ifPresent(HomeLock::close);
        return free.isEmpty();
    }

    /** The rows of all views at the last checkpoint. */
    Map<String, ViewRows> rows(boolean maintained) {
        return deployment.control().withRecord(record -> {
            Map<String, Status> statuses = deployment.control().latest().state().statuses();
            Map<String, ViewRows> rows = new HashMap<>();
            record.jobs().forEach((id, job) -> {
                if (job.image() != null) {
                    String error = Optional.ofNullable(statuses.get(id))
                            .map(Status::error)
                            .orElse(job.positions() == null ? null : "it is catching up");
                    long lag = Optional.ofNullable(statuses.get(id))
                            .map(status -> status.lagMillis(deployment.nowMillis()))
                            .orElse(0L);
                    rows.put(
                            id,
                            maintained
                                    ? new ViewRows(job.image(), List.of(), error, lag)
                                    : new ViewRows(job.image(), List.of(), "no process maintains it", Long.MAX_VALUE));
                }
            });
            return rows;
        });
    }

    Overview overview() {
        return deployment
                .control()
                .withRecord(record -> new Overview(
                        deployment.control().latest().state().statuses(),
                        Maps.transformValues(
                                Maps.filterValues(record.jobs(), job -> job.imageEpoch() > 0),
                                EpochRecord.JobRecord::imageEpoch),
                        Map.of(),
                        Map.of(),
                        Timing.NONE,
                        Statistics.NONE));
    }

    List<ErrorLog.Entry> errors() {
        Control control = deployment.control();
        return control.withRecord(record -> ErrorLog.of(record, control.documents())
                .entries(control.latest().definitions(), deployment.nowMillis()));
    }

    /** Leaves a request in the control table, and waits for whoever holds the lease to answer it. It pauses between looks. */
    void ask(Goal goal, Consumer<Progress> pause) {
        Control control = deployment.control();
        Request request = new Request(UUID.randomUUID().toString(), goal, null, null);
        Predicate<Request> mine = other -> other.id().equals(request.id());
        try {
            while (true) {
                ControlState state = control.update(current -> current.requests().stream()
                                        .anyMatch(mine)
                                ? current
                                : current.withRequests(Stream.concat(current.requests().stream(), Stream.of(request))
                                        .toList()))
                        .state();
                Request stored =
                        state.requests().stream().filter(mine).findFirst().orElseThrow();
                if (stored.error() != null) {
                    throw new FreshetException(ErrorCode.UNAVAILABLE, stored.error());
                }
                if (stored.answeredMillis() != null) {
                    return;
                }
                pause.accept(new Progress(
                        "Waiting for "
                                + (state.lease() == null
                                        ? "a maintainer"
                                        : state.lease().holder()),
                        0,
                        0));
            }
        } finally {
            withdraw(mine);
        }
    }

    private void withdraw(Predicate<Request> request) {
        try {
            deployment
                    .control()
                    .update(state -> state.withRequests(
                            state.requests().stream().filter(request.negate()).toList()));
        } catch (RuntimeException e) {
            LOG.debug("Cannot withdraw a request; it expires once it is answered", e);
        }
    }
}
