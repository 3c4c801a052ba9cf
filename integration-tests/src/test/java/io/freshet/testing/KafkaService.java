package io.freshet.testing;

import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.Uninterruptibles;
import io.freshet.cli.kafka.LocalBroker;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.serialization.StringSerializer;
import org.testcontainers.kafka.KafkaContainer;

/** A Kafka broker that creates topics on first use and supports transactions. */
public final class KafkaService {
    private static final int LARGEST_MESSAGE = 32 << 20;
    private static final int READY_POLLS = 1000;

    private final String address;
    private final Admin admin;

    private KafkaService(String address) {
        this.address = address;
        admin = Teardown.atExit(Admin.create(Map.of("bootstrap.servers", address)));
    }

    static KafkaService local() throws IOException {
        return new KafkaService(Teardown.atExit(LocalBroker.start(Teardown.temporaryFolder("kafka"), 0))
                .address());
    }

    static KafkaService container() {
        KafkaContainer container = Teardown.atExit(new KafkaContainer("apache/kafka:4.0.0"))
                .withEnv("KAFKA_MESSAGE_MAX_BYTES", String.valueOf(LARGEST_MESSAGE))
                .withEnv("KAFKA_LOG_RETENTION_MS", "-1");
        container.start();
        return new KafkaService(container.getBootstrapServers());
    }

    /** The {@code host:port} for {@code properties.bootstrap.server}. */
    public String address() {
        return address;
    }

    /** A shared client, which the caller does not close. */
    public Admin admin() {
        return admin;
    }

    /** Creates a topic, and gives its name once every partition is served. */
    public String createTopic(int partitions) {
        String topic = Services.uniqueName();
        Futures.getUnchecked(admin.createTopics(List.of(new NewTopic(topic, partitions, (short) 1)))
                .all());
        awaitPartitions(topic, partitions);
        return topic;
    }

    /** Waits until the broker serves this many partitions of a topic. */
    public void awaitPartitions(String topic, int partitions) {
        Map<TopicPartition, OffsetSpec> all = IntStream.range(0, partitions)
                .boxed()
                .collect(Collectors.toMap(number -> new TopicPartition(topic, number), number -> OffsetSpec.latest()));
        for (int poll = 0; ; poll++) {
            try {
                Futures.getUnchecked(admin.describeTopics(List.of(topic)).allTopicNames());
                Futures.getUnchecked(admin.listOffsets(all).all());
                return;
            } catch (RuntimeException e) {
                if (poll == READY_POLLS || !(e.getCause() instanceof RetriableException)) {
                    throw e;
                }
                Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(20));
            }
        }
    }

    /** Sends message i to partition i modulo their number, and returns when the broker has them all. */
    public void send(String topic, List<String> messages) {
        try (KafkaProducer<String, String> producer = producer(Map.of())) {
            int partitions = producer.partitionsFor(topic).size();
            List<Future<RecordMetadata>> receipts = new ArrayList<>();
            for (String message : messages) {
                receipts.add(producer.send(new ProducerRecord<>(topic, receipts.size() % partitions, null, message)));
            }
            producer.flush();
            receipts.forEach(Futures::getUnchecked);
        }
    }

    /** A producer with these further settings, which the caller closes. */
    public KafkaProducer<String, String> producer(Map<String, Object> settings) {
        Map<String, Object> all = new HashMap<>(settings);
        all.put("bootstrap.servers", address);
        all.putIfAbsent("max.request.size", LARGEST_MESSAGE);
        return new KafkaProducer<>(all, new StringSerializer(), new StringSerializer());
    }
}
