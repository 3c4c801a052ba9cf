package io.freshet.connectors.postgres;

import com.google.common.base.Splitter;
import com.google.common.util.concurrent.Uninterruptibles;
import io.freshet.connectors.cdc.ChangeSink;
import io.freshet.connectors.cdc.Log;
import io.freshet.connectors.cdc.TextRow;
import io.freshet.engine.capture.UpstreamTable;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.postgresql.copy.CopyOut;

/**
 * Reads rows from the tables themselves. A commit reaches the log a moment before other sessions see it, or much longer
 * with a synchronous standby, so a read first makes sure that it will see every transaction that the log has delivered.
 */
final class TableReads {
    private static final Duration PAUSE = Duration.ofMillis(10);
    private static final int PAUSES = 3000;

    private final Session session;
    private final Set<Integer> unseen = new HashSet<>();

    /** By table, the transactions that were writing it at its first read, which an earlier connection may have delivered. */
    private final Map<String, Set<String>> earlierWriters = new HashMap<>();

    TableReads(Session session) {
        this.session = session;
    }

    void delivered(int transaction) {
        unseen.add(transaction);
    }

    boolean seesAllDelivered() throws SQLException {
        if (!unseen.isEmpty()) {
            // The oldest that is running, the first that has not ended, and those between that are running.
            List<Integer> snapshot = Splitter.onPattern("[:,]")
                    .omitEmptyStrings()
                    .splitToStream(session.value("SELECT pg_current_snapshot()"))
                    .map(id -> (int) Long.parseLong(id))
                    .toList();
            Set<Integer> running = Set.copyOf(snapshot.subList(2, snapshot.size()));
            unseen.removeIf(id -> id - snapshot.get(1) < 0 && !running.contains(id));
        }
        return unseen.isEmpty();
    }

    private boolean earlierWritersHaveEnded(String oid) throws SQLException {
        if (!Set.of().equals(earlierWriters.get(oid))) {
            Set<String> now = Set.copyOf(session.column("""
                    SELECT virtualtransaction FROM pg_locks WHERE mode = 'RowExclusiveLock'
                    AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
                    AND (relation = ? OR relation IN (SELECT relid FROM pg_partition_tree(?)))""", oid, oid));
            earlierWriters.computeIfAbsent(oid, unused -> new HashSet<>(now)).retainAll(now);
        }
        return Set.of().equals(earlierWriters.get(oid));
    }

    Optional<Log.Chunk> chunk(UpstreamTable known, List<String> after, int limit, ChangeSink sink)
            throws IOException, SQLException {
        String oid = known.identity();
        if (!earlierWritersHaveEnded(oid) || !seesAllDelivered()) {
            return Optional.empty();
        }
        UpstreamTable table = new PostgresCatalog(session).table(oid).orElse(null);
        if (table == null || !Set.copyOf(table.key()).equals(Set.copyOf(known.key()))) {
            sink.broken(oid, "it was dropped, or got another primary key, while it was being copied");
            return Optional.empty();
        }
        String key = quoted(known.key());
        String rest = (after.isEmpty() ? "" : "WHERE (" + key + ") > (" + literals(after) + ")") + " ORDER BY " + key
                + " LIMIT " + limit;
        long tableRows = Long.parseLong(session.value("SELECT reltuples::bigint FROM pg_class WHERE oid = ?", oid));
        CopyOut copy = select(table.columnNames(), oid, rest);
        TextRow row = new TextRow(table.columns().size());
        int rows = 0;
        for (byte[] line = copy.readFromCopy(); line != null; line = copy.readFromCopy()) {
            split(line, row);
            sink.upsert(table, row);
            rows++;
        }
        return Optional.of(new Log.Chunk(rows, rows == 0 ? after : valuesOf(known.key(), table, row), tableRows));
    }

    /**
     * Fetches the large values that an update left out of the log as it moved their row to another key. If the row has
     * changed or gone since, the log says so later.
     */
    void fillUnchanged(UpstreamTable table, TextRow row) throws IOException, SQLException {
        List<Integer> missing =
                IntStream.range(0, row.width()).filter(row::isUnchanged).boxed().toList();
        if (missing.isEmpty()) {
            return;
        }
        for (int pauses = 0; !seesAllDelivered(); pauses++) {
            if (pauses == PAUSES) {
                throw new IOException("a commit in the log is still waiting for a synchronous standby");
            }
            Uninterruptibles.sleepUninterruptibly(PAUSE);
        }
        missing.forEach(row::setNull);
        List<String> existing = session.column("SELECT attname FROM pg_attribute WHERE attrelid = ?", table.identity());
        List<String> names = missing.stream()
                .map(table.columnNames()::get)
                .filter(existing::contains)
                .toList();
        if (names.isEmpty() || !existing.containsAll(table.key())) {
            return;
        }
        CopyOut copy = select(
                names,
                table.identity(),
                "WHERE (" + quoted(table.key()) + ") = (" + literals(valuesOf(table.key(), table, row)) + ")");
        TextRow found = new TextRow(names.size());
        for (byte[] line = copy.readFromCopy(); line != null; line = copy.readFromCopy()) {
            split(line, found);
        }
        IntStream.range(0, names.size())
                .forEach(index -> row.set(table.columnNames().indexOf(names.get(index)), found.text(index)));
    }

    /** The log of a partitioned table has its partitions' rows, but that of any other has none of its heirs'. */
    private CopyOut select(List<String> columns, String oid, String rest) throws SQLException {
        String from = session.value(
                "SELECT CASE relkind WHEN 'p' THEN '' ELSE 'ONLY ' END || oid::regclass FROM pg_class WHERE oid = ?",
                oid);
        return session.driver()
                .getCopyAPI()
                .copyOut("COPY (SELECT " + quoted(columns) + " FROM " + from + " " + rest + ") TO STDOUT");
    }

    private static List<String> valuesOf(List<String> columns, UpstreamTable table, TextRow row) {
        return columns.stream()
                .map(name -> Objects.requireNonNull(row.text(table.columnNames().indexOf(name))))
                .toList();
    }

    private static String quoted(List<String> names) {
        return names.stream().map(Session::quote).collect(Collectors.joining(", "));
    }

    private static String literals(List<String> values) {
        return values.stream()
                .map(value -> "E'" + value.replace("\\", "\\\\").replace("'", "''") + "'")
                .collect(Collectors.joining(", "));
    }

    /** Splits a line of COPY's text format, unescaping it in place. */
    private static void split(byte[] line, TextRow row) {
        int at = 0;
        for (int column = 0; column < row.width(); column++, at++) {
            int start = at;
            int end = at;
            boolean isNull = line[at] == '\\' && line[at + 1] == 'N';
            while (line[at] != '\t' && line[at] != '\n') {
                byte next = line[at++];
                line[end++] = next == '\\' ? unescaped(line[at++]) : next;
            }
            if (isNull) {
                row.setNull(column);
            } else {
                row.set(column, line, start, end - start);
            }
        }
    }

    private static byte unescaped(byte letter) {
        int index = "bfnrtv".indexOf(letter);
        return index < 0 ? letter : (byte) "\b\f\n\r\t\013".charAt(index);
    }
}
