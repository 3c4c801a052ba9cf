package io.freshet.benchmarks;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteBufferDeserializer;

/**
 * The floor: a thread for each partition consumes a topic, and reads every value with Jackson's streaming parser. It
 * runs no query, converts no time and keeps nothing.
 */
public record JacksonContender(int heapMegabytes) implements Contender {
    private static final JsonFactory JSON = new JsonFactory();

    public static void main(String[] arguments) throws IOException {
        Worker.serve((folder, settings, topics) -> {
            AtomicLong start = new AtomicLong();
            AtomicLong end = new AtomicLong();
            LongAdder events = new LongAdder();
            IntStream.range(0, Backlog.PARTITIONS).parallel().forEach(number -> {
                try (var consumer = new KafkaConsumer<>(
                        Map.<String, Object>copyOf(settings),
                        new ByteBufferDeserializer(),
                        new ByteBufferDeserializer())) {
                    events.add(consume(consumer, new TopicPartition(topics.get(0), number), start));
                    end.accumulateAndGet(System.currentTimeMillis(), Math::max);
                }
            });
            return Worker.answer(start.get(), end.get(), events.sum(), 0, Worker.NOWHERE);
        });
    }

    private static long consume(
            KafkaConsumer<ByteBuffer, ByteBuffer> consumer, TopicPartition partition, AtomicLong start) {
        consumer.assign(List.of(partition));
        consumer.seek(partition, 0);
        long end = requireNonNull(consumer.endOffsets(List.of(partition)).get(partition));
        long events = 0;
        while (consumer.position(partition) < end) {
            for (ConsumerRecord<ByteBuffer, ByteBuffer> record : consumer.poll(Duration.ofMillis(100))) {
                if (events == 0) {
                    start.compareAndSet(0, System.currentTimeMillis());
                }
                events += parse(record.value()) > 0 ? 1 : 0;
            }
        }
        return events;
    }

    /** Returns a number that depends on every value, so that the compiler can skip none. */
    private static double parse(ByteBuffer message) {
        double total = 0;
        try (JsonParser parser =
                JSON.createParser(message.array(), message.arrayOffset() + message.position(), message.remaining())) {
            for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                if (token == JsonToken.VALUE_STRING) {
                    total += parser.getTextLength();
                } else if (token.isNumeric()) {
                    total += parser.getDoubleValue();
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return total;
    }

    @Override
    public String name() {
        return "Jackson";
    }

    @Override
    public List<String> launchArguments() {
        return List.of("-cp", System.getProperty("java.class.path"), JacksonContender.class.getName());
    }

    @Override
    public Map<String, String> settings(Drain drain, Path folder) {
        return Map.of(
                "bootstrap.servers", drain.backlog().broker(),
                "max.poll.records", "100000",
                "receive.buffer.bytes", "-1");
    }

    /** The topic's name. */
    @Override
    public List<String> statements(Drain drain, Path folder) {
        return List.of(drain.backlog().nameOf(drain.topics().get(0)));
    }

    @Override
    public Optional<Path> checkpointOf(Path file) {
        return Optional.empty();
    }
}
