package io.freshet.runtime.maintain;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.freshet.engine.FreshetException;
import io.freshet.runtime.Settings;
import io.freshet.runtime.control.ControlState.Request;
import io.freshet.runtime.control.HomeLock;
import io.freshet.runtime.definition.TablePlace;
import io.freshet.runtime.deployment.Deployment;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes the lease when it is free, and then maintains until it is lost. One thread at a time calls {@link #advance}. */
final class Coordinator {
    private static final Logger LOG = LoggerFactory.getLogger(Coordinator.class);
    private static final long TAKEOVER_POLL_MILLIS = 500;

    private final Deployment deployment;
    private final Mailbox mailbox;
    private final List<Wait> waits = new ArrayList<>();
    private final Set<String> acceptedRequests = new HashSet<>();
    private String leaseId = UUID.randomUUID().toString();
    private long nextTryMillis;
    private @Nullable HomeLock lock;
    private volatile @Nullable Leaseholder leaseholder;
    private volatile @Nullable Term term;
    private volatile @Nullable Throwable problem;

    Coordinator(Deployment deployment) {
        this.deployment = deployment;
        mailbox = new Mailbox(deployment.threads().background());
    }

    Mailbox mailbox() {
        return mailbox;
    }

    /** The current term; absent while another process maintains, or none does. Any thread may call this. */
    @Nullable
    Term term() {
        return term;
    }

    /** Why the last try to take the lease or to recover failed, if it did. Any thread may call this. */
    @Nullable
    Throwable problem() {
        return problem;
    }

    /** Takes on a wait, which is cancelled if the term ends first. Any thread may call this. */
    void submit(Wait wait) {
        mailbox.post(() -> waits.add(wait));
    }

    /** Any thread may call this. */
    void tableChanged(TablePlace place) {
        mailbox.post(() ->
                Optional.ofNullable(term).ifPresent(current -> current.tablesChanged(input -> input.isAt(place))));
    }

    /** Does what is due, and says whether there may be more to do at once. */
    boolean advance() {
        boolean busy = false;
        try {
            mailbox.deliver();
            if (leaseholder != null && leaseholder.lost()) {
                endTerm();
                leaseholder = null;
                leaseId = UUID.randomUUID().toString();
            }
            if (term == null) {
                tryToMaintain();
            }
            Term current = term;
            if (current != null) {
                acceptRequests(requireNonNull(leaseholder));
                waits.removeIf(wait -> wait.done().isDone());
                busy = current.advance(waits);
            }
        } catch (RuntimeException | LinkageError | VirtualMachineError e) {
            startOver(e);
        }
        if (term == null) {
            waits.forEach(wait -> wait.done().cancel(false));
            waits.clear();
        }
        return busy;
    }

    /** Gives up the term and the lease, so that this process or another goes on from the last checkpoint. */
    void startOver(Throwable failure) {
        if (problem == null || !FreshetException.describe(problem).equals(FreshetException.describe(failure))) {
            LOG.warn(
                    "Maintenance starts again from the last checkpoint: {}",
                    FreshetException.describe(failure),
                    failure instanceof FreshetException ? null : failure);
        }
        problem = failure;
        nextTryMillis = deployment.nowMillis() + TAKEOVER_POLL_MILLIS;
        waits.forEach(wait -> wait.done().completeExceptionally(failure));
        endTerm();
        renounce();
    }

    /** A term never starts twice under one lease, so that a late write or delete of the old one cannot touch the new. */
    private void renounce() {
        Leaseholder holder = leaseholder;
        if (holder != null) {
            leaseholder = null;
            leaseId = UUID.randomUUID().toString();
            try {
                holder.release();
            } catch (RuntimeException e) {
                LOG.debug("Cannot release the lease", e);
            }
        }
    }

    private void tryToMaintain() {
        Settings settings = deployment.settings();
        if (!settings.maintain() || deployment.nowMillis() < nextTryMillis) {
            return;
        }
        nextTryMillis = deployment.nowMillis() + TAKEOVER_POLL_MILLIS;
        if (settings.embedded() && deployment.host().locksHome() && lock == null) {
            lock = HomeLock.tryLock(settings.home(), settings.deployment()).orElse(null);
            if (lock == null) {
                return;
            }
        }
        Leaseholder holder =
                Leaseholder.tryTake(deployment, leaseId, lock != null).orElse(null);
        leaseholder = holder;
        if (holder != null) {
            term = new Term(deployment, holder, mailbox);
        }
        problem = null;
    }

    private void acceptRequests(Leaseholder holder) {
        List<Request> requests = deployment.control().latest().state().requests();
        acceptedRequests.retainAll(Set.copyOf(Lists.transform(requests, Request::id)));
        for (Request request : requests) {
            if (request.answeredMillis() == null && acceptedRequests.add(request.id())) {
                // The other process's DML has been announced to no one here.
                requireNonNull(term).tablesChanged(Input::isTable);
                Wait wait = new Wait(request.goal());
                CompletableFuture<?> unused = wait.done().whenComplete((rows, failure) -> {
                    if (!wait.done().isCancelled()) {
                        holder.answer(request, failure);
                    }
                });
                waits.add(wait);
            }
        }
    }

    /** Keeps the lease and exchanges news with other processes. Any one thread may call this. */
    void liaise() {
        Leaseholder holder = leaseholder;
        Term current = term;
        if (holder == null || current == null) {
            return;
        }
        try {
            holder.report(current.overview().statuses());
        } catch (RuntimeException e) {
            LOG.debug("Cannot reach the control table", e);
        }
        mailbox.wake();
    }

    private void endTerm() {
        Term ended = term;
        term = null;
        acceptedRequests.clear();
        waits.forEach(wait -> wait.done().cancel(false));
        waits.clear();
        if (ended != null) {
            try {
                ended.close();
            } catch (RuntimeException e) {
                LOG.warn("Cannot free all that maintenance held", e);
            }
        }
    }

    /** Stops maintaining, with no checkpoint, and frees the lease. */
    void close() {
        try {
            endTerm();
            renounce();
        } finally {
            if (lock != null) {
                lock.close();
            }
        }
    }
}
