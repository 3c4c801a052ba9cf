package io.freshet.connectors.mysql;

import com.google.common.base.Ascii;
import com.google.common.primitives.Longs;
import io.freshet.connectors.cdc.ChangeSink;
import io.freshet.connectors.cdc.Log;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Copies tables in chunks, each in a short transaction that blocks no writer.
 *
 * <p>A server logs a transaction before queries can see it, so a chunk could undo a change that has already been
 * delivered. MariaDB tells which place a snapshot belongs to. MySQL does not, but commits in the log's order: it is enough
 * to wait for the lock on the row that was last changed. For the changes that this connection has not read, it starts a
 * new log file, which the server does only once all in the old one is committed.
 */
final class TableCopy {
    /** A lock timeout, a deadlock, and a table that has been rebuilt since the snapshot. */
    private static final Set<Integer> PASSING_ERRORS = Set.of(1205, 1213, 1412);

    private static final int FETCH_ROWS = 256;
    private static final long SETTLING_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Server server;
    private final SchemaHistory history;

    /** Before this place there may be changes that have not been read, and are not yet visible. */
    private @Nullable Place unsettled;

    private long unsettledNanos = System.nanoTime();

    TableCopy(Server server, SchemaHistory history, Place opened) {
        this.server = server;
        this.history = history;
        unsettled = opened;
    }

    /** As {@link Log#copy}, for a log that has been read up to a place. */
    Optional<Log.Chunk> next(TableName name, Place place, List<String> after, int limit, ChangeSink sink)
            throws IOException, SQLException {
        try {
            Followed table = history.find(name).orElse(null);
            if (table != null && !server.isMariaDb() && !awaitCommits(table)) {
                return Optional.empty();
            }
            server.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ");
            server.execute("START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY");
            // From here to the transaction's end, no ALTER can take effect.
            server.execute("SELECT 1 FROM " + name.sql() + " LIMIT 0");
            Layout layout = Layout.parse(name, server.createTable(name), server.isMariaDb());
            if (table == null || !table.layout().readsLike(layout)) {
                sight(layout, place);
                return Optional.empty();
            }
            return server.isMariaDb() && snapshotPlace().isBefore(place)
                    ? Optional.empty()
                    : Optional.of(read(table, after, limit, sink));
        } catch (UntraceableException e) {
            // The layout stays, so that the log tells any other table that follows this one.
            sink.broken(name.toString(), e.reason());
        } catch (SQLException e) {
            if (e.getErrorCode() == Server.NO_SUCH_TABLE || e.getErrorCode() == Server.NO_SUCH_DATABASE) {
                sink.broken(name.toString(), "it has been dropped or renamed");
            } else if (!PASSING_ERRORS.contains(e.getErrorCode())) {
                throw e;
            }
        } finally {
            server.execute("ROLLBACK");
        }
        return Optional.empty();
    }

    private void sight(Layout layout, Place place) throws SQLException {
        if (layout.key().isEmpty()) {
            throw new UntraceableException("its primary key has been dropped");
        }
        Place end = server.end();
        history.sighted(layout, end);
        history.reached(place);
        unsettled = end;
        unsettledNanos = System.nanoTime();
    }

    private boolean awaitCommits(Followed table) throws SQLException {
        if (unsettled != null && unsettled.file().equals(server.end().file()) && !settle()) {
            return false;
        }
        unsettled = null;
        Optional<List<String>> key = table.lastChangedKey();
        if (key.isPresent()) {
            server.execute("SET TRANSACTION ISOLATION LEVEL READ COMMITTED");
            server.execute("SELECT 1 FROM %s WHERE %s LOCK IN SHARE MODE"
                    .formatted(table.layout().name().sql(), equal(table.layout(), key.get())));
            table.changed(null);
        }
        return true;
    }

    /** Without the RELOAD privilege, time has to stand in for the new file. */
    private boolean settle() throws SQLException {
        try {
            server.execute("FLUSH NO_WRITE_TO_BINLOG BINARY LOGS");
            return true;
        } catch (SQLException e) {
            if (e.getErrorCode() != Server.ACCESS_DENIED) {
                throw e;
            }
            return System.nanoTime() - unsettledNanos > SETTLING_NANOS;
        }
    }

    private Place snapshotPlace() throws SQLException {
        Map<String, String> status = server.query("SHOW STATUS LIKE 'binlog_snapshot_%'").stream()
                .collect(Collectors.toMap(row -> Ascii.toLowerCase(row.get(0)), row -> row.get(1)));
        return new Place(
                Objects.requireNonNull(status.get("binlog_snapshot_file")),
                Long.parseLong(Objects.requireNonNull(status.get("binlog_snapshot_position"))));
    }

    private Log.Chunk read(Followed table, List<String> after, int limit, ChangeSink sink)
            throws IOException, SQLException {
        Layout layout = table.layout();
        List<MysqlColumn> columns = layout.columns();
        String query = "SELECT %s FROM %s WHERE %s ORDER BY %s LIMIT %s"
                .formatted(
                        columns.stream().map(Cells::expression).collect(Collectors.joining(", ")),
                        layout.name().sql(),
                        after.isEmpty() ? "TRUE" : beyond(layout, after),
                        layout.key().stream().map(Words::quote).collect(Collectors.joining(", ")),
                        limit);
        @Nullable Object[] values = new Object[columns.size()];
        int count = 0;
        try (Statement statement = server.statement()) {
            statement.setFetchSize(FETCH_ROWS);
            try (ResultSet rows = statement.executeQuery(query)) {
                for (; rows.next(); count++) {
                    for (int index = 0; index < values.length; index++) {
                        values[index] = Cells.read(columns.get(index), rows, index + 1);
                    }
                    table.upsert(values, sink);
                }
            }
        }
        return new Log.Chunk(
                count, count == 0 ? after : table.keyOf(values), count < limit ? count : estimate(layout.name()));
    }

    private long estimate(TableName name) throws SQLException {
        List<List<String>> found = server.query(
                "SELECT table_rows FROM information_schema.tables WHERE table_schema = %s AND table_name = %s"
                        .formatted(text(name.database()), text(name.table())));
        return found.isEmpty()
                ? 0
                : Objects.requireNonNullElse(Longs.tryParse(found.get(0).get(0)), 0L);
    }

    private static String text(String value) {
        return "'" + value.replace("\\", "\\\\").replace("'", "''") + "'";
    }

    /** Spelt out, as the server would not use the index to compare a row with a row. */
    private static String beyond(Layout layout, List<String> key) {
        return IntStream.range(0, key.size())
                .mapToObj(part -> "(%s AND %s > %s)"
                        .formatted(
                                equal(layout, key.subList(0, part)),
                                Words.quote(layout.key().get(part)),
                                key.get(part)))
                .collect(Collectors.joining(" OR "));
    }

    private static String equal(Layout layout, List<String> leadingParts) {
        return IntStream.range(0, leadingParts.size())
                .mapToObj(part -> " AND " + Words.quote(layout.key().get(part)) + " = " + leadingParts.get(part))
                .collect(Collectors.joining("", "TRUE", ""));
    }
}
