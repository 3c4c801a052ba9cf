package io.freshet.connectors.mysql;

import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import io.freshet.connectors.cdc.ChangeSink;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Takes the events of one transaction, or one event that stands outside any, and delivers their changes. */
final class Transaction {
    private static final int QUERY = 2;
    private static final int XID = 16;
    private static final int LOAD_QUERY = 18;
    private static final int TABLE_MAP = 19;
    private static final int WRITE_ROWS_V1 = 23;
    private static final int DELETE_ROWS_V1 = 25;
    private static final int INCIDENT = 26;
    private static final int WRITE_ROWS = 30;
    private static final int DELETE_ROWS = 32;
    private static final int XA_PREPARE = 38;
    private static final int PARTIAL_UPDATE_ROWS = 39;
    private static final int COMPRESSED_TRANSACTION = 40;
    private static final int MARIADB_GTID = 162;
    private static final int MARIADB_FIRST_COMPRESSED = 165;
    private static final int MARIADB_LAST_COMPRESSED = 171;

    private static final int MARIADB_GTID_FLAGS = 12;
    private static final int LOAD_QUERY_EXTRA_BYTES = 13;

    private final SchemaHistory history;
    private final ChangeSink sink;
    private final Map<Long, Mapped> mapped = new HashMap<>();
    private final Set<TableName> changed = new LinkedHashSet<>();
    private boolean open;

    private record Mapped(Followed table, RowImages images) {}

    Transaction(SchemaHistory history, ChangeSink sink) {
        this.history = history;
        this.sink = sink;
    }

    /** Whether more events belong to it. */
    boolean isOpen() {
        return open;
    }

    void take(Events.Raw event) throws IOException {
        int type = event.type();
        ByteArrayInputStream in = new ByteArrayInputStream(event.body());
        switch (type) {
            case MARIADB_GTID -> open = (event.body()[MARIADB_GTID_FLAGS] & 1) == 0;
            case QUERY, LOAD_QUERY -> query(in, type == LOAD_QUERY);
            case XID -> open = false;
            case XA_PREPARE -> {
                open = false;
                if (in.read() == 0) {
                    loseChanged("a two-phase XA transaction has changed it, which is not supported");
                }
            }
            case TABLE_MAP -> map(in, event.body());
            case INCIDENT -> loseAll("the server has logged an incident, so changes may be missing");
            case COMPRESSED_TRANSACTION ->
                loseAll("a transaction was compressed; set binlog_transaction_compression = OFF");
            default -> {
                if (type >= MARIADB_FIRST_COMPRESSED && type <= MARIADB_LAST_COMPRESSED) {
                    loseAll("a change was compressed; set log_bin_compress = OFF");
                } else if ((type >= WRITE_ROWS_V1 && type <= DELETE_ROWS_V1)
                        || (type >= WRITE_ROWS && type <= DELETE_ROWS)
                        || type == PARTIAL_UPDATE_ROWS) {
                    rows(in, type);
                }
            }
        }
    }

    private void query(ByteArrayInputStream in, boolean load) throws IOException {
        in.read(2 * Integer.BYTES);
        int databaseLength = in.read();
        in.read(Short.BYTES);
        in.read(in.readInteger(Short.BYTES) + (load ? LOAD_QUERY_EXTRA_BYTES : 0));
        String database = name(in, databaseLength);
        String sql = new String(in.read(in.available()), StandardCharsets.UTF_8);
        if (sql.equals("BEGIN") || sql.startsWith("XA START")) {
            open = true;
        } else if (sql.startsWith("ROLLBACK")) {
            // Only a transaction that has also changed a table without transactions logs what it rolls back.
            open = !sql.equals("ROLLBACK");
            loseChanged("a transaction that also changed a non-transactional table was rolled back");
        } else if (sql.equals("COMMIT") || sql.startsWith("XA COMMIT") || sql.startsWith("XA ROLLBACK")) {
            open = false;
        } else {
            history.apply(sql, database, sink);
        }
    }

    private void map(ByteArrayInputStream in, byte[] body) throws IOException {
        long id = tableId(in);
        Followed table = history.find(new TableName(name(in, in.read()), name(in, in.read())))
                .orElse(null);
        mapped.remove(id);
        if (table != null && sink.wants(table.table().identity())) {
            try {
                mapped.put(id, new Mapped(table, RowImages.of(table.layout(), body, body.length - in.available())));
            } catch (UntraceableException e) {
                history.lose(table.layout().name(), e.reason(), sink);
            }
        }
    }

    private void rows(ByteArrayInputStream in, int type) throws IOException {
        long id = tableId(in);
        Mapped target = mapped.get(id);
        if (target == null) {
            return;
        }
        Followed table = target.table();
        try {
            if (type == PARTIAL_UPDATE_ROWS) {
                throw new UntraceableException(
                        "a change to it was logged as a JSON patch; set binlog_row_value_options = ''");
            }
            if (type >= WRITE_ROWS) {
                in.read(in.readInteger(Short.BYTES) - Short.BYTES);
            }
            int operation = type - (type >= WRITE_ROWS ? WRITE_ROWS : WRITE_ROWS_V1);
            Iterator<@Nullable Object[]> images =
                    target.images().read(in, operation == 1).images().iterator();
            while (images.hasNext()) {
                @Nullable Object[] values = images.next();
                table.changed(values);
                switch (operation) {
                    case 0 -> table.upsert(values, sink);
                    case 1 -> table.update(values, images.next(), sink);
                    default -> table.delete(values, sink);
                }
            }
            changed.add(table.layout().name());
        } catch (UntraceableException e) {
            mapped.remove(id);
            history.lose(table.layout().name(), e.reason(), sink);
        }
    }

    private void loseChanged(String reason) throws IOException {
        for (TableName name : changed) {
            history.lose(name, reason, sink);
        }
        changed.clear();
    }

    private void loseAll(String reason) throws IOException {
        history.layouts().forEach(layout -> changed.add(layout.name()));
        loseChanged(reason);
    }

    /** Takes the id and the flags that lead a table map or rows. */
    private static long tableId(ByteArrayInputStream in) throws IOException {
        return in.readLong(Long.BYTES) & (1L << 48) - 1;
    }

    private static String name(ByteArrayInputStream in, int length) throws IOException {
        return new String(in.read(length + 1), 0, length, StandardCharsets.UTF_8);
    }
}
