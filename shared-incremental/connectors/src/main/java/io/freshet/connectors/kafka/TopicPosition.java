package io.freshet.connectors.kafka;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Json;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The next offset of each partition.
 *
 * @param topicId tells a topic from a later one of the same name
 */
record TopicPosition(int version, String topicId, List<Long> offsets) {
    private static final int VERSION = 1;

    TopicPosition(String topicId, List<Long> offsets) {
        this(VERSION, topicId, offsets);
    }

    static TopicPosition parse(String text) {
        TopicPosition position = Json.read(text, TopicPosition.class);
        if (position.version != VERSION) {
            throw new FreshetException(
                    ErrorCode.NOT_SUPPORTED, "Kafka offsets of version " + position.version + " need a newer Freshet");
        }
        return position;
    }

    int partitions() {
        return offsets.size();
    }

    /** A partition that was added later is read from its very beginning. */
    long offset(int partition) {
        return partition < offsets.size() ? offsets.get(partition) : 0;
    }

    long distanceTo(TopicPosition target, int partition) {
        return Math.max(0, target.offset(partition) - offset(partition));
    }

    long distanceTo(TopicPosition target) {
        return IntStream.range(0, target.partitions())
                .mapToLong(partition -> distanceTo(target, partition))
                .sum();
    }

    String text() {
        return Json.write(this);
    }
}
