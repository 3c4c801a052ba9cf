package io.freshet.runtime.definition;

import io.freshet.engine.plan.Plan;
import io.freshet.sql.statement.ObjectKind;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A sink.
 *
 * @param history whether its rows are changes, which the table only collects
 * @param appends whether it leaves the rows that its table had before, whoever wrote them
 * @param tableId the table that it fills, if it is a streaming INSERT
 */
public record SinkDefinition(
        Header header,
        String revision,
        Plan plan,
        Map<String, String> starts,
        TablePlace place,
        @Nullable Long commitSeconds,
        boolean history,
        boolean appends,
        @Nullable String tableId,
        @Nullable String connectionId)
        implements Definition.Maintained {
    @Override
    public Definition named(Header newHeader) {
        return new SinkDefinition(
                newHeader, revision, plan, starts, place, commitSeconds, history, appends, tableId, connectionId);
    }

    @Override
    public Maintained replanned(Plan newPlan, String newRevision) {
        return new SinkDefinition(
                header, newRevision, newPlan, starts, place, commitSeconds, history, appends, tableId, connectionId);
    }

    @Override
    public boolean needsNameOf(String dependencyId) {
        return dependencyId.equals(tableId);
    }

    @Override
    public ObjectKind kind() {
        return ObjectKind.SINK;
    }

    @Override
    public Stream<String> ownDependencies() {
        return Stream.of(inputs().stream(), Stream.ofNullable(tableId), Stream.ofNullable(connectionId))
                .flatMap(ids -> ids);
    }
}
