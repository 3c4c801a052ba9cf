package io.freshet.benchmarks.flink;

import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.consumer.ConsumerInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** Notes when any Kafka consumer of this JVM first returns a record, so that Flink's start-up goes untimed. */
public final class FirstRecord implements ConsumerInterceptor<byte[], byte[]> {
    private static final AtomicLong MILLIS = new AtomicLong();

    /** The wall-clock time of the first record since the last call, or 0 if there was none. */
    static long take() {
        return MILLIS.getAndSet(0);
    }

    @Override
    public ConsumerRecords<byte[], byte[]> onConsume(ConsumerRecords<byte[], byte[]> records) {
        if (!records.isEmpty()) {
            MILLIS.compareAndSet(0, System.currentTimeMillis());
        }
        return records;
    }

    @Override
    public void onCommit(Map<TopicPartition, OffsetAndMetadata> offsets) {}

    @Override
    public void configure(Map<String, ?> settings) {}

    @Override
    public void close() {}
}
