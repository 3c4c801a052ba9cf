package io.freshet.connectors;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;

/** The reading half of Confluent's schema registry protocol, behind a password; and messages that refer to it. */
final class RegistryServer implements AutoCloseable {
    private static final String AUTHORIZATION =
            "Basic " + Base64.getEncoder().encodeToString("reader:made-up-secret".getBytes(UTF_8));

    private final HttpServer server;
    private final Map<String, Map<String, Object>> answers = new ConcurrentHashMap<>();
    private final List<Schema> schemas = new ArrayList<>();
    private volatile boolean down;

    RegistryServer() throws IOException {
        server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        server.createContext("/", this::answer);
        server.start();
    }

    /** The options of ENCODE AVRO. */
    String options() {
        return "schema.registry = 'http://127.0.0.1:%d', schema.registry.username = 'reader', schema.registry.password = 'made-up-secret'"
                .formatted(server.getAddress().getPort());
    }

    void setDown(boolean down) {
        this.down = down;
    }

    /** Makes a record with these fields a subject's latest schema, and gives its id. Single quotes stand for double ones. */
    int register(String subject, String fields) {
        Schema schema = new Schema.Parser()
                .parse("{'type':'record','name':'Message','fields':[%s]}"
                        .formatted(fields)
                        .replace('\'', '"'));
        schemas.add(schema);
        int id = schemas.size();
        answers.put("/schemas/ids/" + id, Map.of("schema", schema.toString()));
        answers.put(
                "/subjects/" + subject + "/versions/latest",
                Map.of("subject", subject, "id", id, "schema", schema.toString()));
        return id;
    }

    /** A message as Apache Avro writes it, from Avro's JSON encoding of its value. */
    byte[] message(int id, String json) throws IOException {
        Schema schema = schemas.get(id - 1);
        Object value = new GenericDatumReader<>(schema)
                .read(null, DecoderFactory.get().jsonDecoder(schema, json.replace('\'', '"')));
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        bytes.write(ByteBuffer.allocate(5).putInt(1, id).array());
        new GenericDatumWriter<>(schema).write(value, EncoderFactory.get().directBinaryEncoder(bytes, null));
        return bytes.toByteArray();
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            String path = exchange.getRequestURI().getPath();
            boolean known = AUTHORIZATION.equals(exchange.getRequestHeaders().getFirst("Authorization"));
            int status = down ? 503 : !known ? 401 : answers.containsKey(path) ? 200 : 404;
            byte[] body = new ObjectMapper()
                    .writeValueAsBytes(
                            status == 200
                                    ? answers.get(path)
                                    : Map.of("error_code", status * 100 + (path.startsWith("/schemas") ? 3 : 1)));
            exchange.sendResponseHeaders(status, body.length);
            exchange.getResponseBody().write(body);
        }
    }
}
