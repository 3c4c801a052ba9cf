package io.freshet.runtime.definition;

import io.freshet.engine.plan.Plan;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A query whose changes are queued for a consumer, and which has no table of its own. */
public sealed interface Queued extends Definition.Computed permits ConnectorSink, Subscription, TableSink {
    /** The same with a plan that gives the same result, and can use the same state. */
    Queued withPlan(Plan newPlan);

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
