package io.freshet.connectors.postgres;

import com.google.common.collect.Comparators;
import com.google.common.collect.Lists;
import io.freshet.connectors.cdc.ChangeSink;
import io.freshet.connectors.cdc.Log;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Json;
import io.freshet.engine.capture.UpstreamTable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.postgresql.replication.LogSequenceNumber;
import org.postgresql.replication.PGReplicationStream;

/** A replication stream, and an ordinary connection beside it for the catalogs and for copying. */
final class PostgresLog implements Log {
    private static final String UNDEFINED_OBJECT = "42704";
    private static final int STATUS_SECONDS = 2;
    private static final long PING_NANOS = Duration.ofMillis(100).toNanos();
    private static final long SILENCE_NANOS = Duration.ofMinutes(10).toNanos();

    private final PostgresSettings settings;
    private final Session session;
    private final Session replication;
    private final PGReplicationStream stream;
    private final TableReads reads;
    private final PgOutput decoder;
    private final Alterations alterations;
    private final Premises premises;
    private LogSequenceNumber position;
    private LogSequenceNumber confirmed;
    private LogSequenceNumber mark;
    private long pingedNanos = System.nanoTime();
    private OptionalLong retainedBytes = OptionalLong.empty();

    private PostgresLog(PostgresSettings settings, Session session, Session replication, @Nullable WalPosition from)
            throws SQLException {
        this.settings = settings;
        this.session = session;
        this.replication = replication;
        Slot slot = new Slot(session, settings);
        LogSequenceNumber start = from == null ? slot.reserve() : from.number();
        slot.confirmedBefore(start);
        stream = Slot.whenFree(() -> replication
                .driver()
                .getReplicationAPI()
                .replicationStream()
                .logical()
                .withSlotName(settings.slot())
                .withStartPosition(start)
                .withSlotOption("proto_version", 1)
                .withSlotOption("publication_names", settings.publication())
                .withStatusInterval(STATUS_SECONDS, TimeUnit.SECONDS)
                .withAutomaticFlush(false)
                .start());
        // The driver has cut the timeout to the status interval, and loses its place if that ends within a message.
        replication.connection().setNetworkTimeout(Runnable::run, PostgresSettings.SILENCE_SECONDS * 1000);
        // From behind the slot, the server would skip changes in silence. Only now can no one else move it.
        confirmed = slot.confirmedBefore(start);
        position = start;
        mark = start;
        reads = new TableReads(session);
        alterations = new Alterations(session);
        premises = new Premises(session, settings.publication(), from == null ? Map.of() : from.premises());
        decoder = new PgOutput(new PostgresCatalog(session), reads);
    }

    static PostgresLog open(PostgresSettings settings, @Nullable WalPosition from) throws SQLException {
        List<Session> opened = new ArrayList<>(List.of(settings.connect()));
        try {
            opened.add(settings.connectForReplication());
            return new PostgresLog(settings, opened.get(0), opened.get(1), from);
        } catch (SQLException | RuntimeException e) {
            opened.forEach(Session::abort);
            throw e;
        }
    }

    @Override
    public String position() {
        return new WalPosition(position.asString(), premises.known()).text();
    }

    @Override
    public boolean read(ChangeSink sink) throws IOException, SQLException {
        if (alterations.arePending() && position.compareTo(mark) >= 0) {
            alterations.tell(sink);
        }
        try {
            return readTransaction(sink);
        } catch (SQLException e) {
            if (!UNDEFINED_OBJECT.equals(e.getSQLState())) {
                throw e;
            }
            throw new FreshetException(
                    ErrorCode.HISTORY_LOST,
                    "publication %s of %s has been dropped".formatted(settings.publication(), settings.server()),
                    e);
        }
    }

    private boolean readTransaction(ChangeSink sink) throws IOException, SQLException {
        ByteBuffer message = stream.readPending();
        if (message == null) {
            idle();
            return false;
        }
        while (!decoder.accept(message, sink)) {
            message = awaitMessage();
        }
        position = decoder.committed();
        return true;
    }

    /** Between transactions, the server's keepalives say how far it has found nothing more to send. */
    private void idle() throws SQLException {
        position = Comparators.max(position, stream.getLastReceiveLSN());
        if (!reachedMark() && System.nanoTime() - pingedNanos > PING_NANOS) {
            pingedNanos = System.nanoTime();
            stream.forceUpdateStatus();
        }
    }

    private ByteBuffer awaitMessage() throws IOException, SQLException {
        ByteBuffer message = stream.readPending();
        for (long start = message == null ? System.nanoTime() : 0; message == null; message = stream.readPending()) {
            if (stream.isClosed() || System.nanoTime() - start > SILENCE_NANOS) {
                throw new IOException(settings.server() + " stopped sending in the middle of a transaction");
            }
        }
        return message;
    }

    /** Only flushed WAL is sent, and a commit need not wait for that. So this commits a message of its own, which does. */
    @Override
    public void mark() throws SQLException {
        mark = LogSequenceNumber.valueOf(session.value(
                "SELECT CASE WHEN pg_current_wal_insert_lsn() > ? THEN pg_logical_emit_message(true, 'freshet', '') ELSE '0/0' END",
                position.asString()));
    }

    @Override
    public boolean reachedMark() {
        return position.compareTo(mark) >= 0 && !alterations.arePending();
    }

    @Override
    public Optional<Chunk> copy(UpstreamTable table, List<String> after, int limit, ChangeSink sink)
            throws IOException, SQLException {
        return reads.chunk(table, after, limit, sink);
    }

    @Override
    public void check(List<UpstreamTable> tables, ChangeSink sink) throws IOException, SQLException {
        decoder.follow(tables);
        reads.seesAllDelivered();
        List<String> published = PostgresDatabase.published(session, settings);
        List<List<String>> holders = session.rows(
                "SELECT format('%I.%I', nspname, relname), c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace"
                        + " WHERE relkind IN ('r', 'p') AND format('%I.%I', nspname, relname) IN (SELECT json_array_elements_text(?))",
                Json.write(Lists.transform(tables, UpstreamTable::name)));
        Set<String> intact = new HashSet<>();
        for (UpstreamTable table : tables) {
            if (!published.contains(table.identity())) {
                sink.broken(
                        table.identity(),
                        "it has been dropped, or publication " + settings.publication()
                                + " no longer has all its changes");
            } else if (holders.stream()
                    .anyMatch(holder ->
                            holder.get(0).equals(table.name()) && !holder.get(1).equals(table.identity()))) {
                sink.broken(table.identity(), "it has been renamed, and another table has taken its name");
            } else {
                intact.add(table.identity());
            }
        }
        premises.check(intact, sink);
        if (alterations.look(tables)) {
            mark();
        }
        retainedBytes = new Slot(session, settings).retainedBytes();
    }

    @Override
    public void acknowledge(String durable) throws SQLException {
        LogSequenceNumber number = WalPosition.parse(durable).number();
        if (number.compareTo(confirmed) > 0 && number.compareTo(position) <= 0) {
            stream.setFlushedLSN(number);
            stream.setAppliedLSN(number);
            stream.forceUpdateStatus();
            confirmed = number;
        }
    }

    @Override
    public OptionalLong retainedBytes() {
        return retainedBytes;
    }

    @Override
    public void close() {
        replication.abort();
        session.abort();
    }
}
