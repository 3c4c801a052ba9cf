package io.freshet.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.stream.Stream;

/** A server on loopback in front of a real one, where a test decides what becomes of each request. */
public final class HttpGate implements AutoCloseable {
    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final String upstream;
    private final HttpServer server;

    /** A request that has reached the gate. If the handler throws, the connection closes with no reply. */
    public final class Request {
        private final HttpExchange exchange;
        private final String body;

        private Request(HttpExchange exchange) throws IOException {
            this.exchange = exchange;
            body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
        }

        public String path() {
            return exchange.getRequestURI().getPath();
        }

        public String header(String name) {
            return String.valueOf(exchange.getRequestHeaders().getFirst(name));
        }

        public String body() {
            return body;
        }

        /** Asks the real server, and gives its reply to the handler alone. */
        public HttpResponse<String> forward() {
            return forward(body);
        }

        public HttpResponse<String> forward(String otherBody) {
            HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(upstream + exchange.getRequestURI()))
                    .method(exchange.getRequestMethod(), HttpRequest.BodyPublishers.ofString(otherBody));
            Stream.of("Content-Type", "X-Amz-Target", "Authorization")
                    .filter(exchange.getRequestHeaders()::containsKey)
                    .forEach(name -> request.header(name, header(name)));
            return http.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                    .join();
        }

        public void pass() throws IOException {
            HttpResponse<String> reply = forward();
            answer(reply.statusCode(), reply.body());
        }

        public void answer(int status, String text, String... headersAndValues) throws IOException {
            for (int index = 0; index < headersAndValues.length; index += 2) {
                exchange.getResponseHeaders().add(headersAndValues[index], headersAndValues[index + 1]);
            }
            byte[] bytes = text.getBytes(UTF_8);
            exchange.sendResponseHeaders(status, bytes.length == 0 ? -1 : bytes.length);
            exchange.getResponseBody().write(bytes);
            exchange.close();
        }
    }

    /** What the gate does with a request. */
    @FunctionalInterface
    public interface Handler {
        void handle(Request request) throws IOException;
    }

    public HttpGate(String upstream, Handler handler) throws IOException {
        this.upstream = upstream;
        server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        server.createContext("/", exchange -> handler.handle(new Request(exchange)));
        server.start();
    }

    public String address() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
