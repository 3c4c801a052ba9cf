package io.freshet.connectors.kafka;

import io.freshet.engine.Options;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;

/**
 * What a client does, and the settings that SQL may give it. They are an allow-list: none names a class, and none
 * changes which messages are read or how often they are written.
 */
enum Role {
    READER,
    WRITER;

    static final int LONGEST_LINGER_MILLIS = 1000;

    private static final String RACK = "properties.client.rack";
    private static final String CODEC = "properties.compression.codec";
    private static final int MOST_BYTES = 256 << 20;
    private static final int PRODUCER_BUFFER_BYTES = 32 << 20;
    private static final List<Amount> AMOUNTS = List.of(
            new Amount(READER, "fetch.max.bytes", ConsumerConfig.FETCH_MAX_BYTES_CONFIG, 1, MOST_BYTES),
            new Amount(
                    READER,
                    "max.partition.fetch.bytes",
                    ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG,
                    1,
                    MOST_BYTES),
            new Amount(READER, "max.poll.records", ConsumerConfig.MAX_POLL_RECORDS_CONFIG, 1, 1 << 20),
            new Amount(
                    WRITER, "message.max.bytes", ProducerConfig.MAX_REQUEST_SIZE_CONFIG, 1000, PRODUCER_BUFFER_BYTES),
            new Amount(WRITER, "batch.size", ProducerConfig.BATCH_SIZE_CONFIG, 0, PRODUCER_BUFFER_BYTES),
            new Amount(WRITER, "queue.buffering.max.ms", ProducerConfig.LINGER_MS_CONFIG, 0, LONGEST_LINGER_MILLIS),
            new Amount(
                    WRITER,
                    "transaction.timeout.ms",
                    ProducerConfig.TRANSACTION_TIMEOUT_CONFIG,
                    1000,
                    Integer.MAX_VALUE));

    List<String> optionNames() {
        return Stream.concat(amounts().map(Amount::option), Stream.of(this == READER ? RACK : CODEC))
                .toList();
    }

    /** The settings that were given, by the Java client's names. */
    Map<String, String> tuning(Options options) {
        Map<String, String> settings = new HashMap<>();
        amounts()
                .forEach(amount -> options.number(amount.option(), amount.least(), amount.most())
                        .ifPresent(value -> settings.put(amount.setting(), value.toString())));
        options.get(RACK).ifPresent(rack -> settings.put(ConsumerConfig.CLIENT_RACK_CONFIG, rack));
        options.choice(CODEC, "none", "gzip", "snappy", "lz4", "zstd")
                .ifPresent(codec -> settings.put(ProducerConfig.COMPRESSION_TYPE_CONFIG, codec));
        return Map.copyOf(settings);
    }

    private Stream<Amount> amounts() {
        return AMOUNTS.stream().filter(amount -> amount.role() == this);
    }

    private record Amount(Role role, String name, String setting, int least, int most) {
        String option() {
            return "properties." + name;
        }
    }
}
