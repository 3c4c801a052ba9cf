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
    private static final AtomicLong COUNT = new AtomicLong();

    static void reset() {
        MILLIS.set(0);
        COUNT.set(0);
    }

    /** The wall-clock time of the first record since the reset, or 0 if there was none. */
    static long millis() {
        return MILLIS.get();
    }

    /** How many records have been fetched since the reset. */
    static long count() {
        return COUNT.get();
    }

    @Override
    public ConsumerRecords<byte[], byte[]> onConsume(ConsumerRecords<byte[], byte[]> records) {
        if (!records.isEmpty()) {
            MILLIS.compareAndSet(0, System.currentTimeMillis());
            COUNT.addAndGet(records.count());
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
