package io.freshet.connectors.mysql;

import com.github.shyiko.mysql.binlog.BinaryLogClient;
import com.github.shyiko.mysql.binlog.event.Event;
import com.github.shyiko.mysql.binlog.event.EventData;
import com.github.shyiko.mysql.binlog.event.EventHeaderV4;
import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.deserialization.ChecksumType;
import com.github.shyiko.mysql.binlog.event.deserialization.EventDeserializer;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import com.github.shyiko.mysql.binlog.network.SSLMode;
import com.google.common.base.Ascii;
import com.google.common.util.concurrent.Uninterruptibles;
import java.io.EOFException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * The events of a replication connection. The client pushes them from a thread of its own, a bounded amount ahead. They
 * are left undecoded, so that a table that nobody follows costs little, and can hold nothing that stops the others.
 */
final class Events implements AutoCloseable {
    static final int FORMAT_DESCRIPTION = 15;

    private static final int HEADER_BYTES = 19;
    private static final int CHECKSUM_BYTES = 4;
    private static final int AHEAD_BYTES = 16 << 20;
    private static final int HEARTBEAT_MILLIS = 5000;
    private static final int PATIENCE_SECONDS = 3600;
    private static final Logger CLIENT_LOG = Logger.getLogger(BinaryLogClient.class.getPackageName());

    static {
        CLIENT_LOG.setLevel(Level.WARNING);
    }

    private final BinaryLogClient client;
    private final BlockingQueue<Raw> queue = new LinkedBlockingQueue<>();
    private final Semaphore room = new Semaphore(AHEAD_BYTES);
    private final Thread thread;
    private volatile @Nullable Exception failure;
    private volatile boolean closed;

    /**
     * An event without its header and checksum.
     *
     * @param end the offset after it in its file; 0 if it is in none
     */
    @SuppressWarnings("ArrayRecordComponent")
    record Raw(int type, long seconds, long end, byte[] body) implements EventData {
        int cost() {
            return Math.min(AHEAD_BYTES, 4 * HEADER_BYTES + body.length);
        }
    }

    Events(MysqlSettings settings, Place start) {
        client = new BinaryLogClient(settings.hostname, settings.port, settings.username, settings.password);
        client.setServerId(settings.serverId());
        client.setBinlogFilename(start.file());
        client.setBinlogPosition(start.offset());
        client.setSSLMode(SSLMode.valueOf(Ascii.toUpperCase(settings.sslMode)
                .replace("-FULL", "_IDENTITY")
                .replace('-', '_')));
        settings.rootCertificates.ifPresent(file -> client.setSslSocketFactory(new Authorities(file)));
        client.setKeepAlive(false);
        client.setConnectTimeout(MysqlSettings.CONNECT_MILLIS);
        client.setHeartbeatInterval(HEARTBEAT_MILLIS);
        client.setNetWriteTimeout(PATIENCE_SECONDS);
        client.setSocketFactory(() -> {
            Socket socket = new Socket();
            socket.setSoTimeout(MysqlSettings.SILENCE_MILLIS);
            return socket;
        });
        client.setEventDeserializer(new Framing());
        client.registerEventListener(event -> offer(event.getData()));
        client.registerLifecycleListener(new Endings());
        thread = new Thread(this::run, "freshet-binlog");
        thread.setDaemon(true);
        thread.start();
    }

    private void run() {
        try {
            client.connect();
            fail(new EOFException("the server ended the replication connection"));
        } catch (IOException | RuntimeException e) {
            fail(e);
        } finally {
            fail(new IOException("the log's reader has stopped"));
        }
    }

    private void fail(Exception cause) {
        if (failure == null) {
            failure = cause;
        }
    }

    private void offer(Raw event) {
        while (!closed && failure == null) {
            if (Uninterruptibles.tryAcquireUninterruptibly(room, event.cost(), Duration.ofMillis(100))) {
                queue.add(event);
                return;
            }
        }
    }

    /** The next event, if one comes within this time. */
    @Nullable
    Raw poll(long millis) throws IOException {
        Exception ended = failure;
        if (closed || (ended != null && queue.isEmpty())) {
            throw ended instanceof IOException known
                    ? known
                    : new IOException("the replication connection has ended", ended);
        }
        try {
            Raw event = queue.poll(millis, TimeUnit.MILLISECONDS);
            room.release(event == null ? 0 : event.cost());
            return event;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException();
        }
    }

    /** The next event. The server sends heartbeats, so silence ends in a failure. */
    Raw take() throws IOException {
        Raw event = poll(100);
        while (event == null) {
            event = poll(100);
        }
        return event;
    }

    @Override
    public void close() {
        closed = true;
        disconnect();
    }

    private void disconnect() {
        try {
            client.disconnect();
        } catch (IOException e) {
            fail(e);
        }
    }

    /** The client would go on after an event that it cannot read. */
    private final class Endings extends BinaryLogClient.AbstractLifecycleListener {
        @Override
        public void onConnect(BinaryLogClient connected) {
            if (closed) {
                disconnect();
            }
        }

        @Override
        public void onCommunicationFailure(BinaryLogClient failed, Exception cause) {
            fail(cause);
        }

        @Override
        public void onEventDeserializationFailure(BinaryLogClient failed, Exception cause) {
            fail(cause);
            disconnect();
        }
    }

    private static final class Framing extends EventDeserializer {
        private final EventHeaderV4 opaque = new EventHeaderV4();
        private int checksumBytes;

        Framing() {
            opaque.setEventType(EventType.UNKNOWN);
        }

        @Override
        @SuppressWarnings(
                "deprecation") // The client tells it this way, for the event before the first format description.
        public void setChecksumType(ChecksumType type) {
            checksumBytes = type.getLength();
        }

        @Override
        public Event nextEvent(ByteArrayInputStream in) throws IOException {
            ByteBuffer header = ByteBuffer.wrap(in.read(HEADER_BYTES)).order(ByteOrder.LITTLE_ENDIAN);
            int type = header.get(4) & 0xff;
            int length = header.getInt(9) - HEADER_BYTES;
            byte[] body = in.read(type == FORMAT_DESCRIPTION ? length : length - checksumBytes);
            in.read(length - body.length);
            if (type == FORMAT_DESCRIPTION) {
                checksumBytes = body[length - CHECKSUM_BYTES - 1] == 0 ? 0 : CHECKSUM_BYTES;
            }
            return new Event(
                    opaque,
                    new Raw(
                            type,
                            Integer.toUnsignedLong(header.getInt(0)),
                            Integer.toUnsignedLong(header.getInt(13)),
                            body));
        }
    }
}
