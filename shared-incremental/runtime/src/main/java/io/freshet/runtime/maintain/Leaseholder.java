package io.freshet.runtime.maintain;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.runtime.control.ControlState;
import io.freshet.runtime.control.ControlState.Lease;
import io.freshet.runtime.control.ControlState.Request;
import io.freshet.runtime.control.Status;
import io.freshet.runtime.deployment.Deployment;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One taking of the lease. Every change that it makes to the control table asserts that the lease is still its own. */
final class Leaseholder {
    private static final Logger LOG = LoggerFactory.getLogger(Leaseholder.class);
    private static final long LIFE_MILLIS = Duration.ofSeconds(30).toMillis();
    private static final long REPORTED_LAG_MILLIS = 1000;
    private static final long ANSWER_LIFE_MILLIS = Duration.ofMinutes(10).toMillis();

    private final Deployment deployment;
    private final String id;
    private final long term;
    private final Map<String, Request> answers = new ConcurrentHashMap<>();
    private volatile boolean lost;

    private Leaseholder(Deployment deployment, String id, long term) {
        this.deployment = deployment;
        this.id = id;
        this.term = term;
    }

    /**
     * Takes the lease if it is free or has expired.
     *
     * @param id the same on each try, so that one whose reply was lost is recognised
     * @param locked whether this process holds the home's lock, which proves any earlier holder gone
     */
    static Optional<Leaseholder> tryTake(Deployment deployment, String id, boolean locked) {
        ControlState state = deployment
                .control()
                .update(current -> {
                    Lease lease = current.lease();
                    long now = deployment.nowMillis();
                    boolean free =
                            lease == null || (lease.expiresMillis() == null ? locked : lease.expiresMillis() <= now);
                    return free && !current.heldBy(id)
                            ? current.withLease(
                                    current.term() + 1,
                                    new Lease(id, describeProcess(locked), locked ? null : now + LIFE_MILLIS))
                            : current;
                })
                .state();
        return state.heldBy(id) ? Optional.of(new Leaseholder(deployment, id, state.term())) : Optional.empty();
    }

    private static String describeProcess(boolean local) {
        String process = "process " + ProcessHandle.current().pid();
        try {
            return local
                    ? process
                    : process + " on " + InetAddress.getLocalHost().getHostName();
        } catch (UnknownHostException e) {
            return process;
        }
    }

    long term() {
        return term;
    }

    boolean lost() {
        return lost;
    }

    /** The control table as it is now, if the lease is still held. */
    ControlState verify() {
        return update(state -> state);
    }

    /** Makes an epoch record the truth. */
    void commit(String recordFile) {
        update(state -> state.withRecord(recordFile));
    }

    /** Notes the answer to another process's request, for the next {@link #report}. */
    void answer(Request request, @Nullable Throwable failure) {
        String error = failure == null ? null : FreshetException.describe(failure);
        answers.put(request.id(), new Request(request.id(), request.goal(), deployment.nowMillis(), error));
    }

    /** Renews the lease if that is due, and writes the answers and any change of status. Otherwise it only reads. */
    void report(Map<String, Status> statuses) {
        long now = deployment.nowMillis();
        Set<String> answered = Set.copyOf(answers.keySet());
        Map<String, Status> lasting = Map.copyOf(Maps.transformValues(
                statuses,
                status -> status.phase() == Status.Phase.RUNNING && status.lagMillis(now) < REPORTED_LAG_MILLIS
                        ? new Status(Status.Phase.RUNNING, null, null)
                        : status));
        update(state -> {
            Lease lease = requireNonNull(state.lease());
            boolean renew = lease.expiresMillis() != null && lease.expiresMillis() - now < LIFE_MILLIS * 2 / 3;
            List<Request> requests = state.requests().stream()
                    .map(request -> answers.getOrDefault(request.id(), request))
                    .filter(request ->
                            request.answeredMillis() == null || request.answeredMillis() > now - ANSWER_LIFE_MILLIS)
                    .toList();
            return state.withLease(term, renew ? new Lease(id, lease.holder(), now + LIFE_MILLIS) : lease)
                    .withRequests(requests)
                    .withStatuses(lasting);
        });
        answers.keySet().removeAll(answered);
    }

    void release() {
        deployment.control().update(state -> state.heldBy(id) ? state.withLease(term, null) : state);
        lost = true;
    }

    private ControlState update(UnaryOperator<ControlState> change) {
        return deployment
                .control()
                .update(state -> {
                    if (state.heldBy(id)) {
                        return change.apply(state);
                    }
                    String message = "this process has lost the lease"
                            + (state.lease() == null
                                    ? ""
                                    : " to " + state.lease().holder()) + ", and no longer maintains the views";
                    if (!lost) {
                        LOG.warn(message);
                    }
                    lost = true;
                    throw new FreshetException(ErrorCode.UNAVAILABLE, message);
                })
                .state();
    }
}
