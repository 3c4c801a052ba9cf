package io.freshet.runtime.definition;

import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A query whose changes are queued for a consumer, and which has no table. */
public sealed interface Queued extends Definition.Computed permits ConnectorSink, Subscription {
    @Override
    default String revision() {
        return id();
    }

    @Override
    default @Nullable Long commitSeconds() {
        return null;
    }

    @Override
    default Stream<String> ownDependencies() {
        return inputs().stream();
    }
}
