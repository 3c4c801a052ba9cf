package io.freshet.cli.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.io.BaseEncoding;
import com.google.common.net.InetAddresses;
import com.google.common.util.concurrent.Uninterruptibles;
import io.freshet.cli.postgres.PostgresService;
import io.freshet.engine.FreshetException;
import io.freshet.iceberg.catalog.Lake;
import io.freshet.runtime.Freshet;
import io.freshet.runtime.Settings;
import io.freshet.runtime.deployment.Threads;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpServerKeepAliveHandler;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.QueryStringDecoder;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.timeout.IdleStateEvent;
import io.netty.handler.timeout.IdleStateHandler;
import io.netty.util.ReferenceCountUtil;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Checks and routes HTTP requests. The catalog is served before maintenance starts and after it ends, since a sink may commit
 * through it.
 */
public final class HttpService implements AutoCloseable {
    public static final int MOST_CONNECTIONS = 256;

    private static final Logger LOG = LoggerFactory.getLogger(HttpService.class);
    private static final String CATALOG = "/catalog/";
    private static final String HEALTH = "/health";
    private static final int MOST_BODY_BYTES = 16 << 20;
    private static final int THREADS = 8;
    private static final int IDLE_SECONDS = 120;
    private static final String POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
            + "img-src data:; frame-ancestors 'none'";

    private final @Nullable String token;
    private final @Nullable SslContext tls;
    private final @Nullable RestCatalog catalog;
    private final ExecutorService catalogThreads = Executors.newFixedThreadPool(THREADS, Threads.named("catalog"));
    private final ExecutorService statusThreads = Executors.newFixedThreadPool(2, Threads.named("status"));
    private volatile @Nullable Running running;

    private record Running(Freshet freshet, StatusPages pages) {}

    public HttpService(Settings settings, @Nullable String token, @Nullable SslContext tls) {
        this.token = token;
        this.tls = tls;
        catalog = settings.embedded() ? new RestCatalog(Lake.open(settings.catalog()), this::committed) : null;
    }

    /** Reports on a deployment until the result is closed. */
    public AutoCloseable watch(Freshet freshet, PostgresService postgres) {
        running = new Running(freshet, new StatusPages(freshet, new Meters(postgres)));
        return () -> running = null;
    }

    private void committed(TableIdentifier table) {
        Running now = running;
        if (now != null) {
            now.freshet().tableChanged(table.namespace().toString(), table.name());
        }
    }

    /** Takes on a new connection. Its next request is read only when the last has been answered. */
    public void accept(Channel channel) {
        if (tls != null) {
            channel.pipeline().addLast(tls.newHandler(channel.alloc()));
        }
        channel.pipeline()
                .addLast(
                        new IdleStateHandler(0, 0, IDLE_SECONDS),
                        new HttpServerCodec(),
                        new HttpServerKeepAliveHandler(),
                        new Gate(),
                        new HttpObjectAggregator(MOST_BODY_BYTES),
                        new Exchange());
    }

    private Optional<Response> refusal(HttpRequest request) {
        if (request.decoderResult().isFailure()) {
            return Optional.of(Response.error(400, "BadRequestException", "the request is malformed or too long"));
        }
        // A page in a browser can reach loopback too: by a form, or under a name of its own that points there.
        if (request.headers().contains(HttpHeaderNames.ORIGIN)
                && !request.method().equals(HttpMethod.GET)) {
            return Optional.of(Response.error(403, "ForbiddenException", "a web page cannot make changes"));
        }
        if (token == null) {
            String host =
                    request.headers().get(HttpHeaderNames.HOST, "localhost").replaceFirst(":\\d+$", "");
            return host.equalsIgnoreCase("localhost") || InetAddresses.isUriInetAddress(host)
                    ? Optional.empty()
                    : Optional.of(Response.error(
                            403,
                            "ForbiddenException",
                            "without a token, this server answers only to localhost or its address"));
        }
        return isHealthCheck(request) || hasToken(request.headers().get(HttpHeaderNames.AUTHORIZATION, ""), token)
                ? Optional.empty()
                : Optional.of(Response.error(401, "NotAuthorizedException", "the token is missing or wrong"));
    }

    /** It needs no token, so it may bring no body to be held. */
    private static boolean isHealthCheck(HttpRequest request) {
        return request.uri().equals(HEALTH)
                && HttpUtil.getContentLength(request, 0L) == 0
                && !HttpUtil.isTransferEncodingChunked(request);
    }

