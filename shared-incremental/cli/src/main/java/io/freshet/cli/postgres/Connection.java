package io.freshet.cli.postgres;

import com.google.common.util.concurrent.Uninterruptibles;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;

/** Hands a client's messages from the event loop to a thread of the client's own, which may wait as long as it must. */
final class Connection extends ChannelInboundHandlerAdapter {
    /** Past this many bytes of waiting messages, no more are read. */
    private static final long MOST_WAITING_BYTES = 1 << 20;

    private static final int MESSAGE_OVERHEAD = 128;
    private static final Message END = new Message('X', ByteBuffer.allocate(0));

    private final PostgresService service;
    private final Channel channel;
    private final long key;
    private final Executor threads;
    private final Replies replies;
    private final Conversation conversation;
    private final BlockingQueue<List<Object>> inbox = new LinkedBlockingQueue<>();
    private final AtomicLong waitingBytes = new AtomicLong();
    private List<Object> arriving = new ArrayList<>();
    private volatile boolean shuttingDown;

    Connection(PostgresService service, Channel channel, Map<String, String> startup, long key, Executor threads) {
        this.service = service;
        this.channel = channel;
        this.key = key;
        this.threads = threads;
        replies = new Replies(channel);
        conversation = new Conversation(service, channel, replies, startup);
    }

    void start() {
        threads.execute(this::converse);
    }

    void cancel() {
        conversation.cancel("the statement was cancelled");
    }

    void shutDown() {
        shuttingDown = true;
        end();
        if (!channel.isWritable()) {
            Future<?> unused = channel.close();
        }
    }

    private void end() {
        conversation.end();
        inbox.add(List.of(END));
    }

    private void converse() {
        try (conversation) {
            conversation.begin(key);
            while (answer(Uninterruptibles.takeUninterruptibly(inbox))) {
                replies.flushAndWait(service.limits().patience());
            }
            if (shuttingDown) {
                throw new Refusal("57P01", "the server is shutting down");
            }
        } catch (RuntimeException e) {
            replies.fatal(Refusal.of(e));
        } finally {
            service.ended(key);
            replies.flush();
            Future<?> unused = channel.close();
        }
    }

    /** Says whether the conversation goes on. */
    private boolean answer(List<Object> messages) {
        for (Object next : messages) {
            if (next instanceof Refusal refusal) {
                throw refusal;
            }
            Message message = (Message) next;
            if (message.type() == END.type() || shuttingDown) {
                return false;
            }
            conversation.handle(message);
            replies.pace(service.limits().patience());
            long size = sizeOf(message);
            long before = waitingBytes.getAndAdd(-size);
            if (before > MOST_WAITING_BYTES && before - size <= MOST_WAITING_BYTES) {
                channel.eventLoop().execute(this::regulate);
            }
        }
        return true;
    }

    private static long sizeOf(Message message) {
        return MESSAGE_OVERHEAD + (long) message.body().capacity();
    }

    private void regulate() {
        channel.config().setAutoRead(waitingBytes.get() <= MOST_WAITING_BYTES);
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object read) {
        arriving.add(read);
        if (read instanceof Message message && waitingBytes.addAndGet(sizeOf(message)) > MOST_WAITING_BYTES) {
            regulate();
        }
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
        if (!arriving.isEmpty()) {
            inbox.add(arriving);
            arriving = new ArrayList<>();
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        end();
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        Future<?> unused = channel.close();
    }
}
