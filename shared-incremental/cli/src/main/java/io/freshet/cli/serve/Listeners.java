package io.freshet.cli.serve;

import com.google.common.net.InetAddresses;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.runtime.deployment.Threads;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** The listening sockets, and the event loops that all connections share. Nothing may block one of those. */
final class Listeners implements AutoCloseable {
    private final EventLoopGroup loops = new MultiThreadIoEventLoopGroup(
            Math.max(1, Runtime.getRuntime().availableProcessors() / 2),
            Threads.named("network"),
            NioIoHandler.newFactory());

    /** Listens, closing at once any connection past the limit, and returns the port. */
    int listen(InetAddress host, int port, String option, int mostConnections, Consumer<Channel> service) {
        Semaphore places = new Semaphore(mostConnections);
        ChannelFuture bound = new ServerBootstrap()
                .group(loops)
                .channel(NioServerSocketChannel.class)
                .childOption(ChannelOption.SO_KEEPALIVE, true)
                .childOption(ChannelOption.WRITE_BUFFER_WATER_MARK, new WriteBufferWaterMark(128 << 10, 256 << 10))
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        if (places.tryAcquire()) {
                            Future<?> unused = channel.closeFuture().addListener(closed -> places.release());
                            service.accept(channel);
                        } else {
                            Future<?> unused = channel.close();
                        }
                    }
                })
                .bind(host, port)
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            throw new FreshetException(
                    ErrorCode.UNAVAILABLE,
                    "cannot listen on %s:%d: %s; pick another with %s"
                            .formatted(
                                    InetAddresses.toUriString(host),
                                    port,
                                    FreshetException.describe(bound.cause()),
                                    option),
                    bound.cause());
        }
        return ((InetSocketAddress) bound.channel().localAddress()).getPort();
    }

    @Override
    public void close() {
        Future<?> unused = loops.shutdownGracefully(0, 2, TimeUnit.SECONDS).awaitUninterruptibly();
    }
}
