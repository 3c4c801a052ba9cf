package io.freshet.cli.postgres;

import com.google.common.util.concurrent.Uninterruptibles;
import io.freshet.runtime.Access;
import io.freshet.runtime.Freshet;
import io.freshet.runtime.deployment.Threads;
import io.netty.channel.Channel;
import io.netty.handler.ssl.SslContext;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What all the connections of PostgreSQL clients share. */
public final class PostgresService implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(PostgresService.class);
    private static final long CLOSE_SECONDS = 10;

    private final Freshet freshet;
    private final Limits limits;
    private final Access access;
    private final @Nullable Scram scram;
    private final @Nullable SslContext tls;
    private final ExecutorService threads = Executors.newCachedThreadPool(Threads.named("client"));
    private final SecureRandom random = new SecureRandom();
    /** By the process id and secret with which a client cancels. */
    private final Map<Long, Connection> connections = new ConcurrentHashMap<>();

    private final AtomicLong heldBytes = new AtomicLong();
    private final LongAdder statements = new LongAdder();
    private final LongAdder statementNanos = new LongAdder();
    private final LongAdder failures = new LongAdder();

    /**
     * What clients may take.
     *
     * @param queryBytes the rows that one query may hold
     * @param resultBytes the rows that all clients together have yet to take
     * @param patience how long a client may leave what it is sent unread
     */
    public record Limits(int connections, long queryBytes, long resultBytes, Duration patience) {}

    public PostgresService(
            Freshet freshet, Limits limits, Access access, @Nullable String password, @Nullable SslContext tls) {
        this.freshet = freshet;
        this.limits = limits;
        this.access = access;
        this.tls = tls;
        scram = password == null ? null : new Scram(password);
    }

    /** Takes on a new connection. */
    public void accept(Channel channel) {
        MessageDecoder decoder = new MessageDecoder();
        channel.pipeline().addLast(decoder, new Handshake(this, channel, decoder));
    }

    public int connections() {
        return connections.size();
    }

    public long statements() {
        return statements.sum();
    }

    public long statementNanos() {
        return statementNanos.sum();
    }

    public long failures() {
        return failures.sum();
    }

    Freshet freshet() {
        return freshet;
    }

    Limits limits() {
        return limits;
    }

    Access access() {
        return access;
    }

    @Nullable
    Scram scram() {
        return scram;
    }

    @Nullable
    SslContext tls() {
        return tls;
    }

    synchronized Connection admit(Channel channel, Map<String, String> startup) {
        if (threads.isShutdown()) {
            throw new Refusal("57P03", "the server is shutting down");
        }
        if (connections.size() >= limits.connections()) {
            throw new Refusal(
                    "53300", "there are already %d connections; see --max-connections".formatted(limits.connections()));
        }
        long key = random.nextLong() & Long.MAX_VALUE;
        Connection connection = new Connection(this, channel, startup, key, threads);
        connections.put(key, connection);
        return connection;
    }

    void ended(long key) {
        connections.remove(key);
    }

    void cancel(long key) {
        Optional.ofNullable(connections.get(key)).ifPresent(Connection::cancel);
    }

    void count(long nanos, boolean failed) {
        statements.increment();
        statementNanos.add(nanos);
        failures.add(failed ? 1 : 0);
    }

    /** A new connection's part. */
    ResultMemory resultMemory() {
        return new ResultMemory(limits, heldBytes);
    }

    /** Cancels all statements, and ends all connections. */
    @Override
    public void close() {
        synchronized (this) {
            connections.values().forEach(Connection::shutDown);
            threads.shutdown();
        }
        if (!Uninterruptibles.awaitTerminationUninterruptibly(threads, Duration.ofSeconds(CLOSE_SECONDS))) {
            LOG.warn("{} clients were still busy at the end", connections.size());
        }
    }
}
