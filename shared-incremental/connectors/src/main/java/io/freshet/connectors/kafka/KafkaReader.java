package io.freshet.connectors.kafka;

import io.freshet.connectors.json.JsonDecoder;
import io.freshet.connectors.json.Messages;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.data.InputError;
import io.freshet.engine.source.Split;
import io.freshet.engine.source.SplitReader;
import java.nio.ByteBuffer;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Reads splits one after another, so the order of rows does not depend on which broker answers first. */
final class KafkaReader implements SplitReader {
    private static final ByteBuffer NOTHING = ByteBuffer.allocate(0);

    private final KafkaSettings settings;
    private final JsonDecoder decoder;
    private @Nullable PartitionFeeds feeds;

    KafkaReader(KafkaSettings settings, JsonDecoder decoder) {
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
    private static final class Records implements Messages {
        private final String topic;
        private final PartitionFeeds feeds;
        private final Iterator<KafkaSplit> splits;
        private KafkaSplit split;
        private PartitionFeeds.Feed feed;
        private long offsetsInLaterSplits;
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
            ConsumerRecord<ByteBuffer, ByteBuffer> record = feeds.next(feed);
            while (record == null) {
                if (!splits.hasNext()) {
                    return false;
                }
                split = splits.next();
                feed = feeds.open(split);
                offsetsInLaterSplits -= split.to() - split.from();
                record = feeds.next(feed);
            }
            offset = record.offset();
            value = record.value() == null ? NOTHING : record.value();
            return true;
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