    /** A browser gives the token as the password of any user. */
    private static boolean hasToken(String authorization, String token) {
        String scheme = Ascii.toLowerCase(authorization.substring(0, authorization.indexOf(' ') + 1));
        String given = authorization.substring(scheme.length());
        if (scheme.equals("basic ") && BaseEncoding.base64().canDecode(given)) {
            String pair = new String(BaseEncoding.base64().decode(given), UTF_8);
            given = pair.substring(pair.indexOf(':') + 1);
        } else if (!scheme.equals("bearer ")) {
            return false;
        }
        return MessageDigest.isEqual(given.getBytes(UTF_8), token.getBytes(UTF_8));
    }

    private Response answer(String method, QueryStringDecoder uri, String body) {
        String path = uri.rawPath();
        Running now = running;
        try {
            if (path.startsWith(CATALOG)) {
                return catalog == null
                        ? Response.error(
                                404,
                                "NotFoundException",
                                "only the embedded catalog is hosted, and this home names another")
                        : catalog.answer(method, path.substring(CATALOG.length()), uri, body);
            }
            if (!method.equals("GET") && !method.equals("HEAD")) {
                return Response.error(405, "MethodNotAllowedException", "this page is read-only");
            }
            return now == null
                    ? Response.error(503, "ServiceUnavailableException", "the server is starting or stopping")
                    : now.pages().answer(path);
        } catch (FreshetException e) {
            return Response.error(503, "ServiceUnavailableException", FreshetException.describe(e));
        } catch (RuntimeException | StackOverflowError e) {
            LOG.warn("A request for {} failed", path, e);
            return Response.error(500, "ServiceFailureException", FreshetException.describe(e));
        }
    }

    private static FullHttpResponse encode(Response response) {
        FullHttpResponse encoded = new DefaultFullHttpResponse(
                HttpVersion.HTTP_1_1,
                HttpResponseStatus.valueOf(response.status()),
                Unpooled.wrappedBuffer(response.body().getBytes(UTF_8)));
        encoded.headers()
                .set(HttpHeaderNames.CONTENT_TYPE, response.contentType())
                .set(HttpHeaderNames.CONTENT_LENGTH, encoded.content().readableBytes())
                .set(HttpHeaderNames.CACHE_CONTROL, "no-store")
                .set(HttpHeaderNames.CONTENT_SECURITY_POLICY, POLICY)
                .set("x-content-type-options", "nosniff");
        if (response.status() == 401) {
            encoded.headers().set(HttpHeaderNames.WWW_AUTHENTICATE, "Basic realm=\"Freshet\"");
        }
        return encoded;
    }

    @Override
    public void close() {
        statusThreads.shutdown();
        catalogThreads.shutdown();
        if (!Uninterruptibles.awaitTerminationUninterruptibly(catalogThreads, Duration.ofSeconds(10))) {
            LOG.warn("Some requests to the catalog were still running at the end");
        }
        if (catalog != null) {
            catalog.close();
        }
    }

    /** Refuses a request by its head, before its body is held. */
    private final class Gate extends ChannelInboundHandlerAdapter {
        private boolean refused;

        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            Optional<Response> refusal =
                    !refused && message instanceof HttpRequest request ? refusal(request) : Optional.empty();
            if (refusal.isPresent()) {
                refused = true;
                FullHttpResponse response = encode(refusal.get());
                HttpUtil.setKeepAlive(response, false);
                Future<?> unused = context.writeAndFlush(response);
            }
            if (refused) {
                ReferenceCountUtil.release(message);
            } else {
                context.fireChannelRead(message);
            }
        }
    }

    /** Answers a connection's requests in order, away from the event loop. */
    private final class Exchange extends SimpleChannelInboundHandler<FullHttpRequest> {
        private CompletableFuture<?> last = CompletableFuture.completedFuture(null);
        private int unanswered;

        @Override
        protected void channelRead0(ChannelHandlerContext context, FullHttpRequest request) {
            String method = request.method().name();
            QueryStringDecoder uri = new QueryStringDecoder(request.uri());
            String body = request.content().toString(UTF_8);
            unanswered++;
            context.channel().config().setAutoRead(false);
            last = last.thenApplyAsync(
                            unused -> answer(method, uri, body),
                            uri.rawPath().startsWith(CATALOG) ? catalogThreads : statusThreads)
                    .thenCompose(response -> send(context, response));
        }

        private CompletableFuture<?> send(ChannelHandlerContext context, Response response) {
            CompletableFuture<Boolean> sent = new CompletableFuture<>();
            Future<?> unused = context.writeAndFlush(encode(response)).addListener(written -> {
                context.channel().config().setAutoRead(--unanswered == 0);
                sent.complete(written.isSuccess());
            });
            return sent;
        }

        @Override
        public void userEventTriggered(ChannelHandlerContext context, Object event) {
            if (event instanceof IdleStateEvent) {
                Future<?> unused = context.close();
            }
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            LOG.debug("An HTTP connection failed", cause);
            Future<?> unused = context.close();
        }
    }
}
