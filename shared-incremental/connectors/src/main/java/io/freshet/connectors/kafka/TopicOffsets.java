package io.freshet.connectors.kafka;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import io.freshet.connectors.kafka.FirstRequests.Kind;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Spelling;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicCollection;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.UnknownTopicIdException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.apache.kafka.common.serialization.ByteBufferDeserializer;
import org.jspecify.annotations.Nullable;

/** Asks the brokers about a topic's partitions and offsets. Any thread may use it; it connects on first use. */
final class TopicOffsets implements AutoCloseable {
    private static final int CREATION_POLL_MILLIS = 100;
    private static final int CREATION_POLLS = 20;

    private final KafkaSettings settings;
    private final FirstRequests requests = new FirstRequests();
    private volatile Uuid knownId = Uuid.ZERO_UUID;
    private volatile boolean findsById = true;
    private @Nullable Admin admin;
    private boolean closed;

    TopicOffsets(KafkaSettings settings) {
        this.settings = settings;
    }

    /** Has a missing topic created, if the broker creates topics on first use. */
    void ensureTopic() {
        if (describe().isPresent()) {
            return;
        }
        try (KafkaConsumer<ByteBuffer, ByteBuffer> consumer = new KafkaConsumer<>(
                settings.consumerProperties(true), new ByteBufferDeserializer(), new ByteBufferDeserializer())) {
            requests.make(Kind.CREATE_TOPIC, () -> {
                try {
                    return consumer.partitionsFor(settings.topic());
                } catch (KafkaException e) {
                    throw settings.failure(e);
                }
            });
            for (int poll = 0; poll < CREATION_POLLS && describe().isEmpty(); poll++) {
                Thread.sleep(CREATION_POLL_MILLIS);
            }
        } catch (KafkaException | InterruptedException e) {
            throw settings.failure(e);
        }
    }

    /** The offsets in every partition that the topic has now. The latest is where the first open transaction begins. */
    TopicPosition find(OffsetSpec spec) {
        TopicDescription topic = describe().orElseThrow(this::missing);
        List<TopicPartition> partitions = IntStream.range(0, topic.partitions().size())
                .mapToObj(partition -> new TopicPartition(settings.topic(), partition))
                .toList();
        Map<TopicPartition, ListOffsetsResultInfo> found = ask(
                        Kind.LIST_OFFSETS,
                        client -> client.listOffsets(
                                        Maps.toMap(partitions, partition -> spec),
                                        new ListOffsetsOptions(IsolationLevel.READ_COMMITTED))
                                .all())
                .orElseThrow(this::missing);
        return new TopicPosition(
                String.valueOf(topic.topicId()),
                partitions.stream()
                        .map(partition -> requireNonNull(found.get(partition)).offset())
                        .toList());
    }

    /** Stores a position as a consumer group's offsets, without waiting. */
    KafkaFuture<Void> commit(String group, TopicPosition position) {
        Map<TopicPartition, OffsetAndMetadata> committed = new HashMap<>();
        for (int partition = 0; partition < position.partitions(); partition++) {
            committed.put(
                    new TopicPartition(settings.topic(), partition), new OffsetAndMetadata(position.offset(partition)));
        }
        return admin().alterConsumerGroupOffsets(group, committed).all();
    }

    void deleteGroup(String group) {
        ask(
                Kind.DELETE_GROUP,
                client -> client.deleteConsumerGroups(List.of(group)).all().thenApply(nothing -> group));
    }

    @Override
    public synchronized void close() {
        closed = true;
        if (admin != null) {
            admin.close(Duration.ZERO);
        }
    }

    /** By id this takes one request, and by name two. */
    private Optional<TopicDescription> describe() {
        Optional<TopicDescription> topic = describeById().or(this::describeByName);
        knownId = topic.map(TopicDescription::topicId).orElse(Uuid.ZERO_UUID);
        return topic;
    }

    private Optional<TopicDescription> describeByName() {
        return ask(
                        Kind.DESCRIBE_BY_NAME,
                        client ->
                                client.describeTopics(List.of(settings.topic())).allTopicNames())
                .map(topics -> topics.get(settings.topic()));
    }

    /** Brokers tell a topic's id from version 2.8 on, but find a topic by it only from 3.1 on. */
    private Optional<TopicDescription> describeById() {
        Uuid id = knownId;
        if (id.equals(Uuid.ZERO_UUID) || !findsById) {
            return Optional.empty();
        }
        try {
            return ask(
                            Kind.DESCRIBE_BY_ID,
                            client -> client.describeTopics(TopicCollection.ofTopicIds(List.of(id)))
                                    .allTopicIds())
                    .map(topics -> topics.get(id));
        } catch (FreshetException e) {
            if (!(e.getCause() instanceof UnsupportedVersionException)) {
                throw e;
            }
            findsById = false;
            return Optional.empty();
        }
    }

    private <T> Optional<T> ask(Kind kind, Function<Admin, Future<T>> request) {
        return requests.make(kind, () -> await(request.apply(admin())));
    }

    /** The answer, or nothing if the topic or group is unknown. The client's own timeout bounds the wait. */
    private <T> Optional<T> await(Future<T> answer) {
        try {
            return Optional.of(answer.get());
        } catch (InterruptedException e) {
            throw settings.failure(e);
        } catch (ExecutionException e) {
            Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
            if (cause instanceof UnknownTopicOrPartitionException
                    || cause instanceof UnknownTopicIdException
                    || cause instanceof GroupIdNotFoundException) {
                return Optional.empty();
            }
            throw settings.failure(cause);
        }
    }

    private FreshetException missing() {
        Set<String> topics =
                ask(Kind.LIST_TOPICS, client -> client.listTopics().names()).orElse(Set.of());
        return new FreshetException(
                ErrorCode.NOT_FOUND,
                "topic \"" + settings.topic() + "\" of " + settings.subject() + " does not exist in Kafka at "
                        + settings.brokers() + Spelling.hint(settings.topic(), topics));
    }

    private synchronized Admin admin() {
        if (closed) {
            throw new FreshetException(ErrorCode.CANCELLED, settings.subject() + " is closed");
        }
        if (admin == null) {
            try {
                admin = Admin.create(settings.clientProperties());
            } catch (KafkaException e) {
                throw settings.failure(e);
            }
        }
        return admin;
    }
}
