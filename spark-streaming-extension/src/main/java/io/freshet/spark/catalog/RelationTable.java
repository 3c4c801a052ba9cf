package io.freshet.spark.catalog;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.source.Source;
import io.freshet.iceberg.read.TableImage;
import io.freshet.runtime.Freshet;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.definition.Definitions;
import io.freshet.runtime.definition.SourceDefinition;
import io.freshet.runtime.definition.ViewDefinition;
import io.freshet.runtime.maintain.ViewRows;
import io.freshet.runtime.query.FixedInput;
import io.freshet.spark.bridge.SparkErrors;
import io.freshet.spark.bridge.SparkTypes;
import io.freshet.spark.pipeline.Attachment;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.iceberg.Table;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/**
 * A view, a source, or a table that a sink fills, which executors read with Freshet's own readers.
 *
 * @param version what is read: a view's or a table's image, or a source's end; absent until it is pinned
 */
record RelationTable(
        SparkSession spark,
        Definition.Relation relation,
        @Nullable Object version) implements SupportsRead {
    /** The same tables as they are now, all views at one epoch. */
    static Map<RelationTable, RelationTable> pin(Set<RelationTable> tables) {
        Attachment attachment = Attachment.of(tables.iterator().next().spark());
        Definitions definitions = attachment.freshet().definitions();
        tables.forEach(table -> table.checkCurrent(definitions));
        List<String> viewIds = tables.stream()
                .filter(table -> table.relation() instanceof ViewDefinition)
                .map(table -> table.relation().id())
                .distinct()
                .toList();
        Map<String, ViewRows> views =
                viewIds.isEmpty() ? Map.of() : attachment.waitingFor(freshet -> freshet.readViews(viewIds));
        return Maps.toMap(
                tables,
                table -> new RelationTable(table.spark(), table.relation(), table.now(attachment.freshet(), views)));
    }

    private void checkCurrent(Definitions definitions) {
        boolean same = definitions
                .byId(relation.id())
                .filter(now -> ((Definition.Relation) now).columns().equals(relation.columns()))
                .isPresent();
        if (!same) {
            throw new FreshetException(
                    ErrorCode.NOT_FOUND,
                    relation.title() + " has been dropped or has other columns since this DataFrame was made");
        }
    }

    private Object now(Freshet freshet, Map<String, ViewRows> views) {
        if (relation instanceof SourceDefinition external) {
            external.requireRows();
            try (Source source = freshet.openSource(external)) {
                return source.end();
            }
        }
        ViewRows rows = views.get(relation.id());
        if (rows == null) {
            return TableImage.of(freshet.table((Definition.Located) relation));
        }
        checkState(rows.memory().stream().allMatch(delta -> delta.size() == 0), "Every step in Spark writes its rows");
        return rows.image();
    }

    @Override
    public String name() {
        return String.join(
                ".",
                SparkNames.CATALOG,
                relation.header().schema(),
                relation.header().name());
    }

    @Override
    @SuppressWarnings("deprecation")
    public StructType schema() {
        return SparkTypes.toSpark(relation.columns());
    }

    @Override
    public Set<TableCapability> capabilities() {
        return Set.of(TableCapability.BATCH_READ);
    }

    @Override
    public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
        return SparkErrors.translating(() ->
                version == null ? requireNonNull(pin(Set.of(this)).get(this)).newScanBuilder(options) : scan(version));
    }

    private RelationScan scan(Object pinned) {
        if (relation instanceof SourceDefinition external) {
            try (Source source = Attachment.of(spark).freshet().openSource(external)) {
                FixedInput rows = FixedInput.of(source, source.available(external.start(), null), (String) pinned);
                return new RelationScan(name(), relation.columns(), rows, null);
            }
        }
        Table table = Attachment.of(spark).freshet().table((Definition.Located) relation);
        TableImage image = (TableImage) pinned;
        return new RelationScan(
                name(),
                relation.columns(),
                FixedInput.of(table, relation.columns(), image, List.of()),
                new FilePruning(table, relation.columns(), image));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof RelationTable table
                && relation.id().equals(table.relation.id())
                && Objects.equals(version, table.version);
    }

    @Override
    public int hashCode() {
        return relation.id().hashCode();
    }

    /** Plans are logged, and a definition may hold secrets. */
    @Override
    public String toString() {
        return name();
    }
}
