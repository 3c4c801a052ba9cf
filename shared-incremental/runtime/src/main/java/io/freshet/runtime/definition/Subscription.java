package io.freshet.runtime.definition;

import io.freshet.engine.plan.Plan;
import io.freshet.sql.statement.ObjectKind;
import java.util.Map;

/** The changes of a relation, kept for cursors to read. */
public record Subscription(Header header, Plan plan, long retentionMillis) implements Queued {
    @Override
    public Definition named(Header newHeader) {
        return new Subscription(newHeader, plan, retentionMillis);
    }

    @Override
    public Map<String, String> starts() {
        return Map.of();
    }

    @Override
    public Queued withPlan(Plan newPlan) {
        return new Subscription(header, newPlan, retentionMillis);
    }

    @Override
    public ObjectKind kind() {
        return ObjectKind.SUBSCRIPTION;
    }
}
