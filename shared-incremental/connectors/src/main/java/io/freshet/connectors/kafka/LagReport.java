package io.freshet.connectors.kafka;

import io.freshet.engine.FreshetException;
import io.freshet.engine.Options;
import io.freshet.engine.source.SourceSpec;
import java.time.Duration;
import java.util.Set;
import org.apache.kafka.common.KafkaFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Commits durable positions to a consumer group, for the tools that monitor lag. Nothing reads them back, so a failure is
 * only logged. One commit is under way at a time, so they cannot overtake each other.
 */
final class LagReport {
    private static final String GROUP = "properties.group.id";
    private static final String ENABLED = "properties.enable.auto.commit";

    static final Set<String> OPTION_NAMES = Set.of(GROUP, ENABLED);

    private static final Duration RETRY = Duration.ofSeconds(5);

    /** Kafka forgets the offsets of a group without members, a week after their commit by default. */
    private static final Duration RENEWAL = Duration.ofMinutes(10);

    private final @Nullable String group;
    private @Nullable String durable;
    private @Nullable String sent;
    private long sentAt;
    private boolean underWay;
    private boolean failing;

    LagReport(SourceSpec spec, Options options) {
        group = options.flag(ENABLED).orElse(true)
                ? options.get(GROUP).orElse("freshet-" + spec.deployment() + "-" + spec.name())
                : null;
    }

    synchronized void acknowledge(String position) {
        durable = position;
    }

    /** Starts a commit if one is due. */
    synchronized void send(TopicOffsets offsets) {
        if (group == null || durable == null || underWay) {
            return;
        }
        long age = System.nanoTime() - sentAt;
        if (failing ? age > RETRY.toNanos() : !durable.equals(sent) || age > RENEWAL.toNanos()) {
            KafkaFuture<Void> commit = offsets.commit(group, TopicPosition.parse(durable));
            sent = durable;
            sentAt = System.nanoTime();
            underWay = true;
            var unused = commit.whenComplete((nothing, failure) -> finish(failure));
        }
    }

    private synchronized void finish(@Nullable Throwable failure) {
        if (failure != null && !failing) {
            LoggerFactory.getLogger(LagReport.class)
                    .info("Cannot commit offsets to consumer group {}: {}", group, FreshetException.describe(failure));
        }
        failing = failure != null;
        underWay = false;
    }
}
