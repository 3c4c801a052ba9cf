package io.freshet.benchmarks;

import com.google.common.primitives.Ints;
import java.util.Collections;
import java.util.List;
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

/**
 * Events on a broker as JSON, in two partitions a topic.
 *
 * @param prefix what stands before each topic's name on the broker
 */
record Backlog(String broker, String prefix, List<Topic> topics) {
    static final int PARTITIONS = 2;

    static void publish(Workload workload, String broker) throws InterruptedException, ExecutionException {
        publish(broker, "", workload.topics());
    }

    static Backlog publish(String broker, String prefix, List<Topic> topics)
            throws InterruptedException, ExecutionException {
        Backlog backlog = new Backlog(broker, prefix, topics);
        backlog.createTopics();
        AtomicReference<@Nullable Exception> failure = new AtomicReference<>();
        IntStream.range(0, PARTITIONS)
                .parallel()
                .forEach(partition -> backlog.fill(partition, (sent, error) -> failure.compareAndSet(null, error)));
        if (failure.get() != null) {
            throw new ExecutionException("cannot publish the backlog", failure.get());
        }
        return backlog;
    }

    String nameOf(Topic topic) {
        return prefix + topic.name();
    }

    long events() {
        return topics.stream().mapToLong(Topic::size).sum();
    }

    void createTopics() throws InterruptedException, ExecutionException {
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", broker))) {
            admin.createTopics(topics.stream()
                            .map(topic -> new NewTopic(nameOf(topic), PARTITIONS, (short) 1))
                            .toList())
                    .all()
                    .get();
        }
    }

    /** It sends one request at a time, since a partition that is still being set up can make retries overtake. */
    KafkaProducer<byte[], byte[]> producer(int lingerMillis) {
        Map<String, Object> settings = Map.of(
                "bootstrap.servers",
                broker,
                "batch.size",
                256 << 10,
                "linger.ms",
                lingerMillis,
                "max.in.flight.requests.per.connection",
                1);
        return new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
    }

    private void fill(int partition, org.apache.kafka.clients.producer.Callback outcome) {
        try (var producer = producer(100)) {
            for (Topic topic : topics) {
                String name = nameOf(topic);
                int[] order = IntStream.range(0, topic.size()).toArray();
                if (topic.timeColumn() == null) {
                    Collections.shuffle(
                            Ints.asList(order), new Random(topic.name().hashCode()));
                }
                for (int i = partition; i < order.length; i += PARTITIONS) {
                    var unused =
                            producer.send(new ProducerRecord<>(name, partition, null, topic.json(order[i])), outcome);
                }
            }
        }
    }
}
