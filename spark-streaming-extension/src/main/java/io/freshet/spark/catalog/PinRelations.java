package io.freshet.spark.catalog;

import com.google.common.collect.Iterables;
import io.freshet.spark.bridge.Scala;
import io.freshet.spark.bridge.SparkErrors;
import io.freshet.spark.stream.Destination;
import io.freshet.spark.stream.StreamTable;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.catalyst.analysis.NamedRelation;
import org.apache.spark.sql.catalyst.analysis.ResolvedTable;
import org.apache.spark.sql.catalyst.plans.logical.AppendData;
import org.apache.spark.sql.catalyst.plans.logical.DeleteFromTable;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.TruncateTable;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/**
 * Runs once for each execution of a query, before Spark looks in its cache. It fixes all the query's views at their newest
 * common epoch, so a cached copy serves only while it is current. It also makes an INSERT into a keyed table an upsert.
 */
public final class PinRelations extends Rule<LogicalPlan> {
    @Override
    public LogicalPlan apply(LogicalPlan plan) {
        return SparkErrors.translating(() -> noteWrite(pin(plan)));
    }

    private static LogicalPlan pin(LogicalPlan plan) {
        Set<RelationTable> tables = new HashSet<>();
        plan.transformUpWithSubqueries(Scala.rewrite(node -> {
            tableOf(node).ifPresent(tables::add);
            return node;
        }));
        if (tables.isEmpty()) {
            return plan;
        }
        Map<RelationTable, RelationTable> pinned = RelationTable.pin(tables);
        return plan.transformUpWithSubqueries(Scala.rewrite(node -> tableOf(node)
                .map(pinned::get)
                .map(table -> Scala.copy(node, 0, table))
                .orElse(node)));
    }

    private static Optional<RelationTable> tableOf(LogicalPlan node) {
        return node instanceof DataSourceV2Relation relation && relation.table() instanceof RelationTable table
                ? Optional.of(table)
                : Optional.empty();
    }

    private static LogicalPlan noteWrite(LogicalPlan plan) {
        if (plan instanceof TruncateTable truncate
                && truncate.table() instanceof ResolvedTable resolved
                && resolved.catalog() instanceof FreshetCatalog catalog) {
            noteWrite(catalog, resolved.identifier());
        }
        Object target = plan instanceof V2WriteCommand write
                ? write.table()
                : plan instanceof DeleteFromTable delete
                        ? Iterables.getFirst(Scala.findAll(delete.table(), DataSourceV2Relation.class), null)
                        : null;
        if (!(target instanceof DataSourceV2Relation relation
                && relation.catalog().isDefined()
                && relation.catalog().get() instanceof FreshetCatalog catalog)) {
            return plan;
        }
        Destination table = noteWrite(catalog, relation.identifier().get());
        if (plan instanceof AppendData append && !table.declaredKey().isEmpty()) {
            return append.withNewTable(
                    (NamedRelation) Scala.copy(relation, 0, new StreamTable(table, relation.schema(), false)));
        }
        return plan;
    }

    private static Destination noteWrite(FreshetCatalog catalog, Identifier name) {
        Destination table = Destination.of(catalog.spark(), String.join(".", name.namespace()), name.name());
        table.checkWritable();
        table.writing();
        return table;
    }
}
