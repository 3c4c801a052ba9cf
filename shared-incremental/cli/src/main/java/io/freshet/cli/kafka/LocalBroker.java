package io.freshet.cli.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ImmutableMap;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.server.util.FileLock;

/**
 * A single-node Kafka broker on loopback. It creates topics on first use, supports transactions and keeps messages
 * until they are deleted. Started again on the same directory, it still has them.
 */
public final class LocalBroker implements AutoCloseable {
    private static final String HOST = "127.0.0.1";
    private static final String CLUSTER_ID = "ZnJlc2hldC1sb2NhbC0wMQ";
    private static final String CONTROLLER = "CONTROLLER";
    private static final int NODE_ID = 1;

    private final KafkaRaftServer server;
    private final String address;
    private final FileLock lock;
    private final AtomicBoolean closed = new AtomicBoolean();

    private LocalBroker(KafkaRaftServer server, String address, FileLock lock) {
        this.server = server;
        this.address = address;
        this.lock = lock;
    }

    /** Returns once the broker accepts clients. Port 0 picks a free one. */
    public static LocalBroker start(Path directory, int port) {
        return start(directory, port, UnaryOperator.identity());
    }

    /** The same, with Kafka's settings as a function changes them. */
    public static LocalBroker start(Path directory, int port, UnaryOperator<Map<String, String>> adjust) {
        FileLock lock = lock(directory);
        try {
            return start(directory, port, adjust, lock);
        } catch (RuntimeException e) {
            release(lock);
            throw e;
        }
    }

    private static LocalBroker start(
            Path directory, int port, UnaryOperator<Map<String, String>> adjust, FileLock lock) {
        String logs = directory.toAbsolutePath().toString();
        String address;
        String controller;
        try (ServerSocket clients = bind(port);
                ServerSocket quorum = bind(0)) {
            address = HOST + ":" + clients.getLocalPort();
            controller = HOST + ":" + quorum.getLocalPort();
        } catch (IOException e) {
            throw new UncheckedIOException("cannot listen on " + HOST + ":" + port + "; choose another port", e);
        }
        format(logs);
        KafkaRaftServer server = new KafkaRaftServer(
                new KafkaConfig(adjust.apply(settings(logs, address, controller)), false), Time.SYSTEM);
        try {
            server.startup();
        } catch (RuntimeException e) {
            server.shutdown();
            throw e;
        }
        return new LocalBroker(server, address, lock);
    }

    /** The {@code host:port} that clients connect to. */
    public String address() {
        return address;
    }

    @Override
    public void close() {
        if (closed.compareAndSet(false, true)) {
            server.shutdown();
            server.awaitShutdown();
            release(lock);
        }
    }

    /** Kafka's own lock comes too late: by then a second broker has written into the first one's metadata log. */
    private static FileLock lock(Path directory) {
        try {
            FileLock lock = new FileLock(
                    Files.createDirectories(directory).resolve("freshet.lock").toFile());
            if (!lock.tryLock()) {
                release(lock);
                throw new FreshetException(
                        ErrorCode.UNAVAILABLE,
                        "another broker is using " + directory + "; stop it, or choose another --home");
            }
            return lock;
        } catch (IOException e) {
            throw new UncheckedIOException("cannot keep a broker's data in " + directory, e);
        }
    }

    private static void release(FileLock lock) {
        try {
            lock.unlockAndClose();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static ServerSocket bind(int port) throws IOException {
        return new ServerSocket(port, 1, InetAddress.getLoopbackAddress());
    }

    private static void format(String logs) {
        try {
            new Formatter()
                    .setPrintStream(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8))
                    .setNodeId(NODE_ID)
                    .setClusterId(CLUSTER_ID)
                    .setControllerListenerName(CONTROLLER)
                    .setMetadataLogDirectory(logs)
                    .addDirectory(logs)
                    .setIgnoreFormatted(true)
                    .run();
        } catch (Exception e) {
            throw new UncheckedIOException("cannot keep a broker's data in " + logs, new IOException(e));
        }
    }

    private static Map<String, String> settings(String logs, String address, String controller) {
        return ImmutableMap.<String, String>builder()
                .put("process.roles", "broker,controller")
                .put("node.id", String.valueOf(NODE_ID))
                .put("log.dirs", logs)
                .put("listeners", "PLAINTEXT://" + address + "," + CONTROLLER + "://" + controller)
                .put("advertised.listeners", "PLAINTEXT://" + address)
                .put("listener.security.protocol.map", "PLAINTEXT:PLAINTEXT," + CONTROLLER + ":PLAINTEXT")
                .put("controller.listener.names", CONTROLLER)
                .put("controller.quorum.voters", NODE_ID + "@" + controller)
                .put("controlled.shutdown.enable", "false")
                .put("auto.create.topics.enable", "true")
                .put("log.retention.ms", "-1")
                .put("log.cleaner.dedupe.buffer.size", String.valueOf(8 << 20))
                .put("message.max.bytes", String.valueOf(32 << 20))
                // The system then sizes them. With Kafka's 100 KB, a fetch takes ten rounds on both sides.
                .put("socket.send.buffer.bytes", "-1")
                .put("socket.receive.buffer.bytes", "-1")
                .put("group.initial.rebalance.delay.ms", "0")
                .put("offsets.topic.num.partitions", "1")
                .put("offsets.topic.replication.factor", "1")
                .put("transaction.state.log.num.partitions", "1")
                .put("transaction.state.log.replication.factor", "1")
                .put("transaction.state.log.min.isr", "1")
                .put("share.coordinator.state.topic.replication.factor", "1")
                .put("share.coordinator.state.topic.min.isr", "1")
                .buildOrThrow();
    }
}
