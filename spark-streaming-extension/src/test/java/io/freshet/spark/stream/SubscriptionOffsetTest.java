package io.freshet.spark.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.spark.bridge.TextOffset;
import org.apache.spark.sql.connector.read.streaming.Offset;
import org.junit.jupiter.api.Test;

class SubscriptionOffsetTest {
    @Test
    void aCheckpointGoesOnOnlyInTheSubscriptionThatItHasRead() {
        Offset stored =
                new TextOffset(new SubscriptionOffset("first", 120).toSpark().json());

        assertThat(stored.json()).as("a line of Spark's offset log").hasLineCount(1);
        assertThat(SubscriptionOffset.epochOf(stored, "first", "subscription s"))
                .isEqualTo(120);
        assertThatThrownBy(() -> SubscriptionOffset.epochOf(stored, "second", "subscription s"))
                .hasMessageContainingAll("subscription s", "epoch 120");
    }
}
