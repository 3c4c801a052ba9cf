package io.freshet.cli.process;

import com.google.common.base.Throwables;
import com.google.common.io.Closer;
import com.google.common.util.concurrent.Uninterruptibles;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import org.jline.utils.Signals;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Owns what a command has opened, and closes it once, last first, when the command ends or a signal arrives.
 *
 * <p>A shutdown hook would be too late for a last commit: Iceberg's own hooks stop its thread pools at the same time.
 */
public final class Lifetime implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(Lifetime.class);
    private static final Map<String, Integer> EXIT_STATUS = Map.of("HUP", 129, "INT", 130, "TERM", 143);

    private final Closer resources = Closer.create();
    private final CountDownLatch stop = new CountDownLatch(1);
    private volatile boolean stopsItself;
    private volatile OptionalInt signalStatus = OptionalInt.empty();
    private boolean closed;

    /** From now on a signal ends the process in order, and a second one ends it at once. */
    public void handleSignals() {
        EXIT_STATUS.forEach((name, status) -> Signals.register(name, () -> onSignal(status)));
    }

    /** Opens a resource. A signal that arrives meanwhile waits, so that the resource is closed too. */
    public synchronized <T extends AutoCloseable> T open(Supplier<T> opener) {
        if (closed) {
            throw new FreshetException(ErrorCode.CANCELLED, "the process is ending");
        }
        T resource = opener.get();
        resources.register(() -> {
            try {
                resource.close();
            } catch (Exception e) {
                Throwables.throwIfUnchecked(e);
                throw new IOException(e);
            }
        });
        return resource;
    }

    /** Declares that the command watches {@link #awaitStop}, so that a signal is its normal end. */
    public void stopOnRequest() {
        stopsItself = true;
    }

    public void requestStop() {
        stop.countDown();
    }

    public void awaitStop() {
        Uninterruptibles.awaitUninterruptibly(stop);
    }

    /** Whether a stop was requested before or within this time. */
    public boolean awaitStop(Duration limit) {
        return Uninterruptibles.awaitUninterruptibly(stop, limit);
    }

    /** The exit status, if a signal cut the command short. */
    public OptionalInt signalStatus() {
        return signalStatus;
    }

    @Override
    public synchronized void close() throws IOException {
        closed = true;
        resources.close();
    }

    private void onSignal(int status) {
        if (stop.getCount() == 0) {
            Runtime.getRuntime().halt(status);
        }
        requestStop();
        if (stopsItself) {
            return;
        }
        signalStatus = OptionalInt.of(status);
        try {
            close();
        } catch (IOException | RuntimeException e) {
            LOG.error("Cannot close cleanly: {}", FreshetException.describe(e));
        }
        System.exit(status);
    }
}
