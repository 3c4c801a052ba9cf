package io.freshet.connectors.kafka;

import static java.util.Objects.requireNonNull;

import io.freshet.engine.FreshetException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteBufferDeserializer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * One consumer, seen as a feed of records for each partition. What a fetch brings beyond a split waits for the next
 * split. A partition is paused unless its feed is empty and short of its split's end, so each reads ahead by about one
 * fetch, and one request serves all the partitions that a step needs.
 */
final class PartitionFeeds implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(100);

    private final KafkaSettings settings;
    private final long mostSilentPolls;
    private final KafkaConsumer<ByteBuffer, ByteBuffer> consumer;
    private final Map<Integer, Feed> feeds = new HashMap<>();

    PartitionFeeds(KafkaSettings settings) {
        this.settings = settings;
        mostSilentPolls = Math.max(1, settings.timeout().dividedBy(POLL));
        try {
            consumer = new KafkaConsumer<>(
                    settings.consumerProperties(false), new ByteBufferDeserializer(), new ByteBufferDeserializer());
        } catch (KafkaException e) {
            throw settings.failure(e);
        }
    }

    /** Aims each partition at its first split among these. */
    void prepare(List<KafkaSplit> splits) {
        int assigned = feeds.size();
        for (KafkaSplit split : splits) {
            feeds.computeIfAbsent(split.partition(), number -> new Feed(new TopicPartition(settings.topic(), number)));
        }
        if (feeds.size() > assigned) {
            consumer.assign(feeds.values().stream().map(feed -> feed.partition).toList());
        }
        feeds.values().forEach(feed -> feed.limit = 0);
        Set<Integer> aimed = new HashSet<>();
        for (KafkaSplit split : splits) {
            if (aimed.add(split.partition())) {
                open(split);
            }
        }
    }

    /** The feed of a prepared split. It keeps what was read ahead if the split continues the last one. */
    Feed open(KafkaSplit split) {
        Feed feed = requireNonNull(feeds.get(split.partition()));
        if (feed.delivered != split.from()) {
            consumer.seek(feed.partition, split.from());
            feed.fill(List.of(), split.from());
            feed.delivered = split.from();
        }
        feed.limit = split.to();
        return feed;
    }

    @Override
    public void close() {
        try {
            consumer.close(CloseOptions.timeout(POLL));
        } catch (KafkaException e) {
            LoggerFactory.getLogger(PartitionFeeds.class)
                    .debug("Closing the consumer of {} failed", settings.subject(), e);
        }
    }

    /**
     * Fetches until a feed has a record, or is at the end of its split. Silence is counted in polls, so that a pause of this
     * process is not blamed on the broker.
     */
    void await(Feed wanted) {
        try {
            for (long silent = 0; wanted.isHungry(); ) {
                if (poll()) {
                    silent = 0;
                } else if (++silent >= mostSilentPolls) {
                    throw settings.silence(null);
                }
            }
        } catch (OffsetOutOfRangeException e) {
            throw outOfRange(e);
        } catch (KafkaException e) {
            throw settings.failure(e);
        }
    }

    /** Says whether any partition moved on, if only past aborted records or the markers of transactions. */
    private boolean poll() {
        List<Feed> hungry = new ArrayList<>();
        for (Feed feed : feeds.values()) {
            if (feed.isHungry()) {
                hungry.add(feed);
            }
            if (feed.paused == feed.isHungry()) {
                feed.paused = !feed.paused;
                if (feed.paused) {
                    consumer.pause(List.of(feed.partition));
                } else {
                    consumer.resume(List.of(feed.partition));
                }
            }
        }
        ConsumerRecords<ByteBuffer, ByteBuffer> polled = consumer.poll(POLL);
        boolean moved = false;
        for (Feed feed : hungry) {
            long position = consumer.position(feed.partition);
            moved |= position > feed.fetched;
            feed.fill(polled.records(feed.partition), position);
        }
        return moved;
    }

    private FreshetException outOfRange(OffsetOutOfRangeException refusal) {
        Map.Entry<TopicPartition, Long> refused =
                refusal.offsetOutOfRangePartitions().entrySet().iterator().next();
        TopicPartition partition = refused.getKey();
        long next = refused.getValue();
        try {
            long first =
                    requireNonNull(consumer.beginningOffsets(List.of(partition)).get(partition));
            if (first > next) {
                return settings.historyLost(
                        ", partition " + partition.partition() + " now starts at offset " + first + ", but " + next
                                + " is next; offsets " + next + " to " + (first - 1) + " were deleted unread");
            }
            long end = requireNonNull(consumer.endOffsets(List.of(partition)).get(partition));
            return end < next ? settings.truncated(partition.partition(), end, next) : settings.failure(refusal);
        } catch (KafkaException e) {
            return settings.failure(e);
        }
    }

    /** What has been fetched of one partition and not yet delivered. */
    static final class Feed {
        private final TopicPartition partition;
        private List<ConsumerRecord<ByteBuffer, ByteBuffer>> records = List.of();
        private int index;
        /** Every record before this offset has been delivered, and none after it. */
        private long delivered = -1;
        /** The consumer's position, which is past all of {@code records}. */
        private long fetched;

        private long limit;
        private boolean paused;

        private Feed(TopicPartition partition) {
            this.partition = partition;
        }

        /** The next record of its split, if that has been fetched. */
        @Nullable
        ConsumerRecord<ByteBuffer, ByteBuffer> take() {
            if (index == records.size()) {
                return null;
            }
            ConsumerRecord<ByteBuffer, ByteBuffer> record = records.get(index);
            if (record.offset() >= limit) {
                return null;
            }
            index++;
            delivered = record.offset() + 1;
            return record;
        }

        /** Passes the offsets at the end of its split that hold no record. */
        void finishSplit() {
            delivered = limit;
        }

        private boolean isHungry() {
            return index == records.size() && fetched < limit;
        }

        private void fill(List<ConsumerRecord<ByteBuffer, ByteBuffer>> polled, long position) {
            records = polled;
            index = 0;
            fetched = position;
        }
    }
}
