package io.freshet.connectors.jdbc;

import static java.util.Objects.requireNonNull;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.sink.ChangeBatch;
import io.freshet.engine.sink.Op;
import io.freshet.engine.sink.Sink;
import io.freshet.engine.sink.SinkSpec;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Writes each epoch in one transaction, which first swaps the sink's stored epoch for the new one. Of two writers of an
 * epoch, the second therefore changes nothing.
 *
 * <p>CrateDB has no transactions. There the epoch is stored last, so one that was cut short is written again.
 */
final class JdbcSink implements Sink {
    private static final List<Field> HISTORY_COLUMNS =
            List.of(new Field("_op", Type.VARCHAR), new Field("_epoch", Type.BIGINT));

    private final String id;
    private final Database database;
    private final Mode mode;
    private final @Nullable String schemaName;
    private final String tableName;
    private final Schema columns;
    private final List<Integer> key;
    private @Nullable Connection connection;
    private @Nullable Resumed resumed;

    /** What becomes of a change. */
    enum Mode {
        UPSERT,
        /** New versions are inserted. */
        APPEND,
        /** Every change is inserted, with its operation and epoch. */
        HISTORY
    }

    private record Resumed(TargetTable table, EpochRow stored, RowWriter rows) {}

    JdbcSink(SinkSpec spec, Database database, Mode mode, @Nullable String schemaName, String tableName) {
        this.database = database;
        this.mode = mode;
        this.schemaName = schemaName;
        this.tableName = tableName;
        id = spec.id();
        columns = mode == Mode.HISTORY
                ? new Schema(Stream.concat(spec.schema().fields().stream(), HISTORY_COLUMNS.stream())
                        .toList())
                : spec.schema();
        key = mode == Mode.UPSERT ? requireNonNull(spec.key()) : List.of();
    }

    @Override
    public boolean keyed() {
        return mode == Mode.UPSERT;
    }

    @Override
    public void check() {
        try {
            TargetTable table = connect();
            if (!table.exists()) {
                table.create(columns, key, true);
            }
            match(table);
            new EpochRow(table, id).ensureTable();
        } catch (SQLException e) {
            throw database.failure(e);
        }
    }

    @Override
    public long resume() {
        try {
            TargetTable table = connect();
            EpochRow stored = new EpochRow(table, id);
            RowWriter rows = new RowWriter(
                    table, match(table), key, table.dialect().hasTransactions() ? () -> {} : stored::verify);
            stored.ensureTable();
            resumed = new Resumed(table, stored, rows);
            return stored.load();
        } catch (SQLException e) {
            throw database.failure(e);
        }
    }

    @Override
    public void deliver(long epoch, Iterator<ChangeBatch> changes) {
        try {
            Resumed target = connected();
            boolean atomic = target.table.dialect().hasTransactions();
            if (atomic) {
                begin(target.table);
                target.stored.advance(epoch);
            }
            while (changes.hasNext()) {
                write(epoch, changes.next(), target.rows);
            }
            target.rows.flush();
            if (atomic) {
                commit(target.table);
            } else {
                target.stored.advance(epoch);
            }
        } catch (SQLException e) {
            throw database.failure(e);
        }
    }

    @Override
    public void forget() {
        try {
            new EpochRow(connect(), id).delete();
        } catch (SQLException e) {
            throw database.failure(e);
        }
    }

    /** The database rolls back a transaction that is still open. */
    @Override
    public void close() {
        try {
            if (connection != null) {
                connection.close();
            }
        } catch (SQLException e) {
            LoggerFactory.getLogger(JdbcSink.class).debug("Closing the connection for table {} failed", tableName, e);
        }
    }

    /** Servers and proxies close idle connections, which is no failure of the sink's. */
    private Resumed connected() throws SQLException {
        Resumed last = requireNonNull(resumed, "deliver before resume");
        if (!last.table.connection().isValid(database.timeoutSeconds())) {
            last.stored.expect(resume());
        }
        return requireNonNull(resumed);
    }

    private TargetTable connect() throws SQLException {
        close();
        Connection opened = database.connect();
        connection = opened;
        Dialect dialect = database.dialect(opened);
        if (dialect == Dialect.MYSQL) {
            // Without strict mode, MySQL cuts a value that does not fit.
            Queries.update(
                    opened,
                    "SET time_zone = '+00:00', sql_mode = CONCAT_WS(',', NULLIF(@@sql_mode, ''), 'STRICT_ALL_TABLES', 'NO_AUTO_VALUE_ON_ZERO')");
        }
        String schema = schemaName != null
                ? schemaName
                : Queries.column(opened, dialect == Dialect.MYSQL ? "SELECT database()" : "SELECT current_schema")
                        .get(0);
        if (schema.isEmpty()) {
            throw database.failure(
                    ErrorCode.INVALID_OPTION,
                    "the connection has no current schema; give the option \"schema.name\"",
                    null);
        }
        return new TargetTable(database, opened, dialect, schema, tableName);
    }

    private List<TargetColumn> match(TargetTable table) throws SQLException {
        List<TargetColumn> matched = table.match(columns);
        List<String> names = matched.stream().map(TargetColumn::name).toList();
        if (keyed()) {
            table.checkKey(key.stream().map(names::get).toList(), names);
        }
        return matched;
    }

    /** The server ends the transaction of a writer that has frozen, whose locks would keep its successor out. */
    private void begin(TargetTable table) throws SQLException {
        table.connection().setAutoCommit(false);
        Queries.update(
                table.connection(),
                table.dialect() == Dialect.MYSQL
                        ? "SET wait_timeout = " + database.timeoutSeconds()
                        : "SET LOCAL TIME ZONE 'UTC'; SET LOCAL idle_in_transaction_session_timeout = '"
                                + database.timeoutSeconds() + "s'");
    }

    private static void commit(TargetTable table) throws SQLException {
        table.connection().commit();
        if (table.dialect() == Dialect.MYSQL) {
            Queries.update(table.connection(), "SET wait_timeout = DEFAULT");
        }
    }

    private void write(long epoch, ChangeBatch changes, RowWriter rows) throws SQLException {
        List<Column> source = new ArrayList<>(changes.columns());
        if (mode == Mode.HISTORY) {
            source.addAll(JavaValues.inserts(
                            new Schema(HISTORY_COLUMNS).types(),
                            changes.ops().stream()
                                    .map(op -> List.of(op.label(), epoch))
                                    .toList())
                    .columns());
        }
        for (int row = 0; row < changes.size(); row++) {
            Op op = changes.op(row);
            if (op.adds() || mode == Mode.HISTORY) {
                rows.put(source, row);
            } else if (op == Op.DELETE && mode == Mode.UPSERT) {
                rows.delete(source, row);
            }
        }
    }
}
