package io.freshet.connectors.postgres;

import io.freshet.connectors.cdc.ChangeSink;
import io.freshet.connectors.cdc.TextRow;
import io.freshet.engine.capture.UpstreamColumn;
import io.freshet.engine.capture.UpstreamTable;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.postgresql.replication.LogSequenceNumber;

/** Decodes version 1 of the logical replication protocol, which sends each transaction whole, once it has committed. */
final class PgOutput {
    private static final byte FULL_IDENTITY = 'f';

    private final PostgresCatalog catalog;
    private final TableReads reads;

    /** The server describes a table before its first change on a connection, and again after it may have been altered. */
    private final Map<Integer, byte[]> descriptions = new HashMap<>();

    private final Map<Integer, Relation> relations = new HashMap<>();
    private Map<String, List<String>> keys = Map.of();
    private long committed;

    /** A table, the places of its key's columns, and the rows into which its changes are read. */
    private record Relation(UpstreamTable table, List<Integer> key, TextRow before, TextRow after) {}

    PgOutput(PostgresCatalog catalog, TableReads reads) {
        this.catalog = catalog;
        this.reads = reads;
    }

    /** Notes the tables' primary keys, which the log does not tell under REPLICA IDENTITY FULL. */
    void follow(List<UpstreamTable> tables) {
        Map<String, List<String>> latest = tables.stream()
                .collect(Collectors.toMap(UpstreamTable::identity, UpstreamTable::key, (first, second) -> second));
        if (!latest.equals(keys)) {
            keys = latest;
            relations.clear();
        }
    }

    /** The end of the last commit. */
    LogSequenceNumber committed() {
        return LogSequenceNumber.valueOf(committed);
    }

    /** Takes one message, and says whether it was a commit. */
    boolean accept(ByteBuffer message, ChangeSink sink) throws IOException, SQLException {
        byte kind = message.get();
        switch (kind) {
            case 'B' -> reads.delivered(message.getInt(message.position() + 2 * Long.BYTES));
            case 'C' -> committed = message.getLong(message.position() + 1 + Long.BYTES);
            case 'R' -> {
                int oid = message.getInt();
                byte[] description = new byte[message.remaining()];
                message.get(description);
                if (!Arrays.equals(descriptions.put(oid, description), description)) {
                    relations.remove(oid);
                }
            }
            case 'I', 'U', 'D' -> change(kind, message, sink);
            case 'T' -> {
                int count = message.getInt();
                message.get();
                for (int index = 0; index < count; index++) {
                    sink.truncate(Integer.toUnsignedString(message.getInt()));
                }
            }
            case 'O', 'Y', 'M' -> {}
            default -> throw new IOException("the log has a message of the unknown kind " + (char) kind);
        }
        return kind == 'C';
    }

    private void change(byte kind, ByteBuffer message, ChangeSink sink) throws IOException, SQLException {
        int oid = message.getInt();
        Relation relation = relations.get(oid);
        if (relation == null) {
            if (!sink.wants(Integer.toUnsignedString(oid))) {
                return;
            }
            relation = describe(
                    Integer.toUnsignedString(oid), ByteBuffer.wrap(Objects.requireNonNull(descriptions.get(oid))));
            relations.put(oid, relation);
        }
        byte tuple = message.get();
        if (tuple == 'N') {
            readRow(message, relation.after());
            sink.upsert(relation.table(), relation.after());
            return;
        }
        readRow(message, relation.before());
        if (kind == 'D') {
            sink.delete(relation.table(), relation.before());
            return;
        }
        message.get();
        readRow(message, relation.after());
        update(relation, tuple == 'O', sink);
    }

    /** An update that comes with its old key, or with all of its old row. */
    private void update(Relation relation, boolean wholeBefore, ChangeSink sink) throws IOException, SQLException {
        TextRow before = relation.before();
        TextRow after = relation.after();
        for (int column = 0; column < after.width(); column++) {
            // A partition may log less of its old row than its root says, and an unchanged value is never NULL.
            if (after.isUnchanged(column)
                    && (wholeBefore || relation.key().contains(column))
                    && before.text(column) != null) {
                after.setFrom(column, before);
            }
        }
        if (relation.key().stream().anyMatch(column -> !Objects.equals(before.text(column), after.text(column)))) {
            sink.delete(relation.table(), before);
            reads.fillUnchanged(relation.table(), after);
        }
        sink.upsert(relation.table(), after);
    }

    private static void readRow(ByteBuffer message, TextRow row) throws IOException {
        int width = message.getShort();
        for (int column = 0; column < width; column++) {
            switch (message.get()) {
                case 'n' -> row.setNull(column);
                case 'u' -> row.setUnchanged(column);
                case 't' -> {
                    int length = message.getInt();
                    row.set(column, message.array(), message.arrayOffset() + message.position(), length);
                    message.position(message.position() + length);
                }
                default -> throw new IOException("the log has a value that is not text");
            }
        }
    }

    private Relation describe(String oid, ByteBuffer description) throws SQLException {
        String name = text(description) + "." + text(description);
        boolean full = description.get() == FULL_IDENTITY;
        List<UpstreamColumn> columns = new ArrayList<>();
        List<String> key = new ArrayList<>();
        for (int remaining = description.getShort(); remaining > 0; remaining--) {
            boolean identifies = description.get() != 0;
            String column = text(description);
            columns.add(
                    catalog.column(oid, column, Integer.toUnsignedString(description.getInt()), description.getInt()));
            if (full ? keys.getOrDefault(oid, List.of()).contains(column) : identifies) {
                key.add(column);
            }
        }
        UpstreamTable table = new UpstreamTable(name, oid, columns, key);
        return new Relation(
                table,
                key.stream().map(table.columnNames()::indexOf).toList(),
                new TextRow(columns.size()),
                new TextRow(columns.size()));
    }

    private static String text(ByteBuffer message) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        for (byte next = message.get(); next != 0; next = message.get()) {
            bytes.write(next);
        }
        return bytes.toString(StandardCharsets.UTF_8);
    }
}
