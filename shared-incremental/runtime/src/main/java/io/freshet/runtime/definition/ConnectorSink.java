package io.freshet.runtime.definition;

import io.freshet.engine.plan.Plan;
import io.freshet.engine.sink.SinkSpec;
import io.freshet.sql.statement.ObjectKind;
import java.util.Map;

/** A sink that hands its changes to a connector. */
public record ConnectorSink(Header header, Plan plan, Map<String, String> starts, SinkSpec spec) implements Queued {
    @Override
    public Definition named(Header newHeader) {
        return new ConnectorSink(newHeader, plan, starts, spec);
    }

    @Override
    public Queued withPlan(Plan newPlan) {
        return new ConnectorSink(header, newPlan, starts, spec);
    }

    @Override
    public ObjectKind kind() {
        return ObjectKind.SINK;
    }
}
