package io.freshet.connectors.jdbc;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.sink.Sink;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import java.sql.SQLException;
import java.util.List;

/** A sink's row in the table of epochs, which is in the same schema as its target. */
final class EpochRow {
    static final String TABLE = "freshet_sink_epochs";

    private static final Schema COLUMNS =
            Schema.of(new Field("sink_id", Type.VARCHAR), new Field("epoch", Type.BIGINT));

    private final TargetTable table;
    private final String id;
    private long held;

    EpochRow(TargetTable target, String id) {
        table = new TargetTable(target.database(), target.connection(), target.dialect(), target.schema(), TABLE);
        this.id = id;
    }

    void ensureTable() throws SQLException {
        if (!table.exists()) {
            table.create(COLUMNS, List.of(0), false);
        }
    }

    /** Reads the epoch. The lock makes it wait for an earlier writer whose commit is under way. */
    long load() throws SQLException {
        Queries.update(
                table.connection(),
                "INSERT INTO " + table.sql() + " (sink_id, epoch) VALUES (?, ?)"
                        + table.dialect().onConflict(List.of("sink_id"), List.of()),
                id,
                Sink.NO_EPOCH);
        held = read(table.dialect().hasTransactions() ? " FOR UPDATE" : "");
        return held;
    }

    /** In a transaction, this also keeps every other writer out until its end. */
    void advance(long epoch) throws SQLException {
        String update = "UPDATE " + table.sql() + " SET epoch = ? WHERE sink_id = ?";
        if (!table.dialect().hasTransactions()) {
            // CrateDB sees the latest version of a row only when it is asked for by its key alone.
            verify();
            Queries.update(table.connection(), update, epoch, id);
        } else if (Queries.update(table.connection(), update + " AND epoch = ?", epoch, id, held) != 1) {
            throw overtaken();
        }
        held = epoch;
    }

    void verify() throws SQLException {
        expect(read(""));
    }

    /** Throws unless the epoch that was found in the table is the one that this writer left there. */
    void expect(long found) {
        if (found != held) {
            throw overtaken();
        }
    }

    void delete() throws SQLException {
        if (table.exists()) {
            Queries.update(table.connection(), "DELETE FROM " + table.sql() + " WHERE sink_id = ?", id);
        }
    }

    private long read(String lock) throws SQLException {
        List<String> epochs = Queries.column(
                table.connection(), "SELECT epoch FROM " + table.sql() + " WHERE sink_id = ?" + lock, id);
        if (epochs.isEmpty()) {
            throw overtaken();
        }
        return Long.parseLong(epochs.get(0));
    }

    private FreshetException overtaken() {
        return table.database().failure(ErrorCode.UNAVAILABLE, "another process has written since epoch " + held, null);
    }
}
