package io.freshet.benchmarks;

import com.google.common.primitives.Ints;
import java.util.Collections;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** Puts a workload's events on a broker as JSON, shuffled, in two partitions a topic. */
final class Backlog {
    private static final int PARTITIONS = 2;

    private Backlog() {}

    static void publish(Workload workload, String broker) throws InterruptedException, ExecutionException {
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", broker))) {
            admin.createTopics(workload.topics().stream()
                            .map(topic -> new NewTopic(topic.name(), PARTITIONS, (short) 1))
                            .toList())
                    .all()
                    .get();
        }
        // One request at a time, since a partition that is still being set up can make retries overtake each other.
        Map<String, Object> settings = Map.of(
                "bootstrap.servers",
                broker,
                "batch.size",
                256 << 10,
                "linger.ms",
                100,
                "max.in.flight.requests.per.connection",
                1);
        AtomicReference<@Nullable Exception> failure = new AtomicReference<>();
        try (var producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer())) {
            for (Topic topic : workload.topics()) {
                int[] order = IntStream.range(0, topic.size()).toArray();
                Collections.shuffle(Ints.asList(order), new Random(topic.name().hashCode()));
                for (int i = 0; i < order.length; i++) {
                    var unused = producer.send(
                            new ProducerRecord<>(topic.name(), i % PARTITIONS, null, topic.json(order[i])),
                            (sent, error) -> failure.compareAndSet(null, error));
                }
            }
        }
        if (failure.get() != null) {
            throw new ExecutionException("cannot publish the backlog", failure.get());
        }
    }
}
