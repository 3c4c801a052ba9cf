package io.freshet.runtime.maintain;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Uninterruptibles;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.runtime.Host;
import io.freshet.runtime.Progress;
import io.freshet.runtime.Statistics;
import io.freshet.runtime.control.Goal;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.definition.Definitions;
import io.freshet.runtime.definition.TablePlace;
import io.freshet.runtime.deployment.Deployment;
import io.freshet.runtime.deployment.Threads;
import io.freshet.sql.statement.ObjectKind;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Maintenance as sessions see it, whether this process does it or another does. Any thread may use it. */
public final class Maintenance implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Maintenance.class);
    private static final long PAUSE_MILLIS = 50;
    private static final long LIAISON_MILLIS = 250;
    private static final long CLOSE_MILLIS = Duration.ofSeconds(60).toMillis();

    private final Deployment deployment;
    private final Coordinator coordinator;
    private final RemoteMaintenance remote;
    private final Host.@Nullable Driver driver;
    private final @Nullable Thread thread;
    private final @Nullable ScheduledExecutorService liaison;
    /** DML that the holder may not have seen. At first that is any by a process that has just ended. */
    private final AtomicLong unannouncedWrites = new AtomicLong(1);

    private final AtomicLong writes = new AtomicLong();
    private volatile boolean closed;

    /** Told of progress while a statement waits. It throws to give up. */
    @FunctionalInterface
    public interface Watcher {
        void watch(Progress progress);
    }

    public Maintenance(Deployment deployment) {
        this.deployment = deployment;
        remote = new RemoteMaintenance(deployment);
        coordinator = new Coordinator(deployment);
        driver = deployment.host().driver().orElse(null);
        coordinator.advance();
        if (driver == null && deployment.settings().maintain()) {
            thread = Threads.named("coordinator").newThread(this::coordinate);
            thread.start();
            liaison = Executors.newSingleThreadScheduledExecutor(Threads.named("lease"));
            Future<?> unused =
                    liaison.scheduleWithFixedDelay(this::liaise, LIAISON_MILLIS, LIAISON_MILLIS, TimeUnit.MILLISECONDS);
        } else {
            thread = null;
            liaison = null;
        }
    }

    private void coordinate() {
        while (!closed) {
            try {
                if (!advanceOrStartOver()) {
                    coordinator.mailbox().awaitSignal(PAUSE_MILLIS);
                }
            } catch (InterruptedException e) {
                LOG.debug("Only closing ends maintenance", e);
            }
        }
    }

    /** If this thread ended, the lease would go on being renewed, and no other process would take over. */
    private boolean advanceOrStartOver() {
        try {
            return coordinator.advance();
        } catch (Throwable e) {
            coordinator.startOver(e);
            return false;
        }
    }

    /** A scheduled task that throws is never run again. */
    private void liaise() {
        try {
            coordinator.liaise();
        } catch (Throwable e) {
            LOG.warn("Cannot renew the lease", e);
        }
    }

    /** For a host that runs all work itself: does what is due, and says whether there may be more to do at once. */
    public boolean advance() {
        checkState(driver != null, "Maintenance runs on its own thread");
        coordinator.liaise();
        return coordinator.advance();
    }

    /** Announces DML, so that the next query's views show it. */
    public void tableChanged(TablePlace place) {
        writes.incrementAndGet();
        if (coordinator.term() == null) {
            unannouncedWrites.incrementAndGet();
        }
        if (deployment.settings().maintain()) {
            coordinator.tableChanged(place);
        }
    }

    /** Lets the views for which order matters take the DML so far on a table, so that the next statement comes after it. */
    public void keepOrder(String tableId) {
        List<String> ids = deployment.control().latest().definitions().dependents(tableId).stream()
                .filter(dependent -> dependent instanceof Definition.Computed job
                        && (job.plan().dependsOnOrder()
                                || !job.plan().schedule().operators().isEmpty()))
                .map(Definition::id)
                .toList();
        try {
            if (!ids.isEmpty()) {
                awaitHere(new Goal(Goal.Aim.READ, ids), progress -> {});
            }
        } catch (FreshetException e) {
            LOG.debug("The DML is durable, and the views will take it later", e);
        }
    }

    /** How often this process has announced DML. */
    public long writes() {
        return writes.get();
    }

    /** Lets some time pass, in which a host that runs all work itself does some. */
    public void sleep(long millis) {
        pause(new CompletableFuture<>(), millis);
    }

    /** The process that maintains the views, if one does. */
    public Optional<String> holder() {
        return remote.holder();
    }

    /** Fails, saying why, unless some process maintains the views or this one is about to. */
    public void requireMaintainer() {
        if (coordinator.term() != null) {
            return;
        }
        Throwable problem = coordinator.problem();
        if ((deployment.settings().maintain() && problem == null) || holder().isPresent()) {
            return;
        }
        throw new FreshetException(
                ErrorCode.UNAVAILABLE,
                problem != null
                        ? "the views cannot be maintained: " + FreshetException.describe(problem)
                        : "no process maintains deployment \"%s\"; start one, or set maintain = true in freshet.properties"
                                .formatted(deployment.settings().deployment()),
                problem);
    }

    /** Waits for a goal, or throws the failure that stands in its way. */
    public void await(Goal goal, Watcher watcher) {
        if (awaitHere(goal, watcher).isEmpty() && goal.aim() != Goal.Aim.STOP) {
            // Only the holder sees a step before its checkpoint.
            ask(goal.aim() == Goal.Aim.REFRESH ? new Goal(Goal.Aim.CATCH_UP, goal.ids()) : goal, watcher);
        }
    }

    /** The rows of these views, all healthy ones at one epoch. A view that has yet to catch up for the first time is absent. */
    public Map<String, ViewRows> read(List<String> viewIds, Watcher watcher) {
        Optional<Map<String, ViewRows>> live = awaitHere(new Goal(Goal.Aim.READ, viewIds), watcher);
        if (live.isPresent()) {
            return live.get();
        }
        boolean maintained = holder().isPresent();
        long unannounced = unannouncedWrites.get();
        if (unannounced > 0 && maintained && readsTables(viewIds)) {
            ask(new Goal(Goal.Aim.RECORD, List.of()), watcher);
            unannouncedWrites.addAndGet(-unannounced);
        }
        return remote.rows(maintained);
    }

    private boolean readsTables(List<String> viewIds) {
        Definitions definitions = deployment.control().latest().definitions();
        return definitions.upstream(viewIds, false).stream()
                .flatMap(id -> definitions.byId(id).stream())
                .anyMatch(input -> input.kind() == ObjectKind.TABLE);
    }

    /** Waits on this process's coordinator; gives nothing if it does not maintain, or ceases to. */
    private Optional<Map<String, ViewRows>> awaitHere(Goal goal, Watcher watcher) {
        if (coordinator.term() == null) {
            return Optional.empty();
        }
        Wait wait = new Wait(goal);
        coordinator.submit(wait);
        try {
            while (!pause(wait.done(), PAUSE_MILLIS)) {
                watcher.watch(wait.progress());
            }
            return wait.done().isCancelled()
                    ? Optional.empty()
                    : Optional.of(wait.done().join());
        } catch (CompletionException e) {
            ErrorCode code = e.getCause() instanceof FreshetException ours ? ours.code() : ErrorCode.UNAVAILABLE;
            throw new FreshetException(code, FreshetException.describe(requireNonNull(e.getCause())), e.getCause());
        } finally {
            wait.done().cancel(false);
        }
    }

    private void ask(Goal goal, Watcher watcher) {
        requireMaintainer();
        remote.ask(goal, progress -> {
            requireMaintainer();
            watcher.watch(progress);
            sleep(2 * PAUSE_MILLIS);
        });
    }

    /** Waits a little for a future, and says whether it is done. */
    private boolean pause(Future<?> future, long millis) {
        if (closed) {
            throw new FreshetException(ErrorCode.CANCELLED, "Freshet has been closed");
        }
        if (driver != null) {
            driver.pause();
            return future.isDone();
        }
        try {
            future.get(millis, TimeUnit.MILLISECONDS);
            return true;
        } catch (ExecutionException | CancellationException | TimeoutException e) {
            return future.isDone();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new FreshetException(ErrorCode.CANCELLED, "the statement was interrupted", e);
        }
    }

    public Statistics statistics() {
        Term term = coordinator.term();
        return term == null ? Statistics.NONE : term.overview().statistics();
    }

    public Overview overview() {
        Term term = coordinator.term();
        return term == null ? remote.overview() : term.overview();
    }

    /** The bad input that is on record. */
    public List<ErrorLog.Entry> errors() {
        Term term = coordinator.term();
        return term == null
                ? remote.errors()
                : term.errors(deployment.control().latest().definitions());
    }

    /** Takes a last checkpoint, commits it, and frees the lease. What fails here is done by the next holder. */
    @Override
    public synchronized void close() {
        if (closed) {
            return;
        }
        long deadline = deployment.nowMillis() + CLOSE_MILLIS;
        try {
            awaitHere(new Goal(Goal.Aim.CLOSE, List.of()), progress -> {
                if (deployment.nowMillis() > deadline) {
                    throw new FreshetException(ErrorCode.UNAVAILABLE, "it took over a minute");
                }
            });
        } catch (RuntimeException e) {
            LOG.warn("The last checkpoint is left to the next process: {}", FreshetException.describe(e));
        }
        closed = true;
        if (liaison != null) {
            liaison.shutdown();
        }
        if (thread != null) {
            coordinator.mailbox().wake();
            Uninterruptibles.joinUninterruptibly(thread);
        }
        coordinator.close();
    }
}
