package io.freshet.cli.demo;

import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.RateLimiter;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/** Sends {@link Traffic} to Kafka at a steady rate, on a thread of its own. */
final class Generator implements AutoCloseable {
    private final Traffic traffic = new Traffic();
    private final AtomicReference<Exception> failure = new AtomicReference<>();
    private final KafkaProducer<String, String> producer;
    private final CompletableFuture<Void> sending;
    private volatile boolean stopping;
    private volatile int trucks;

    Generator(String broker, int eventsPerSecond) {
        producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", broker, "linger.ms", "20"), new StringSerializer(), new StringSerializer());
        sending = CompletableFuture.runAsync(
                () -> sendAll(eventsPerSecond), work -> new Thread(work, "demo-generator").start());
    }

    static void createTopics(String broker) {
        try (Admin admin = Admin.create(Map.<String, Object>of("bootstrap.servers", broker))) {
            Futures.getUnchecked(admin.createTopics(Traffic.TOPICS.stream()
                            .map(topic -> new NewTopic(topic, 1, (short) 1))
                            .toList())
                    .all());
        }
    }

    /** How many trucks have been begun. */
    int trucks() {
        return trucks;
    }

    /** Returns once Kafka holds every event of the trucks begun so far. */
    void finish() {
        stopping = true;
        sending.join();
        Exception cause = failure.get();
        if (cause != null) {
            throw new FreshetException(
                    ErrorCode.UNAVAILABLE, "cannot send the demo's events: " + FreshetException.describe(cause), cause);
        }
    }

    @Override
    public void close() {
        try (producer) {
            finish();
        }
    }

    private void sendAll(int eventsPerSecond) {
        RateLimiter limiter = RateLimiter.create(eventsPerSecond);
        do {
            limiter.acquire();
            send(traffic.next());
            trucks = traffic.trucks();
        } while (!stopping);
        traffic.rest().forEach(this::send);
        producer.flush();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback takes the outcome.
    private void send(Traffic.Event event) {
        producer.send(
                new ProducerRecord<>(event.topic(), event.json().toString()),
                (sent, cause) -> failure.compareAndSet(null, cause));
    }
}
