package io.freshet.connectors.kafka;

import io.freshet.engine.FreshetException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.kafka.common.errors.TimeoutException;

/**
 * Kafka's client loads the classes for a kind of request while that request's time runs, which on a busy machine may use it
 * all. So the first request of each kind gets a second try. Any thread may use this.
 */
final class FirstRequests {
    private final Set<Kind> made = ConcurrentHashMap.newKeySet();

    enum Kind {
        DESCRIBE_BY_NAME,
        DESCRIBE_BY_ID,
        CREATE_TOPIC,
        LIST_TOPICS,
        LIST_OFFSETS,
        DELETE_GROUP
    }

    /** Makes a request that is safe to repeat, and whose failure has the client's exception as its cause. */
    <T> T make(Kind kind, Supplier<T> request) {
        boolean first = made.add(kind);
        try {
            return request.get();
        } catch (FreshetException e) {
            if (first && e.getCause() instanceof TimeoutException) {
                return request.get();
            }
            throw e;
        }
    }
}
