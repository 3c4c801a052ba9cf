package io.freshet.runtime.monitor;

import io.freshet.engine.memory.MemoryBudget;
import io.freshet.runtime.Statistics;
import io.freshet.runtime.control.Status;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.definition.Definitions;
import io.freshet.runtime.deployment.Deployment;
import io.freshet.runtime.maintain.Figures;
import io.freshet.runtime.maintain.Maintenance;
import io.freshet.runtime.maintain.Overview;
import io.freshet.runtime.session.SystemTable;
import io.freshet.sql.statement.ObjectKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a deployment stands at one moment. In the process that maintains it, making one asks no catalog.
 *
 * @param maintained whether any process maintains it
 * @param here whether this one does
 * @param relations each after those that it reads
 */
public record Report(
        String deployment,
        boolean maintained,
        boolean here,
        Overview overview,
        long usedBytes,
        long limitBytes,
        List<Relation> relations) {
    private static final Set<ObjectKind> WITHOUT_ROWS =
            Set.of(ObjectKind.CONNECTION, ObjectKind.FUNCTION, ObjectKind.SECRET, ObjectKind.VIEW);

    /**
     * A source, table, view, sink or subscription.
     *
     * @param inputs the ids of those whose rows flow into it
     * @param figures known only to the maintainer, and only while something reads or writes it
     */
    public record Relation(
            String id,
            String schema,
            String name,
            String kind,
            String status,
            @Nullable String error,
            @Nullable Long lagMillis,
            List<String> inputs,
            @Nullable Figures figures) {}

    @SuppressWarnings("ReferenceEquality") // An idle maintainer's statistics are all zero too.
    public static Report of(Deployment deployment, Maintenance maintenance) {
        Overview overview = maintenance.overview();
        boolean here = overview.statistics() != Statistics.NONE;
        boolean maintained = here || maintenance.holder().isPresent();
        Definitions definitions = deployment.control().latest().definitions();
        List<Relation> relations = new ArrayList<>();
        for (Definition definition : definitions.all()) {
            if (WITHOUT_ROWS.contains(definition.kind())) {
                continue;
            }
            Status status = maintained ? overview.statuses().get(definition.id()) : null;
            relations.add(new Relation(
                    definition.id(),
                    definition.header().schema(),
                    definition.header().name(),
                    definition.kind().noun(),
                    SystemTable.statusOf(definition, overview, maintained),
                    status == null ? null : status.error(),
                    status == null ? null : status.lagMillis(deployment.nowMillis()),
                    inputsOf(definition, definitions),
                    overview.figures().get(definition.id())));
        }
        MemoryBudget budget = deployment.scratch().budget();
        return new Report(
                deployment.settings().deployment(),
                maintained,
                here,
                overview,
                budget.used(),
                budget.limit(),
                relations);
    }

    private static List<String> inputsOf(Definition definition, Definitions definitions) {
        if (definition instanceof Definition.Computed computed) {
            return computed.inputs();
        }
        return Stream.concat(
                        definition.dependencies().stream()
                                .filter(id -> !WITHOUT_ROWS.contains(
                                        definitions.require(id).kind())),
                        definitions.sinksInto(definition.id()).stream().map(Definition::id))
                .toList();
    }
}
