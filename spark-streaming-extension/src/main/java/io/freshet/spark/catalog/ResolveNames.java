package io.freshet.spark.catalog;

import io.freshet.spark.bridge.Scala;
import io.freshet.spark.bridge.SparkErrors;
import io.freshet.spark.stream.Destination;
import io.freshet.spark.stream.StreamTable;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.RelationTimeTravel;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.analysis.UnresolvedTable;
import org.apache.spark.sql.catalyst.analysis.UnresolvedTableOrView;
import org.apache.spark.sql.catalyst.plans.logical.InsertIntoStatement;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.streaming.WriteToStream;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.streaming.OutputMode;
import scala.Tuple2;

/** Looks in Freshet's catalog for the names that Spark has not found, and takes over streams that end in that catalog. */
public final class ResolveNames extends Rule<LogicalPlan> {
    private static final int SINK = 2;

    private final SparkSession spark;

    public ResolveNames(SparkSession spark) {
        this.spark = spark;
    }

    @Override
    public LogicalPlan apply(LogicalPlan plan) {
        return SparkErrors.translating(() -> plan.resolveOperatorsUp(Scala.rewrite(this::resolve)));
    }

    private LogicalPlan resolve(LogicalPlan node) {
        if (node instanceof UnresolvedRelation
                || node instanceof UnresolvedTable
                || node instanceof UnresolvedTableOrView) {
            return SparkNames.qualify(spark, SparkNames.partsOf(node))
                    .map(parts -> Scala.copy(node, 0, Scala.seq(parts)))
                    .orElse(node);
        }
        // The relation of these is their first member, and not a child.
        if ((node instanceof InsertIntoStatement
                        || node instanceof V2WriteCommand
                        || node instanceof RelationTimeTravel)
                && node.productElement(0) instanceof UnresolvedRelation relation) {
            LogicalPlan found = resolve(relation);
            return found.equals(relation) ? node : Scala.copy(node, 0, found);
        }
        return node instanceof WriteToStream write ? takeOver(write) : node;
    }

    /** For {@code toTable}, since Iceberg's own streaming writer knows no keys. */
    private LogicalPlan takeOver(WriteToStream write) {
        if (write.sink() instanceof StreamTable sink
                && write.catalogAndIdent().isEmpty()
                && write.outputMode().equals(OutputMode.Update())) {
            sink.checkTakesUpdates();
        }
        if (write.sink() instanceof StreamTable || write.catalogAndIdent().isEmpty()) {
            return write;
        }
        Tuple2<?, Identifier> target = write.catalogAndIdent().get();
        if (!(target._1() instanceof FreshetCatalog)) {
            return write;
        }
        Destination table =
                Destination.of(spark, target._2().namespace()[0], target._2().name());

        return Scala.copy(write, SINK, new StreamTable(table, write.inputQuery().schema(), false));
    }
}
