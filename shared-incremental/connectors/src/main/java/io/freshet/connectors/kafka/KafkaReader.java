package io.freshet.connectors.kafka;

import static java.util.Objects.requireNonNull;

import io.freshet.connectors.json.MessageDecoder;
import io.freshet.connectors.json.Messages;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.data.InputError;
import io.freshet.engine.source.Split;
import io.freshet.engine.source.SplitReader;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Reads splits one after another, so the order of rows does not depend on which broker answers first. */
final class KafkaReader implements SplitReader {
    private static final ByteBuffer NOTHING = ByteBuffer.allocate(0);

    private final KafkaSettings settings;
    private final MessageDecoder decoder;
    private @Nullable PartitionFeeds feeds;

    KafkaReader(KafkaSettings settings, MessageDecoder decoder) {
        this.settings = settings;
        this.decoder = decoder;
    }

    @Override
    public DeltaStream read(List<Split> splits, Consumer<InputError> errors) {
        if (splits.isEmpty()) {
            return DeltaStream.empty();
        }
        if (feeds == null) {
            feeds = new PartitionFeeds(settings);
        }
        List<KafkaSplit> ranges = splits.stream().map(KafkaSplit.class::cast).toList();
        feeds.prepare(ranges);
        return decoder.decode(new Records(settings.topic(), feeds, ranges), errors);
    }

    @Override
    public void close() {
        if (feeds != null) {
            feeds.close();
            feeds = null;
        }
    }

    /** The values of the records in some splits, in the buffers they arrived in. A tombstone is a blank message. */
    static final class Records implements Messages {
        private static final long LATEST_MILLIS = 1L << 42;
        private static final int SEQUENCE_SHIFT = 19;

        private final String topic;
        private final PartitionFeeds feeds;
        private final Iterator<KafkaSplit> splits;
        private KafkaSplit split;
        private PartitionFeeds.Feed feed;
        private long offsetsInLaterSplits;
        private @Nullable ConsumerRecord<ByteBuffer, ByteBuffer> current;
        private final Map<Integer, long[]> sequences = new HashMap<>();
        private long offset;
        private ByteBuffer value = NOTHING;

        Records(String topic, PartitionFeeds feeds, List<KafkaSplit> ranges) {
            this.topic = topic;
            this.feeds = feeds;
            splits = ranges.iterator();
            split = splits.next();
            feed = feeds.open(split);
            offsetsInLaterSplits = ranges.stream()
                    .skip(1)
                    .mapToLong(range -> range.to() - range.from())
                    .sum();
        }

        @Override
        public boolean advance() {
            feeds.await(feed);
            while (!advanceIfFetched()) {
                feed.finishSplit();
                if (!splits.hasNext()) {
                    return false;
                }
                split = splits.next();
                feed = feeds.open(split);
                offsetsInLaterSplits -= split.to() - split.from();
                feeds.await(feed);
            }
            return true;
        }

        @Override
        public boolean advanceIfFetched() {
            ConsumerRecord<ByteBuffer, ByteBuffer> record = feed.take();
            if (record == null) {
                return false;
            }
            current = record;
            offset = record.offset();
            value = record.value() == null ? NOTHING : record.value();
            return true;
        }

        ConsumerRecord<ByteBuffer, ByteBuffer> record() {
            return requireNonNull(current);
        }

        @Override
        public @Nullable ByteBuffer key() {
            return record().key();
        }

        @Override
        public boolean isTombstone() {
            return record().value() == null;
        }

        /** It follows the timestamps where it can, which orders the changes of a key that has moved to another partition. */
        @Override
        public long sequence(long count) {
            long[] last = sequences.computeIfAbsent(split.partition(), partition -> new long[1]);
            long millis = Math.max(0, Math.min(LATEST_MILLIS, record().timestamp()));
            last[0] = Math.max(last[0] + 1, millis << SEQUENCE_SHIFT);
            return last[0];
        }

        @Override
        public boolean isTotallyOrdered() {
            return split.alone();
        }

        @Override
        public byte[] bytes() {
            return value.array();
        }

        @Override
        public int start() {
            return value.arrayOffset() + value.position();
        }

        @Override
        public int end() {
            return value.arrayOffset() + value.limit();
        }

        @Override
        public String origin() {
            return "topic " + topic + ", partition " + split.partition() + ", offset " + offset;
        }

        @Override
        public long remaining() {
            return split.to() - offset + offsetsInLaterSplits;
        }
    }
}
