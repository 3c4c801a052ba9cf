package io.freshet.connectors;

import static java.util.Arrays.asList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.source.Source;
import io.freshet.testing.KafkaService;
import io.freshet.testing.Services;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class KafkaSourceIT {
    private final KafkaService kafka = Services.kafka();
    private final List<TopicFollower> followers = new ArrayList<>();

    @AfterEach
    void closeFollowers() {
        followers.forEach(TopicFollower::close);
    }

    @Test
    void readsEveryPartitionInOrderWhateverTheBudgetsAndRepeatsAnyRange() {
        String topic = kafka.createTopic(3);
        kafka.send(
                topic,
                LongStream.range(0, 30_000)
                        .mapToObj(n -> "{\"n\":" + n + ",\"pad\":\"" + "x".repeat(200) + "\"}")
                        .toList());
        TopicFollower follower = follow(topic, Map.of());
        String end = follower.source.end();
        assertThat(follower.source.backlog(follower.position, end)).isEqualTo(30_000);
        Source.Range first = follower.source.next(follower.position, end, 900);
        Random random = new Random(1);

        List<Long> values = follower.drainTo(end, () -> 1 + random.nextInt(1 << random.nextInt(14)));
        assertThat(follower.position).isEqualTo(end);
        assertThat(values.stream().sorted().toList()).isEqualTo(numbers(0, 30_000));
        assertThat(values.stream().collect(Collectors.groupingBy(n -> n % 3)).values())
                .allSatisfy(lane -> assertThat(lane).isSorted());
        assertThat(follower.read(first))
                .hasSize(900)
                .isEqualTo(follow(topic, Map.of()).read(first));
        assertThat(follower.source.backlog(end, first.end())).isZero();
        assertThat(follower.source.next(end, first.end(), 10)).isEqualTo(new Source.Range(List.of(), end));
    }

    @Test
    void startsAtTheEndOrAtATime() {
        String topic = kafka.createTopic(2);
        long now = System.currentTimeMillis();
        try (KafkaProducer<String, String> producer = kafka.producer(Map.of())) {
            producer.send(new ProducerRecord<>(topic, 0, now - 3000, null, "{\"n\":1}"));
            producer.send(new ProducerRecord<>(topic, 0, now - 2000, null, "{\"n\":2}"));
            producer.send(new ProducerRecord<>(topic, 1, now - 3000, null, "{\"n\":3}"));
        }
        TopicFollower latest = follow(topic, Map.of("scan.startup.mode", "latest"));
        TopicFollower timed = follow(
                topic,
                Map.of("scan.startup.mode", "earliest", "scan.startup.timestamp.millis", String.valueOf(now - 2000)));
        kafka.send(topic, messages(4, 6));
        assertThat(latest.drain(100)).containsExactly(4L, 5L);
        assertThat(timed.drain(100)).containsExactly(2L, 4L, 5L);
    }

    @Test
    void findsATopicMadeOnFirstUseAndPartitionsAddedLater() throws Exception {
        String topic = Services.uniqueName();
        TopicFollower follower = follow(topic, Map.of());
        kafka.send(topic, messages(0, 5));
        assertThat(follower.drain(100)).isEqualTo(numbers(0, 5));

        kafka.admin()
                .createPartitions(Map.of(topic, NewPartitions.increaseTo(3)))
                .all()
                .get();
        kafka.awaitPartitions(topic, 3);
        kafka.send(topic, messages(5, 20));
        assertThat(follower.drain(4)).containsExactlyInAnyOrderElementsOf(numbers(5, 20));
    }

    @Test
    void readsOnlyCommittedTransactions() throws InterruptedException {
        String topic = kafka.createTopic(1);
        TopicFollower follower = follow(topic, Map.of());
        try (KafkaProducer<String, String> producer = kafka.producer(Map.of("transactional.id", topic))) {
            producer.initTransactions();
            transact(producer, topic, messages(100, 105)).abortTransaction();
            transact(producer, topic, messages(0, 3)).commitTransaction();
            transact(producer, topic, messages(200, 205)).abortTransaction();
            transact(producer, topic, messages(3, 5));
            assertThat(follower.drain(1)).isEqualTo(numbers(0, 3));
            producer.commitTransaction();
        }
        String end = follower.source.end();
        for (; follower.source.backlog(follower.position, end) == 0; end = follower.source.end()) {
            Thread.sleep(10);
        }
        assertThat(follower.drainTo(end, () -> 100)).isEqualTo(numbers(3, 5));
        assertThat(follow(topic, Map.of()).drain(100)).isEqualTo(numbers(0, 5));
        assertThat(follower.errors).isEmpty();
    }

    @Test
    void reportsBadMessagesByOffsetAndPassesTombstones() {
        String topic = kafka.createTopic(1);
        String huge = "{\"n\":3,\"pad\":\"" + "x".repeat(16 << 20) + "\"}";
        kafka.send(topic, asList("{\"n\":1}", null, "{\"n\":", "{\"n\":\"x\"}", huge, "{\"n\":2}"));
        TopicFollower follower = follow(topic, Map.of());
        assertThat(follower.drain(100)).containsExactly(1L, null, 2L);
        assertThat(follower.errors)
                .extracting(error ->
                        error.origin().replace("topic " + topic + ", partition 0, ", "") + " " + error.column())
                .containsExactly("offset 2 null", "offset 3 n", "offset 4 null");
    }

    @Test
    void namesTheOffsetsThatExpiredUnread() throws Exception {
        String topic = kafka.createTopic(1);
        kafka.send(topic, messages(0, 10));
        TopicFollower follower = follow(topic, Map.of());
        follower.drain(100);
        kafka.send(topic, messages(10, 30));
        kafka.admin()
                .deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(25)))
                .all()
                .get();

        assertFails(() -> follower.drain(100), ErrorCode.HISTORY_LOST, topic + ", partition 0", "offsets 10 to 24");
        assertThat(follow(topic, Map.of()).drain(100)).isEqualTo(numbers(25, 30));
    }

    @Test
    void theOldestPositionFollowsExpiryWhateverTheStartupMode() throws Exception {
        String topic = kafka.createTopic(2);
        kafka.send(topic, messages(0, 4));
        TopicFollower latest = follow(topic, Map.of("scan.startup.mode", "latest"));
        TopicFollower timed = follow(topic, Map.of("scan.startup.timestamp.millis", String.valueOf(Long.MAX_VALUE)));
        String start = latest.position;
        kafka.send(topic, messages(4, 10));
        kafka.admin()
                .deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(4)))
                .all()
                .get();

        String oldest = latest.source.oldest();
        assertThat(timed.source.oldest()).isEqualTo(oldest);
        assertThat(latest.source.backlog(start, oldest))
                .as("expired since the start")
                .isEqualTo(2);
        timed.position = oldest;
        assertThat(timed.drain(100)).containsExactlyInAnyOrder(1L, 3L, 5L, 7L, 8L, 9L);

        // In each partition, this is the later of the oldest offset and the start.
        latest.position = latest.source.next(oldest, start, Long.MAX_VALUE).end();
        assertThat(latest.drain(100)).containsExactlyInAnyOrder(5L, 7L, 8L, 9L);
    }

    @Test
    void noticesATopicThatWasDeletedAndCreatedAgain() throws Exception {
        String topic = kafka.createTopic(1);
        kafka.send(topic, messages(0, 3));
        TopicFollower follower = follow(topic, Map.of());
        follower.drain(100);
        kafka.admin().deleteTopics(List.of(topic)).all().get();
        while (kafka.admin().listTopics().names().get().contains(topic)) {
            Thread.sleep(10);
        }
        assertFails(follower.source::end, ErrorCode.NOT_FOUND, topic, "does not exist");

        kafka.admin()
                .createTopics(List.of(new NewTopic(topic, 1, (short) 1)))
                .all()
                .get();
        kafka.awaitPartitions(topic, 1);
        kafka.send(topic, messages(3, 6));
        assertFails(() -> follower.drain(100), ErrorCode.HISTORY_LOST, "deleted and created again");
    }

    @Test
    void noticesAPartitionThatEndsBeforeTheSavedOffset() {
        String topic = kafka.createTopic(1);
        kafka.send(topic, messages(0, 3));
        TopicFollower follower = follow(topic, Map.of());
        follower.position = follower.source.end().replace("[3]", "[8]");
        assertFails(() -> follower.drain(100), ErrorCode.HISTORY_LOST, "offsets 3 to 7");
    }

    @Test
    void aDeadBrokerIsNamedByTheCoordinatorAndByAReader() throws IOException {
        String topic = kafka.createTopic(1);
        kafka.send(topic, messages(0, 3));
        TopicFollower live = follow(topic, Map.of());
        Source.Range range = live.source.next(live.position, live.source.end(), 100);
        try (Socket closedPort = new Socket()) {
            closedPort.bind(new InetSocketAddress(InetAddress.getByName("127.0.0.1"), 0));
            String address = "127.0.0.1:" + closedPort.getLocalPort();
            try (TopicFollower dead =
                    new TopicFollower(address, topic, Map.of("properties.sync.call.timeout", "300ms"))) {
                assertFails(dead::start, ErrorCode.UNAVAILABLE, address, "no answer within 300 ms");
                assertFails(() -> dead.read(range), ErrorCode.UNAVAILABLE, address, "no answer within 300 ms");
            }
        }
    }

    private TopicFollower follow(String topic, Map<String, String> options) {
        TopicFollower follower = new TopicFollower(kafka.address(), topic, options);
        followers.add(follower);
        return follower.start();
    }

    private static KafkaProducer<String, String> transact(
            KafkaProducer<String, String> producer, String topic, List<String> messages) {
        producer.beginTransaction();
        messages.forEach(message -> producer.send(new ProducerRecord<>(topic, message)));
        producer.flush();
        return producer;
    }

    private static void assertFails(ThrowingCallable action, ErrorCode code, String... parts) {
        assertThatThrownBy(action)
                .hasMessageContainingAll(parts)
                .isInstanceOfSatisfying(
                        FreshetException.class,
                        failure -> assertThat(failure.code()).isEqualTo(code));
    }

    private static List<Long> numbers(long from, long to) {
        return LongStream.range(from, to).boxed().toList();
    }

    private static List<String> messages(long from, long to) {
        return LongStream.range(from, to).mapToObj(n -> "{\"n\":" + n + "}").toList();
    }
}
