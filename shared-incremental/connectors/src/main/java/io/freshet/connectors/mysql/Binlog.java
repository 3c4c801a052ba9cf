package io.freshet.connectors.mysql;

import io.freshet.connectors.cdc.ChangeSink;
import io.freshet.connectors.cdc.Log;
import io.freshet.engine.capture.UpstreamTable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A server's binary log. The server keeps it for a time of its own choosing, so nothing is acknowledged. */
final class Binlog implements Log {
    private static final int ROTATE = 4;
    private static final Set<Integer> HEARTBEATS = Set.of(27, 41);
    private static final int WAIT_MILLIS = 2;

    private final Server server;
    private final Events events;
    private final SchemaHistory history;
    private final TableCopy copy;
    private Place place;
    private long fileSeconds;
    private Place mark;

    /** Takes over the server's session. */
    Binlog(MysqlSettings settings, Server server, BinlogPosition start) throws IOException {
        this.server = server;
        place = start.place();
        mark = place;
        history = new SchemaHistory(server, start.layouts());
        copy = new TableCopy(server, history, place);
        events = new Events(settings, place);
        try {
            Events.Raw event = events.take();
            while (event.type() != Events.FORMAT_DESCRIPTION) {
                event = events.take();
            }
            fileSeconds = event.seconds();
        } catch (IOException e) {
            events.close();
            throw e;
        }
    }

    long fileSeconds() {
        return fileSeconds;
    }

    @Override
    public String position() {
        return new BinlogPosition(server.identity(), place, fileSeconds, history.layouts()).text();
    }

    @Override
    public boolean read(ChangeSink sink) throws IOException {
        Events.Raw event = events.poll(WAIT_MILLIS);
        if (event == null || HEARTBEATS.contains(event.type())) {
            return false;
        }
        deliver(event, sink);
        while (!place.isResumable()) {
            event = events.take();
            if (!HEARTBEATS.contains(event.type())) {
                deliver(event, sink);
            }
        }
        return true;
    }

    /** Takes an event, and the rest of the transaction if it begins one. */
    private void deliver(Events.Raw first, ChangeSink sink) throws IOException {
        if (first.type() == ROTATE) {
            rotate(first.body());
        } else {
            fileSeconds = first.type() == Events.FORMAT_DESCRIPTION ? first.seconds() : fileSeconds;
            Transaction transaction = new Transaction(history, sink);
            transaction.take(first);
            place = place.after(first.end());
            while (transaction.isOpen()) {
                Events.Raw event = events.take();
                if (event.type() == ROTATE) {
                    throw new IOException("file " + place.file() + " of the log ends within a transaction");
                }
                transaction.take(event);
                place = place.after(event.end());
            }
        }
        history.reached(place);
    }

    private void rotate(byte[] body) {
        String file = new String(body, Long.BYTES, body.length - Long.BYTES, StandardCharsets.UTF_8);
        if (!file.equals(place.file())) {
            place = new Place(
                    file, ByteBuffer.wrap(body).order(ByteOrder.LITTLE_ENDIAN).getLong());
            fileSeconds = 0;
        }
    }

    @Override
    public void mark() throws SQLException {
        mark = server.end();
    }

    @Override
    public boolean reachedMark() {
        return !place.isBefore(mark);
    }

    @Override
    public Optional<Chunk> copy(UpstreamTable table, List<String> after, int limit, ChangeSink sink)
            throws IOException, SQLException {
        return copy.next(TableName.parse(table.identity(), ""), place, after, limit, sink);
    }

    /** It also keeps the session from timing out. */
    @Override
    public void check(List<UpstreamTable> tables, ChangeSink sink) throws SQLException {
        server.execute("DO 0");
    }

    @Override
    public void close() {
        events.close();
        server.close();
    }
}
