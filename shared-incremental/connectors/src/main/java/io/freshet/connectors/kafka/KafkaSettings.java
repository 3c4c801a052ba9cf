package io.freshet.connectors.kafka;

import com.google.common.base.Splitter;
import com.google.common.base.Throwables;
import com.google.common.collect.ImmutableSet;
import com.google.common.net.HostAndPort;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Options;
import java.io.Serializable;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;

/**
 * How a source or sink reaches its topic, and the clients' settings and errors that follow from that.
 *
 * @param timeout how long a broker may stay silent
 * @param tuning settings for the consumer or the producer, by Kafka's names
 */
record KafkaSettings(
        String subject,
        Role role,
        String brokers,
        String topic,
        String clientId,
        Duration timeout,
        KafkaSecurity security,
        Map<String, String> tuning)
        implements Serializable {
    private static final String TOPIC = "topic";
    private static final String BROKERS = "properties.bootstrap.server";
    private static final String CLIENT_ID = "properties.client.id";
    private static final String TIMEOUT = "properties.sync.call.timeout";
    private static final Pattern TOPIC_NAME = Pattern.compile("[A-Za-z0-9._-]{1,249}");
    private static final Pattern TIME_SPAN = Pattern.compile("([1-9][0-9]{0,5}) ?(ms|s)");

    /** Refuses any option that is neither a client's nor one of {@code others}. */
    static KafkaSettings of(String subject, Role role, Options options, Set<String> others) {
        options.allowOnly(ImmutableSet.<String>builder()
                .add("connector", TOPIC, BROKERS, CLIENT_ID, TIMEOUT)
                .addAll(KafkaSecurity.OPTION_NAMES)
                .addAll(role.optionNames())
                .addAll(others)
                .build());
        String topic = options.require(TOPIC);
        if (!TOPIC_NAME.matcher(topic).matches()) {
            throw options.invalid(TOPIC, "one topic's name, made of letters, digits, '.', '_' and '-'");
        }
        String brokers = options.require(BROKERS);
        if (!Splitter.on(',').trimResults().splitToStream(brokers).allMatch(KafkaSettings::isAddress)) {
            throw options.invalid(BROKERS, "host:port, or several with commas between them");
        }
        Matcher timeout = TIME_SPAN.matcher(options.get(TIMEOUT).orElse("5s"));
        if (!timeout.matches()) {
            throw options.invalid(TIMEOUT, "a time such as 5s or 500ms");
        }
        return new KafkaSettings(
                subject,
                role,
                brokers,
                topic,
                options.get(CLIENT_ID).orElse("freshet"),
                Duration.ofMillis(
                        Long.parseLong(timeout.group(1)) * (timeout.group(2).equals("s") ? 1000 : 1)),
                KafkaSecurity.of(subject, options),
                role.tuning(options));
    }

    Map<String, Object> clientProperties() {
        Map<String, Object> properties = new HashMap<>(security.clientProperties());
        properties.put(CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG, brokers);
        properties.put(CommonClientConfigs.CLIENT_ID_CONFIG, clientId + "-" + UUID.randomUUID());
        properties.put(CommonClientConfigs.DEFAULT_API_TIMEOUT_MS_CONFIG, (int) timeout.toMillis());
        properties.put(CommonClientConfigs.REQUEST_TIMEOUT_MS_CONFIG, (int) timeout.toMillis());
        // An address that drops packets must leave time to try the next one.
        properties.put(CommonClientConfigs.SOCKET_CONNECTION_SETUP_TIMEOUT_MS_CONFIG, timeout.toMillis() / 2);
        properties.put(CommonClientConfigs.ENABLE_METRICS_PUSH_CONFIG, false);
        properties.put(CommonClientConfigs.METRIC_REPORTER_CLASSES_CONFIG, List.of());
        return properties;
    }

    Map<String, Object> consumerProperties(boolean mayCreateTopic) {
        Map<String, Object> properties = clientProperties();
        properties.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, mayCreateTopic);
        properties.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
        properties.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none");
        properties.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
        // A reader asks only for offsets that exist. A fetch left waiting on one partition would hold up the others.
        properties.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 0);
        properties.put(ConsumerConfig.FETCH_MAX_BYTES_CONFIG, 8 << 20);
        properties.put(ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG, 1 << 20);
        properties.put(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, 2048);
        properties.put(ConsumerConfig.RECEIVE_BUFFER_CONFIG, -1);
        if (role == Role.READER) {
            properties.putAll(tuning);
        }
        return properties;
    }

    Map<String, Object> producerProperties(String transactionalId) {
        int millis = (int) Math.min(timeout.toMillis(), Integer.MAX_VALUE / 8);
        Map<String, Object> properties = clientProperties();
        properties.remove(CommonClientConfigs.DEFAULT_API_TIMEOUT_MS_CONFIG);
        properties.put(ProducerConfig.TRANSACTIONAL_ID_CONFIG, transactionalId);
        properties.put(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG, (int)
                Duration.ofMinutes(5).toMillis());
        properties.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, 3L * millis);
        properties.put(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, 6 * millis + Role.LONGEST_LINGER_MILLIS);
        properties.put(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, 16 << 20);
        properties.put(ProducerConfig.BATCH_SIZE_CONFIG, 128 << 10);
        // Each transaction begins by waiting for the one before to be marked in its partitions.
        properties.put(ProducerConfig.RETRY_BACKOFF_MS_CONFIG, 20);
        properties.putAll(tuning);
        return properties;
    }

    /** The error for whatever a client threw. */
    FreshetException failure(Throwable cause) {
        if (cause instanceof InterruptException || cause instanceof InterruptedException) {
            Thread.currentThread().interrupt();
            return new FreshetException(ErrorCode.CANCELLED, "a call to Kafka by " + subject + " was cancelled", cause);
        }
        for (Throwable link : Throwables.getCausalChain(cause)) {
            if (link instanceof AuthenticationException || link instanceof AuthorizationException) {
                return cannot(ErrorCode.ACCESS_DENIED, FreshetException.describe(link), cause);
            }
        }
        return cause instanceof org.apache.kafka.common.errors.TimeoutException
                ? silence(cause)
                : cannot(ErrorCode.UNAVAILABLE, FreshetException.describe(cause), cause);
    }

    FreshetException silence(@Nullable Throwable cause) {
        long millis = timeout.toMillis();
        return cannot(
                ErrorCode.UNAVAILABLE,
                "no answer within " + (millis % 1000 == 0 ? millis / 1000 + " s" : millis + " ms"),
                cause);
    }

    FreshetException historyLost(String what) {
        return new FreshetException(ErrorCode.HISTORY_LOST, subject + " cannot go on: topic " + topic + what);
    }

    /** The error for a partition that ends before an offset that it once had. */
    FreshetException truncated(int partition, long end, long next) {
        return historyLost(", partition " + partition + " now ends at offset " + end + ", but " + next
                + " is next; offsets " + end + " to " + (next - 1) + " are gone");
    }

    FreshetException cannot(ErrorCode code, String reason, @Nullable Throwable cause) {
        return new FreshetException(
                code,
                subject + " cannot "
                        + (role == Role.READER ? "read topic " + topic + " from" : "write topic " + topic + " to")
                        + " Kafka at " + brokers + ": " + reason,
                cause);
    }

    private static boolean isAddress(String text) {
        try {
            HostAndPort address = HostAndPort.fromString(text.replaceFirst("^\\w+://", ""));
            return address.hasPort() && !address.getHost().isEmpty();
        } catch (IllegalArgumentException e) {
            return false;
        }
    }
}
