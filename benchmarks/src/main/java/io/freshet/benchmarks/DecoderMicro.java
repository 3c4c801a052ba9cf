package io.freshet.benchmarks;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import io.freshet.connectors.json.JsonFormat;
import io.freshet.connectors.json.Messages;
import io.freshet.engine.source.SourceSpec;
import io.freshet.engine.type.Schema;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Setup;

/** JSON into columns, beside Jackson's streaming parser, which only visits the values and converts no timestamp. */
public class DecoderMicro extends Micro {
    private static final JsonFactory JACKSON = new JsonFactory();

    private Schema schema = Schema.of();
    private List<byte[]> messages = List.of();

    @Setup
    public void generate() {
        schema = payments().schema();
        messages = IntStream.range(0, rows).mapToObj(payments()::json).toList();
    }

    @Benchmark
    public long freshet() {
        LongAdder count = new LongAdder();
        JsonFormat.of(new SourceSpec("payment", schema, Map.of("on_error", "fail"), "PLAIN", "JSON"))
                .decoder(IntStream.range(0, schema.size()).boxed().toList())
                .decode(new Listed(messages), error -> {})
                .forEach(delta -> count.add(delta.size()));
        return checked(count.sum());
    }

    @Benchmark
    public double jackson() throws IOException {
        double total = 0;
        for (byte[] message : messages) {
            try (JsonParser parser = JACKSON.createParser(message)) {
                parser.nextToken();
                while (parser.nextFieldName() != null) {
                    total += parser.nextToken().isNumeric() ? parser.getDoubleValue() : parser.getTextLength();
                }
            }
        }
        return total;
    }

    private static final class Listed implements Messages {
        private final List<byte[]> messages;
        private int index = -1;

        Listed(List<byte[]> messages) {
            this.messages = messages;
        }

        @Override
        public boolean advance() {
            return ++index < messages.size();
        }

        @Override
        public byte[] bytes() {
            return messages.get(index);
        }

        @Override
        public int start() {
            return 0;
        }

        @Override
        public int end() {
            return bytes().length;
        }

        @Override
        public String origin() {
            return "message " + index;
        }

        @Override
        public long remaining() {
            return (long) messages.size() - index;
        }
    }
}
