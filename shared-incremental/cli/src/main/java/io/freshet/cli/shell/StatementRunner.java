package io.freshet.cli.shell;

import com.google.common.util.concurrent.Uninterruptibles;
import io.freshet.cli.output.Format;
import io.freshet.cli.process.Streams;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.runtime.Result;
import io.freshet.runtime.Session;
import io.freshet.sql.parser.ScriptStatement;
import java.time.Duration;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs statements in one session and prints what comes of them. Any thread may cancel or close it. */
final class StatementRunner implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(StatementRunner.class);
    private static final Duration CANCEL_INTERVAL = Duration.ofMillis(50);

    private final Session session;
    private final Format format;
    private final Streams streams;
    private final Lock running = new ReentrantLock();
    private volatile boolean closed;

    StatementRunner(Session session, Format format, Streams streams) {
        this.session = session;
        this.format = format;
        this.streams = streams;
    }

    /**
     * Whether the statement succeeded.
     *
     * @throws FreshetException if nobody reads the output any more
     */
    boolean run(ScriptStatement statement) {
        boolean succeeded = false;
        try {
            format.print(execute(statement), session.timeZone(), streams);
            succeeded = true;
        } catch (FreshetException e) {
            LOG.debug("The statement failed", e);
            format.printError(FreshetException.describe(e), streams);
        }
        if (streams.out().checkError()) {
            throw new FreshetException(ErrorCode.UNAVAILABLE, "cannot write to standard output");
        }
        return succeeded;
    }

    void cancel() {
        session.cancel();
    }

    /** Cancels the running statement, waits until it is undone, and refuses later ones. */
    @Override
    public void close() {
        closed = true;
        do {
            cancel();
        } while (!Uninterruptibles.tryLockUninterruptibly(running, CANCEL_INTERVAL));
        running.unlock();
    }

    private Result execute(ScriptStatement statement) {
        running.lock();
        try (ProgressLine progress = new ProgressLine(streams, System::nanoTime)) {
            if (closed) {
                throw new FreshetException(ErrorCode.CANCELLED, "the shell is closing");
            }
            return session.execute(statement, progress);
        } finally {
            running.unlock();
        }
    }
}
