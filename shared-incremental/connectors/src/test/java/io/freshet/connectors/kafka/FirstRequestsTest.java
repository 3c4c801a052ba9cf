package io.freshet.connectors.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.connectors.kafka.FirstRequests.Kind;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.junit.jupiter.api.Test;

class FirstRequestsTest {
    private final FirstRequests requests = new FirstRequests();

    @Test
    void onlyTheFirstRequestOfEachKindOutlastsATimeout() {
        for (Kind kind : Kind.values()) {
            assertThat(requests.make(kind, failing(1, new TimeoutException()))).isEqualTo(2);
            assertThatThrownBy(() -> requests.make(kind, failing(1, new TimeoutException())))
                    .hasMessage("try 1");
        }
    }

    @Test
    void aSilentBrokerIsAskedTwiceAndOneThatRefusesOnce() {
        assertThatThrownBy(() -> requests.make(Kind.LIST_OFFSETS, failing(9, new TimeoutException())))
                .hasMessage("try 2");
        assertThatThrownBy(() -> requests.make(Kind.LIST_TOPICS, failing(9, new TopicAuthorizationException("no"))))
                .hasMessage("try 1");
    }

    /** Fails so many times, and then gives the number of the try. */
    private static Supplier<Integer> failing(int times, RuntimeException cause) {
        AtomicInteger tries = new AtomicInteger();
        return () -> {
            if (tries.incrementAndGet() <= times) {
                throw new FreshetException(ErrorCode.UNAVAILABLE, "try " + tries, cause);
            }
            return tries.get();
        };
    }
}
