package io.freshet.runtime.maintain;

import com.google.common.base.Throwables;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Whether something is failing, and when to try it again. The wait doubles with each failure in a row. */
final class Trouble {
    private static final Logger LOG = LoggerFactory.getLogger(Trouble.class);
    private static final long FIRST_WAIT_MILLIS = 250;
    private static final long LONGEST_WAIT_MILLIS = 30_000;

    private final String subject;
    private final Tickets tickets;
    private final LongSupplier clock;
    private @Nullable Throwable cause;
    private long ticket;
    private int failures;
    private long retryMillis;

    Trouble(String subject, Tickets tickets, LongSupplier clock) {
        this.subject = subject;
        this.tickets = tickets;
        this.clock = clock;
    }

    static boolean is(Throwable failure, ErrorCode code) {
        return codeOf(failure) == code;
    }

    private static ErrorCode codeOf(Throwable failure) {
        return Throwables.getCausalChain(failure).stream()
                .filter(FreshetException.class::isInstance)
                .map(link -> ((FreshetException) link).code())
                .findFirst()
                .orElse(ErrorCode.UNAVAILABLE);
    }

    void failed(Throwable failure) {
        if (!FreshetException.describe(failure).equals(message())) {
            LOG.warn("{} is failing: {}", subject, FreshetException.describe(failure));
            LOG.debug("The failure in full", failure);
        }
        cause = failure;
        ticket = tickets.current();
        retryMillis = clock.getAsLong() + Math.min(LONGEST_WAIT_MILLIS, FIRST_WAIT_MILLIS << Math.min(failures++, 16));
    }

    void clear() {
        cause = null;
        failures = 0;
        retryMillis = 0;
    }

    void retryNow() {
        retryMillis = 0;
    }

    boolean mayTry() {
        return clock.getAsLong() >= retryMillis;
    }

    int failuresInARow() {
        return failures;
    }

    @Nullable
    String message() {
        return cause == null ? null : FreshetException.describe(cause);
    }

    /** The error for a statement, if there has been a failure since it got its ticket. */
    Optional<FreshetException> since(long requestTicket) {
        return cause == null || ticket < requestTicket
                ? Optional.empty()
                : Optional.of(new FreshetException(codeOf(cause), subject + " is failing: " + message(), cause));
    }
}
