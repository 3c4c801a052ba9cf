package io.freshet.testing;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;

/** Stands before a shared service on loopback, so that one test can have it go down or hang. */
public final class TcpProxy implements AutoCloseable {
    private final ServerSocket server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private final URI service;
    private final AtomicLong bytesUntilStall = new AtomicLong();
    private volatile Duration stall = Duration.ZERO;
    private volatile State state = State.UP;

    /** What clients find. */
    public enum State {
        UP,
        /** Connections are closed at once. */
        DOWN,
        /** Connections are accepted, and nothing gets through. */
        HANGING
    }

    public TcpProxy(String uri) throws IOException {
        service = URI.create(uri);
        threads.execute(this::accept);
    }

    public String uri() {
        return "http://127.0.0.1:" + server.getLocalPort();
    }

    /** Open connections are closed, unless they are to hang. */
    public void set(State newState) throws IOException {
        state = newState;
        for (Socket socket : newState == State.HANGING ? Set.<Socket>of() : sockets) {
            socket.close();
        }
    }

    /** Holds one connection up for a while, losing nothing, once this many more bytes have passed. */
    public void stallOnce(long bytes, Duration length) {
        stall = length;
        bytesUntilStall.set(bytes);
    }

    private void accept() {
        try {
            while (true) {
                Socket client = server.accept();
                if (state == State.DOWN) {
                    client.close();
                } else {
                    Socket upstream = new Socket(service.getHost(), service.getPort());
                    threads.execute(() -> copy(client, upstream));
                    threads.execute(() -> copy(upstream, client));
                }
            }
        } catch (IOException closed) {
            threads.shutdown();
        }
    }

    private void copy(Socket from, Socket to) {
        sockets.add(from);
        byte[] buffer = new byte[1 << 16];
        try (from;
                to) {
            to.setTcpNoDelay(true);
            for (int count = from.getInputStream().read(buffer);
                    count >= 0;
                    count = from.getInputStream().read(buffer)) {
                long left = bytesUntilStall.getAndAdd(-count);
                if (left > 0 && left <= count) {
                    Uninterruptibles.sleepUninterruptibly(stall);
                }
                if (state == State.UP) {
                    to.getOutputStream().write(buffer, 0, count);
                }
            }
        } catch (IOException closed) {
            // Either end may go at any time.
        } finally {
            sockets.remove(from);
        }
    }

    @Override
    public void close() throws IOException {
        server.close();
        set(State.DOWN);
    }
}
