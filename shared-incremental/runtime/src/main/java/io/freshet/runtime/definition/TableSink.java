package io.freshet.runtime.definition;

import io.freshet.engine.plan.Plan;
import io.freshet.sql.statement.ObjectKind;
import java.util.Map;
import java.util.stream.Stream;

/** A sink into a plain table, which it shares with DML and with other sinks. */
public record TableSink(Header header, Plan plan, Map<String, String> starts, String tableId) implements Queued {
    @Override
    public Definition named(Header newHeader) {
        return new TableSink(newHeader, plan, starts, tableId);
    }

    @Override
    public Queued withPlan(Plan newPlan) {
        return new TableSink(header, newPlan, starts, tableId);
    }

    @Override
    public ObjectKind kind() {
        return ObjectKind.SINK;
    }

    @Override
    public Stream<String> ownDependencies() {
        return Stream.concat(inputs().stream(), Stream.of(tableId));
    }
}
