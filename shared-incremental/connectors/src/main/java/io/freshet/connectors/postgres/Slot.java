package io.freshet.connectors.postgres;

import com.google.common.primitives.Longs;
import com.google.common.util.concurrent.Uninterruptibles;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import org.postgresql.replication.LogSequenceNumber;

/** The source's replication slot. */
record Slot(Session session, PostgresSettings settings) {
    private static final String IN_USE = "55006";
    private static final int TRIES = 100;
    private static final Duration PAUSE = Duration.ofMillis(50);

    /** Something that needs the slot to itself. */
    @FunctionalInterface
    interface Use<T> {
        T run() throws SQLException;
    }

    /** The server takes a moment to notice that a slot's last reader has gone. */
    static <T> T whenFree(Use<T> use) throws SQLException {
        for (int tries = 1; ; tries++) {
            try {
                return use.run();
            } catch (SQLException e) {
                if (!IN_USE.equals(e.getSQLState()) || tries == TRIES) {
                    throw e;
                }
                Uninterruptibles.sleepUninterruptibly(PAUSE);
            }
        }
    }

    private Optional<String> fact(String expression) throws SQLException {
        return session
                .column("SELECT " + expression + " FROM pg_replication_slots WHERE slot_name = ?", settings.slot())
                .stream()
                .findFirst();
    }

    /** Whether it exists already. It throws if it does, and is plainly someone else's. */
    boolean isAdoptable() throws SQLException {
        Optional<String> usable = fact("NOT active AND plugin = 'pgoutput' AND database = current_database()");
        if (usable.isPresent() && !usable.get().equals("t")) {
            throw new FreshetException(
                    ErrorCode.ALREADY_EXISTS,
                    "replication slot %s of %s is in use, or is not a pgoutput slot of this database; choose another slot.name"
                            .formatted(settings.slot(), settings.server()));
        }
        return usable.isPresent();
    }

    /** Creates it if it is missing or has lost its WAL, and gives the log's end. */
    LogSequenceNumber reserve() throws SQLException {
        if (!fact("wal_status").filter(status -> !status.equals("lost")).isPresent()) {
            drop();
            session.value("SELECT lsn FROM pg_create_logical_replication_slot(?, 'pgoutput')", settings.slot());
        }
        return LogSequenceNumber.valueOf(fact("greatest(confirmed_flush_lsn, pg_current_wal_flush_lsn())")
                .orElseThrow());
    }

    /** The position that it has been told to forget up to. It throws unless it can be read from the given one. */
    LogSequenceNumber confirmedBefore(LogSequenceNumber position) throws SQLException {
        String status = fact("wal_status").orElseThrow(() -> lost("no longer exists"));
        if (status.equals("lost")) {
            throw lost("has lost WAL that was still to be read, as max_slot_wal_keep_size allows");
        }
        LogSequenceNumber confirmed =
                LogSequenceNumber.valueOf(fact("confirmed_flush_lsn").orElseThrow());
        if (confirmed.compareTo(position) > 0) {
            throw lost("has moved on to %s, but %s is next".formatted(confirmed.asString(), position.asString()));
        }
        if (LogSequenceNumber.valueOf(session.value("SELECT pg_current_wal_insert_lsn()"))
                        .compareTo(position)
                < 0) {
            throw lost("has not reached " + position.asString()
                    + ", which was read before, so the database has been restored");
        }
        return confirmed;
    }

    private FreshetException lost(String how) {
        return new FreshetException(
                ErrorCode.HISTORY_LOST,
                "replication slot %s of %s %s".formatted(settings.slot(), settings.server(), how));
    }

    OptionalLong retainedBytes() throws SQLException {
        return fact("(pg_current_wal_lsn() - restart_lsn)::bigint")
                .map(Longs::tryParse)
                .map(OptionalLong::of)
                .orElse(OptionalLong.empty());
    }

    void drop() throws SQLException {
        whenFree(() -> fact("pg_drop_replication_slot(slot_name)"));
    }
}
