package io.freshet.cli.postgres;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.ssl.SslContext;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A connection until its client is known: TLS, a request to cancel, the startup message and the password. */
final class Handshake extends ChannelInboundHandlerAdapter {
    private static final int CANCEL_REQUEST = 80_877_102;
    private static final int TLS_REQUEST = 80_877_103;
    private static final int GSS_REQUEST = 80_877_104;
    private static final int MAJOR_VERSION = 3;
    private static final int SASL = 10;
    private static final int SASL_CONTINUE = 11;
    private static final int SASL_FINAL = 12;
    private static final long SECONDS_ALLOWED = 10;

    private final PostgresService service;
    private final Channel channel;
    private final MessageDecoder decoder;
    private final Replies replies;
    private final Map<String, String> startup = new LinkedHashMap<>();
    private final Future<?> deadline;
    private boolean encrypted;
    private Scram.@Nullable Exchange exchange;

    Handshake(PostgresService service, Channel channel, MessageDecoder decoder) {
        this.service = service;
        this.channel = channel;
        this.decoder = decoder;
        replies = new Replies(channel);
        deadline = channel.eventLoop().schedule(this::close, SECONDS_ALLOWED, TimeUnit.SECONDS);
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object read) {
        if (!channel.isActive()) {
            return;
        }
        try {
            if (read instanceof Refusal refusal) {
                throw refusal;
            }
            Message message = (Message) read;
            if (message.type() == Message.STARTUP && startup.isEmpty()) {
                begin(message);
            } else {
                authenticate(message);
            }
            replies.flush();
        } catch (RuntimeException e) {
            replies.fatal(Refusal.of(e));
        }
    }

    private void begin(Message message) {
        int code = message.body().getInt();
        SslContext tls = service.tls();
        if (code == CANCEL_REQUEST) {
            service.cancel(message.body().getLong());
            close();
        } else if (code == TLS_REQUEST && tls != null && !encrypted) {
            if (decoder.hasUnread()) {
                throw new Refusal(Refusal.PROTOCOL, "unencrypted data followed the request for TLS");
            }
            answer('S');
            channel.pipeline().addFirst(tls.newHandler(channel.alloc()));
            encrypted = true;
        } else if (code == TLS_REQUEST || code == GSS_REQUEST) {
            answer('N');
        } else if (code >> 16 != MAJOR_VERSION) {
            throw new Refusal(Refusal.NOT_SUPPORTED, "this server speaks version 3 of the protocol");
        } else if (tls != null && !encrypted) {
            throw new Refusal("28000", "this server requires TLS");
        } else {
            start(message, code & 0xFFFF);
        }
    }

    private void start(Message message, int minorVersion) {
        for (String name = message.string(); !name.isEmpty(); name = message.string()) {
            startup.put(name, message.string());
        }
        if (!startup.containsKey("user")) {
            throw new Refusal("28000", "the startup message names no user");
        }
        List<String> extensions = startup.keySet().stream()
                .filter(name -> name.startsWith("_pq_."))
                .toList();
        if (minorVersion > 0 || !extensions.isEmpty()) {
            extensions.forEach(startup::remove);
            replies.send('v', out -> {
                out.writeInt(MAJOR_VERSION << 16).writeInt(extensions.size());
                extensions.forEach(name -> Replies.string(out, name));
            });
        }
        decoder.started();
        if (service.scram() == null) {
            admit();
        } else {
            replies.authentication(SASL, Scram.MECHANISM + "\0\0");
        }
    }

    private void authenticate(Message message) {
        if (message.type() != 'p' || (exchange == null && !message.string().equals(Scram.MECHANISM))) {
            throw new Refusal("28000", "this server requires a password, by " + Scram.MECHANISM);
        }
        if (exchange == null) {
            message.body().getInt(); // The length of the rest.
            exchange = requireNonNull(service.scram()).begin(Message.text(message.body()));
            replies.authentication(SASL_CONTINUE, exchange.challenge());
            return;
        }
        replies.authentication(
                SASL_FINAL,
                exchange.finish(Message.text(message.body()))
                        .orElseThrow(() -> new Refusal(
                                "28P01", "password authentication failed for user \"" + startup.get("user") + "\"")));
        admit();
    }

    private void admit() {
        replies.flush();
        Connection connection = service.admit(channel, startup);
        deadline.cancel(false);
        decoder.authenticated();
        channel.pipeline().replace(this, "connection", connection);
        connection.start();
    }

    private void answer(char letter) {
        Future<?> unused = channel.writeAndFlush(Unpooled.wrappedBuffer(new byte[] {(byte) letter}));
    }

    private void close() {
        Future<?> unused = channel.close();
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        deadline.cancel(false);
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        close();
    }
}
