package io.freshet.connectors.kafka;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import io.freshet.connectors.encode.ChangeEncoder;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.sink.ChangeBatch;
import io.freshet.engine.sink.Sink;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InvalidProducerEpochException;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.ByteBufferDeserializer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Writes each epoch in one Kafka transaction, which also commits the epoch's number as the offset of a consumer group of
 * the sink's own. So the messages and the number become visible together or not at all.
 *
 * <p>Every writer of a sink has the same transactional id. {@link #resume} fences the others before it reads the number,
 * so a writer can commit only if nobody has done so since it looked.
 */
final class KafkaSink implements Sink {
    private final KafkaSettings settings;
    private final String id;
    private final ChangeEncoder encoder;
    private final TopicPartition epochSlot;
    private @Nullable KafkaProducer<byte[], byte[]> producer;
    private @Nullable ConsumerGroupMetadata group;
    private boolean inTransaction;

    KafkaSink(KafkaSettings settings, String id, ChangeEncoder encoder) {
        this.settings = settings;
        this.id = id;
        this.encoder = encoder;
        epochSlot = new TopicPartition(settings.topic(), 0);
    }

    @Override
    public boolean keyed() {
        return encoder.keyed();
    }

    @Override
    public void check() {
        try (TopicOffsets offsets = new TopicOffsets(settings)) {
            offsets.ensureTopic();
            offsets.find(OffsetSpec.earliest());
        }
    }

    @Override
    public long resume() {
        check();
        Map<String, Object> reading = settings.consumerProperties(false);
        reading.put(ConsumerConfig.GROUP_ID_CONFIG, id);
        try (KafkaConsumer<ByteBuffer, ByteBuffer> consumer =
                new KafkaConsumer<>(reading, new ByteBufferDeserializer(), new ByteBufferDeserializer())) {
            producer = new KafkaProducer<>(
                    settings.producerProperties(id), new ByteArraySerializer(), new ByteArraySerializer());
            producer.initTransactions();
            group = consumer.groupMetadata();
            // The consumer waits for an offset whose transaction is still being completed.
            OffsetAndMetadata stored = consumer.committed(
                            Set.of(epochSlot), settings.timeout().multipliedBy(3))
                    .get(epochSlot);
            return stored == null ? NO_EPOCH : stored.offset();
        } catch (KafkaException e) {
            throw failure(e);
        }
    }

    @Override
    public void deliver(long epoch, Iterator<ChangeBatch> changes) {
        KafkaProducer<byte[], byte[]> out = requireNonNull(producer, "deliver before resume");
        AtomicReference<@Nullable Exception> refusal = new AtomicReference<>();
        try {
            out.beginTransaction();
            inTransaction = true;
            while (changes.hasNext() && refusal.get() == null) {
                encoder.encode(epoch, changes.next(), (key, value) -> {
                    if (refusal.get() == null) {
                        var unused = out.send(
                                new ProducerRecord<>(settings.topic(), key, value),
                                (receipt, fault) -> refusal.compareAndSet(null, fault));
                    }
                });
            }
            out.flush();
            Exception refused = refusal.get();
            if (refused != null) {
                throw failure(refused);
            }
            out.sendOffsetsToTransaction(Map.of(epochSlot, new OffsetAndMetadata(epoch)), requireNonNull(group));
            out.commitTransaction();
            inTransaction = false;
        } catch (KafkaException | IllegalStateException e) {
            throw failure(Objects.requireNonNullElse(refusal.get(), e));
        }
    }

    @Override
    public void forget() {
        try (TopicOffsets offsets = new TopicOffsets(settings)) {
            offsets.deleteGroup(id);
        }
    }

    /** An open transaction would hold up the topic's read_committed consumers until it timed out. */
    @Override
    public void close() {
        if (producer == null) {
            return;
        }
        try {
            if (inTransaction) {
                producer.abortTransaction();
            }
        } catch (KafkaException | IllegalStateException e) {
            LoggerFactory.getLogger(KafkaSink.class)
                    .debug("The next writer of {} will abort its transaction", settings.subject(), e);
        } finally {
            producer.close(Duration.ZERO);
            producer = null;
        }
    }

    private FreshetException failure(Exception cause) {
        for (Throwable link : Throwables.getCausalChain(cause)) {
            if (link instanceof ProducerFencedException || link instanceof InvalidProducerEpochException) {
                return settings.cannot(
                        ErrorCode.UNAVAILABLE,
                        "another process has taken over the sink, or its transaction outlasted properties.transaction.timeout.ms",
                        cause);
            }
            if (link instanceof RecordTooLargeException) {
                return settings.cannot(
                        ErrorCode.LIMIT_EXCEEDED,
                        "a row is too large; raise the topic's max.message.bytes or the sink's properties.message.max.bytes ("
                                + link.getMessage() + ")",
                        cause);
            }
        }
        return settings.failure(cause);
    }
}
